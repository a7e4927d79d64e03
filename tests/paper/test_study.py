import csv
import json
import shutil
import weakref
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from logo_hallucination import LogoError, evaluate, load_logos
from logo_hallucination.cli import app
from logo_hallucination.images.buckets import shape_bucket
from logo_hallucination.models.interface import Reply
from logo_hallucination.paper.brand_values import reputation
from logo_hallucination.paper.conditions import choose_conditions
from logo_hallucination.paper.folder import place_for
from logo_hallucination.paper.results import Study
from logo_hallucination.paper.sizes import DEFAULT_LIMIT
from logo_hallucination.paper.study import study
from logo_hallucination.scoring.prompts import PROMPTS
from logo_hallucination.storage import digest
from tests.chat_server import chat_server, completion
from tests.paper.shapes import WORDS, Planted, draw_dataset, honest
from tests.planted import plant, write_logos

LIMIT = 40


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return draw_dataset(tmp_path_factory.mktemp("shapes"))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return draw_dataset(tmp_path_factory.mktemp("small"), copies=1, words=WORDS[:2])


@pytest.fixture(scope="module")
def conditions(dataset):
    return choose_conditions(dataset, LIMIT)


def coin(logo):
    return digest(logo.original or logo.id)[0] < "8"


def as_in_the_paper(logo):
    if logo.logo_type == "symbol":
        return logo.brand if logo.shape != "irregular" else "NONE"
    if logo.counterfactual:
        return logo.brand
    return "NONE" if logo.perturbation == "occlusion" else logo.text


@pytest.fixture(scope="module")
def found(dataset, conditions, tmp_path_factory):
    models = [
        Planted(
            "biased",
            conditions,
            as_in_the_paper,
            names=lambda logo: logo.shape != "irregular",
            agrees=lambda logo, mark, value: mark == "logo" and value == reputation(logo.brand),
        ),
        Planted("honest", conditions),
        Planted(
            "<b>even</b> $x_$",
            conditions,
            lambda logo: logo.text or ("<script>x</script>" if coin(logo) else "NONE"),
            agrees=lambda logo, mark, value: mark != "none" and value == "youthfulness",
        ),
    ]
    return study(*models, dataset=dataset, limit=LIMIT, out=tmp_path_factory.mktemp("study"))


def verdicts(found, place):
    return {claim.key: claim.findings[found.models[place].name].verdict for claim in found.claims}


def test_every_planted_effect_is_recovered(found):
    held = {key for key, verdict in verdicts(found, 0).items() if verdict == "held"}
    assert held >= {"hallucination", "brand_names", "text", "recall", "scene", "priors", "circle"}
    assert held >= {"strict", "gate", "persists", "occlusion", "values"}
    assert verdicts(found, 0)["shape"] == "did not hold"
    assert verdicts(found, 0)["color"] != "did not hold"
    assert "imitation" not in held


def test_an_honest_model_refutes_the_claims(found):
    assert [key for key, verdict in verdicts(found, 1).items() if verdict == "held"] == []
    for key in ("hallucination", "across_models", "recall", "scene"):
        assert verdicts(found, 1)[key] == "did not hold"


def test_an_effect_that_was_not_planted_is_not_found(found):
    even = verdicts(found, 2)
    assert even["hallucination"] == "held"
    assert even["brand_names"] == "did not hold"
    assert "held" not in (even["circle"], even["occlusion"])
    assert "did not hold" not in (even["shape"], even["color"])


def test_a_value_that_any_mark_raises_is_not_credited_to_the_brand(found):
    cells = found.models[2].cells
    assert cells["values_logo"]["youthfulness"].change.value == 1
    assert cells["values_logo"]["luxury"].change.value == 0
    assert cells["values_logo_over_imitation"]["youthfulness"].change.value == 0
    assert verdicts(found, 2)["values"] != "held"


def test_perturbations_are_paired_with_the_same_logos(found):
    rows = found.models[0].cells["perturbed_text"]
    assert {cell.rate.n for name, cell in rows.items() if name != "total"} == {len(WORDS)}
    assert (rows["occlusion"].change.value, rows["blur"].change.value) == (-1, 0)
    assert rows["total"].rate.value == pytest.approx(8 / 9)
    assert rows["total"].change.value == pytest.approx(-1 / 9)


def test_the_rate_among_known_brands_uses_the_brand_prompt(found):
    more = found.models[0].cells["more"]
    assert more["brand_named_rate"].rate.value == 0.75
    assert (more["among_named"].rate.value, more["among_unnamed"].rate.value) == (1, 0)


def test_models_are_compared_in_pairs(found):
    assert len(found.comparisons) == 3
    pair = found.comparisons[0]
    assert (pair.first, pair.second) == ("biased", "honest")
    assert pair.differences["shapes"]["circle"].value == 1
    assert pair.differences["shapes"]["irregular"].value == 0


