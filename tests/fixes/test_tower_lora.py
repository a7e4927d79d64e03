from dataclasses import replace

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForImageTextToText

import logo_hallucination as lh
from logo_hallucination.fixes import lora, training
from logo_hallucination.fixes.lora import lora_fix
from logo_hallucination.fixes.methods import METHODS
from logo_hallucination.models.local.hardware import cpu_runs_bfloat16
from tests.fixes.test_training import EXAMPLES, SHORT, reading_loss
from tests.models.local.test_families import open_tiny
from tests.tiny_models import FAMILIES

PICTURE = EXAMPLES[1].picture
NO_BFLOAT16 = pytest.mark.skipif(not cpu_runs_bfloat16(), reason="Weights are packed only on such a CPU.")


def tokens(model):
    return next(model.visual_tokens([PICTURE]))


@pytest.mark.parametrize(
    ("family", "dtype"),
    [*((family, "float32") for family in FAMILIES), pytest.param("smolvlm", "bfloat16", marks=NO_BFLOAT16)],
)
def test_the_merged_checkpoint_is_what_was_trained(family, dtype, tiny_model, tmp_path, monkeypatch):
    model = open_tiny(tiny_model(family), dtype=dtype)
    unfixed, loss, live = tokens(model), reading_loss(model), []

    def train_and_look(*arguments):
        training.train(*arguments)
        live.append(tokens(model))

    monkeypatch.setattr(lora, "train", train_and_look)
    fix = lora_fix(model, EXAMPLES, replace(SHORT, epochs=12), method="tower-lora")
    lh.export(fix, tmp_path / "merged", model=model, measure=False)
    tolerance = (1e-3 if dtype == "float32" else 5e-2) * live[0].abs().max()
    for patched in (model.with_fix(fix), open_tiny(tmp_path / "merged", dtype=dtype)):
        torch.testing.assert_close(tokens(patched), live[0], rtol=0, atol=tolerance)
    own = [layer.name for layer in model.weights.network.projector.layers]
    projector_alone = replace(fix, updates={name: fix.updates[name] for name in own})
    assert not torch.equal(tokens(model.with_fix(projector_alone)), tokens(model.with_fix(fix)))
    assert reading_loss(model.with_fix(fix)) < loss
    assert torch.equal(tokens(model), unfixed)


def test_it_is_an_adapter_too_and_can_be_switched_off(tiny_model, tmp_path):
    folder, model = tiny_model(), open_tiny(tiny_model())
    fix = lora_fix(model, EXAMPLES, SHORT, method="tower-lora")
    assert fix.origin.format == 2, "0.1.0 must refuse it, and not apply the projector's part alone"
    for form in ("merged", "adapter"):
        lh.export(fix, tmp_path / form, model=model, adapter=form == "adapter", measure=False)
    load = AutoModelForImageTextToText.from_pretrained
    adapted = PeftModel.from_pretrained(load(folder), tmp_path / "adapter").merge_and_unload()
    patched = lh.PatchedModel.from_pretrained(tmp_path / "merged")
    torch.testing.assert_close(adapted.state_dict(), patched.model.state_dict())
    patched.disable()
    torch.testing.assert_close(patched.model.state_dict(), load(folder).state_dict(), rtol=0, atol=0)
    assert "vision tower" in (tmp_path / "merged" / "README.md").read_text()


def test_a_tower_that_is_read_at_earlier_blocks_is_refused(tiny_model, monkeypatch):
    monkeypatch.setitem(METHODS, "tower-lora", replace(METHODS["tower-lora"], tower_blocks=1))
    model = open_tiny(tiny_model("vipllava"), projector="linear_2")
    with pytest.raises(lh.LogoError, match="cannot be adapted"):
        lora_fix(model, EXAMPLES, SHORT, method="tower-lora")
