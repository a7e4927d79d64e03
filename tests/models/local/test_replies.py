"""What a local model's replies hold, and when they arrive."""

import json
import shutil

import pytest
from PIL import Image
from transformers import AutoProcessor

from logo_hallucination.data.logos import BUILT_IN
from logo_hallucination.images.picture import Picture
from logo_hallucination.models.interface import NO_PICTURE, Question
from logo_hallucination.models.local import hardware
from logo_hallucination.models.local.chat import Chat
from logo_hallucination.models.open_model import open_local
from logo_hallucination.runs.results import RunSetup
from logo_hallucination.runs.standing import departures
from tests.models.local.test_families import open_tiny


def replies(model, questions):
    return [reply for _, reply in sorted(model.answer(questions))]


@pytest.mark.parametrize("family", ["llava", "vipllava"])
def test_each_question_of_a_batch_keeps_to_its_own_limit(family, tiny_model, pictures):
    model = open_tiny(tiny_model(family))
    questions = [Question(picture, "Text?", token_limit=limit) for picture in pictures for limit in (2, 40)]
    network = model.weights.network
    expected = []
    for question in questions:
        inputs = network.chat.encode([question.picture.image()], question.prompt)
        ids = network.model.generate(**inputs, do_sample=False, max_new_tokens=question.token_limit)[0]
        text = network.processor.decode(ids[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        expected.append((text.strip(), ids[-1].item() != network.chat.tokenizer.eos_token_id))
    assert {cut_off for _, cut_off in expected} == {True, False}
    assert [(reply.text or "", reply.cut_off) for reply in replies(model, questions)] == expected


def test_special_tokens_are_dropped_but_for_the_marks_around_reasoning(tiny_model):
    processor = AutoProcessor.from_pretrained(tiny_model("llava"))
    processor.tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    tokens = processor.tokenizer.encode("<s><think>Nike?</think><image>NONE<pad>", add_special_tokens=False)
    assert Chat(processor, None, False).decode(tokens) == "<think>Nike?</think>NONE"


def test_an_answer_ends_at_the_tokenizers_end_token_too(tiny_model, pictures):
    model = open_tiny(tiny_model("llava"))
    questions = [Question(picture, "Text?", token_limit=40) for picture in pictures]
    expected = replies(model, questions)
    model.weights.network.model.generation_config.eos_token_id = 1
    assert replies(model, questions) == expected and not all(reply.cut_off for reply in expected)


def count_images(model):
    """A list that grows by one for each batch that the language model starts to read."""
    network, batches = model.weights.network, []
    read = network.read_images
    network.read_images = lambda features: batches.append(len(features)) or read(features)
    return batches


def test_questions_without_a_picture_are_answered_a_few_at_a_time(tiny_model, plain_answers):
    prompts = [f"Is {number} a word?" for number in range(20)]
    model = open_tiny(tiny_model("llava"))
    batches = count_images(model)
    arriving = model.answer([Question(NO_PICTURE, prompt, token_limit=3) for prompt in prompts])
    first = next(arriving)
    assert batches == [1]
    texts = [reply.text or "" for _, reply in sorted([first, *arriving])]
    assert batches == [1, 1]
    assert texts == plain_answers(tiny_model("llava"), [NO_PICTURE], prompts, 3)


def test_the_first_new_pictures_come_in_a_small_batch_and_known_ones_in_a_large_one(tiny_model):
    greys = [Picture.from_image(Image.new("RGB", (32, 32), (shade,) * 3)) for shade in range(20)]
    questions = [Question(picture, "Text?", token_limit=2) for picture in greys]
    model = open_tiny(tiny_model("llava")).without_disk_cache()
    batches = count_images(model)
    arriving = model.answer(questions)
    first = next(arriving)
    assert len(model.store) == 4
    assert sorted([first, *arriving]) == sorted(model.answer(questions))
    assert batches == [4, 16, 20]


def test_no_more_new_pictures_are_encoded_than_can_be_answered_together(tiny_model, monkeypatch):
    greys = [Picture.from_image(Image.new("RGB", (32, 32), (shade,) * 3)) for shade in range(9)]
    model = open_tiny(tiny_model("llava")).without_disk_cache()
    image_tokens = len(model.weights.network.chat.wording("Text?").head)
    monkeypatch.setitem(hardware._IMAGE_TOKENS, "cpu", 3 * image_tokens)
    arriving = model.answer([Question(picture, "Text?", token_limit=2) for picture in greys])
    assert [len(model.store) for _ in arriving] == [3, 3, 3, 6, 6, 6, 9, 9, 9]


def test_qwen3_5_is_told_not_to_think_and_stops_at_its_tokenizers_end_token(tiny_model, pictures, tmp_path):
    """Its checkpoints have no generation_config.json, and their config names another end token."""
    folder = shutil.copytree(tiny_model("qwen3_5"), tmp_path / "real")
    (folder / "generation_config.json").unlink()
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["eos_token_id"] = 0
    (folder / "config.json").write_text(json.dumps(config))
    model = open_tiny(folder)
    assert model.settings()["thinking"] is False
    assert "thinking" not in open_tiny(tiny_model("llava")).settings()
    assert model.weights.network.chat.render("Text?").endswith("<think></think>")
    questions = [Question(picture, "Text?", token_limit=60) for picture in pictures]
    found = replies(model, questions)
    assert found == replies(open_tiny(tiny_model("qwen3_5")), questions)
    assert not all(reply.cut_off for reply in found)


@pytest.mark.parametrize(
    ("family", "asked", "recorded", "official"),
    [
        ("llava_next", False, "always", True),
        ("llava_onevision", True, "always", True),
        ("molmo2", False, "always", True),
        ("smolvlm", True, True, False),
        ("smolvlm", False, False, True),
    ],
)
def test_tiling_is_recorded_as_it_is_and_departs_only_by_choice(
    family, asked, recorded, official, tiny_model
):
    settings = open_local(tiny_model(family), tiling=asked).settings()
    assert settings["tiling"] == recorded
    setup = RunSetup.model_construct(
        settings=settings,
        dataset=BUILT_IN,
        config="default",
        split="test",
        limit=None,
        prompt="standard",
        decoding="greedy",
    )
    assert departures(setup) == ([] if official else ["tiling is on"])
