"""Reading and writing tables: CSV, TSV, JSON Lines and parquet, as people and their tools save them."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import TextIO

from .errors import LogoError
from .storage import write_file

TableRow = dict[str, str | None]
NumberedRows = Iterator[tuple[int, TableRow]]

LARGEST_TABLE = 2**30  # Bytes.
HEADER_WITHIN = 50  # Rows. Titles and notes may stand above the header.

_PIECE = 2**16  # Characters that are read at a time. The first piece tells JSON from CSV.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?%?")

csv.field_size_limit(LARGEST_TABLE)  # One answer's reasoning can pass the default of 128 KiB.


@dataclass(frozen=True)
class Columns:
    """The columns to read. Their names match whatever their case and spacing."""

    required: Sequence[str]  # A header must name these.
    optional: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # Other titles, and the column that each means.
    any_value: Collection[str] = ()  # These may hold any JSON value, and not only text or a number.
    text_only: Collection[str] = ()  # These may not hold a number that has lost its spelling, such as NaN.

    @cached_property
    def _names(self) -> dict[str, str]:
        titles = {name: name for name in (*self.required, *self.optional)} | dict(self.aliases)
        return {_key(title): name for title, name in titles.items()}

    def name_of(self, title: str) -> str | None:
        return self._names.get(_key(title))

    def titles_in(self, titles: Iterable[str]) -> dict[str, str]:
        """The title under which each column is found. Of two that could be one column, neither is chosen."""
        found: dict[str, str] = {}
        for title in titles:
            name = self.name_of(str(title))
            if name in found:
                raise LogoError(
                    f"there is more than one `{name}` column, `{found[name]}` and `{title}`. "
                    "Remove or rename the one that is not meant"
                )
            if name:
                found[name] = title
        return found


def read_table(path: Path | str, required: Sequence[str], optional: Sequence[str] = ()) -> list[TableRow]:
    """The named columns of each row, as text or None. An optional cell that a row lacks is left out."""
    rows = []
    for line, row in numbered_rows(Path(path), Columns(required, optional)):
        if missing := [name for name in required if name not in row]:
            raise row_fault(Path(path), line, f"there is no `{missing[0]}`")
        rows.append(row)
    return rows


def numbered_rows(path: Path, columns: Columns) -> NumberedRows:
    """Each row with its line's number. Any cell that a row lacks is left out of it, and not taken as empty."""
    try:
        if path.stat().st_size > LARGEST_TABLE:
            raise LogoError(f"{path} is larger than the limit for a table, {LARGEST_TABLE // 2**20} MiB.")
        if _is_parquet(path):
            yield from record_rows(path, _parquet_records(path, columns), columns)
            return
        # Held as bytes, since a pipe cannot be rewound, and one emoji makes a whole text four times as large.
        with io.TextIOWrapper(io.BytesIO(path.read_bytes()), encoding="utf-8-sig") as file:
            if re.match(r"\s*(?:\[\s*)?\{", file.read(_PIECE)):
                yield from record_rows(path, _json_records(path, _rewound(file)), columns)
            else:
                yield from _csv_rows(path, file, columns)
    except OSError as error:
        raise LogoError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LogoError(f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from error


def record_rows(source: Path | str, records: Iterable[tuple[int, object]], columns: Columns) -> NumberedRows:
    """Numbered mappings as rows, under the rules for a file. `source` names them in a message."""
    titles: dict[tuple[str, ...], dict[str, str]] = {}  # Most records have the same keys.
    for number, record in records:
        if not isinstance(record, Mapping):
            raise row_fault(source, number, "each row must be an object with named fields")
        try:
            keys = tuple(record)
            if keys not in titles:
                titles[keys] = columns.titles_in(keys)
            row = {name: _as_text(record[title], name, columns) for name, title in titles[keys].items()}
        except LogoError as cause:
            raise row_fault(source, number, str(cause)) from None
        yield number, row


def row_fault(source: Path | str, number: int, cause: str) -> LogoError:
    has_lines = isinstance(source, Path) and not _is_parquet(source)
    return LogoError(f"{source}, {'line' if has_lines else 'row'} {number}: {cause}.")


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _rewound(file: TextIO, lines_down: int = 0) -> TextIO:
    file.seek(0)
    for _ in range(lines_down):
        file.readline()
    return file


def _as_text(value: object, name: str, columns: Columns) -> str | None:
    if isinstance(value, str):
        # An answer cut off inside an emoji ends in half a character, which no file can hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None:
        return None
    if isinstance(value, Real) and not isinstance(value, bool) and name not in columns.text_only:
        # In pandas an empty cell is NaN, and makes its column's whole numbers floats.
        return None if math.isnan(value) else str(value).removesuffix(".0")
    if name in columns.any_value:
        return str(value) if value else None
    raise LogoError(f"`{name}` must be text or null, not {type(value).__name__}")


def _json_records(path: Path, file: TextIO) -> Iterator[tuple[int, object]]:
    # Numbers are kept as they were written: a brand may be called 76, or 1.10.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    opening = re.compile(r"[^\s,\[\]]")  # So one JSON array of the rows is read too.
    line, text = 1, ""  # What is read and not yet used, and the line on which that starts.
    while piece := file.read(max(_PIECE, len(text))):  # Pieces grow with a long record, to keep time linear.
        text, used = text + piece, 0
        while record_start := opening.search(text, used):
            line += text.count("\n", used, record_start.start())
            used = record_start.start()
            try:
                record, end = decoder.raw_decode(text, used)
            except (ValueError, RecursionError):
                break  # It may go on in the next piece.
            yield line, record
            line += text.count("\n", used, end)
            used = end
        text = text[used:]
    if opening.search(text):
        raise row_fault(path, line, "this is not valid JSON")


def _parquet_records(path: Path, columns: Columns) -> Iterator[tuple[int, object]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            wanted = [title for title in file.schema_arrow.names if columns.name_of(title)]
            batches = file.iter_batches(columns=wanted, use_threads=False)
            yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise LogoError(f"{path} is damaged, or is not a parquet file.") from error


def _find_header(path: Path, file: TextIO, columns: Columns) -> tuple[str, int]:
    """The delimiter, and the number of lines above the header: the first to name each required column."""
    top = [line.removesuffix("\n") for line in islice(_rewound(file), HEADER_WITHIN)]
    for above, line in enumerate(top):
        # A file of one column has no delimiter, so the one that gives the most columns is taken.
        found = {mark: set(map(columns.name_of, line.split(mark))) - {None} for mark in ",;\t|"}
        delimiter = max(found, key=lambda mark: len(found[mark]))
        if found[delimiter] >= set(columns.required):
            return delimiter, above
    first = next((line[:80] for line in top if line.strip()), "")
    begins = f"It begins: {first!r}" if first else "It is empty."
    raise LogoError(f"{path} needs a header row with the columns {', '.join(columns.required)}. {begins}")


def _csv_rows(path: Path, file: TextIO, columns: Columns) -> NumberedRows:
    delimiter, above = _find_header(path, file, columns)
    lines = _csv_lines(path, file, delimiter, above)
    line, header = next(lines)
    try:
        places = {name: header.index(title) for name, title in columns.titles_in(header).items()}
    except LogoError as cause:
        raise row_fault(path, line, str(cause)) from None
    width = len(header)
    for line, cells in lines:
        if any(cells[width:]):
            advice = f"Put quotation marks around a value that holds {delimiter!r}"
            raise row_fault(path, line, f"there are more cells than columns. {advice}")
        if any(cells) and cells != header:  # Joined files repeat their header.
            yield line, {name: _unguarded(cells[at]) for name, at in places.items() if at < len(cells)}


def _csv_lines(path: Path, file: TextIO, delimiter: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line on which it starts."""
    plain_tabs = delimiter == "\t" and not _is_quoted_tsv(_rewound(file, above))
    # Strict, because an unclosed quotation mark would otherwise swallow the rows after it.
    reader = csv.reader(
        _rewound(file, above),
        delimiter=delimiter,
        quotechar=None if plain_tabs else '"',
        skipinitialspace=True,
        strict=True,
    )
    line = above + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise row_fault(path, line, f"a quotation mark is unclosed or misplaced ({error})") from error


def _is_quoted_tsv(file: TextIO) -> bool:
    """Spreadsheets quote a TSV's cells as they do a CSV's. Scripts just join them, quotation marks and all."""
    try:
        for _ in csv.reader(file, delimiter="\t", skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _guarded(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    cell = "" if value is None else str(value)
    return f"'{cell}" if _FORMULA.match(cell.lstrip("'")) and not _NUMBER.fullmatch(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.lstrip("'")) else cell


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV that is safe to open in a spreadsheet. `read_table` gives the same values back."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_file(path, csv_text(header, rows))
