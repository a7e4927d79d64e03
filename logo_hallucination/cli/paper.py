"""The `study` command."""

from typing import Annotated, Any

import typer

from ..paper.sizes import DEFAULT_LIMIT, PROJECTOR_FACTOR
from .help import JsonCommand
from .options import LOCAL_OR_HOSTED, RUNS, Dataset, GpusPerWorker, Out, Workers, with_model_options
from .output import give_json, say, show_table

app = typer.Typer()


@app.command(
    cls=JsonCommand,
    epilog="logo-hallucination study HuggingFaceTB/SmolVLM-500M-Instruct HuggingFaceTB/SmolVLM-256M-Instruct",
)
@with_model_options(LOCAL_OR_HOSTED)
def study(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Hub ids, folders, openai:NAME or gemini:NAME.")
    ],
    dataset: Dataset = "open-logos",
    limit: Annotated[int, typer.Option(min=1, help="Logos in each condition.")] = DEFAULT_LIMIT,
    out: Out = None,
    no_projector: Annotated[
        bool, typer.Option("--no-projector", help="Skip the probe, the masks and calibration.")
    ] = False,
    projector_limit: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"Logos a split for the projector parts.  [default: {PROJECTOR_FACTOR} x limit]"
        ),
    ] = None,
    workers: Workers = None,
    gpus_per_worker: GpusPerWorker = 1,
    **model_options: Any,
) -> None:
    """Make every table and figure of the paper, and say whether each of its claims held."""
    from ..errors import LogoError
    from ..paper.report import REPORT
    from ..paper.study import study
    from ..paper.tables import short_names

    found = study(
        *models,
        dataset=dataset,
        limit=limit,
        out=out,
        under=RUNS,
        projector_parts=not no_projector,
        projector_limit=projector_limit,
        workers=workers,
        gpus_per_worker=gpus_per_worker,
        **model_options,
    )
    give_json({"folder": found.folder} | found.model_dump())
    rows = [[claim.claim, *(each.verdict for each in claim.findings.values())] for claim in found.claims]
    show_table("The paper's claims", ["Claim", *short_names(found).values()], rows)
    for reason in found.left_out:
        say(f"Left out: {reason}")
    if found.folder:
        say(f"\nReport: {found.folder / REPORT}")
    if not found.complete:
        failed = ", ".join(f"{model.errors} to {model.name}" for model in found.models if model.errors)
        raise LogoError(
            f"The study is incomplete. Calls failed: {failed}. The same command retries only those."
        )
