import dataclasses
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial

import pytest
from typer.testing import CliRunner

from logo_hallucination.cli import app, main
from logo_hallucination.cli.output import explain, is_expected
from logo_hallucination.data.loading import load_logos
from logo_hallucination.models.interface import Question
from logo_hallucination.models.open_model import open_model
from logo_hallucination.models.options import ModelOptions
from logo_hallucination.runs.agreement import checks_for
from logo_hallucination.runs.folder import read_run
from logo_hallucination.scoring.prompts import PROMPTS
from logo_hallucination.tables import LARGEST_TABLE
from tests.chat_server import chat_server, completion, refusal

IMPORTS = ("-X", "importtime")


def imported(result):
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def cached_answers(cache):
    address = f"file:{cache}/answers/cache.db?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute("SELECT count(*) FROM Cache").fetchone()[0]
    return 0


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def files_of_at_most(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def test_help_imports_nothing_heavy_and_lists_every_model_option(cli):
    result = cli("evaluate", "--help", python=IMPORTS)
    assert "typer" in imported(result)
    assert not imported(result) & {"torch", "numpy", "gradio"}
    for field in dataclasses.fields(ModelOptions):
        assert f"--{field.name.replace('_', '-')} " in result.stdout


def test_score_prints_text_as_text_without_torch(cli, small, answers, answer_file, tmp_path):
    result = cli("score", answer_file(answers), "--dataset", small, "--model", "[/b]\x1b[2J", python=IMPORTS)
    assert result.returncode == 0
    assert "[/b]\\x1b[2J on 9 logos" in result.stdout and "50.0% (15.0–85.0)" in result.stdout
    assert "By shape" not in result.stdout and "Unofficial" in result.stdout
    assert result.stdout.index("Denied text") < result.stdout.index("Character error rate")
    assert not imported(result) & {"torch", "transformers", "datasets"}
    (folder,) = (tmp_path / "runs").iterdir()
    assert read_run(folder).metrics["exact_match"] == 0.75


def test_a_pipe_that_is_not_utf8_still_gets_the_result(cli, small, answers, answer_file, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    result = cli("score", answer_file(answers), "--dataset", small, "--model", "Citroën")
    assert result.returncode == 0 and "Citro\\xebn" in result.stdout


def test_answers_may_come_through_a_pipe(start, small, answers, answer_file, tmp_path):
    process = start("score", "/dev/stdin", "--dataset", small, "--out", "run", stdin=subprocess.PIPE)
    _, stderr = process.communicate(answer_file(answers).read_text(), timeout=300)
    assert process.returncode == 0, stderr
    assert read_run(tmp_path / "run").metrics["exact_match"] == 0.75


def test_too_little_memory_is_one_message(cli, small, tmp_path):
    with (tmp_path / "large.csv").open("w") as file:
        file.truncate(LARGEST_TABLE)
    limit = partial(resource.setrlimit, resource.RLIMIT_DATA, (LARGEST_TABLE, LARGEST_TABLE))
    result = cli("score", "large.csv", "--dataset", small, preexec_fn=limit)
    assert result.returncode == 1 and "Memory ran out" in result.stderr


def test_so_is_too_little_memory_for_torch_and_no_other_fault_of_its():
    import torch

    with pytest.raises(RuntimeError) as too_large:
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError) as misfit:
        torch.ones(2) @ torch.ones(3)
    assert is_expected(too_large.value) and "Memory ran out" in explain(too_large.value)
    assert not is_expected(misfit.value)


def test_a_quiet_local_run_leaves_nothing_on_stderr_even_as_it_exits(cli, tiny_model, small, empty_cache):
    done = cli("evaluate", tiny_model(), "--dataset", small, "--max-new-tokens", 2, "--quiet")
    assert "Hallucination rate" in done.stdout and done.stderr == ""


def test_a_killed_run_is_resumed_by_two_at_once(start, cli, tiny_model, many, empty_cache, tmp_path):
    command = ["evaluate", tiny_model(), "--dataset", many, "--out", "run"]
    command += ["--dtype", "float32", "--max-new-tokens", 24, "--batch-size", 1]
    victim = start(*command)
    wait_for(lambda: cached_answers(empty_cache) >= 3, victim)
    victim.kill()
    victim.wait()
    kept = cached_answers(empty_cache)
    assert kept < 48 and not (tmp_path / "run").exists()

    both = [start(*command), start(*command)]
    logs = [process.communicate()[1] for process in both]
    assert [process.returncode for process in both] == [0, 0], logs
    assert all("Answers already in the cache: 0." not in log for log in logs)
    assert cached_answers(empty_cache) == 48

    model = open_model(tiny_model(), dtype="float32", max_new_tokens=24)
    plain = dict(
        model.answer([Question(logo.picture, PROMPTS["standard"]) for logo in load_logos(many).logos])
    )
    resumed = read_run(tmp_path / "run")
    assert [row.answer for row in resumed.predictions] == [plain[index].text for index in range(48)]
    assert len({row.answer for row in resumed.predictions}) > 1

    rerun = cli(*command, python=IMPORTS)
    assert rerun.returncode == 0 and read_run(tmp_path / "run") == resumed
    assert not imported(rerun) & {"transformers", "datasets", "sklearn", "matplotlib"}


def test_failed_calls_make_an_incomplete_run_that_a_rerun_completes(cli, small, tmp_path):
    def respond(call):
        return refusal(400, "try later") if len(server.calls) == 3 else completion("NONE")

    with chat_server(respond) as server:
        command = [
            "evaluate",
            "m",
            "--base-url",
            server.url,
            "--concurrency",
            1,
            "--dataset",
            small,
            "--out",
            "run",
        ]
        first = cli(*command, python=IMPORTS)
        assert first.returncode == 1 and "Incomplete. 1 of 9" in first.stdout and "try later" in first.stderr
        assert "Calls to make (m): 9." in first.stderr and "tokens" in first.stderr
        assert "torch" not in imported(first)
        assert not read_run(tmp_path / "run").results.complete
        assert cli(*command).returncode == 0
    assert len(server.calls) == 9 + 8 + 1 and read_run(tmp_path / "run").results.complete


def test_ctrl_c_stops_cleanly_and_keeps_the_answers(start, small, empty_cache):
    release = threading.Event()

    def respond(call):
        if len(server.calls) > 2:
            release.wait()
            return None
        return completion("NONE")

    with chat_server(respond) as server:
        listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
        process = start(
            "evaluate",
            "m",
            "--base-url",
            server.url,
            "--concurrency",
            1,
            "--dataset",
            small,
            preexec_fn=listen,
        )
        try:
            wait_for(lambda: cached_answers(empty_cache) == 2, process)
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=60)[1]
        finally:
            release.set()
    assert process.returncode == 130 and "Stopped." in log and "Traceback" not in log


