"""The `demo` command."""

from typing import Annotated, Any

import typer
from typer import Option

from ..models.interface import DEFAULT_MODEL
from .options import LOCAL, Dataset, LocalModelArgument, with_model_options
from .output import say

app = typer.Typer()


@app.command(epilog="logo-hallucination demo\nlogo-hallucination demo MODEL --fix FILE --board OWNER/results")
@with_model_options(LOCAL, without=("batch_size",))
def demo(
    model: LocalModelArgument = DEFAULT_MODEL,
    port: Annotated[
        int | None,
        Option(
            min=1,
            max=65535,
            help="The port to listen on.  [default: the first free from 7860]",
            rich_help_panel="Server",
        ),
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Any other lets the network in.", rich_help_panel="Server")
    ] = "127.0.0.1",
    board: Annotated[
        str | None,
        Option(help="The leaderboard: a folder, or a results dataset on the Hub.", rich_help_panel="Server"),
    ] = None,
    dataset: Dataset = "open-logos",
    **model_options: Any,
) -> None:
    """Try a logo in the browser, explore the benchmark, and see the leaderboard."""
    say("Loading the model...")
    from ..app.serving import wait_for_interrupt
    from ..app.site import serving_site
    from ..models.open_model import open_local

    opened = open_local(model, **model_options)
    with serving_site(opened, board=board, dataset=dataset, host=host, port=port) as address:
        wait_for_interrupt(address)
