from pathlib import Path
from types import SimpleNamespace

import pytest

from logo_hallucination.models.interface import DEFAULT_MODEL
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
