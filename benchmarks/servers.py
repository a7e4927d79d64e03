"""Running a command that serves, for as long as a benchmark needs it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.request import urlopen


@contextmanager
def serving(command: list[object], page: str = "", **options: object) -> Iterator[str]:
    """Run a server on a free `--port` for the length of a block, which gets its address once `page` answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, address = [*command, "--port", port], f"http://127.0.0.1:{port}"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as server:
        try:
            while not _is_up(address + page):
                if server.poll() is not None:
                    sys.exit(f"{' '.join(map(str, command))} did not start.")
                time.sleep(0.05)
            yield address
        finally:
            server.terminate()


def _is_up(address: str) -> bool:
    try:
        with urlopen(address):
            return True
    except OSError:
        return False
