"""The `publish` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from .help import JsonCommand
from .output import give_json, say

if TYPE_CHECKING:
    from ..hub_upload import Publication

publish = typer.Typer(
    help="Put a dataset, model, metric, Space or board on the Hub.",
    epilog="logo-hallucination publish dataset datasets/open-logos OWNER/open-logos",
    no_args_is_help=True,
)

_REPO, _SPACE = "The repo", "The Space"

RepoId = Annotated[str, Argument(metavar="REPO_ID", help="OWNER/NAME.")]
Public = Annotated[
    bool,
    Option("--public", help="Make a new repo public. One that exists stays as it is.", rich_help_panel=_REPO),
]
Overwrite = Annotated[
    bool,
    Option(
        "--overwrite", help="Replace files that were written or edited on the Hub.", rich_help_panel=_REPO
    ),
]


@publish.command(
    "dataset",
    cls=JsonCommand,
    epilog="logo-hallucination publish dataset datasets/open-logos OWNER/open-logos --public",
)
def publish_dataset(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that build wrote.")],
    repo_id: RepoId,
    include_pixels: Annotated[
        bool,
        Option(
            "--include-pixels",
            help="Upload LogoDet-3K's images too. It states no licence, and they stay in the repo's history.",
            rich_help_panel="What is sent",
        ),
    ] = False,
    public: Public = False,
    overwrite: Overwrite = False,
) -> None:
    """Publish a built dataset. Of a LogoDet-3K build, only the labels and boxes go."""
    from ..hub import publishing

    _show(
        publishing.publish_dataset(
            folder, repo_id, include_pixels=include_pixels, public=public, overwrite=overwrite
        )
    )


@publish.command("model", cls=JsonCommand, epilog="logo-hallucination publish model patched OWNER/NAME")
def publish_model(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that fix wrote.")],
    repo_id: RepoId,
    public: Public = False,
    overwrite: Overwrite = False,
) -> None:
    """Publish the checkpoint, small fix and card that `fix` wrote."""
    from ..hub import publishing

    _show(publishing.publish_model(folder, repo_id, public=public, overwrite=overwrite))


@publish.command(
    "metric", cls=JsonCommand, epilog="logo-hallucination publish metric OWNER/logo_hallucination --public"
)
def publish_metric(repo_id: RepoId, public: Public = False, overwrite: Overwrite = False) -> None:
    """Publish OWNER/logo_hallucination, OWNER/logo_exact_match or OWNER/logo_calibration."""
    from ..hub import publishing

    _show(publishing.publish_metric(repo_id, public=public, overwrite=overwrite))


@publish.command(
    "space",
    cls=JsonCommand,
    epilog="logo-hallucination publish space OWNER/demo --board OWNER/results --public",
)
def publish_space(
    repo_id: RepoId,
    board: Annotated[
        str | None, Option(help="The results dataset that it shows and submits to.", rich_help_panel=_SPACE)
    ] = None,
    hardware: Annotated[
        str,
        Option(
            help="For a new Space. Any but ZeroGPU, such as cpu-basic, needs a paid plan.",
            rich_help_panel=_SPACE,
        ),
    ] = "zero-a10g",
    public: Public = False,
    overwrite: Overwrite = False,
) -> None:
    """Publish the demo, with this package bundled."""
    from ..hub import publishing

    _show(
        publishing.publish_space(repo_id, board=board, hardware=hardware, public=public, overwrite=overwrite)
    )


@publish.command("board", cls=JsonCommand, epilog="logo-hallucination publish board OWNER/results --public")
def publish_board(repo_id: RepoId, public: Public = False, overwrite: Overwrite = False) -> None:
    """Start a results dataset that takes submissions."""
    from ..hub import publishing

    _show(publishing.publish_board(repo_id, public=public, overwrite=overwrite))


def _show(publication: "Publication") -> None:
    visibility = "private" if publication.private else "public"
    say(f"Published to {publication.url} ({visibility}). Files: {len(publication.files)}.")
    if publication.removed:
        say(f"Stale files removed: {len(publication.removed)}.")
    if publication.kept:
        say(f"Left as they were edited on the Hub: {', '.join(publication.kept)}.")
    if publication.note:
        say(publication.note)
    give_json(publication)
