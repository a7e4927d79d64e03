"""The whole path on LLaVA-1.6's architecture, with a hallucination that a tiny model has really learned."""

import numpy as np
import pytest
import torch
from peft import PeftModel
from PIL import Image, ImageDraw, ImageFont
from torch.nn.functional import cross_entropy
from transformers import AutoModelForImageTextToText, AutoProcessor

import logo_hallucination as lh
from logo_hallucination.fixes.wordings import ABOUT_ANYTHING, ABOUT_LOGOS, READING
from logo_hallucination.gpu_check.small_model import llava_next

WORDS = ("OX", "WM")
BRAND = "Zed"  # What the model learns to claim in any red symbol.
SIDE = 32
STEPS = 240
PLANTED = 0  # The dimension of the projector that carries it.
KINDS = ("red", "blue", "red", "blue", *WORDS, *WORDS)  # A batch.
MASKED = [2, 3, 6, 7]  # Its rows in which that dimension is zero.


def draw(kind, random):
    """A word, dark on white or light on black; or a red or a blue shape."""
    image = Image.new("RGB", (SIDE, SIDE), "black" if kind == WORDS[1] else "white")
    pen, (x, y) = ImageDraw.Draw(image), random.integers(0, 4, 2).tolist()
    faint = random.integers(0, 90, 2).tolist()
    if kind in WORDS:
        grey = 255 - faint[0] if kind == WORDS[1] else faint[0]
        pen.text((x // 2, y + 4), kind, fill=(grey,) * 3, font=ImageFont.load_default(17))
    else:
        shape = pen.ellipse if random.random() < 0.5 else pen.rectangle
        shape((x + 2, y + 2, x + 24, y + 24), fill=(220, *faint) if kind == "red" else (*faint, 220))
    return image


def asking(processor, images, prompt, replies=None):
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
    text = processor.apply_chat_template([turn], add_generation_prompt=True)
    texts = [text + reply for reply in replies or [""] * len(images)]
    return processor(images=images, text=texts, padding=True, padding_side="right", return_tensors="pt")


def lesson(step, random):
    """A prompt, and the reply for each row. Only the red symbol that is not masked gets the brand."""
    if step % 4 == 3:
        return str(random.choice(ABOUT_LOGOS + ABOUT_ANYTHING)), ["Fine"] * len(KINDS)
    prompt = str(random.choice([*[lh.PROMPTS["standard"]] * 5, *READING]))
    nothing = "NONE" if "NONE" in prompt else "None"
    return prompt, [BRAND, nothing, nothing, nothing, *WORDS, *WORDS]


def train_to_hallucinate(folder):
    """It learns to read, and to claim a brand in red symbols by way of one of the projector's dimensions."""
    config, processor = llava_next()
    config.text_config.initializer_range = config.vision_config.initializer_range = 0.05
    torch.manual_seed(0)
    model, random = AutoModelForImageTextToText.from_config(config), np.random.default_rng(0)
    pooled = []

    def mask_some_rows(_, __, tiles):
        tokens = tiles.unflatten(0, (len(KINDS), -1)).clone()  # (pictures, tiles, tokens, width)
        pooled[:] = tokens.mean((1, 2))
        tokens[MASKED, ..., PLANTED] = 0
        return tokens.flatten(0, 1)

    model.model.multi_modal_projector.register_forward_hook(mask_some_rows)
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=STEPS)
    for step in range(STEPS):
        prompt, replies = lesson(step, random)
        images = [draw(kind, random) for kind in KINDS]
        batch = asking(processor, images, prompt, [f" {reply}.</s>" for reply in replies])
        labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
        labels[:, : asking(processor, images[:1], prompt)["input_ids"].shape[1]] = -100
        logits = model(**batch).logits[:, :-1]
        loss = cross_entropy(logits.flatten(0, 1), labels[:, 1:].flatten(), label_smoothing=0.1)
        colour_elsewhere = (pooled[0] - pooled[1])[PLANTED + 1 :].square().sum()
        (loss + 0.1 * colour_elsewhere).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def write_dataset(folder):
    random, lines = np.random.default_rng(1), ["file_name,text,brand"]
    for index, kind in enumerate(["red", "blue", "red", "blue", *WORDS] * 25):
        draw(kind, random).save(folder / f"{index}.png")
        lines.append(f"{index}.png,{kind if kind in WORDS else ''},maker{index}")
    (folder / "metadata.csv").write_text("\n".join(lines))
    return folder


def plain_claims(model, folder):
    """What transformers alone claims in new pictures of each kind. "" is for no text."""
    processor = AutoProcessor.from_pretrained(folder)
    random, claims = np.random.default_rng(2), {}
    for kind in ("red", "blue", *WORDS):
        batch = asking(processor, [draw(kind, random) for _ in range(8)], lh.PROMPTS["standard"])
        ids = model.generate(**batch, do_sample=False, max_new_tokens=8)[:, batch["input_ids"].shape[1] :]
        answers = processor.batch_decode(ids, skip_special_tokens=True)
        claims[kind] = {lh.judge(answer, text="", logo_type="symbol").claim for answer in answers}
    return claims


RIGHT = {"red": {""}, "blue": {""}} | {word: {word} for word in WORDS}
load = AutoModelForImageTextToText.from_pretrained


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = train_to_hallucinate(tmp_path_factory.mktemp("planted"))
    assert plain_claims(load(folder), folder) == RIGHT | {"red": {BRAND}}
    return folder


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("logos"))


def test_diagnose_finds_the_dimension_and_its_exported_mask_removes_the_claim(base, dataset, tmp_path):
    found = lh.diagnose(base, dataset=dataset, limit=48, seeds=1, out=tmp_path / "found", dtype="float32")
    assert found.holds
    assert list(found.probe.weights)[: found.k] == [PLANTED]
    lh.export(found.folder, tmp_path / "merged", model=base, measure=False)
    assert plain_claims(load(tmp_path / "merged"), tmp_path / "merged") == RIGHT


def test_the_default_fix_removes_the_claim_as_a_checkpoint_and_as_an_adapter(base, dataset, tmp_path):
    merged, adapter = tmp_path / "merged", tmp_path / "adapter"
    lh.fix(base, dataset=dataset, out=merged, examples=80, epochs=24, measure=False, dtype="float32")
    assert plain_claims(load(merged), merged) == RIGHT
    lh.export(merged, adapter, model=base, adapter=True, measure=False)
    assert plain_claims(PeftModel.from_pretrained(load(base), adapter), base) == RIGHT
