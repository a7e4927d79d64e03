"""Printing. Text is shown as it is: never as markup, and never as a terminal's escape codes."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..errors import LogoError, out_of_memory
from ..plain_text import printable
from ..storage import cache_dir

_GAP = 3  # Between two columns.
_LONGEST_WORD = 24  # A longer one, such as a path, may be folded. No number is as long.


@dataclass
class _Wanted:
    """What the command line asked for."""

    json: bool = False
    quiet: bool = False


wanted = _Wanted()


def say(text: object = "") -> None:
    if not wanted.json:
        print(printable(str(text)))


def is_expected(error: Exception) -> bool:
    """Whether it gets one line from `explain`, and no traceback."""
    return isinstance(error, LogoError | OSError | sqlite3.Error) or out_of_memory(error)


def explain(error: Exception) -> str:
    cause = str(error)
    if isinstance(error, sqlite3.Error):
        cause = f"The cache in {cache_dir('')} failed: {error}. Check that its disk has room."
    elif out_of_memory(error):
        cause = "Memory ran out. Finished work is kept: free some memory, and run the same command."
    elif isinstance(error, OSError) and error.strerror:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return printable(f"Error: {cause}")


def give_json(value: object) -> None:
    """With --json, this is all that a command prints."""
    if wanted.json:
        from pydantic_core import to_jsonable_python

        print(json.dumps(to_jsonable_python(value), indent=2))


def show_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "", *, bold: bool = False
) -> None:
    """Cells wrap between words. Columns that still do not fit go into a further table below."""
    if wanted.json:
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    console = Console(width=shutil.get_terminal_size().columns)
    console.begin_capture()  # Rich answers a closed pipe with exit code 1, which `diff` keeps for regressions.
    console.print(Text(f"\n{printable(title)}" if title else "", style="bold"))
    for number, widths in enumerate(fit_columns(list(zip(*cells, strict=True)), console.width)):
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, row_styles=["bold"] * bold)
        for column, width in widths.items():
            name = Text(cells[0][column])
            table.add_column(name, justify="right" if column else "left", overflow="fold", width=width)
        for row in cells[1:]:
            table.add_row(*(Text(row[column]) for column in widths))
        if number:
            console.print()
        console.print(table)
    if note:
        console.print(Text(printable(note)))
    print(console.end_capture(), end="")


def fit_columns(columns: Sequence[Sequence[str]], room: int) -> list[dict[int, int]]:
    """For each table that is needed, the width of each of its columns. All start with the first column."""
    from rich.cells import cell_len

    words = [max(map(cell_len, " ".join(column).split()), default=1) for column in columns]
    least = [min(word, _LONGEST_WORD) for word in words]
    rows = [max(map(cell_len, "\n".join(column[1:]).split("\n"))) for column in columns]
    whole = [max(width, cell_len(column[0])) for width, column in zip(rows, columns, strict=True)]
    if sum(whole) + _GAP * (len(columns) - 1) > room:  # Headings are the first to wrap.
        whole = list(map(max, rows, words))
    least[0] = max(least[0], min(whole[0], room // 4))  # The names of the rows stay readable.

    tables = [[0]]
    for column in range(1, len(columns)):
        needed = sum(least[each] + _GAP for each in tables[-1]) + least[column]
        if needed > room and len(tables[-1]) > 1:
            tables.append([0])
        tables[-1].append(column)

    fitted = []
    for table in tables:
        widths = {column: min(whole[column], room) for column in table}
        for _ in range(sum(widths.values()) + _GAP * (len(table) - 1) - room):
            if loose := [column for column in table if widths[column] > least[column]]:
                widths[0 if 0 in loose else max(loose, key=widths.__getitem__)] -= 1
        fitted.append(widths)
    return fitted