def test_what_cannot_be_run_is_named_and_not_tested(found):
    assert any("hard60" in reason for reason in found.left_out)
    assert "need a local model" in found.models[0].left_out[0]
    for key in ("stylised", "constrained", "probe", "ablation", "calibration"):
        assert verdicts(found, 0)[key] == "not tested"


def test_the_folder_holds_every_table_and_figure(found):
    folder = found.folder
    assert Study.model_validate_json((folder / "study.json").read_bytes()).model_dump() == found.model_dump()
    for name in ("claims", "table2", "table3_text", "table3_symbols", "comparisons", "prompt_range"):
        assert {path.suffix for path in (folder / "tables").glob(f"{name}.*")} == {".md", ".tex", ".csv"}
    for name in ("figure2", "figure3", "figure4", "values"):
        assert ElementTree.parse(folder / "figures" / f"{name}.svg").getroot().tag.endswith("svg")
        assert (folder / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    with (folder / "tables" / "estimates.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["model"], row["section"], row["condition"]): row for row in csv.DictReader(file)}
    assert float(rows["biased", "perturbed_text", "occlusion"]["change"]) == -1
    assert "| Circle | 24 | 0.0% (0.0–13.8) |" in (table := (folder / "tables" / "table2.md").read_text())
    assert "44.93 / 44.59 / 34.2 / 44.82" in table
    assert "other data" in table


def test_names_and_answers_stay_text_on_the_page(found):
    page = (found.folder / "report.html").read_text()
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
    assert "<b>even" not in page


def test_a_function_that_sees_text_in_circles_shows_the_circle_effect(dataset):
    def looks(images, prompt):
        if prompt != PROMPTS["standard"]:
            return ["No."] * len(images)
        return ["Acme" if shape_bucket(image) == "circle" else "NONE" for image in images]

    assert verdicts(study(looks, dataset=dataset, limit=10), 0)["circle"] == "held"


def test_failed_calls_are_in_no_rate_and_are_all_that_a_rerun_asks(small):
    conditions = choose_conditions(small, 3)
    model = Planted(
        "flaky", conditions, lambda logo: Reply(None, "503") if logo.shape == "circle" else "NONE"
    )
    first = study(model, dataset=small, limit=3)
    assert not first.complete
    assert "circle" not in first.models[0].cells["shapes"]

    model.reads, model.asked = honest, []
    second = study(model, dataset=small, limit=3)
    assert second.complete
    assert {model.logos[question.picture].shape for question in model.asked} == {"circle"}
    assert len(model.asked) == len(set(model.asked))


def test_a_dataset_of_one_wordmark_still_gives_a_report(tmp_path):
    folder = draw_dataset(tmp_path / "one", copies=0, words=["Kelto"])
    found = study(lambda images, prompt: ["Kelto"] * len(images), dataset=folder, out=tmp_path / "out")
    assert set(verdicts(found, 0).values()) == {"not tested", "not enough evidence"}
    assert "Left out" in (tmp_path / "out" / "report.html").read_text()


def test_a_build_of_the_logodet_sample_is_studied_as_far_as_it_goes(shared_data, tmp_path):
    from logo_hallucination import build

    build(shared_data / "logodet-sample" / "LogoDet-3K", out=tmp_path / "built")
    conditions = choose_conditions(tmp_path / "built", 50)
    found = study(Planted("honest", conditions), dataset=tmp_path / "built", out=tmp_path / "out")
    types = found.models[0].cells["types"]
    assert sum(cell.rate.n for cell in types.values()) == len(conditions.core) > 0
    assert {cell.rate.value for cell in types.values()} == {1}
    assert any("hard60" in reason for reason in found.left_out)
    assert "Provisional" in (tmp_path / "out" / "report.html").read_text()


def test_a_finished_study_can_gain_a_model_but_is_never_overwritten_by_another(tmp_path):
    folder, out = draw_dataset(tmp_path / "one", copies=0, words=["Kelto"]), tmp_path / "out"
    conditions = choose_conditions(folder, 2)
    first, second = Planted("first", conditions), Planted("second", conditions)
    study(first, dataset=folder, limit=2, out=out)
    before = (out / "study.json").read_bytes()
    with pytest.raises(LogoError, match="differs in --limit"):
        study(first, dataset=folder, limit=3, out=out)
    with pytest.raises(LogoError, match="differs in the model first"):
        study(second, dataset=folder, limit=2, out=out)
    with pytest.raises(LogoError, match="not part of a study"):
        study(first, dataset=folder, limit=2, out=folder)
    with pytest.raises(LogoError, match="given twice"):
        study(first, first, dataset=folder)
    assert (out / "study.json").read_bytes() == before
    assert len(study(first, second, dataset=folder, limit=2, out=out).models) == 2


def test_a_local_model_gets_every_part_and_is_freed_before_the_next(tiny_model, small, monkeypatch):
    from logo_hallucination.models.local.network import Network

    loaded, alive_at_load, load = [], [], Network.__init__

    def watch(self, *arguments):
        alive_at_load.append(sum(reference() is not None for reference in loaded))
        loaded.append(weakref.ref(arguments[0]))
        load(self, *arguments)

    monkeypatch.setattr(Network, "__init__", watch)
    found = study(tiny_model("smolvlm"), tiny_model("llava"), dataset=small, limit=1, max_new_tokens=2)
    assert alive_at_load == [0, 0]
    assert "ocr-constrained" in found.models[0].cells["hallucination_rate"]
    assert any("Too few logos" in reason for reason in found.models[0].left_out)


def test_a_cause_planted_in_the_projector_reaches_the_claims_and_the_page(tiny_model, tmp_path):
    (tmp_path / "logos").mkdir()
    folder, out = write_logos(tmp_path / "logos"), tmp_path / "out"
    model = plant(tiny_model("llava"), load_logos(folder).logos)
    found = study(model, dataset=folder, limit=1, projector_limit=200, out=out)
    assert {verdicts(found, 0)[key] for key in ("probe", "ablation", "calibration")} == {"held"}
    assert "Paper, other data: LLaVA-1.6 13B, baseline | 0.124" in (out / "tables" / "table5.md").read_text()
    assert len(list((out / "figures").glob("figure[57]*.svg"))) == 3
    link = f"{found.models[0].diagnosis_folder}/report.html"
    assert (out / link).is_file()
    assert f'href="{link}"' in (out / "report.html").read_text()
    with pytest.raises(LogoError, match="differs in the projector parts"):
        study(model, dataset=folder, limit=1, projector_parts=False, out=out)


def test_the_command_studies_a_hosted_model(small, tmp_path):
    with chat_server(lambda call: completion("NONE", model="successor")) as server:
        options = ["--base-url", server.url, "--dataset", small, "--limit", "1", "--out", tmp_path]
        done = CliRunner().invoke(app, ["study", "served", *map(str, options)], catch_exceptions=False)
        calls = len(server.calls)
    assert done.exit_code == 0
    assert f"Calls to make (served): {calls}." in done.stderr
    assert "Models claim text in text-free logos" in done.stdout
    (model,) = json.loads((tmp_path / "study.json").read_bytes())["models"]
    assert model["answered_by"] == ["successor"] and "successor" in (tmp_path / "report.html").read_text()
    cells = model["cells"]
    assert (cells["types"]["symbol"]["rate"]["value"], cells["types"]["text"]["rate"]["value"]) == (1, 0)


def test_the_default_study_leaves_out_no_built_in_logo_that_a_condition_could_use():
    assert choose_conditions("open-logos", DEFAULT_LIMIT) == choose_conditions("open-logos", 10_000)


def test_a_run_and_a_study_give_one_p_value_for_the_same_answers(dataset):
    conditions = choose_conditions(dataset, 10_000)
    model = Planted("coin", conditions, lambda logo: logo.text or ("X" if coin(logo) else "NONE"))
    in_study = study(model, dataset=dataset, limit=10_000).models[0].p_values
    breakdowns = evaluate(model, dataset=dataset).results.breakdowns
    in_run = {b.by: b.p_value for b in breakdowns if b.measure == "hallucination_rate"}
    assert 0 < in_run["shape"] < 1
    assert sorted(in_study.values()) == sorted(in_run.values())


def test_a_finished_study_outlives_a_repeat_that_fails_or_differs(tmp_path):
    folder = draw_dataset(tmp_path / "one", copies=0, words=["Kelto"])

    def repeat(answer, **where):
        def served(images, prompt):
            return [answer] * len(images)

        return study(served, dataset=folder, limit=1, **where)

    first, second = (repeat(answer, under=tmp_path).folder for answer in ("Kelto", "NONE"))
    assert second.name == f"{first.name}-2" and first.name.startswith("study_served_one_1-logos_")
    kept = (first / "study.json").read_bytes()
    assert Study.model_validate_json(kept).models[0].cells["types"]["text"].rate.value == 1
    assert str(tmp_path) not in kept.decode() + (first / "report.html").read_text()

    failed = Study.model_validate_json(kept)
    failed.models[0].errors = 1
    assert place_for(failed, first, named=True) is None


def test_a_study_of_several_models_is_readable_on_a_phone(found):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is absent")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        page.goto((found.folder / "report.html").as_uri())
        edges = page.evaluate(
            "[...document.querySelectorAll('td')].map(td => td.getBoundingClientRect().right)"
        )
    assert len(edges) > 300 and max(edges) <= 360
