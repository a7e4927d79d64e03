"""The command line: it parses arguments and calls the library."""

import gc
import io
import sys
from typing import Annotated

import typer

from . import builder, demo, diagnosis, diff, fixes, gpu_check, hub, paper, publish, runs
from .help import CommandsByTask, complete
from .output import explain, is_expected

app = typer.Typer(
    help="Measure, diagnose and remove the text that vision-language models claim to read in logos.",
    epilog="logo-hallucination evaluate --limit 100\nlogo-hallucination evaluate --help",
    cls=CommandsByTask,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # A traceback's local variables could hold a key.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.add_typer(runs.app)
app.add_typer(gpu_check.app)
app.add_typer(diff.app)
app.add_typer(builder.app)
app.add_typer(diagnosis.app)
app.add_typer(fixes.app)
app.add_typer(paper.app)
app.add_typer(hub.app)
app.add_typer(publish.publish, name="publish")
app.add_typer(demo.app)
complete(app)

INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"logo-hallucination {version('logo-hallucination')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    # torch and transformers make many lasting objects, which the collector would search again and again.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Answers come in any script, and a pipe may not be UTF-8.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="logo-hallucination")
    except Exception as error:
        if not is_expected(error):
            raise
        sys.exit(explain(error))
    except SystemExit as stop:
        if stop.code == INTERRUPTED:  # What typer makes of Ctrl-C.
            print("Stopped. Finished work is kept: the same command resumes.", file=sys.stderr)
        raise