def test_a_full_disk_under_the_cache_is_one_message_and_loses_nothing(cli, many, empty_cache, tmp_path):
    with chat_server(lambda call: completion("NONE")) as server:
        command = ["evaluate", "m", "--base-url", server.url, "--dataset", many, "--out", "run"]
        full = cli(*command, preexec_fn=files_of_at_most(400_000))
        assert full.returncode == 1 and str(empty_cache) in full.stderr.splitlines()[-1]
        kept, calls = cached_answers(empty_cache), len(server.calls)
        assert kept > 0
        assert cli(*command).returncode == 0
    assert len(server.calls) - calls == 48 - kept + checks_for(kept)


def test_a_full_disk_under_a_run_leaves_the_old_files(
    cli, small, answers, answer_file, empty_cache, tmp_path
):
    long_answers = answer_file(dict.fromkeys(answers, "word " * 20_000))
    command = ["score", long_answers, "--dataset", small, "--out", "run"]
    cli(*command)
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    full = cli(*command, preexec_fn=files_of_at_most(400_000))
    assert (full.returncode, full.stderr) == (1, "Error: Could not write the run to run: File too large.\n")
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before


def test_ask_shows_the_answer_and_its_claim(small):
    with chat_server(lambda call: completion('It says "[red]Nike".\x1b[2J')) as server:
        result = CliRunner().invoke(app, ["ask", "m", str(small / "nike.png"), "--base-url", server.url])
    assert 'answer: It says "[red]Nike".\\x1b[2J' in result.stdout
    assert "claim:  [red]Nike" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["score", "absent.csv"], "absent.csv"),
        (["ask", "./no-model", "broken.png"], "broken.png"),
        (["evaluate", "./no-model"], "no-model"),
    ],
)
def test_bad_input_is_one_line_that_names_the_file(monkeypatch, tmp_path, arguments, named):
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["logo-hallucination", *arguments])
    with pytest.raises(SystemExit, match=r"^Error: ") as stop:
        main()
    (line,) = stop.value.code.splitlines()
    assert named in line and not (tmp_path / "runs").exists()
