import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from logo_hallucination.fixes.methods import DEFAULT_METHOD
from logo_hallucination.fixes.model_card import model_card
from logo_hallucination.hub.board import SEED
from logo_hallucination.models.interface import DEFAULT_MODEL
from logo_hallucination.models.local.checkpoint import Checkpoint
from logo_hallucination.models.projector_fix import Fix, Origin
from logo_hallucination.models.shipped import open_fix


@pytest.mark.parametrize(
    ("model", "dims"),
    [(DEFAULT_MODEL, (1,)), ("lab/Other", (2,)), ("downloads/Other/", (2,)), ("copy", (1,))]
    + [(SimpleNamespace(**{field: "lab/Other"}), (2,)) for field in ("name", "name_or_path")],
)
def test_a_shipped_fix_is_chosen_by_the_models_name(model, dims, tmp_path, monkeypatch):
    monkeypatch.setattr("logo_hallucination.models.shipped._FOLDER", tmp_path)
    for number, name in enumerate([Path(DEFAULT_MODEL).name, "Other"], 1):
        Fix(Origin(method="probe", base_model=name), {}, (number,)).save(
            tmp_path / name / "probe.safetensors"
        )
    assert open_fix("probe", model).dims == dims


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "HuggingFaceTB/SmolVLM-256M-Instruct"])
def test_each_size_has_its_own_default_fix_which_is_the_one_on_the_board(model):
    fix = open_fix(DEFAULT_METHOD, model)
    assert (fix.origin.base_model, fix.method) == (model, DEFAULT_METHOD)
    entries = [json.loads(file.read_text()) for file in SEED.glob("entries/*/*.json")]
    configs = {entry["config"] for entry in entries if entry.get("fix") == fix.digest}
    assert configs == {"default", "brand_traps"}


def test_the_projects_card_is_the_one_that_the_default_fix_generates():
    fix, base = open_fix("lora"), Checkpoint.find(DEFAULT_MODEL, with_weights=False)
    assert fix.results
    assert (Path(__file__).parents[2] / "model_card.md").read_text() == model_card(fix, base)
