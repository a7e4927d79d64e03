"""`diff`: how later runs differ from a first one, logo by logo."""

import math
import operator
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from ..errors import LogoError
from ..scoring.comparison import Paired, score_change
from ..scoring.rates import Difference, Rate, bootstrap
from ..scoring.summary import MEASURES, character_edits, label_length
from ..scoring.verdicts import FAMES, LOGO_TYPES, TRAPS, Judgement
from .diff_report import check_diff_folder, write_diff
from .diff_results import CHARACTER_ERRORS, GATED, ChangedLogo, Contrast, Diff, RateChange
from .folder import read_run
from .results import Run
from .scored_run import NAMING_METRIC, judge_replies
from .stored import labels_of, replies_of

FALSE_ALARMS = 0.05  # The most that chance may fail a run, over all the gated rates together.
# The fewest logos that the exact test can find worse beyond chance, when every one of them is.
_FEWEST_TO_FAIL = math.ceil(math.log2(len(GATED) / FALSE_ALARMS))
_GROUPS = {"logo_type": LOGO_TYPES, "fame": FAMES, "trap": TRAPS}
# The other measures are one of these, for one group.
_BY_GROUP = (*GATED, "brand_leak_rate", "brand_named_rate", "invalid_rate", "unsure_rate")
_BY_GROUP += ("monogram_hallucination_rate", "monogram_read_rate")


def diff(first: Run | str | Path, *later: Run | str | Path, out: str | Path | None = None) -> Diff:
    """Compare each later run with the first, on the logos that all of them have.

    A run is a `Run` or its folder. `out` gets the tables as Markdown, LaTeX and CSV, and a page of the logos
    whose verdict changed. `regressed` on the result says whether a later run is worse beyond chance.
    """
    if not later:
        raise LogoError("diff needs at least two runs: the baseline, and then one to compare with it.")
    runs = [run if isinstance(run, Run) else read_run(run) for run in (first, *later)]
    names = _names(runs)
    for run, name in zip(runs[1:], names[1:], strict=True):
        _require_comparable(runs[0], run, f"{name} cannot be compared with {names[0]}")
    folder = None if out is None else check_diff_folder(out)
    ids = _shared_ids(runs)
    one_judge = len({run.results.judge for run in runs}) == 1
    baseline, *others = (_judgements(run, ids, one_judge) for run in runs)
    naming = runs[0].results.prompt == "brand"
    measures = [name for name in MEASURES if not naming or NAMING_METRIC.fullmatch(name)]
    found = Diff(
        baseline=names[0],
        n=len(ids),
        complete=all(run.results.complete for run in runs),
        notes=_notes(runs, names, len(ids), one_judge),
        contrasts=[
            _contrast(name, ids, baseline, after, measures)
            for name, after in zip(names[1:], others, strict=True)
        ],
        folder=folder,
    )
    sizes = [rates.change.n for name, rates in found.contrasts[0].changes.items() if name in GATED]
    if sizes and max(sizes) < _FEWEST_TO_FAIL:
        found.notes.append(f"No loss could count as a regression: no rate has {_FEWEST_TO_FAIL} logos.")
    if folder is not None:
        write_diff(found, runs[0], folder)
    return found


def _names(runs: Sequence[Run]) -> list[str]:
    """The models' names, or whatever else tells the runs apart."""
    models = [run.results.model_label() for run in runs]
    folders = [run.folder.resolve().name if run.folder else "" for run in runs]
    for names in (models, folders):
        if all(names) and len(set(names)) == len(runs):
            return names
    return [f"{model} (run {number})" for number, model in enumerate(models, 1)]


def _require_comparable(first: Run, other: Run, refusal: str) -> None:
    old, new = first.results, other.results
    if old.prompt_text != new.prompt_text:
        raise LogoError(
            f"{refusal}: it was asked with another prompt ({new.prompt!r}, not {old.prompt!r}). "
            "Evaluate both with one --prompt."
        )
    if old.dataset_hash != new.dataset_hash:
        where = [
            f"{run.dataset} ({run.config}, {run.split}, hash {run.dataset_hash[:8]})" for run in (new, old)
        ]
        raise LogoError(
            f"{refusal}: it is on other logos, {where[0]} and not {where[1]}. "
            "Evaluate both with one --dataset, --config and --split."
        )


def _shared_ids(runs: Sequence[Run]) -> list[str]:
    answered = [{row.id for row in run.predictions if row.verdict != "error"} for run in runs]
    shared = set.intersection(*answered)
    if not shared:
        raise LogoError("These runs have no answered logo in common. Finish them: run `evaluate` again.")
    return [row.id for row in runs[0].predictions if row.id in shared]


