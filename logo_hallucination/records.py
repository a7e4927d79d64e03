"""Our own JSON and JSON Lines files, checked as they are read."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from .errors import LogoError


def read_record[Record](path: Path, schema: type[Record]) -> Record:
    """The one record that a JSON file holds."""
    try:
        return TypeAdapter(schema).validate_json(path.read_bytes())
    except ValidationError as error:
        raise _unreadable(str(path), error) from None


def read_records[Record](path: Path, schema: type[Record]) -> Iterator[Record]:
    """The record on each line of a JSON Lines file."""
    adapter = TypeAdapter(schema)
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield adapter.validate_json(line)
            except ValidationError as error:
                raise _unreadable(f"{path}, line {number},", error) from None


def records_text(records: Iterable[BaseModel]) -> str:
    return "".join(f"{record.model_dump_json()}\n" for record in records)


def first_fault(error: ValidationError) -> str:
    """The field and what is wrong with it. Pydantic's own message repeats the value, which may be a key."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])[:200]


def _unreadable(place: str, error: ValidationError) -> LogoError:
    return LogoError(f"{place} is damaged, or is not one that this version reads: {first_fault(error)}.")
