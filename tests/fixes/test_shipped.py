from pathlib import Path
from types import SimpleNamespace

import pytest

from logo_hallucination.fixes.model_card import model_card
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


def test_the_projects_card_is_the_one_that_the_default_fix_generates():
    fix, base = open_fix("lora"), Checkpoint.find(DEFAULT_MODEL, with_weights=False)
    assert fix.results
    assert (Path(__file__).parents[2] / "model_card.md").read_text() == model_card(fix, base)
