"""The check that a fitted fix must pass on `validation` before it is handed over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ..data.logos import Logo
from ..data.sampling import sample_logos
from ..errors import LogoError
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..reports.table import Table
from ..scoring.comparison import Paired
from ..scoring.summary import MEASURES
from .effects import CHANGE_HEADER, change_row, changes, reading_changes, scored
from .short_texts import KINDS
from .side_effects import faint_texts, ordinary_texts

# The worst change that passes, as a share of the logos.
BOUNDS = {"hallucination_rate": +0.02, "denied_text_rate": +0.03, "exact_match": -0.05}
MOST_LOGOS = 1000
TEXTS = 120  # Small or faint ones, and as many that are large and clear.
FEWEST_LOGOS = 3  # In a small split, one logo alone would be past any bound.


@dataclass(frozen=True)
class GuardResult:
    table: Table
    faults: list[str]


def guard_logos(validation: Sequence[Logo], *, required: bool) -> list[Logo]:
    logos = sample_logos(scored(validation), MOST_LOGOS)
    if required and not logos:
        raise LogoError(
            "Too few logos: the validation split has none to check a fix on. --force skips the check."
        )
    return logos


def check_fix(base: LocalModel, fix: Fix, validation: Sequence[Logo]) -> GuardResult:
    rows, faults = [], []
    for label, paired, bound in _checks(base, fix, validation):
        change = paired.change().value
        if change is None:
            continue
        rows.append(change_row(label, paired))
        if change / bound > 1 and abs(paired.after.hits - paired.before.hits) >= FEWEST_LOGOS:
            faults.append(f"{label.lower()} changes by {100 * change:+.1f} points, past {100 * bound:+.0f}")
    note = f"This fix FAILED the check: {'; '.join(faults)}." if faults else "The fix passed."
    return GuardResult(Table("The check on the validation split", CHANGE_HEADER, rows, note), faults)


def _checks(base: LocalModel, fix: Fix, validation: Sequence[Logo]) -> Iterator[tuple[str, Paired, float]]:
    """Each measure's label, its outcomes before and after, and its bound."""
    for name, paired in changes(base, fix, validation, BOUNDS).items():
        yield MEASURES[name].label, paired, BOUNDS[name]
    texts: dict[str, Sequence[Logo]] = {
        "Small or faint text": faint_texts(TEXTS, "validation"),
        "Ordinary text": list(chain(*ordinary_texts(TEXTS // len(KINDS), "validation").values())),
    }
    for label, paired in reading_changes(base, fix, texts):
        yield label, paired, BOUNDS["exact_match"]
