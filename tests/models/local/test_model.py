import json
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch import nn
from transformers import AutoModelForImageTextToText, AutoProcessor, LlamaConfig
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.utils import logging as transformers_logging

from logo_hallucination import LogoError
from logo_hallucination.data.loading import load_logos
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.images.picture import Picture
from logo_hallucination.models.interface import DEFAULT_MODEL, Question
from logo_hallucination.models.local import kernels
from logo_hallucination.models.local.context import stack_heads
from logo_hallucination.models.local.decoding import _AnswerLimit
from logo_hallucination.models.local.features import disk_store
from logo_hallucination.models.local.hardware import Batcher
from logo_hallucination.models.local.kernels import blocked_attention, speed_up
from logo_hallucination.models.open_model import open_local, open_model
from logo_hallucination.runs.answer_cache import collect
from logo_hallucination.scoring.prompts import PROMPTS
from tests.models.local.test_families import answers, open_tiny
from tests.tiny_models import FAMILIES, save_tiny_model


def test_the_real_models_batched_and_cached_answers_equal_a_plain_loop(plain_answers):
    pictures = [logo.picture for logo in sample_logos(load_logos(split="validation").logos, 3)]
    prompts = [PROMPTS["standard"], PROMPTS["open"]]
    expected = plain_answers(DEFAULT_MODEL, pictures, prompts, 16, do_image_splitting=False)
    model = open_local(DEFAULT_MODEL, dtype="float32", device="cpu", max_new_tokens=16)
    questions = [Question(picture, prompt) for picture in pictures for prompt in prompts]
    assert [reply.text for reply in collect(model, questions)] == expected
    assert [reply.text for _, reply in sorted(model.answer(questions))] == expected  # From cached features.
    assert [reply.text for reply in collect(model, questions)] == expected  # From cached answers.


@given(
    queries=st.sampled_from([1, 7, 600]),
    past=st.sampled_from([0, 5]),
    groups=st.sampled_from([1, 2, 4]),
    causal=st.booleans(),
    masked=st.booleans(),
)
def test_blocked_attention_equals_torchs_own(queries, past, groups, causal, masked):
    torch.manual_seed(0)
    query, key, value = torch.randn(2, 4, queries, 8), *torch.randn(2, 2, groups, queries + past, 8)
    mask = torch.rand(2, 1, queries, queries + past) < 0.7 if masked else None
    if masked:
        mask[..., 0] = True
    module = torch.nn.Module()
    module.is_causal, module.num_key_value_groups = causal, 4 // groups
    found, expected = (
        attend(module, query, key, value, mask, scaling=0.3)[0]
        for attend in (blocked_attention, sdpa_attention_forward)
    )
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_cpu_kernels_are_as_near_to_float32_as_stock_bfloat16(family, tiny_model, pictures):
    if not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("this CPU has no bfloat16 kernels")
    processor = AutoProcessor.from_pretrained(tiny_model(family))

    def logits(dtype, tuned=False):
        model = AutoModelForImageTextToText.from_pretrained(tiny_model(family), dtype=dtype)
        if tuned:
            speed_up(model, [])
        with (
            open_local(model, processor=processor).session() as network,
            torch.no_grad(),
        ):
            return model(**network.inputs(pictures, "Well?")).logits[:, -8:].float()

    exact = logits("float32")
    assert (logits("bfloat16", True) - exact).norm() < 2 * (logits("bfloat16") - exact).norm()


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize("gelu", [None, nn.GELU("tanh")])
@pytest.mark.parametrize("training", [False, True])
def test_a_packed_layer_computes_what_a_plain_one_does(gelu, training):
    """In float32, so that torch's private operators are checked on a CPU without bfloat16 too."""
    torch.manual_seed(0)
    layer = nn.Linear(48, 80).requires_grad_(False)
    inputs = torch.randn(2, 5, 48, requires_grad=training)
    found = kernels._packed_linear(kernels._PackedLinear(layer, gelu), inputs)
    expected = (gelu or nn.Identity())(layer(inputs))
    torch.testing.assert_close(found, expected)
    if training:
        torch.testing.assert_close(*(torch.autograd.grad(each.sum(), inputs) for each in (found, expected)))


def test_the_batch_shrinks_when_memory_runs_out(tiny_model, pictures):
    model = open_tiny(tiny_model())
    expected = answers(model, pictures)

    def small_memory(_, inputs):
        if len(inputs[0]) > 2:
            torch.empty(2**60, dtype=torch.uint8)  # The allocator's own error.

    with model.weights.network.model.lm_head.register_forward_pre_hook(small_memory):
        assert answers(model, pictures) == expected
    assert model.weights.network.batcher.size == 2
    with pytest.raises(LogoError, match="single image"):
        list(Batcher(4).run([1, 2], lambda _: torch.empty(2**60, dtype=torch.uint8)))


def test_other_weights_in_the_same_folder_are_never_served_old_answers_or_features(
    tmp_path, pictures, plain_answers
):
    questions = [Question(picture, "Which brand?") for picture in pictures]
    for seed in (1, 2):
        save_tiny_model("llava", tmp_path, seed)
        found = [reply.text for reply in collect(open_tiny(tmp_path), questions)]
        assert found == plain_answers(tmp_path, pictures, ["Which brand?"], 12)


