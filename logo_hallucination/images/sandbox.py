"""Calls that may crash, hang or fill the memory, made in another process under limits.

The processes are kept between calls, since starting one costs more than drawing a logo. They are not
`multiprocessing`'s, which would run the user's script again in each.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from subprocess import DEVNULL, PIPE
from typing import Any

import psutil

MAX_SECONDS = 10  # Of processor time, so that a busy machine refuses nothing that an idle one accepts.
MAX_MEMORY = 1_000_000_000
MAX_PROCESSES = 8
_CHECK_EVERY = 0.05  # Seconds.
_ORPHAN_SECONDS = (
    300  # A call ends by itself after this long, in case the process that watched it was killed.
)


class CallStopped(ValueError):
    """A call passed a limit, or its process died. The message says which, as in "(the call) crashed"."""


def sandboxed[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """What `function` returns or raises. It must be importable, and its arguments picklable. Thread-safe."""
    turns, idle = _pool(os.getpid())
    with turns:
        worker = _take(idle)
        try:
            result, error = worker.call(function, arguments)
        except BaseException:  # After Ctrl-C too, or the next call would get this one's answer.
            worker.end()
            raise
        idle.append(worker)
    if error:
        raise error
    return result


class _Worker:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        command = [sys.executable, "-P", "-m", __name__]
        self.process = psutil.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        self._passed = ""  # The limit that it was killed for.

    def call(self, function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[Any, Any]:
        answered = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(answered, self._seconds()), daemon=True)
        watcher.start()
        try:
            pickle.dump((function, arguments), self.process.stdin)
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise CallStopped(self._passed or "crashed") from None
        finally:
            answered.set()
            watcher.join()
        if self._passed:  # It was killed just as it answered.
            raise CallStopped(self._passed)
        return answer

    def end(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        with suppress(OSError), self.process:  # Closes the pipes, and waits.
            pass

    def _watch(self, answered: threading.Event, spent_before: float) -> None:
        with suppress(psutil.NoSuchProcess):
            while not answered.wait(_CHECK_EVERY):
                if self._seconds() - spent_before > MAX_SECONDS:
                    self._passed = f"takes longer than the limit of {MAX_SECONDS} seconds"
                elif self.process.memory_info().rss > MAX_MEMORY:
                    self._passed = f"needs more memory than the limit of {MAX_MEMORY // 10**6:,} MB"
                if self._passed:
                    self.process.kill()

    def _seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system


@cache
def _pool(process_id: int) -> tuple[threading.Semaphore, list[_Worker]]:
    """One for each process, since a fork must not talk through its parent's pipes."""
    return threading.Semaphore(MAX_PROCESSES), []


def _take(idle: list[_Worker]) -> _Worker:
    while True:
        try:
            worker = idle.pop()
        except IndexError:
            return _Worker()
        if worker.process.poll() is None:
            return worker
        worker.end()


@atexit.register
def _end_idle() -> None:
    for worker in _pool(os.getpid())[1]:
        worker.end()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to act on.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a call prints must not pass for its answer.
    while True:  # Until the caller closes the pipe.
        function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(_ORPHAN_SECONDS, exit=True)
        answer: tuple[object, Exception | None]
        try:
            answer = function(*arguments), None
        except Exception as error:
            answer = None, error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
