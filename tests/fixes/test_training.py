from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rapidfuzz.distance import DamerauLevenshtein

from logo_hallucination import LogoError
from logo_hallucination.data.loading import load_splits
from logo_hallucination.data.splits import is_known_name
from logo_hallucination.fixes import lora, training
from logo_hallucination.fixes.anchors import anchors_for
from logo_hallucination.fixes.card_figures import load_traps
from logo_hallucination.fixes.learned_mask import learned_mask, soft_top_k
from logo_hallucination.fixes.lora import lora_fix
from logo_hallucination.fixes.losses import TrainingRow, answer_losses, drift
from logo_hallucination.fixes.methods import Schedule
from logo_hallucination.fixes.side_effects import faint_texts, ordinary_texts
from logo_hallucination.fixes.training_examples import SHARES, TrainingExample, _mixed, training_examples
from logo_hallucination.fixes.training_words import UNSEEN_WORDS, words_to_spell
from logo_hallucination.fixes.whitening import Whitening
from logo_hallucination.fixes.wordings import ABOUT_ANYTHING, ABOUT_LOGOS, READING, UNSEEN
from logo_hallucination.images.picture import Picture
from tests.models.local.test_families import open_tiny
from tests.tiny_models import FAMILIES

EXAMPLES = [
    TrainingExample(Picture.from_image(Image.new("RGB", size, color)), text, True)
    for size, color, text in [((64, 64), "red", ""), ((100, 40), "blue", "Hi"), ((40, 70), "green", "")]
]
SHORT = Schedule(examples=3, epochs=6, hold=0.1)


def loss_of(network, *rows):
    return answer_losses(network, torch.no_grad, rows)[0].item()


def reading_loss(model):
    with model.session() as network, torch.no_grad():
        return loss_of(network, *(TrainingRow(example, READING[::20], None) for example in EXAMPLES))


@pytest.mark.parametrize(
    ("family", "options"),
    [(family, {}) for family in [*FAMILIES, "qwen3_5", "qwen4", "gemma4", "molmo2"]]
    + [("vipllava", {"projector": "linear_2"})],
)
def test_the_folded_adapter_is_what_was_trained_and_lowers_the_loss(family, options, tiny_model, monkeypatch):
    model = open_tiny(tiny_model(family), **options)
    before, live = reading_loss(model), []

    def train_and_look(*arguments):
        training.train(*arguments)
        live.append(next(model.visual_tokens([EXAMPLES[1].picture])))

    monkeypatch.setattr(lora, "train", train_and_look)
    patched = model.with_fix(lora_fix(model, EXAMPLES, replace(SHORT, epochs=24)))
    torch.testing.assert_close(
        next(patched.visual_tokens([EXAMPLES[1].picture])), live[0], rtol=1e-3, atol=1e-3
    )
    assert reading_loss(patched) < before
    assert reading_loss(model) == before


def test_padding_between_image_and_prompt_changes_no_loss(tiny_model):
    rows = [
        TrainingRow(example, READING[3 * n :: 15][:n], "Who?" * n or None)
        for n, example in enumerate(EXAMPLES)
    ]
    for family in ("llava_next", "qwen3_vl"):
        with open_tiny(tiny_model(family)).session() as network, torch.no_grad():
            apart = sum(loss_of(network, row) for row in rows)
            assert loss_of(network, *rows) == pytest.approx(apart, rel=1e-4)


def test_another_wording_asks_only_whether_the_text_is_denied(tiny_model):
    def added(text):
        example = replace(EXAMPLES[1], text=text)
        with_it, without = (TrainingRow(example, asked, None) for asked in (READING[:1], ()))
        return loss_of(network, with_it) - loss_of(network, without)

    with open_tiny(tiny_model()).session() as network, torch.no_grad():
        assert added("Hi") == pytest.approx(added("Something else"), abs=1e-3)
        assert added("Hi") < 0.01 < 1 < added(""), "this model hardly ever says None"


def test_an_anchored_picture_moves_far_less_than_a_free_one(tiny_model):
    model, picture = open_tiny(tiny_model()), EXAMPLES[1].picture

    def moved(kind):
        fix = lora_fix(
            model, [replace(each, kind=kind) for each in EXAMPLES], replace(SHORT, epochs=30, batch=3)
        )
        before, after = (next(view.visual_tokens([picture])) for view in (model, model.with_fix(fix)))
        return (after - before).norm()

    assert moved("small text") < moved("symbol") / 2


@pytest.mark.parametrize("family", FAMILIES)
def test_drift_is_the_squared_share_by_which_the_tokens_move_in_any_layer(family, tiny_model):
    @contextmanager
    def doubled(layers):
        with ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(layer.module.register_forward_hook(lambda _, __, tokens: 2 * tokens))
            yield

    with open_tiny(tiny_model(family)).session() as network:
        pictures, layers = [example.picture for example in EXAMPLES], network.projector.layers
        drifts = [drift(network, partial(doubled, [layer]), pictures).item() for layer in layers]
    assert min(drifts) > 0
    assert sum(drifts) == pytest.approx(3 * 0.5**2, rel=0.05), "LLaVA's row separators do not move"


def test_no_anchor_is_a_picture_that_the_fix_has_to_change():
    examples = training_examples(load_splits()["train"], load_traps("open-logos", "train"), 64)
    ordinary, logos = anchors_for(examples, seed=0)
    to_change = {each.picture for each in examples if each.lures or (each.is_logo and not each.text)}
    assert to_change and to_change.isdisjoint(ordinary.pictures + logos.pictures)
    assert len(set(ordinary.pictures) - {each.picture for each in examples}) == 4, "crowded pages"


