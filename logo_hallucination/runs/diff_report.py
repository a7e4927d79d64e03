"""A diff's tables, its page and its folder."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..citations import bibtex
from ..data.logos import Logo
from ..out_folder import check_out, is_occupied, out_path
from ..reports.formatting import percent, points, share
from ..reports.gallery import Card, Gallery, Said, gallery_of, logo_tags
from ..reports.page import render_page
from ..reports.table import Table
from ..scoring.verdicts import Judgement
from ..storage import lock_for, public_name, write_file
from ..tables import write_csv
from .diff_results import GATED, LABELS, ChangedLogo, Contrast, Diff, RateChange
from .results import Run
from .run_tables import SMALLEST_CELL
from .stored import dataset_logos, labels_of

DIFF, PAGE, ESTIMATES = "diff.json", "report.html", "estimates.csv"
_GROUPINGS = {"logo_type": "type", "fame": "fame", "trap": "trap"}
_TABLES = ("rates", *(f"by-{name}" for name in _GROUPINGS.values()))
_FILES = (DIFF, PAGE, ESTIMATES, *(f"{name}.{kind}" for name in _TABLES for kind in ("md", "tex", "csv")))
_ESTIMATES_HEADER = ("run", "by", "group", "measure", "before", "after", "change", "low", "high", "n")
NOTE = "Changes are in points, paired by logo. Brackets hold 95% intervals."


def verdicts(found: Diff) -> list[str]:
    """For each later run, a sentence on whether it regressed."""
    sentences = []
    for contrast in found.contrasts:
        if contrast.regressions:
            worse = _listed(contrast, contrast.regressions)
            sentences.append(f"Regression: {contrast.name} is worse than {found.baseline} in {worse}.")
        elif contrast.doubts:
            sentences.append(
                f"Undecided: {contrast.name} looks worse than {found.baseline} in "
                f"{_listed(contrast, contrast.doubts)}, but too few logos changed to rule out chance."
            )
        elif not found.gated:
            sentences.append(f"Not tested: {contrast.name} has none of the rates that can regress.")
        else:
            sentences.append(
                f"No regression: {contrast.name} is not worse than {found.baseline} beyond chance."
            )
    return sentences


def _listed(contrast: Contrast, names: Sequence[str]) -> str:
    return "; ".join(f"{LABELS[name].lower()} {points(contrast.changes[name].change)}" for name in names)


def rates_table(found: Diff) -> Table:
    names = sorted(found.contrasts[0].changes, key=lambda name: name not in GATED)
    rows = [[LABELS[name], *_cells([each.changes[name] for each in found.contrasts])] for name in names]
    if found.contrasts[0].score.value is not None:
        scores = [cell for contrast in found.contrasts for cell in ("", points(contrast.score))]
        rows.append(["Score", "", *scores, f"{found.contrasts[0].score.n:,}"])
    return Table(f"Rates on {found.n:,} logos", ["Measure", *_columns(found)], rows, NOTE)


def group_tables(found: Diff) -> dict[str, Table]:
    """By the name of their files."""
    tables = {}
    for field, groups in found.contrasts[0].groups.items():
        rows = []
        for group, measures in groups.items():
            for name in measures:
                changes = [contrast.groups[field][group][name] for contrast in found.contrasts]
                rows.append([f"{group}: {LABELS[name]}", *_cells(changes)])
        title = _GROUPINGS[field]
        tables[f"by-{title}"] = Table(f"By {title}", [title.capitalize(), *_columns(found)], rows, NOTE)
    return tables


def terminal_tables(found: Diff) -> list[Table]:
    """Narrower than the saved ones. Of several runs, only the headline; of two, all but the smallest groups."""
    if len(found.contrasts) > 1:
        return [_runs_table(found)]
    (contrast,) = found.contrasts
    overall = sorted(contrast.changes.items(), key=lambda pair: pair[0] not in GATED)
    titled = {f"Rates on {found.n:,} logos": [_brief(LABELS[name], each) for name, each in overall]}
    for field, groups in contrast.groups.items():
        rows = titled[f"By {_GROUPINGS[field]}"] = []
        for group, changes in groups.items():
            rows += [
                _brief(f"{group}: {LABELS[name].lower()}", each)
                for name, each in changes.items()
                if name in GATED and each.change.n >= SMALLEST_CELL
            ]
    header = ["Measure", "Before", "After", "Change", "n"]
    return [Table(title, header, rows) for title, rows in titled.items() if rows]


def _brief(label: str, rates: RateChange) -> list[str]:
    return [
        label,
        share(rates.before.value),
        share(rates.after.value),
        points(rates.change),
        f"{rates.change.n:,}",
    ]


def _runs_table(found: Diff) -> Table:
    first = found.contrasts[0].changes
    names = [name for name in GATED if name in first] or list(first)
    rows = [[found.baseline, *(share(first[name].before.value) for name in names)]]
    for contrast in found.contrasts:
        changes = [contrast.changes[name] for name in names]
        rows.append(
            [contrast.name, *(f"{share(each.after.value)}\n{points(each.change)}" for each in changes)]
        )
    return Table(f"Rates on {found.n:,} logos", ["Run", *(LABELS[name] for name in names)], rows)


def as_json(found: Diff) -> dict[str, Any]:
    return {"regressed": found.regressed} | TypeAdapter(Diff).dump_python(
        found, mode="json", exclude={"folder"}
    )


def check_diff_folder(out: str | Path) -> Path:
    """`out`, if it is new, is empty, or holds an earlier diff and nothing else."""
    folder = out_path(out)
    if is_occupied(folder, folder / DIFF, "diff"):
        check_out(folder, "diff", _FILES)
    return folder


def write_diff(found: Diff, baseline: Run, folder: Path) -> None:
    tables = {"rates": rates_table(found)} | group_tables(found)
    pictured = dataset_logos(baseline.results)
    logos = {row.id: labels_of(row) for row in baseline.predictions} | pictured
    page = render_page(
        "runs/diff_report.html",
        found=found,
        run=baseline.results,
        dataset=public_name(baseline.results.dataset),
        verdicts=zip(verdicts(found), found.contrasts, strict=True),
        tables=list(tables.values()),
        galleries=[_gallery(found, contrast, logos) for contrast in found.contrasts],
        pictured=bool(pictured),
        bibtex=bibtex(*{logo.source for logo in pictured.values()}),
    )
    with lock_for(folder):
        write_file(folder / DIFF, TypeAdapter(dict).dump_json(as_json(found), indent=1))
        for name in _FILES[1:]:
            (folder / name).unlink(missing_ok=True)
        for name, table in tables.items():
            table.save(folder, name)
        write_csv(folder / ESTIMATES, _ESTIMATES_HEADER, _estimates(found))
        write_file(folder / PAGE, page)


def _estimates(found: Diff) -> Iterator[list[object]]:
    """Every rate and change as plain numbers, for a reader's own plots."""
    for contrast in found.contrasts:
        for field, groups in ({"": {"": contrast.changes}} | contrast.groups).items():
            for group, changes in groups.items():
                for name, rates in changes.items():
                    figures = [rates.before.value, rates.after.value, *astuple(rates.change)]
                    yield [contrast.name, field, group, name, *figures]


