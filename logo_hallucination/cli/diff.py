"""The `diff` and `runs` commands."""

import sys
import traceback
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from ..errors import LogoError
from .help import OUTPUT, JsonCommand
from .options import RUNS
from .output import explain, give_json, is_expected, say, show_table, wanted

app = Typer()
REGRESSION, NO_COMPARISON = 1, 2  # Exit codes, as the Unix diff has them.


@app.command(
    cls=JsonCommand,
    epilog="""logo-hallucination diff runs/before runs/after --fail-on-regression
    logo-hallucination diff runs/base runs/step-500 runs/step-1000 --out runs/week""",
)
def diff(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="The baseline's folder, then each later run's.")
    ],
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if a later run is worse beyond chance.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(help="A folder for the tables, and a page of the changed verdicts.", rich_help_panel=OUTPUT),
    ] = None,
) -> None:
    """Compare runs logo by logo, and say whether a later one is worse.

    It exits with 2 if the runs cannot be compared, so that 1 always means a regression.
    """
    try:
        failed = _compare(runs, out, fail_on_regression)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        raise Exit(NO_COMPARISON) from None
    except Exception as error:
        print(explain(error) if is_expected(error) else traceback.format_exc(), file=sys.stderr)
        raise Exit(NO_COMPARISON) from None
    if failed:
        raise Exit(REGRESSION)


def _compare(runs: list[Path], out: Path | None, gate: bool) -> bool:
    from ..runs.diff import diff
    from ..runs.diff_report import NOTE, PAGE, as_json, terminal_tables, verdicts

    found = diff(*runs, out=out)
    if wanted.json:
        give_json(as_json(found))
    for sentence in (*verdicts(found), *found.notes):
        say(sentence)
    if not wanted.quiet:
        for table in terminal_tables(found):
            show_table(table.title, table.header, table.rows)
        say(f"\n{NOTE}")
        for contrast in found.contrasts:
            say(f"Verdicts that changed in {contrast.name}: {len(contrast.changed):,}.")
        say(f"Report: {found.folder / PAGE}" if found.folder else "--out DIR writes a page of them.")
    if gate and not found.gated:
        raise LogoError(
            "These runs have no rate to gate on. Evaluate symbols or text, under another --prompt."
        )
    if gate and not found.complete and not found.regressed:
        raise LogoError("An incomplete run cannot pass the gate. Run `evaluate` again to finish it.")
    return gate and found.regressed


@app.command(
    "runs", cls=JsonCommand, epilog="logo-hallucination runs\nlogo-hallucination runs my-experiments --json"
)
def list_runs(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to look, at any depth.")] = RUNS,
) -> None:
    """List the runs under a folder, oldest first, with their headline figures."""
    from ..runs.listing import describe, figures, list_runs

    listing = list_runs(folder)
    give_json([{"folder": place} | dict(results) for place, results in listing.runs.items()])
    for place, results in listing.runs.items():  # No table: a folder must stay whole, to be given to `diff`.
        say(f"{place}\n  {describe(results)}\n  {figures(results)}")
    if not listing.runs:
        say(f"There are no runs under {folder}.")
    for problem in listing.problems:
        print(explain(LogoError(problem)), file=sys.stderr)
