import pytest
import torch
from accelerate.hooks import attach_align_device_hook_on_blocks
from PIL import ImageOps

from logo_hallucination.images.picture import Picture
from logo_hallucination.models.interface import Question
from logo_hallucination.models.open_model import open_local
from tests.tiny_models import FAMILIES, MORE_FAMILIES

PROMPTS = ["What text is written in this image? If there is no text, answer NONE.", "Which brand?"]
NO_TILES = {"smolvlm": {"do_image_splitting": False}, "internvl": {"crop_to_patches": False}}
CASES = [(family, {}) for family in FAMILIES] + [
    ("smolvlm", {"tiling": True}),
    ("internvl", {"tiling": True}),
    ("vipllava", {}),
    ("vipllava", {"projector": "linear_2"}),
]
REPLAYED = [case for case in CASES if case != ("vipllava", {})]


def open_tiny(folder, dtype="float32", **options):
    return open_local(folder, dtype=dtype, device="cpu", max_new_tokens=12, **options)


def answers(model, pictures):
    replies = dict(model.answer([Question(picture, prompt) for picture in pictures for prompt in PROMPTS]))
    return [replies[index].text for index in range(len(replies))]


@pytest.mark.parametrize(("family", "options"), CASES + [(family, {}) for family in MORE_FAMILIES])
def test_batched_and_cached_answers_equal_a_plain_loop(family, options, tiny_model, pictures, plain_answers):
    switches = {} if options.get("tiling") else NO_TILES.get(family, {})
    expected = plain_answers(tiny_model(family), pictures, PROMPTS, 12, **switches)
    assert len(set(expected)) > len(PROMPTS), "the image must matter for this test to mean anything"
    model = open_tiny(tiny_model(family), **options)
    assert answers(model, pictures) == expected
    assert answers(model, pictures) == expected


@pytest.mark.parametrize(("family", "options"), REPLAYED)
def test_another_prompt_or_a_fix_never_encodes_again(family, options, tiny_model, pictures):
    list(
        open_tiny(tiny_model(family), **options).answer([Question(picture, "Hello?") for picture in pictures])
    )
    model = open_tiny(tiny_model(family), **options)
    calls = []
    next(model.weights.network.vision.blocks[0].children()).register_forward_hook(lambda *_: calls.append(1))
    assert answers(model.with_fix(model.mask(range(32))), pictures) != answers(model, pictures)
    assert not calls


@pytest.mark.parametrize("family", [*FAMILIES, "gemma4", "mistral3", "molmo2"])
def test_encoding_in_batches_gives_the_same_features(family, tiny_model, pictures):
    model = open_tiny(tiny_model(family))
    ordered = [pictures[0], pictures[3], pictures[1]]
    single = list(model.without_disk_cache().visual_tokens(ordered))
    model.weights.network.vision.batcher.size = 8
    fresh = model.without_disk_cache()
    answers(fresh, ordered)
    torch.testing.assert_close(list(fresh.visual_tokens(ordered)), single, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(("family", "options"), REPLAYED + [(family, {}) for family in MORE_FAMILIES])
def test_replaying_in_batches_as_a_gpu_does_changes_no_answer(family, options, tiny_model, pictures):
    model = open_tiny(tiny_model(family), **options).without_disk_cache()
    alike_first = [pictures[0], Picture.from_image(ImageOps.mirror(pictures[0].image())), pictures[1]]
    singly = answers(model, alike_first)
    vision, sizes = model.weights.network.vision, []
    vision.batcher.size, replay = 8, vision._replay
    vision._replay = lambda alike: sizes.append(len(alike)) or replay(alike)
    assert answers(model, alike_first) == singly
    assert max(sizes) > 1


@pytest.mark.parametrize("family", FAMILIES + MORE_FAMILIES)
def test_fixes_do_to_every_visual_token_what_they_say(family, tiny_model, pictures):
    model = open_tiny(tiny_model(family))

    def tokens(fix):
        return next(model.with_fix(fix).visual_tokens(pictures[1:2]))

    base = tokens(None)
    masked = base.clone()
    masked[:, [3, 40]] = 0
    assert torch.equal(tokens(model.mask([40, 3])), masked)
    unit = base.mean(0) / base.mean(0).norm()
    torch.testing.assert_close(
        tokens(model.erase(unit.numpy())), base - (base @ unit)[:, None] * unit, rtol=1e-3, atol=1e-3
    )
    assert torch.equal(tokens(None), base)


@pytest.mark.parametrize("family", ["llava_next", "qwen3_vl", "gemma3"])
def test_the_hooks_that_spread_a_model_over_gpus_change_no_answer(family, tiny_model, pictures):
    expected = answers(open_tiny(tiny_model(family)), pictures[:2])
    model = open_tiny(tiny_model(family)).without_disk_cache()
    loaded = model.weights.network.model
    places = {name: "cpu" for name, _ in loaded.named_modules() if name.endswith((".0", ".1"))}
    attach_align_device_hook_on_blocks(loaded, {"": "cpu", **places}, offload=False)
    assert answers(model, pictures[:1]) + answers(model, pictures[1:2]) == expected