def test_the_feature_cache_keeps_to_its_limit(tiny_model, pictures, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGO_HALLUCINATION_CACHE", str(tmp_path))
    monkeypatch.setenv("LOGO_HALLUCINATION_CACHE_GB", "0")
    model = open_tiny(tiny_model())
    assert len(answers(model, pictures)) == 2 * len(pictures)
    assert len(model.weights.network.store) == 0


def test_the_feature_cache_leaves_half_of_a_small_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGO_HALLUCINATION_CACHE", str(tmp_path))
    usage = shutil.disk_usage(tmp_path)
    for free, limit in [(6, 3), (100, 20)]:
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free: usage._replace(free=free * 2**30))
        assert round(disk_store().size_limit / 2**30, 2) == limit


def test_padding_gives_a_repetition_penalty_no_token_of_its_own(tiny_model, pictures):
    with open_tiny(tiny_model("qwen2_5_vl")).session() as network:
        batch = stack_heads(network.features(pictures, "Who?"), network.chat.wording("Who?").tail, "cpu")
    assert not batch["attention_mask"].all()
    for ids, real in zip(batch["input_ids"], batch["attention_mask"].bool(), strict=True):
        assert set(ids.tolist()) == set(ids[real].tolist())


@pytest.mark.parametrize("family", ["llava", "vipllava"])
def test_an_overflow_is_never_taken_for_an_answer(family, tiny_model, pictures):
    model = open_tiny(tiny_model(family))
    model.weights.network.model.get_decoder().norm.weight.fill_(torch.nan)
    with pytest.raises(LogoError, match="overflows"):
        answers(model, pictures[:1])


def test_loading_draws_no_bar_and_leaves_the_callers_own(tiny_model, capsys):
    folder = tiny_model("llava")
    capsys.readouterr()
    assert open_tiny(folder).width == 64
    assert "Loading weights" not in capsys.readouterr().err
    list(transformers_logging.tqdm([1], desc="Mine"))
    assert "Mine" in capsys.readouterr().err


def test_an_image_that_the_processor_refuses_gets_a_message(tiny_model):
    with pytest.raises(LogoError, match="900x2 pixels"):
        answers(open_tiny(tiny_model("qwen2_5_vl")), [Picture.from_image(Image.new("RGB", (900, 2)))])


def test_the_two_decoding_controls(tiny_model, pictures):
    model = open_tiny(tiny_model())
    [(_, biased)] = model.with_logit_bias(100).answer([Question(pictures[0], "Text?")])
    assert biased.text.startswith("N")
    free, held = (
        reply.text
        for _, reply in model.answer([Question(pictures[0], "Text?", words) for words in (None, ("ab",))])
    )
    assert set(held) <= set("ab .NONE") and not set(free) <= set("ab .NONE")


def test_reasoning_does_not_count_against_the_answers_limit():
    think, done, word = 7, 8, 1
    rows = [
        [word] * 5,
        [think, word, word, word, word],
        [think, done, word, word, word],
        [think, word, done, word, word],
    ]
    assert _AnswerLimit(0, [3] * 4, [99] * 4, False, (think, done))(torch.tensor(rows), None).tolist() == [
        True,
        False,
        True,
        False,
    ]


def test_a_loaded_model_is_left_as_it_was(tiny_model, pictures):
    loaded = AutoModelForImageTextToText.from_pretrained(tiny_model()).train()
    before = {name: weight.clone() for name, weight in loaded.state_dict().items()}
    model = open_local(loaded, max_new_tokens=12, processor=AutoProcessor.from_pretrained(tiny_model()))
    assert answers(model, pictures) == answers(open_tiny(tiny_model()), pictures)
    answers(model.with_fix(model.mask([0])), pictures)
    assert loaded.training
    assert all(torch.equal(weight, before[name]) for name, weight in loaded.state_dict().items())


def test_bad_models_and_prompts_get_a_message(tiny_model, pictures, tmp_path):
    def ask(model, prompt="Text?", **options):
        return list(open_model(model, **options).answer([Question(pictures[0], prompt)]))

    LlamaConfig().save_pretrained(tmp_path / "text-only")
    cut = shutil.copytree(tiny_model(), tmp_path / "cut")
    (cut / "model.safetensors").write_bytes((cut / "model.safetensors").read_bytes()[:5000])
    deeper = shutil.copytree(tiny_model(), tmp_path / "deeper")
    config = json.loads((deeper / "config.json").read_text())
    config["text_config"]["num_hidden_layers"] = 3
    (deeper / "config.json").write_text(json.dumps(config))
    for arguments, options, message in [
        ([str(tmp_path / "absent")], {}, "absent was not found"),
        ([tmp_path], {}, "no config.json"),
        ([tmp_path / "text-only"], {}, "does not take images"),
        ([cut], {}, "cut could not be loaded"),
        ([deeper], {}, "lacks 9 of its weights"),
        ([tiny_model(), "Read <image>"], {}, "reserves"),
        ([tiny_model(), "?" * 10_001], {}, "limit of 10,000"),
        ([tiny_model()], {"device": "tpu"}, "no device tpu"),
        ([tiny_model()], {"dtype": "int4"}, "no precision int4"),
        ([tiny_model("vipllava")], {"projector": "fc1"}, "multi_modal_projector.linear_2"),
        ([lambda images, prompt: "NONE"], {}, "must return a list"),
    ]:
        with pytest.raises(LogoError, match=message):
            ask(*arguments, **options)
