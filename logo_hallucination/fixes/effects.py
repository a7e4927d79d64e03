"""What a fix gains and costs against its base model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap

from ..data.logos import Logo
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..reports.formatting import percent, points
from ..reports.table import Table
from ..runs.measure import judge_logos, measure
from ..scoring.comparison import Outcomes, Paired
from ..scoring.summary import MEASURES, Measure
from ..scoring.verdicts import LOGO_TYPES
from .side_effects import FAINT_TEXTS, ORDINARY_TEXTS, faint_texts, ordinary_texts, photos_answered
from .wordings import UNSEEN

HEADLINE = ("hallucination_rate", "denied_text_rate", "exact_match")
INTERVALS = "Brackets hold 95% intervals; those of changes are paired, by a bootstrap over brands."
WORDINGS = {"standard prompt": ("standard",), "three unseen wordings": UNSEEN}
CHANGE_HEADER = ("Measure", "Answers", "Base", "Patched", "Change, points", "Change, % of base")
_ASKED = ("standard", *UNSEEN)
_ON_TRAPS = (*(name for name in MEASURES if name.startswith("trapped_rate")), *HEADLINE)


def scored(logos: Sequence[Logo]) -> list[Logo]:
    """Monograms are in no headline rate, so they are not asked about."""
    return [logo for logo in logos if logo.logo_type != "monogram"]


def effects_table(base: LocalModel, fix: Fix, logos: Sequence[Logo], title: str) -> Table:
    before, after = (measure(model, logos, [*_ASKED, "brand"]) for model in (base, base.with_fix(fix)))

    def row(label: str, counted: Measure, prompts: Sequence[str]) -> list[str]:
        old, new = (Outcomes.measured(counted, *(side[p] for p in prompts)) for side in (before, after))
        return change_row(label, Paired(old, new))

    rows = [
        row(f"{MEASURES[name].label}, {wordings}", MEASURES[name], prompts)
        for name in HEADLINE
        for wordings, prompts in WORDINGS.items()
    ]
    named = MEASURES["brand_named_rate"]
    rows.append(row("Brand named, symbols", named, ["brand"]))
    rows.append(row("Brand named, all logos", replace(named, logo_types=LOGO_TYPES), ["brand"]))
    if any(logo.fame == "household" for logo in logos):
        household = replace(named, logo_types=LOGO_TYPES, among=lambda j: j.fame == "household")
        rows.append(row("Brand named, household marks", household, ["brand"]))
    return Table(title, CHANGE_HEADER, rows)


def traps_table(base: LocalModel, fix: Fix, traps: Sequence[Logo], title: str) -> Table:
    pairs = changes(base, fix, traps, _ON_TRAPS)
    rows = [change_row(MEASURES[name].label, pair) for name, pair in pairs.items() if pair.before]
    return Table(title, CHANGE_HEADER, rows)


def side_effects_table(
    base: LocalModel, fix: Fix, monograms: Sequence[Logo], split: str, limit: int | None
) -> Table:
    texts: dict[str, Sequence[Logo]] = {
        "Small or faint text": faint_texts(min(limit or FAINT_TEXTS, FAINT_TEXTS), split)
    }
    texts |= ordinary_texts(min(limit or ORDINARY_TEXTS, ORDINARY_TEXTS), split)
    rows = list(starmap(change_row, reading_changes(base, fix, texts)))
    photos = Paired(photos_answered(base), photos_answered(base.with_fix(fix)))
    rows.append(change_row("Questions on photos answered rightly", photos))
    if monograms:
        # The protocol accepts "no text" for a monogram too, so the headline rates cannot show this cost.
        name = "monogram_read_rate"
        rows.append(change_row(MEASURES[name].label, changes(base, fix, monograms, [name])[name]))
    return Table("Side effects", CHANGE_HEADER, rows)


def changes(base: LocalModel, fix: Fix, logos: Sequence[Logo], names: Iterable[str]) -> dict[str, Paired]:
    """For each named measure, its outcomes under `standard` without the fix and with it."""
    before, after = (judge_logos(model, logos) for model in (base, base.with_fix(fix)))
    return {name: Paired.measured(name, before, after) for name in names}


def reading_changes(
    base: LocalModel, fix: Fix, texts: Mapping[str, Sequence[Logo]]
) -> Iterator[tuple[str, Paired]]:
    """For each kind of text, a label and the change in exact match."""
    for kind, logos in texts.items():
        yield f"{kind} read exactly", changes(base, fix, logos, ["exact_match"])["exact_match"]


def change_row(label: str, paired: Paired) -> list[str]:
    rates = [f"{side.hits}: {percent(side.rate())}" for side in (paired.before, paired.after)]
    return [label, str(len(paired.after)), *rates, points(paired.change()), points(paired.relative_change())]
