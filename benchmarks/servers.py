"""Running a command that serves, for as long as a benchmark needs it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.request import urlopen


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(command: list[object], address: str, **options: object) -> Iterator[None]:
    """Run a server for the length of a block, which starts once `address` answers."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as server:
        try:
            while not _is_up(address):
                if server.poll() is not None:
                    sys.exit(f"{' '.join(map(str, command))} did not start.")
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def _is_up(address: str) -> bool:
    try:
        with urlopen(address):
            return True
    except OSError:
        return False
