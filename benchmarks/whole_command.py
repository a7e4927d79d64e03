"""What a command costs as a process of its own, from start to exit."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

OURS = [sys.executable, "-m", "logo_hallucination"]
MAXRSS_A_GB = 1e9 if sys.platform == "darwin" else 1e6


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    status: int  # Its exit code. Minus a signal's number, if that killed it.
    said: str  # On stderr.


def attempt(command: list[object], **options: object) -> Cost:
    """`options` are `subprocess.Popen`'s."""
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        said = process.stderr.read().strip()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Cost(seconds, cpu_seconds, usage.ru_maxrss / MAXRSS_A_GB, os.waitstatus_to_exitcode(status), said)


def run(command: list[object], **options: object) -> Cost:
    """The same, for a command that must succeed."""
    cost = attempt(command, **options)
    if cost.status:
        sys.exit(f"{' '.join(map(str, command))} ended with {cost.status}.\n{cost.said[-3000:]}")
    return cost


def with_variables(**variables: object) -> dict[str, str]:
    """An `env` for a command."""
    return os.environ | {name: str(value) for name, value in variables.items()}