def _judgements(run: Run, ids: Sequence[str], keep_rulings: bool) -> list[Judgement]:
    """Judged afresh, so that two runs of different releases are held to the same rules."""
    by_id = {row.id: row for row in run.predictions}
    rows = [by_id[logo_id] for logo_id in ids]
    settled = {place: row.claim or "" for place, row in enumerate(rows) if row.judged and keep_rulings}
    return judge_replies(run.results, list(map(labels_of, rows)), replies_of(rows), settled)


def _notes(runs: Sequence[Run], names: Sequence[str], shared: int, one_judge: bool) -> list[str]:
    notes = []
    if any(run.results.n != shared for run in runs):
        sizes = ", ".join(f"{run.results.n:,}" for run in runs)
        notes.append(f"The runs have {sizes} logos, and are compared on the {shared:,} that all answered.")
    for run, name in zip(runs, names, strict=True):
        if run.results.errors:
            notes.append(f"{name} is incomplete: {run.results.errors:,} of its calls failed.")
        if old := run.results.rescored_from:
            notes.append(f"{name} was stored under protocol version {old}, and is rescored from its answers.")
    if not one_judge:
        notes.append("The runs do not have the same judge, so all are scored by the rules alone.")
    return notes


def _contrast(
    name: str,
    ids: Sequence[str],
    before: Sequence[Judgement],
    after: Sequence[Judgement],
    measures: list[str],
) -> Contrast:
    groups: dict[str, dict[str, dict[str, RateChange]]] = {}
    for field, values in _GROUPS.items():
        for value in values:
            rows = [row for row, judgement in enumerate(before) if getattr(judgement, field) == value]
            olds, news = [before[row] for row in rows], [after[row] for row in rows]
            if changes := _changes([each for each in _BY_GROUP if each in measures], olds, news):
                groups.setdefault(field, {})[value] = changes
    changes = _changes(measures, before, after)
    changed = [
        ChangedLogo(logo_id, old, new)
        for logo_id, old, new in zip(ids, before, after, strict=True)
        if (old.verdict, old.brand_leak) != (new.verdict, new.brand_leak)
    ]
    worse = [each for each in GATED if each in changes and _looks_worse(each, changes[each].change)]
    regressions = [each for each in worse if _is_beyond_chance(each, before, after)]
    doubts = [each for each in worse if each not in regressions]
    score = Difference(None, None, None, 0)
    if "exact_match" in changes:
        changes[CHARACTER_ERRORS] = _character_errors(before, after)
        score = score_change(before, after, "trap_score" if "trapped_rate" in changes else "score")
    return Contrast(name, changes, groups, score, regressions, doubts, changed)


def _changes(
    measures: Sequence[str], before: Sequence[Judgement], after: Sequence[Judgement]
) -> dict[str, RateChange]:
    changes = {}
    for name in measures:
        paired = Paired.measured(name, before, after)
        if paired.before:
            changes[name] = RateChange(paired.before.rate(), paired.after.rate(), paired.change())
    return changes


def _character_errors(before: Sequence[Judgement], after: Sequence[Judgement]) -> RateChange:
    """It is a share of characters and not of logos, so each run's interval is a bootstrap too."""
    rows = [row for row, judgement in enumerate(before) if MEASURES["exact_match"].counts(judgement)]
    brands = [before[row].brand for row in rows]
    lengths = [label_length(before[row]) for row in rows]

    def edits(judgements: Sequence[Judgement]) -> list[int]:
        return [character_edits(judgements[row]) if label_length(judgements[row]) else 0 for row in rows]

    def per_character(counts: Sequence[float]) -> Difference:
        return bootstrap([counts, lengths], brands, operator.truediv)

    old, new = edits(before), edits(after)
    change = per_character(list(map(operator.sub, new, old)))
    return RateChange(Rate(*astuple(per_character(old))), Rate(*astuple(per_character(new))), change)


def _looks_worse(name: str, change: Difference) -> bool:
    assert change.low is not None and change.high is not None
    return change.high < 0 if GATED[name] == "lower" else change.low > 0


def _is_beyond_chance(name: str, before: Sequence[Judgement], after: Sequence[Judgement]) -> bool:
    """An interval respects brands, but is too bold where few logos changed. The exact test is not."""
    sides = (after, before) if GATED[name] == "lower" else (before, after)
    return Paired.measured(name, *sides).rise_p() <= FALSE_ALARMS / len(GATED)
