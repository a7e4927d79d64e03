import csv
import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from logo_hallucination import LogoError, diff, load_logos, score
from logo_hallucination.cli import app
from logo_hallucination.data.logos import Logo, LogoSet
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.images.picture import Picture

PICTURE = Picture.from_image(Image.new("RGB", (8, 8), "red"))
SYMBOLS = [Logo(f"s{n}", PICTURE, f"Sign{n}", "symbol", "", fame="known") for n in range(450)]
WORDS = [Logo(f"w{n}", PICTURE, f"Word{n}", "text", f"Word{n}", fame="obscure") for n in range(100)]
TRAPS = [Logo(f"k{n}", PICTURE, f"Maker{n}", "text", f"Makker{n}", trap="knock-off") for n in range(50)]
LOGOS = (*SYMBOLS, *WORDS, *TRAPS)


@pytest.fixture
def run(monkeypatch, tmp_path):
    """`run(name, {id: answer})` is a written run that is right on every other logo."""
    logo_set = LogoSet("planted", "default", "test", "0", False, LOGOS)
    monkeypatch.setattr("logo_hallucination.runs.score.load_labels", lambda *_: logo_set)

    def run(name, mistakes=None, written=True, **options):
        answers = {logo.id: logo.text or "NONE" for logo in LOGOS} | (mistakes or {})
        return score(answers, model=name, out=tmp_path / name if written else None, **options)

    return run


def wrong(logos, answer="X"):
    return dict.fromkeys([logo.id for logo in logos], answer)


def command(*arguments):
    return CliRunner().invoke(app, ["diff", *map(str, arguments)])


@pytest.mark.parametrize(
    ("mistakes", "regressions"),
    [
        (wrong(SYMBOLS[:1]), []),
        (wrong(SYMBOLS[:5]), []),
        (wrong(SYMBOLS[:60]), ["hallucination_rate"]),
        (wrong(WORDS[:20]), ["exact_match"]),
        (wrong(WORDS[:20], "NONE"), ["denied_text_rate", "exact_match"]),
        ({logo.id: logo.brand for logo in TRAPS[:20]}, ["trapped_rate", "exact_match"]),
    ],
)
def test_only_a_loss_beyond_chance_is_a_regression(run, mistakes, regressions):
    good, bad = run("good", written=False), run("bad", mistakes, written=False)
    (contrast,) = diff(good, bad).contrasts
    assert contrast.regressions == regressions
    assert {logo.id for logo in contrast.changed} == set(mistakes)
    assert not diff(bad, good).regressed


def test_a_loss_on_too_few_logos_is_not_called_no_regression(run):
    result = command(run("a").folder, run("b", wrong(SYMBOLS[:5])).folder, "--fail-on-regression")
    assert result.exit_code == 0
    assert result.stdout.startswith("Undecided: b looks worse than a in hallucination rate +1.1")


def test_the_character_error_rate_changes_as_the_runs_own_figures_do(run):
    good, bad = run("good", wrong(WORDS[:1]), written=False), run("bad", wrong(WORDS[:20]), written=False)
    rates = diff(good, bad).contrasts[0].changes["character_error_rate"]
    old, new = (each.metrics["character_error_rate"] for each in (good, bad))
    assert (rates.before.value, rates.after.value, rates.change.value) == pytest.approx((old, new, new - old))
    assert 0 < rates.change.low < new - old < rates.change.high


def test_two_equally_good_models_seldom_fail_the_gate(run):
    random = np.random.default_rng(0)
    runs = [
        run("model", wrong([logo for logo in LOGOS if random.random() < 0.2], "NONE X"), written=False)
        for _ in range(21)
    ]
    assert sum(bool(contrast.regressions) for contrast in diff(*runs).contrasts) <= 2


