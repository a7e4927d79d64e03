from dataclasses import replace

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from peft import PeftModel
from transformers import AutoModelForImageTextToText
from typer.testing import CliRunner

import logo_hallucination as lh
from logo_hallucination.cli import app
from logo_hallucination.fixes import export as export_module
from logo_hallucination.fixes.card_figures import results_text
from logo_hallucination.fixes.methods import RECIPE_CAVEAT
from logo_hallucination.models.local.projector import Projector
from logo_hallucination.reports.table import Table
from tests.fixes.test_fix import logo_folder
from tests.models.local.test_families import open_tiny


@pytest.mark.parametrize("family", ["smolvlm", "llava_next", "qwen3_vl", "gemma3"])
@pytest.mark.parametrize("kind", ["mask", "direction"])
def test_the_adapter_and_the_checkpoint_make_one_edit_in_plain_libraries(tiny_model, tmp_path, family, kind):
    folder, model = tiny_model(family), open_tiny(tiny_model(family))
    fix = model.mask([1, 5]) if kind == "mask" else model.erase(np.arange(model.width))
    for form in ("merged", "adapter"):
        lh.export(fix, tmp_path / form, model=model, adapter=form == "adapter", measure=False)
    load = AutoModelForImageTextToText.from_pretrained
    base, merged = Projector(load(folder)).snapshot(), Projector(load(tmp_path / "merged")).snapshot()
    adapted = PeftModel.from_pretrained(load(folder), tmp_path / "adapter").merge_and_unload()
    torch.testing.assert_close(Projector(adapted).snapshot(), merged)
    assert any(not torch.equal(base[name], merged[name]) for name in base)
    assert all(
        str(folder.parent).encode() not in file.read_bytes() for file in (tmp_path / "adapter").glob("*.*")
    )


def test_a_card_has_the_figures_of_that_very_fix(tiny_model, tmp_path, monkeypatch):
    def tables(base, fix, logos):
        return [Table(f"Measured with {len(fix.dims)} dimensions", ["a"], [["b"]])]

    monkeypatch.setattr(export_module, "card_tables", tables)
    model = open_tiny(tiny_model())
    options = {"model": model, "dataset": logo_folder(tmp_path / "logos", 70)}
    lh.export(model.mask([1, 5, 7]), tmp_path / "first", **options)
    carried = lh.Fix.load(tmp_path / "first")
    assert not lh.export(carried, tmp_path / "again", adapter=True, **options).tables
    card = ModelCard.load(tmp_path / "again" / "README.md")
    assert "with 3 dimensions" in card.text and card.data.library_name == "peft"
    lh.export(carried.top(2), tmp_path / "smaller", **options)
    assert "with 2 dimensions" in (tmp_path / "smaller" / "README.md").read_text()

    with pytest.raises(lh.LogoError, match="fitted on other-logos"):
        lh.export(model.mask([1]).tuned_on("other-logos"), tmp_path / "unseen", **options)
    with pytest.raises(lh.LogoError, match="different fix"):
        lh.export(carried.top(2), tmp_path / "first", **options)
    with pytest.raises(lh.LogoError, match="holds a merged checkpoint"):
        lh.export(carried, tmp_path / "first", adapter=True, **options)


@pytest.mark.parametrize(
    ("method", "fit", "expected"), [("lora", "abc", True), ("lora", None, False), ("probe", "abc", False)]
)
def test_only_a_fix_that_our_recipe_trained_gets_its_caveat(tiny_model, method, fit, expected):
    model = open_tiny(tiny_model("smolvlm"))
    fix = model.update({}, method)
    fix = replace(fix, origin=fix.origin.model_copy(update={"fit": fit}))
    assert (RECIPE_CAVEAT in results_text(model, fix, [])) == expected


def test_a_fix_for_a_local_model_needs_that_model(tiny_model, tmp_path):
    open_tiny(tiny_model()).mask([1]).save(tmp_path / "small.safetensors")
    command = ["export", str(tmp_path / "small.safetensors"), "--out", str(tmp_path / "out"), "--no-measure"]
    assert "--model" in str(CliRunner().invoke(app, command).exception)
    other = CliRunner().invoke(app, [*command, "--adapter", "--model", str(tiny_model("llava"))])
    assert "weights differ" in str(other.exception) and not (tmp_path / "out").exists()
    assert CliRunner().invoke(app, [*command, "--model", str(tiny_model())]).exit_code == 0