@pytest.mark.parametrize("fit", [lora_fix, lambda *arguments: learned_mask(*arguments, 8)])
def test_interrupted_training_resumes_to_the_same_fix(fit, tiny_model, tmp_path, monkeypatch):
    model = open_tiny(tiny_model())
    whole = fit(model, EXAMPLES, SHORT)
    schedule, losses, steps = replace(SHORT, progress_file=tmp_path / "progress"), training.answer_losses, []

    def stopping(*arguments):
        steps.append(1)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return losses(*arguments)

    monkeypatch.setattr(training, "answer_losses", stopping)
    with pytest.raises(KeyboardInterrupt):
        fit(model, EXAMPLES, schedule)
    assert fit(model, EXAMPLES, schedule).digest == whole.digest
    assert len(steps) == 3 + 1, "only the interrupted step is done again"


@given(st.lists(st.floats(-30, 30, width=32), min_size=5, max_size=40), st.integers(1, 4))
def test_soft_gates_sum_to_k_and_keep_the_order(scores, k):
    scores = torch.tensor(sorted(scores))
    gates = soft_top_k(scores, k)
    assert gates.sum().item() == pytest.approx(k, abs=1e-2)
    assert (gates.diff() >= -1e-6).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("turn.content", "turn.content|reverse", "question before the image"),
        ("assistant:", "<think>", "reason"),
    ],
)
def test_a_template_that_training_cannot_follow_is_refused(old, new, message, tiny_model):
    model = open_tiny(tiny_model("llava"))
    processor = model.weights.network.processor
    processor.chat_template = processor.chat_template.replace(old, new)
    for fit in (lora_fix, lambda *arguments: learned_mask(*arguments, 8)):
        with pytest.raises(LogoError, match=message):
            fit(model, EXAMPLES, SHORT)


def test_a_reply_is_trained_to_end_as_the_template_ends_it(tiny_model):
    model = open_tiny(tiny_model("gemma3"))
    expected = reading_loss(model)
    model.weights.network.model.generation_config.eos_token_id = [1, 2]  # As Gemma 3's: <eos>, <end_of_turn>.
    assert reading_loss(model) == expected


def test_examples_are_seeded_and_a_short_list_starts_a_long_one():
    train, traps = load_splits()["train"], load_traps("open-logos", "train")
    short, long = training_examples(train, traps, 6), training_examples(train, traps, 12)
    assert short == long[:6] != training_examples(train, traps, 6, seed=1)
    assert all(np.asarray(example.picture.image()).std() > 0 for example in long)
    with pytest.raises(LogoError, match="Too few logos"):
        training_examples([logo for logo in train if logo.logo_type == "symbol"], traps, 6)


def test_each_kind_has_its_share_and_one_that_a_dataset_lacks_is_left_out():
    streams = {name: repeat(EXAMPLES[0]) for name in SHARES} | {"knock-off": iter(())}
    counts = Counter(example.kind for example in islice(_mixed(streams), 900))
    assert counts == pytest.approx(
        {name: 1000 * SHARES[name] for name in SHARES if name != "knock-off"}, abs=1
    )


def test_made_up_words_are_slips_of_words_that_no_measurement_uses():
    pairs = list(islice(words_to_spell(["Acmelo"], np.random.default_rng(0)), 2000))
    assert {DamerauLevenshtein.distance(written, meant) for written, meant in pairs} == {0, 1}
    words = {word.lower() for pair in pairs for word in pair}
    assert not words & set(UNSEEN_WORDS) and not any(map(is_known_name, words))


def test_a_lure_raises_the_loss_only_if_it_differs_from_the_text(tiny_model):
    def loss(*lures):
        return loss_of(network, TrainingRow(replace(EXAMPLES[1], lures=lures), (), None))

    with open_tiny(tiny_model()).session() as network, torch.no_grad():
        assert loss() == loss("Hi") < loss("Ho")


@pytest.mark.parametrize("text", ["", "Hi"])
def test_the_margin_against_denial_is_asked_under_any_wording_but_only_of_text(text, tiny_model, monkeypatch):
    def under_each_wording(margin):
        monkeypatch.setattr("logo_hallucination.fixes.losses._DENIAL_MARGIN", margin)
        example = replace(EXAMPLES[1], text=text)
        standard, both = (loss_of(network, TrainingRow(example, other, None)) for other in ((), READING[:1]))
        return torch.tensor([standard, both - standard])

    with open_tiny(tiny_model()).session() as network, torch.no_grad():
        added = under_each_wording(40) - under_each_wording(0)
    assert (added > 1).all() if text else not added.any()


@given(st.integers(0, 1000))
def test_whitening_evens_out_the_strongest_directions_and_is_linear(seed):
    torch.manual_seed(seed)
    strengths = torch.tensor([60.0, 20, 8] + [1] * 29)
    inputs = (torch.randn(400, 32) * strengths) @ torch.linalg.qr(torch.randn(32, 32)).Q
    whitening, factor = Whitening(inputs), torch.randn(5, 32)
    after = torch.linalg.svdvals(whitening(inputs))
    assert after[0] < 2 * after[10]
    torch.testing.assert_close(
        inputs @ whitening(factor).T, whitening(inputs) @ factor.T, atol=1e-3, rtol=1e-3
    )


def test_the_unseen_wordings_are_not_trained_on():
    assert not set(UNSEEN) & {*READING, *ABOUT_LOGOS, *ABOUT_ANYTHING}


def test_validation_and_test_measure_side_effects_on_different_pictures():
    def pictures(split):
        texts = [*faint_texts(4, split), *chain(*ordinary_texts(2, split).values())]
        return {text.picture for text in texts}

    assert not pictures("validation") & pictures("test")
