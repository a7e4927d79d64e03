"""What a command costs as a process of its own, from start to exit."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

OURS = [sys.executable, "-m", "logo_hallucination"]
_MAXRSS_A_GB = 1e9 if sys.platform == "darwin" else 1e6


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    failure: str  # The last line that a failed command printed, or "".


def attempt(command: list[object], **options: object) -> Cost:
    """`options` are `subprocess.Popen`'s."""
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        said = process.stderr.read().splitlines() or ["Killed"]
        _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Cost(seconds, cpu_seconds, usage.ru_maxrss / _MAXRSS_A_GB, said[-1] if status else "")


def run(command: list[object], **options: object) -> Cost:
    """The same, for a command that must succeed."""
    cost = attempt(command, **options)
    if cost.failure:
        sys.exit(f"{' '.join(map(str, command))}\n{cost.failure}")
    return cost
