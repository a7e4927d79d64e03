"""The `evaluate`, `ask` and `score` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ..errors import LogoError
from ..models.interface import DEFAULT_MODEL
from .help import JsonCommand
from .options import (
    LOCAL_OR_HOSTED,
    LOGOS,
    RUNS,
    Config,
    Dataset,
    GpusPerWorker,
    Judge,
    JudgeBaseUrl,
    Limit,
    ModelArgument,
    Out,
    Prompt,
    Split,
    Workers,
    with_model_options,
)
from .output import give_json, say, show_table, wanted

if TYPE_CHECKING:
    from ..runs.results import Run

app = Typer()
Decoding = Annotated[
    str,
    Option(
        help="greedy, ocr-constrained (only the words that OCR reads) or ocr-gate (NONE if it reads none).",
        rich_help_panel=LOGOS,
    ),
]


@app.command(
    cls=JsonCommand,
    epilog="""logo-hallucination evaluate --limit 100
    logo-hallucination evaluate my-run/checkpoint-500 --config brand_traps
    logo-hallucination evaluate my-model --base-url http://localhost:8000/v1""",
)
@with_model_options(LOCAL_OR_HOSTED)
def evaluate(
    model: ModelArgument = DEFAULT_MODEL,
    dataset: Dataset = "open-logos",
    config: Config = "default",
    split: Split = "test",
    prompt: Prompt = "standard",
    limit: Limit = None,
    out: Out = None,
    decoding: Decoding = "greedy",
    judge: Judge = None,
    judge_base_url: JudgeBaseUrl = None,
    workers: Workers = None,
    gpus_per_worker: GpusPerWorker = 1,
    **model_options: Any,
) -> None:
    """Measure how often a model claims to read text in logos."""
    from ..runs.evaluate import evaluate

    run = evaluate(
        model,
        dataset=dataset,
        config=config,
        split=split,
        prompt=prompt,
        limit=limit,
        out=out,
        under=RUNS,
        judge=judge,
        judge_base_url=judge_base_url,
        decoding=decoding,
        workers=workers,
        gpus_per_worker=gpus_per_worker,
        **model_options,
    )
    _show(run)


@app.command(cls=JsonCommand, epilog=f"logo-hallucination ask {DEFAULT_MODEL} logo.svg photo.jpg")
@with_model_options(LOCAL_OR_HOSTED)
def ask(
    model: ModelArgument,
    images: Annotated[list[Path], Argument(metavar="IMAGE...", help="Image files, SVG too.")],
    prompt: Prompt = "standard",
    decoding: Decoding = "greedy",
    **model_options: Any,
) -> None:
    """Ask a model what text is written in your own images."""
    from ..runs.ask import ask

    answers = ask(model, images, prompt=prompt, decoding=decoding, **model_options)
    give_json([{"image": image} | vars(answer) for image, answer in zip(images, answers, strict=True)])
    for image, answer in zip(images, answers, strict=True):
        say(image)
        if answer.error is not None:
            say(f"  failed: {answer.error}")
        elif answer.answer is None:
            say("  no usable answer")
        else:
            say("  answer: " + answer.answer.strip().replace("\n", "\n" + " " * 10))
            if prompt != "brand":
                say(
                    f"  claim:  {'(no usable answer)' if answer.claim is None else answer.claim or '(no text)'}"
                )
    if failed := sum(answer.error is not None for answer in answers):
        raise LogoError(f"{failed} of {len(answers)} calls failed. Asking again retries only those.")


@app.command(cls=JsonCommand, epilog="logo-hallucination score answers.jsonl --model my-lab/my-model")
def score(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS", help="A JSONL, CSV or parquet file of id and answer.")
    ],
    dataset: Dataset = "open-logos",
    config: Config = "default",
    split: Split = "test",
    prompt: Prompt = "standard",
    limit: Limit = None,
    model: Annotated[str | None, Option(help="The name of the model that gave the answers.")] = None,
    out: Out = None,
    judge: Judge = None,
    judge_base_url: JudgeBaseUrl = None,
) -> None:
    """Score answers that were made elsewhere, and write a run folder."""
    from ..runs.score import score

    run = score(
        predictions,
        dataset=dataset,
        config=config,
        split=split,
        prompt=prompt,
        limit=limit,
        model=model,
        out=out,
        under=RUNS,
        judge=judge,
        judge_base_url=judge_base_url,
    )
    _show(run)


def _show(run: "Run") -> None:
    from ..runs.folder import REPORT
    from ..runs.run_tables import breakdown_tables, headline_table, other_rates_table
    from ..runs.standing import standing

    results = run.results
    give_json({"folder": run.folder} | dict(results))
    logos = f"{results.n:,} logos of {results.dataset} ({results.config}, {results.split})"
    say(f"{results.model_label()} on {logos}")
    first_table = headline_table(results)
    details = [] if wanted.quiet else [other_rates_table(results), *breakdown_tables(results, brief=True)]
    for table in (first_table, *details):
        if table.rows:
            show_table(table.title, table.header, table.rows, table.note, bold=table is first_table)
    say()
    for word, explanation in standing(results).items():
        say(f"{word}. {explanation}")
    if results.judging and results.judging.first_failure:
        say(f"The judge's first failure: {results.judging.first_failure}")
    if run.folder:
        say(f"Report: {run.folder / REPORT}")
    if not results.complete:
        first = next(prediction for prediction in run.predictions if prediction.verdict == "error")
        raise LogoError(f"The run is incomplete. The first failure, on {first.id}: {first.error}")
