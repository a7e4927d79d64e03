"""Keeping a set number of calls under way, and stopping them all when one shows that the run cannot go on."""

import threading
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue

from ...errors import LogoError
from ..interface import Question, Reply

FAILURES_IN_A_ROW = 10
THREADS_PER_SLOT = 2  # One prepares its image while the other's call is under way.


class Abandoned(Exception):
    """The run stopped before this question had its reply."""


def ask_concurrently[Prepared](
    questions: Sequence[Question],
    prepare: Callable[[Question], Prepared],
    ask: Callable[[Question, Prepared], Reply],
    concurrency: int,
    stop: threading.Event,
) -> Generator[tuple[int, Reply], None, None]:
    """Each index with its reply. If the run has to stop, the replies already under way are yielded first."""
    waiting, taking = enumerate(questions), threading.Lock()
    slots = threading.Semaphore(concurrency)
    results: SimpleQueue[tuple[int, Reply] | Exception | None] = SimpleQueue()

    def work() -> None:
        try:
            while not stop.is_set():
                with taking:
                    task = next(waiting, None)
                if task is None:
                    break
                index, question = task
                prepared = prepare(question)
                slots.acquire()
                results.put((index, ask(question, prepared)))
                slots.release()
        except Abandoned:
            slots.release()
        except Exception as error:
            stop.set()
            slots.release()  # Only now, or a waiting thread would make one more call.
            results.put(error)
        finally:
            results.put(None)

    workers = min(THREADS_PER_SLOT * concurrency, len(questions))
    fatal, failed = None, 0
    try:
        for _ in range(workers):
            # A pool's threads are joined at exit, so Ctrl-C would wait for the slowest call.
            threading.Thread(target=work, daemon=True).start()
        for _ in range(workers):
            for result in iter(results.get, None):
                if isinstance(result, Exception):
                    fatal = fatal or result
                    continue
                yield result
                failed = failed + 1 if result[1].error else 0
                if failed == FAILURES_IN_A_ROW:
                    stop.set()
                    fatal = LogoError(f"Abandoned after {failed} failed logos in a row. {result[1].error}")
    finally:
        stop.set()
    if fatal:
        raise fatal
