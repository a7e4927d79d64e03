"""The `fix`, `export` and `compare` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ..fixes.methods import DEFAULT_METHOD, METHODS
from ..models.interface import DEFAULT_MODEL
from ..plain_text import file_name
from .help import OUTPUT, JsonCommand
from .options import LOCAL, RUNS, Dataset, Limit, LocalModelArgument, Out, with_model_options
from .output import give_json, say, show_table

if TYPE_CHECKING:
    from ..fixes.fix import Fixed

app = Typer()

_FITTING, _MEASURING = "Fitting", "Measuring"
HeldOut = Annotated[
    str,
    Option(
        help="The split to measure on: validation while you iterate, then test.", rich_help_panel=_MEASURING
    ),
]
Also = Annotated[
    list[str] | None,
    Option(
        help="Another dataset to measure on, by its brands absent from training.", rich_help_panel=_MEASURING
    ),
]
Measure = Annotated[bool, Option(help="Measure the fix, for its model card.", rich_help_panel=_MEASURING)]
MaskSize = Annotated[
    int | None,
    Option(
        "--k",
        min=1,
        help="A mask's size.  [default: chosen on validation; 32 if learned or random]",
        rich_help_panel=_FITTING,
    ),
]


def _fitting(help: str, *names: str, **details: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=_FITTING, **details)


@app.command(
    cls=JsonCommand,
    epilog="""logo-hallucination fix --out runs/patched
    logo-hallucination fix --method probe --k 32 --split validation""",
)
@with_model_options(LOCAL, without=("fix",))
def fix(
    model: LocalModelArgument = DEFAULT_MODEL,
    method: Annotated[str, _fitting(f"{', '.join(METHODS)}.")] = DEFAULT_METHOD,
    dataset: Dataset = "open-logos",
    out: Out = None,
    k: MaskSize = None,
    seed: Annotated[int, _fitting("Seeds training, and the random mask.", min=0)] = 0,
    examples: Annotated[int | None, _fitting("Training images, for lora and learned-mask.", min=1)] = None,
    epochs: Annotated[int | None, _fitting("Passes over the training images.", min=1)] = None,
    split: HeldOut = "test",
    limit: Limit = None,
    also: Also = None,
    measure: Measure = True,
    force: Annotated[
        bool, _fitting("Write the fix even if it fails the check on validation.", "--force")
    ] = False,
    **model_options: Any,
) -> None:
    """Fit a fix for the projector, and write a checkpoint that plain transformers loads."""
    from ..fixes.fix import fix

    out = out or RUNS / f"{file_name(Path(model).resolve().name)}-{method}"
    fixed = fix(
        model,
        method=method,
        dataset=dataset,
        out=out,
        k=k,
        seed=seed,
        examples=examples,
        epochs=epochs,
        split=split,
        limit=limit,
        also=also or (),
        measure=measure,
        force=force,
        **model_options,
    )
    _show(fixed)


@app.command(
    cls=JsonCommand,
    epilog="""logo-hallucination export lora --out runs/patched
    logo-hallucination export my-fix.safetensors --model my-model --adapter --out runs/adapter""",
)
@with_model_options(LOCAL, without=("fix",))
def export(
    small_fix: Annotated[str, Argument(metavar="FIX", help="A fix's file or folder, or a shipped method.")],
    out: Annotated[Path, Option(help="The folder to write.", rich_help_panel=OUTPUT)],
    adapter: Annotated[
        bool, Option("--adapter", help="Write a PEFT adapter, and no merged checkpoint.")
    ] = False,
    model: Annotated[
        str | None, Option(help="The base model.  [default: the one on the Hub that it names]")
    ] = None,
    dataset: Dataset = "open-logos",
    split: HeldOut = "test",
    limit: Limit = None,
    also: Also = None,
    measure: Measure = True,
    **model_options: Any,
) -> None:
    """Turn a small fix into a checkpoint or an adapter that loads without this package."""
    from ..fixes.export import export

    _show(
        export(
            small_fix,
            out,
            model=model,
            adapter=adapter,
            dataset=dataset,
            split=split,
            limit=limit,
            also=also or (),
            measure=measure,
            **model_options,
        )
    )


def _show(fixed: "Fixed") -> None:
    give_json({"folder": fixed.folder, "tables": fixed.tables})
    for table in fixed.tables:
        show_table(table.title, table.header, table.rows, table.note)
    say(f"\nPatched model and its card: {fixed.folder}")


@app.command(
    cls=JsonCommand, epilog="logo-hallucination compare --method probe --method lora --out runs/methods"
)
@with_model_options(LOCAL, without=("fix",))
def compare(
    model: LocalModelArgument = DEFAULT_MODEL,
    method: Annotated[
        list[str] | None, Option(help="A method to include. Repeat it.  [default: all but tower-lora]")
    ] = None,
    dataset: Dataset = "open-logos",
    k: MaskSize = None,
    split: HeldOut = "test",
    limit: Limit = None,
    out: Annotated[Path | None, Option(help="A folder for the table as Markdown, LaTeX and CSV.")] = None,
    **model_options: Any,
) -> None:
    """Put every fix, both controls and the decoding baselines in one table."""
    from ..fixes.compare import USUAL, compare

    table = compare(
        model,
        methods=method or USUAL,
        dataset=dataset,
        k=k,
        split=split,
        limit=limit,
        out=out,
        **model_options,
    )
    give_json(table)
    show_table(table.title, table.header, table.rows, table.note)