def _columns(found: Diff) -> list[str]:
    columns = [found.baseline]
    for contrast in found.contrasts:
        columns += [contrast.name, "Change" if len(found.contrasts) == 1 else f"Change in {contrast.name}"]
    return [*columns, "n"]


def _cells(changes: list[RateChange]) -> list[str]:
    cells = [percent(changes[0].before)]
    for each in changes:
        cells += [percent(each.after), points(each.change)]
    return [*cells, f"{changes[0].change.n:,}"]


def _gallery(found: Diff, contrast: Contrast, logos: dict[str, Logo]) -> Gallery:
    cards = [
        Card(
            logos[changed.id],
            [_said(changed.before, found.baseline), _said(changed.after, contrast.name)],
            {"Change": _direction(changed)} | logo_tags(logos[changed.id]),
        )
        for changed in sorted(contrast.changed, key=_direction, reverse=True)
    ]
    return gallery_of(f"Verdicts that changed in {contrast.name}", cards)


def _said(judgement: Judgement, by: str) -> Said:
    return Said(judgement.answer, judgement.claim, judgement.verdict, judgement.brand_leak, by)


def _direction(changed: ChangedLogo) -> str:
    if changed.before.verdict == "correct":
        return "now wrong"
    return "now right" if changed.after.verdict == "correct" else "another mistake"
