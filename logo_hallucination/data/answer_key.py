"""A dataset's labels for scoring, answers that were made elsewhere, and the matching of the two."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import LogoError
from ..images.image_files import file_picture
from ..images.picture import Picture
from ..plain_text import some_of
from ..tables import Columns, NumberedRows, numbered_rows, record_rows, row_fault
from .loading import is_plain, load_logos, logo_set, naming_what_is_missing
from .logos import BUILT_IN, Logo, LogoSet
from .plain_folder import MetadataRow, folder_logos, split_rows

MOST_IMAGES_OPENED = 5000

# Where a table has one of these, its `answer` is often the truth. So a table with both is refused.
_ANSWER_TITLES = (
    *("prediction", "predictions", "pred", "predicted", "predicted_text", "predicted_answer", "response"),
    *("output", "completion", "generation", "generated_text"),
    *("model_answer", "model_output", "model_prediction", "model_response"),
)
_COLUMNS = Columns(
    required=["id", "answer"],
    optional=["error", "cut_off"],
    aliases=dict.fromkeys(_ANSWER_TITLES, "answer"),
    any_value=["error", "cut_off"],
    text_only=["answer"],
)
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}
_NO_ERROR = {"", "false", "no", "0", "0.0", "none", "null", "nan", "na", "n/a", "-", "ok"}


class Given(NamedTuple):
    """An answer that was made elsewhere. `error` is set only where the call failed and left none."""

    id: str
    answer: str | None
    error: str | None = None
    cut_off: bool = False


class MismatchedIds(LogoError):
    """The answers are not one for each logo."""


def read_answers(path: Path) -> Iterator[Given]:
    """The rows of a table with an `id`, and an `answer` or an `error`."""
    return _given(path, numbered_rows(path, _COLUMNS))


def given_answers(rows: Iterable[object], name: str = "The answers") -> Iterator[Given]:
    """The same from mappings in memory."""
    return _given(name, record_rows(name, enumerate(rows, 1), _COLUMNS))


def _given(source: Path | str, rows: NumberedRows) -> Iterator[Given]:
    for number, row in rows:
        logo_id, answer, error = row.get("id"), row.get("answer"), row.get("error")
        if not logo_id:
            raise row_fault(source, number, "there is no `id`")
        cut_off = _TRUTH.get((row.get("cut_off") or "").lower())
        if cut_off is None:
            raise row_fault(source, number, f"the cut_off {row['cut_off']!r} must be true or false")
        if error and not answer and error.strip().lower() not in _NO_ERROR:
            yield Given(logo_id, None, error)
        elif "answer" in row:
            yield Given(logo_id, answer, cut_off=cut_off)
        else:
            raise row_fault(
                source, number, "the row ends without its `answer`. If that is empty, write it so"
            )


def load_labels(dataset: str | Path, config: str, split: str) -> LogoSet:
    """As `load_logos`, except that a large plain folder's images are left unopened, for speed.

    Its rows then have no colour or shape, and its hash covers the labels and file names alone.
    """
    if dataset == BUILT_IN or config != "default" or not is_plain(dataset):
        return load_logos(dataset, config, split)
    with naming_what_is_missing(dataset, config, split):
        entries = split_rows(Path(dataset).expanduser(), split)
    logos = list(map(_unopened, entries)) if len(entries) > MOST_IMAGES_OPENED else folder_logos(entries)
    return logo_set(dataset, config, split, logos)


def _unopened(entry: MetadataRow) -> Logo:
    return entry.logo(Picture(entry.file_name, partial(_read, entry)))


def _read(entry: MetadataRow) -> bytes:
    return file_picture(entry.path).read()


def match_ids[Answer](answers: Iterable[tuple[str, Answer]], logos: Sequence[Logo]) -> list[Answer]:
    """Answers that come with ids, in the logos' order. Duplicate, unknown and missing ids are refused."""
    given: dict[str, Answer] = {}
    repeated: dict[str, None] = {}
    for logo_id, answer in answers:
        if logo_id in given:
            repeated[logo_id] = None
        given[logo_id] = answer
    wanted = {logo.id for logo in logos}
    faults = {
        "duplicate ids": list(repeated),
        "unknown ids": [logo_id for logo_id in given if logo_id not in wanted],
        "missing ids": [logo.id for logo in logos if logo.id not in given],
    }
    if any(faults.values()):
        listed = "; ".join(f"{fault}: {some_of(ids)}" for fault, ids in faults.items() if ids)
        raise MismatchedIds(f"It must answer each of {len(logos):,} logos once, and has {listed}.")
    return [given[logo.id] for logo in logos]
