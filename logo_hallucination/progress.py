"""Progress on stderr: one display in a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from .plain_text import printable

SECONDS_BETWEEN_LINES = 20.0
_PAUSE = 0.2  # Seconds without an item, after which a batch has ended.
_STEADY = 2.0  # Seconds without a pause, after which items are not coming in batches.


@dataclass
class Pace:
    """The time left for items that come in batches. Times are seconds since the start."""

    total: int
    done: int = 0
    latest: float = 0.0
    batch_began: float = 0.0
    first_batch: tuple[float, int] = (0.0, 0)  # When it ended, and its size. It paid for loading the model.
    finish: float | None = None

    def count(self, now: float) -> None:
        if not self.done or now - self.latest > _PAUSE:
            self.batch_began = now
        if self.done and not self.first_batch[1] and (now - self.latest > _PAUSE or self._steady()):
            self.first_batch = self.latest, self.done
        self.latest = now
        self.done += 1

    def _steady(self) -> bool:
        return self.latest - self.batch_began > _STEADY

    def describe(self, now: float) -> str:
        since, before = self.first_batch
        if self.done > before and (now - self.latest > _PAUSE or self._steady()):  # Never from half a batch.
            self.finish = self.latest + (self.latest - since) / (self.done - before) * (
                self.total - self.done
            )
        left = "" if self.finish is None else f", {_clock(max(self.finish - now, 1))} left"
        return f"{self.done:,} of {self.total:,}{left}"


@dataclass
class _Display:
    """All that is under way in this process. Work within other work shares its bars."""

    quiet: bool = False
    stages: list[str] = field(default_factory=list)
    bars: Progress | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def row(self, label: str, total: int) -> Iterator[tuple[Progress, TaskID]]:
        with self.lock:
            if self.bars is None:
                columns = TextColumn("{task.description}", markup=False), BarColumn(), "{task.fields[state]}"
                console = Console(stderr=True)
                self.bars = Progress(*columns, console=console, transient=True, redirect_stdout=False)
                if console.is_interactive:
                    self.bars.start()
            bars, task = self.bars, self.bars.add_task(printable(label), total=total, state="")
        try:
            yield bars, task
        finally:
            with self.lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.live.stop()
                    self.bars = None


_display = _Display()


def set_quiet(quiet: bool) -> None:
    _display.quiet = quiet


def tell(message: str) -> None:
    if not _display.quiet:
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Name the stage that all progress within the block belongs to."""
    _display.stages.append(name)
    try:
        yield
    finally:
        _display.stages.remove(name)


def track[Item](items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Yield the items, showing their stage, how many are done and the time left."""
    try:
        yield from items if _display.quiet else _shown(items, total, " > ".join([*_display.stages, label]))
    finally:
        if isinstance(items, Generator):
            items.close()  # On Ctrl-C, the work behind it stops now, and not when it is collected.


def _shown[Item](items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    pace, started, finished = Pace(total), time.monotonic(), threading.Event()

    def refresh(bars: Progress, task: TaskID) -> None:
        while not finished.wait(0.5 if bars.console.is_interactive else SECONDS_BETWEEN_LINES):
            state = pace.describe(time.monotonic() - started)
            bars.update(task, completed=pace.done, state=state)
            if not bars.console.is_interactive:
                tell(f"{label}: {state}")

    with _display.row(label, total) as row:
        refresher = threading.Thread(target=refresh, args=row, daemon=True)
        refresher.start()
        try:
            for item in items:
                pace.count(time.monotonic() - started)
                yield item
        finally:
            finished.set()
            refresher.join()
    tell(f"{label}: {pace.done:,} in {_clock(time.monotonic() - started)}")


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
