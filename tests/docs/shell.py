"""Running a command line from the docs in this process, where the stand-ins are, or only parsing it."""

import argparse
import os
import re
import runpy
import shlex
import sys
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from logo_hallucination.cli import app
from tests.docs.pages import ROOT

OURS = ("logo-hallucination", "scripts/run")
# The commands that CI cannot run, by a pattern in their line. Each is still parsed.
NOT_RUN = {
    r"^python (-m )?benchmarks": "A benchmark measures real models or full datasets, for minutes or hours.",
    r"\bcheck-gpu\b": "It needs a GPU. tests/gpu_check runs it on the CPU.",
    r"-m lmms_eval": "lmms-eval pins versions that clash with ours. tests/harnesses drives its task.",
    r"iconify-json|svg-logos": "It downloads an npm package. tests/builder builds from such a collection.",
    r"^(scripts/(setup|test)|\.ci/run|\.venv/bin/)": "It sets up or starts this very test run.",
}


def command_lines(block):
    joined = block.replace("\\\n", " ")
    return [line for line in joined.splitlines() if shlex.split(line, comments=True)]


def follow(line):
    """Run the command if CI can, or else parse it. Returns what it printed."""
    words, variables = shlex.split(line, comments=True), {}
    while re.match(r"[A-Z_]+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    if any(re.search(pattern, line) for pattern in NOT_RUN):
        parse(words)
        return ""
    with mock.patch.dict(os.environ, variables):
        if words[0] == "inspect":
            return _run_inspect(words)
        assert words[0] in OURS, f"Teach {__name__} to run this, or say in NOT_RUN why CI cannot: {line}"
        return _run_ours(words[1:])


def _run_ours(arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    is_regression = "--fail-on-regression" in arguments and "Regression:" in result.output
    assert result.exit_code == int(is_regression), result.output
    return result.output


def _run_inspect(words):
    """It exits with 0 even if its task fails, so the log has to say."""
    from inspect_ai.log import read_eval_log

    argv = [*words, "--display", "none"]
    with mock.patch.multiple(sys, argv=argv, excepthook=sys.excepthook), pytest.raises(SystemExit):
        entry_points(group="console_scripts")["inspect"].load()()
    [file] = Path("logs").glob("*.eval")
    log = read_eval_log(file)
    assert log.status == "success", log.error
    return ""


def parse(words):
    """Our command line and a benchmark must accept their arguments, and a file of the project must exist."""
    program, *arguments = words
    if program in OURS:
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(command.name, arguments)
    elif re.match(r"python (-m )?benchmarks", " ".join(words)):
        _parse_benchmark(arguments)
    for word in words:
        if re.match(r"(scripts|tests|dataset_builder|\.ci)/", word):
            assert list(ROOT.glob(word)), f"There is no {word}."


class _Parsed(Exception):
    pass


def _parse_benchmark(arguments):
    name, *arguments = (word for word in arguments if word != "-m")
    script = ROOT / (name if name.endswith(".py") else f"{name.replace('.', '/')}.py")
    if "parse_args" not in script.read_text(encoding="utf-8"):
        return
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *_):
        raise _Parsed(parse_args(parser, arguments))

    with mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop), pytest.raises(_Parsed):
        runpy.run_path(str(script), run_name="__main__")
