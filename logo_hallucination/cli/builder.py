"""`build` and `label`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from .help import JsonCommand
from .output import give_json, say, show_table

if TYPE_CHECKING:
    from ..data.manifest import Part

app = typer.Typer()

NAMES_SHOWN = 3
EXAMPLES = """\
logo-hallucination build --config hard60 --out datasets/hard60
logo-hallucination build our-logos/ --all --out datasets/ours"""
SAMPLE, CONFIGS, CARD = "Which logos", "Which configs", "The card of your own images"


@app.command(cls=JsonCommand, epilog=EXAMPLES)
def build(
    out: Annotated[Path, Option(help="The dataset's folder. Decisions are kept beside it, in OUT.review.")],
    source: Annotated[
        str,
        Argument(
            help="open-logos, an Iconify collection, or a folder or zip: images, an imagefolder, Pascal VOC, COCO, "
            "YOLO or LogoDet-3K."
        ),
    ] = "open-logos",
    size: Annotated[
        int | None,
        Option(min=1, help="Logos to sample across brands.  [default: 3000]", rich_help_panel=SAMPLE),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Build every logo, not a sample.", rich_help_panel=SAMPLE)
    ] = False,
    seed: Annotated[int, Option(help="The sample's seed.", rich_help_panel=SAMPLE)] = 0,
    labels: Annotated[
        str | None,
        Option(help="Restore these published labels: a folder or a Hub id.", rich_help_panel=SAMPLE),
    ] = None,
    config: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Build only this config. Repeat it for more.", rich_help_panel=CONFIGS),
    ] = None,
    mine_from: Annotated[
        list[Path] | None,
        Option(
            metavar="RUN_DIR",
            help="A finished run from which to mine hard60_symbol. Repeat it for more.",
            rich_help_panel=CONFIGS,
        ),
    ] = None,
    full_turn: Annotated[
        bool, Option("--full-turn", help="Rotate by 0-360 degrees, not by up to 45.", rich_help_panel=CONFIGS)
    ] = False,
    licence: Annotated[
        str | None, Option(help="Your images' licence, such as cc-by-4.0.", rich_help_panel=CARD)
    ] = None,
    credit: Annotated[str | None, Option(help="Where your images come from.", rich_help_panel=CARD)] = None,
) -> None:
    """Build a dataset, for `evaluate` and plain `load_dataset`."""
    from ..builder.build import BENCHMARK_SIZE, build
    from ..builder.report import REPORT_FILE
    from ..data.manifest import read_manifest
    from ..data.splits import SPLITS
    from ..progress import track
    from ..runs.hard_symbols import mine_hard_symbols

    if everything and size:
        raise typer.BadParameter("Give --size or --all, not both.")
    report = build(
        source,
        out=out,
        config=config or (),
        size=None if everything else size or BENCHMARK_SIZE,
        seed=seed,
        labels=labels,
        hard_symbols=mine_hard_symbols(mine_from) if mine_from else None,
        full_turn=full_turn,
        licence=licence,
        credit=credit,
        track=track,
        tell=say,
    )
    manifest = read_manifest(out.expanduser())
    counts = {name: _row_counts(parts) for name, parts in manifest.configs.items()}
    give_json({"configs": counts, "left_out": manifest.left_out, "hash": manifest.hash, **dict(report)})
    rows = [
        [name, *(f"{count[split]:,}" if split in count else "" for split in SPLITS)]
        for name, count in counts.items()
    ]
    show_table(f"Built {out}", ["Config", *SPLITS], rows)
    if report.test_only:
        say("No brand falls in the test split, so every logo was put there. More brands would split them.")
    for name, reason in manifest.left_out.items():
        say(f"Left out {name}: {reason}.")
    for reason, names in report.dropped.items():
        more = f", and others in {out / REPORT_FILE}" if len(names) > NAMES_SHOWN else ""
        say(f"Dropped {len(names):,} ({reason}): {', '.join(names[:NAMES_SHOWN])}{more}")
    if report.not_sampled:
        say(f"Not sampled: {report.not_sampled:,}. --all builds every logo.")
    for doubt, number in report.held.items():
        where = '. They are in the queue "Disagreements".' if doubt == "people disagree" else ""
        say(f"Held for review: {number:,} ({doubt}){where}")
    if manifest.provisional:
        say("The dataset is provisional, because some test labels came from OCR alone.")
    if report.held or manifest.provisional:
        say(f"Run `logo-hallucination label {shlex.quote(str(out))}`, then this command again.")
    if report.as_published is not None:
        causes = "your own decisions, --mine-from, --full-turn or another JPEG decoder"
        changed = f"differs from the published one, as it will with {causes}"
        say(f"Its hash {'is the published one' if report.as_published else changed}.")


def _row_counts(parts: "dict[str, Part]") -> dict[str, int]:
    return {split: part.rows for split, part in parts.items()}


@app.command(epilog="logo-hallucination label datasets/ours")
def label(
    dataset: Annotated[Path, Argument(metavar="DIR", help="The --out of a build.")],
    port: Annotated[
        int | None,
        Option(min=1, max=65535, help="The port to listen on.  [default: the first free from 7860]"),
    ] = None,
) -> None:
    """Open the page on which people review a build's labels."""
    from ..app.label_page import LOOK, review_page
    from ..app.serving import serving

    page = review_page(dataset)
    with serving(page, port=port, **LOOK) as address:
        print(f"Label at {address} (Ctrl-C stops). Each decision is saved at once.", flush=True)
        page.block_thread()
    say("Run `build` again to apply the decisions.")
