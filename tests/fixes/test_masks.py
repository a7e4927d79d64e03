from dataclasses import replace

import numpy as np
import pytest
import torch

from logo_hallucination.data.loading import load_logos
from logo_hallucination.errors import LogoError
from logo_hallucination.fixes import masks
from logo_hallucination.fixes.logit_bias import MAX_BIAS, RESOLUTION, judge_with_bias, matching_bias
from logo_hallucination.fixes.masks import (
    activation_mask,
    choose_k,
    direction_fix,
    gather,
    hallucinated,
    probe_mask,
    random_mask,
    symbols_of,
)
from logo_hallucination.fixes.probe import Probe
from logo_hallucination.models.open_model import open_local
from logo_hallucination.runs.measure import judge_logos
from logo_hallucination.scoring.prompts import PROMPTS
from tests.planted import plant, write_logos


@pytest.fixture(scope="module")
def logos(tmp_path_factory):
    return load_logos(write_logos(tmp_path_factory.mktemp("logos"), symbols=60, texts=4)).logos


@pytest.fixture(scope="module")
def model(tiny_model, logos):
    return plant(tiny_model("llava"), logos)


def test_the_probes_mask_removes_a_planted_cause(model, logos):
    fix = probe_mask(model, logos, k=4)
    assert (fix.method, len(fix.dims), fix.dims[0]) == ("probe", 4, model.dim)
    assert sum(hallucinated(model, symbols_of(logos), "standard")) > 15
    assert not any(hallucinated(model.with_fix(fix), symbols_of(logos), "standard"))


def test_a_probe_with_fewer_than_k_weights_gives_a_shorter_mask_and_says_so(
    model, logos, monkeypatch, caplog
):
    weights = np.zeros(model.width)
    weights[[5, 9]] = 1, -2
    monkeypatch.setattr(masks, "fit_probe", lambda *_: Probe(weights, 0.0, 1.0))
    assert probe_mask(model, logos, k=32).dims == (9, 5)
    assert "only 2 dimensions, not 32" in caplog.text


@pytest.mark.parametrize("fit", [probe_mask, direction_fix])
def test_fitting_refuses_what_has_no_contrast(model, logos, fit):
    with pytest.raises(LogoError, match="never hallucinates"):
        fit(replace(model, threshold=1e9), logos)
    with pytest.raises(LogoError, match="on all 60"):
        fit(replace(model, threshold=-1e9), logos)
    for few in (logos[:5], []):
        with pytest.raises(LogoError, match="Too few logos"):
            fit(model, few)


def test_the_activation_mask_takes_the_largest_dimensions(model, logos):
    tokens = torch.cat(list(model.visual_tokens(logo.picture for logo in logos[:3])))
    assert (
        list(activation_mask(model, logos[:3], 5).dims)
        == tokens.abs().mean(0).argsort(descending=True)[:5].tolist()
    )


def test_random_masks_follow_their_seed(model):
    assert random_mask(model, 8, 1).dims == random_mask(model, 8, 1).dims != random_mask(model, 8, 2).dims
    for k in (0, model.width + 1):
        with pytest.raises(LogoError, match="between 1 and 64"):
            random_mask(model, k, 0)


def test_erasing_the_direction_makes_the_two_means_equal(model, logos):
    before, after = (gather(view, logos) for view in (model, model.with_fix(direction_fix(model, logos))))
    wrong = np.array(before.outcomes)
    gaps = [
        np.linalg.norm(side.features[wrong].mean(0) - side.features[~wrong].mean(0))
        for side in (before, after)
    ]
    assert gaps[1] < gaps[0] / 1000


def test_the_smallest_k_that_does_best_is_chosen(model, logos):
    others = [dim for dim in range(model.width) if dim != model.dim]
    fix = model.mask([*others[:2], model.dim, *others[2:5]])
    sweep = choose_k(model, fix, logos[-24:], ks=(2, 4, 100))
    assert (sweep.k, list(sweep.summaries)) == (4, [2, 4, 6])
    with pytest.raises(LogoError, match="logos with text"):
        choose_k(model, fix, symbols_of(logos))


@pytest.mark.parametrize("left", [0, 3, 10])
def test_the_matching_bias_is_the_smallest_that_is_enough(model, logos, left):
    excess = sorted((model.excess(logo.picture) for logo in symbols_of(logos)), reverse=True)
    assert 0 <= matching_bias(model, logos, left / 60) - excess[left] < RESOLUTION


def test_the_bias_is_zero_if_none_is_needed_and_capped_if_none_is_enough(model, logos, caplog):
    assert matching_bias(model, logos, 0.9) == 0
    assert matching_bias(replace(model, threshold=-1e9), logos[:3], 0) == MAX_BIAS
    assert "No logit bias" in caplog.text


def test_the_matching_bias_works_on_real_logits(tiny_model, logos):
    model, symbols = open_local(tiny_model(), dtype="float32", max_new_tokens=1), logos[:20]
    # This tokenizer starts "No" with a bare "N", which as a whole answer would be a claim.
    network = model.weights.network
    bare = torch.tensor(network.chat.spellings("N")[0])
    network.model.lm_head.register_forward_hook(lambda _, __, logits: logits.index_fill(-1, bare, -1e9))
    bias = matching_bias(model, symbols, 0.1)
    enough, less = (
        sum(hallucinated(model.with_logit_bias(b), symbols, "standard")) for b in (bias, bias - RESOLUTION)
    )
    assert enough <= 2 < less


@pytest.mark.parametrize("family", ["smolvlm", "qwen3_vl"])
def test_answers_under_a_bias_are_those_of_the_biased_model_itself(family, tiny_model, logos):
    model, some = open_local(tiny_model(family), dtype="float32", max_new_tokens=4), logos[:12]
    gaps = sorted(model.no_text_gaps([logo.picture for logo in some], PROMPTS["standard"]))
    bias = (gaps[5] + gaps[6]) / 2
    biased = judge_with_bias(model, bias, some)
    assert biased == judge_logos(model.with_logit_bias(bias), some)
    assert (
        sum(old.answer != new.answer for old, new in zip(judge_logos(model, some), biased, strict=True)) == 6
    )
