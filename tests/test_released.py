"""What release 0.1.0 froze, wrote and documented. `format_1/` holds its own output: never write it again."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import datasets
import pytest

import logo_hallucination as lh
from logo_hallucination.hub.board import read_board
from logo_hallucination.runs.folder import read_run

STORED = Path(__file__).with_name("format_1")
STORED_HASH = "4969b0db6c698486ac7828665f25c532e2d2b6d1a899576483e7ea10536350a1"
STORED_LABELS = [
    ("house.png", "symbol", "", "metadata"),
    ("ring.png", "symbol", "", "metadata"),
    ("melon.png", "hybrid", "Melon", "adjudicated:third"),
    ("orbit.png", "text", "Orbit", "metadata"),
    ("tor.png", "text", "Tor", "people:first+second"),
    ("kestrel.png", "monogram", "K", "metadata"),
]


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "stored"))


def labels(dataset):
    return [(x.id, x.logo_type, x.text, x.label_source) for x in lh.load_logos(dataset).logos]


@pytest.mark.parametrize(
    ("config", "split", "expected"),
    [
        ("default", "train", "ad3ddffd06984fe5ae6de0b69205cd8184ca50c6646f09fd07a2d66302386be6"),
        ("default", "validation", "40a1f38cfde6f7b88b884c8e91e354b5b39a6177d9b234e601755489cff1e2a5"),
        ("default", "test", "9cce5f59219bb80718de130cdc07094f4cd111f455f57f238f313611aef13001"),
        ("hard60", "test", "83158533157b7067d58c26543aee21c7c152ca838d76cd4be6556ad3b44bca31"),
        ("counterfactual", "test", "8a59293582cbe1699a8df43b6f88984d46b008bb5fb760f898058fc4e0ade4c6"),
    ],
)
def test_the_built_in_dataset_keeps_its_hash(config, split, expected):
    assert lh.load_logos(config=config, split=split).hash == expected


@pytest.mark.parametrize(
    ("entry", "hallucinated", "read", "leaked"),
    [
        ("huggingfacetb-smolvlm-500m-instruct-4e2c4624dea9ad5c", 131, 248, 5),
        ("huggingfacetb-smolvlm-256m-instruct-f3705a7f04e22041", 336, 217, 4),
        ("smolvlm-500m-instruct-lora-fix-a3153c0efc12c8af", 15, 248, 0),
    ],
)
def test_the_shipped_entries_keep_their_ids_and_show_their_reruns(
    tmp_path, entry, hallucinated, read, leaked
):
    metrics = {row.id: row.metrics for row in read_board(tmp_path).rows}[f"maintainers/{entry}"]
    assert metrics["hallucination_rate"] == hallucinated / 450
    assert metrics["exact_match"] == read / 317
    assert metrics["brand_leak_rate"] == leaked / 450


def test_a_stored_dataset_opens(stored):
    assert labels(stored / "dataset") == STORED_LABELS
    assert lh.load_logos(stored / "dataset").hash == STORED_HASH
    assert lh.load_logos(stored / "dataset", "perturbed").logos[0].picture.image().size == (64, 32)
    plain = datasets.load_dataset(str(stored / "dataset"), split="test", cache_dir=str(stored / "cache"))
    assert list(plain["id"]) == [name for name, *_ in STORED_LABELS]


def test_stored_decisions_give_the_same_labels(stored):
    lh.build(stored / "source", out=stored / "dataset")
    assert labels(stored / "dataset") == STORED_LABELS


def test_stored_labels_restore_their_dataset(stored):
    report = lh.build(stored / "source", labels=stored / "labels", out=stored / "restored")
    assert report.as_published
    assert lh.load_logos(stored / "restored").hash == STORED_HASH


def test_a_stored_run_opens_and_can_be_submitted(stored):
    run = read_run(stored / "run")
    verdicts = ["hallucinated", "correct", "misread", "correct", "missed", "correct"]
    assert [row.verdict for row in run.predictions] == verdicts
    assert (run.metrics["hallucination_rate"], run.metrics["exact_match"]) == (1 / 2, 1 / 3)

    details = {"tuned_on": "nothing", "model": "lab/reader", "revision": "v1", "dataset": stored / "dataset"}
    lh.submit(stored / "run", stored / "new-board", **details)
    (row,) = read_board(stored / "new-board", dataset=stored / "dataset").rows
    assert row.metrics["score"] == pytest.approx(0.4)


def test_a_stored_submission_keeps_its_id_and_its_verification(stored):
    board = read_board(stored / "board", dataset=stored / "dataset")
    assert not board.problems
    (row,) = board.rows
    assert (row.id, row.verified) == ("local/lab-reader-c85d170f088ba5d5", True)
    assert row.metrics["score"] == pytest.approx(0.4)


def test_a_stored_fix_opens_and_switches_off(stored):
    patched = lh.PatchedModel.from_pretrained(stored / "patched")
    assert patched.fix.dims == (16, 36, 27)
    assert patched.fix.digest == "3fad109aa4f993e15bd442fd41993b5f0bceceef849300e9718517ea629c1aec"
    weight = patched.model.model.connector.modality_projection.proj.weight
    assert not weight[[16, 36, 27]].any()
    patched.disable()
    assert weight[[16, 36, 27]].all()


@pytest.mark.parametrize(
    "name",
    [
        *("LogoError", "register", "load_logos", "build", "Fix", "PatchedModel", "open_model", "measure"),
        *("ask", "evaluate", "score", "fix", "compare", "diagnose", "study", "submit"),
        *("runs.folder.read_run", "scoring.summary.summarise", "scoring.verdicts.judge"),
        *("hub.board.read_board", "hub.space.stage_space", "harnesses.lmms_task.load_docs"),
        *(f"hub.publishing.publish_{kind}" for kind in ("dataset", "model", "metric", "space", "board")),
    ],
)
def test_a_documented_name_is_where_it_was(name):
    module, _, attribute = f"logo_hallucination.{name}".rpartition(".")
    assert callable(getattr(import_module(module), attribute))


def test_a_stored_run_is_rescored_even_without_its_dataset(stored):
    before = json.loads((stored / "run" / "results.json").read_text())
    results = read_run(stored / "run").results
    assert (results.protocol_version, results.rescored_from) == ("2", "1")
    assert results.metrics["denied_text_rate"] == 1 / 3
    assert json.loads(results.model_dump_json())["breakdowns"] == before["breakdowns"]
    assert "rescored from its answers" in lh.diff(stored / "run", stored / "run").notes[0]


def test_a_stored_run_whose_answers_were_replaced_is_refused(stored):
    path = stored / "run" / "predictions.jsonl"
    rows = [
        json.loads(line) | {"answer": "NONE", "verdict": "correct"} for line in path.read_text().splitlines()
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(lh.LogoError, match="does not agree with itself"):
        read_run(stored / "run")