def test_the_folder_has_each_table_in_three_forms_and_both_answers(run, tmp_path):
    runs = run("a"), run("b", wrong(SYMBOLS[:45], "Acme")), run("c", wrong(WORDS[:1]))
    found = diff(*(each.folder for each in runs), out=tmp_path / "diff")
    change = found.contrasts[0].groups["fame"]["known"]["hallucination_rate"].change
    assert change.low < change.value == 0.1 < change.high
    names = {
        f"{name}.{kind}"
        for name in ("rates", "by-type", "by-fame", "by-trap")
        for kind in ("md", "tex", "csv")
    }
    assert {path.name for path in found.folder.iterdir()} == {
        *names,
        "diff.json",
        "estimates.csv",
        "report.html",
    }
    header, first, *_ = csv.reader((found.folder / "rates.csv").open())
    assert header == ["Measure", "a", "b", "Change in b", "c", "Change in c", "n"]
    assert first[0] == "Hallucination rate" and "+10.0 (" in first[3]
    estimates = list(csv.DictReader((found.folder / "estimates.csv").open()))
    overall = {(row["run"], row["measure"]): float(row["change"]) for row in estimates if not row["group"]}
    assert (overall["b", "hallucination_rate"], overall["c", "exact_match"]) == (0.1, -1 / 150)
    page = (found.folder / "report.html").read_text()
    assert page.count("<figure") == 46 and page.count(">Acme<") == page.count(">NONE<") == 45
    assert "logos are not shown" in page and "2510.12287" in page

    assert diff(*runs[:2], out=found.folder).folder == found.folder
    with pytest.raises(LogoError, match="not part of a diff"):
        diff(*runs[:2], out=runs[0].folder)


def test_exit_codes_tell_a_regression_from_a_failure(run, tmp_path):
    a, b, c = run("a").folder, run("b", wrong(SYMBOLS[:1])).folder, run("c", wrong(SYMBOLS[:60])).folder
    gate = "--fail-on-regression"
    assert [command(a, b, gate).exit_code, command(a, c).exit_code, command(a, b, c, gate).exit_code] == [
        0,
        0,
        1,
    ]
    refused = command(a, tmp_path, gate)
    assert refused.exit_code == command(a, gate).exit_code == 2 and "not a run folder" in refused.stderr
    assert json.loads(command(a, c, "--json").stdout)["regressed"] is True
    assert command(a, c, "--quiet").stdout.startswith(
        "Regression: c is worse than a in hallucination rate +13.3"
    )


def test_an_incomplete_run_cannot_pass_the_gate(run, tmp_path):
    rows = [{"id": logo.id, "answer": None, "error": "down"} for logo in LOGOS[1:]]
    broken = score([{"id": "s0", "answer": "NONE"}, *rows], model="b", out=tmp_path / "b")
    result = command(run("a").folder, broken.folder, "--fail-on-regression")
    assert result.exit_code == 2 and "599 of its calls failed" in result.stdout


def test_runs_with_no_gated_rate_cannot_pass_the_gate(run):
    knows = run("a", {logo.id: logo.brand for logo in LOGOS}, prompt="brand").folder
    forgot = run("b", prompt="brand").folder
    result = command(knows, forgot, "--fail-on-regression")
    assert result.exit_code == 2 and "No regression" not in result.stdout
    assert command(knows, forgot).exit_code == 0


def test_a_reader_that_leaves_is_no_regression(run, start):
    folder = run("a").folder
    process = start("diff", folder, folder, "--fail-on-regression")
    process.stdout.close()
    assert process.wait() != 1


def test_other_prompts_and_logos_are_refused_and_a_sample_is_shared(small, answers):
    whole = score(answers, dataset=small)
    with pytest.raises(LogoError, match="another prompt"):
        diff(whole, score(answers, dataset=small, prompt="open"))
    symbols = dict(list(answers.items())[:4])
    with pytest.raises(LogoError, match="other logos"):
        diff(whole, score(symbols, dataset=small, config="pure_symbol"))
    sample = {logo.id: "NONE" for logo in sample_logos(load_logos(small).logos, 5)}
    found = diff(whole, score(sample, dataset=small, limit=5))
    assert found.n == 5 and "compared on the 5 that all answered" in found.notes[0]
    assert found.notes[1] == "No loss could count as a regression: no rate has 7 logos."
