"""Writes docs/commands.md from the command line's own help. Run it after you change a command or an option."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from typer.main import get_command

from logo_hallucination.cli import app
from logo_hallucination.cli.help import TASKS
from logo_hallucination.cli.options import MODEL_PANELS

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OUTPUT_OPTIONS = ("--quiet", "--json")
TEMPLATE = """\
<!-- Written by scripts/commands_page.py. -->
# Commands and options

Each command follows `logo-hallucination` or `python -m logo_hallucination`, and its `--help` has examples. `--quiet`
drops progress and detail. Most commands take `--json`, which prints only the result.

{commands}

## Options

{options}

## Model options

A command that runs a model takes those of these that apply to it.

{model_options}
"""


def commands() -> Iterator[tuple[str, Any]]:
    """Each command under its full name, in the order of `--help`."""
    group: Any = get_command(app)
    for names in TASKS.values():
        for name in names:
            command = group.commands[name]
            if hasattr(command, "commands"):
                yield from ((f"{name} {part}", each) for part, each in command.commands.items())
            else:
                yield name, command


def parameters(command: Any, kind: str) -> list[Any]:
    return [parameter for parameter in command.params if parameter.param_type_name == kind]


def command_row(name: str, command: Any) -> tuple[str, str]:
    words = [name]
    for argument in parameters(command, "argument"):
        word = (argument.metavar or argument.name.upper()).strip("[]")
        words.append(word if argument.required else f"[{word}]")
    return f"`{' '.join(words)}`", command.help.partition("\n")[0]


def option_row(option: Any) -> tuple[str, str]:
    name = "/".join(option.opts[:1] + option.secondary_opts)
    meaning = re.sub(r" +\[default: (.*)\]", r" Default: \1.", option.help)
    meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", meaning)
    if option.required:
        meaning += " Required."
    elif option.default is not None and not option.is_flag:
        meaning += f" Default: `{option.default}`."
    return f"`{name}`", meaning


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    heading, *lines = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([heading, "|" + "---|" * len(header), *lines])


def page() -> str:
    takers = defaultdict(list)  # By an option's row, the commands that have it.
    model_rows = []
    for name, command in commands():
        for option in parameters(command, "option"):
            if option.rich_help_panel in MODEL_PANELS:
                model_rows.append(option_row(option))
            elif option.opts[0] not in OUTPUT_OPTIONS:
                takers[option_row(option)].append(name)
    rows = [(option, ", ".join(names), meaning) for (option, meaning), names in takers.items()]
    return TEMPLATE.format(
        commands=table(["Command", "Purpose"], (command_row(*each) for each in commands())),
        options=table(["Option", "Commands", "Meaning"], sorted(rows, key=lambda row: row[0])),
        model_options=table(["Option", "Meaning"], dict.fromkeys(model_rows)),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
