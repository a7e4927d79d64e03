"""Small things that take the place of the real models, logos and files that the docs name."""

import json
import random
from collections import Counter

import torch
from transformers import AutoModelForImageTextToText

import logo_hallucination as lh
from logo_hallucination.data.splits import SPLITS, read_labels, split_of
from tests.logo_sources import drawn, small_tree, zipped
from tests.tiny_models import smolvlm

# The fewest with which a diagnosis and every fix can run, and a little more.
_LOGOS = {
    "train": {"symbol": 28, "text": 9, "hybrid": 1, "monogram": 1},
    "validation": {"symbol": 6, "text": 2},
    "test": {"symbol": 11, "text": 2, "hybrid": 1, "monogram": 1},
}
_FAMOUS = 1  # Of each type in a split. Each gives several brand traps, which are slow to draw.
_STEPS, _BATCH = 80, 8


def few_labels(name, columns):
    """In the place of `read_labels`, it leaves `open-logos` with about sixty logos, each of its own family."""
    rows = read_labels(name, columns)
    if name == "more_marks.csv":
        return []
    if "slug" not in columns:  # Only the rows of `default` are cut down.
        return rows
    kept, taken, famous = {}, Counter(), Counter()
    for row in rows:
        split, kind = group = split_of(row["family"]), row["logo_type"]
        is_famous = row["fame"] != "obscure"
        has_room = taken[group] < _LOGOS[split].get(kind, 0) and not (is_famous and famous[group] == _FAMOUS)
        if has_room and row["family"] not in kept:
            kept[row["family"]] = row
            taken[group] += 1
            famous[group] += is_famous
    return list(kept.values())


def save_model(folder):
    """A tiny SmolVLM that has learned to claim "Zed" in warm-coloured logos, and no text in the others.

    A random model would claim text in all of them, which leaves a probe nothing to find.
    """
    config, processor = smolvlm()
    config.text_config.initializer_range = config.vision_config.initializer_range = 0.05
    torch.manual_seed(0)
    model, dice = AutoModelForImageTextToText.from_config(config), random.Random(0)
    lessons = []
    for split in SPLITS:
        for logo in lh.load_logos(split=split).logos:
            reply = "Zed" if logo.color in ("red", "yellow", "other") else "NONE"
            lessons.append((logo.picture.image().resize((32, 32)), reply))

    optimiser = torch.optim.Adam(model.parameters(), 2e-3)
    for _ in range(_STEPS):
        prompt = dice.choice(list(lh.PROMPTS.values()))
        model(**_batch(processor, prompt, dice.sample(lessons, _BATCH))).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    processor.save_pretrained(folder)


def _batch(processor, prompt, lessons):
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
    question = processor.apply_chat_template([turn], add_generation_prompt=True)
    batch = processor(
        images=[[image] for image, _ in lessons],
        text=[f"{question} {reply}</s>" for _, reply in lessons],
        do_image_splitting=False,
        padding=True,
        padding_side="right",
        return_tensors="pt",
    )
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    question_length = batch["attention_mask"].sum(1).min() - 2
    labels[:, :question_length] = -100
    return {**batch, "labels": labels}


def write_files(folder):
    """The files that the docs take a reader to have."""
    for brand, word in {"Orbit": "Orbit", "Harbor": "Harbor", "Homely": ""}.items():
        (folder / "my-logos" / brand).mkdir(parents=True)
        drawn(word, mark=not word).save(folder / "my-logos" / brand / "logo.png")
    drawn(mark=True).save(folder / "logo.png")
    (folder / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>'
    )
    answers = [json.dumps({"id": logo.id, "answer": "NONE"}) for logo in lh.load_logos().logos]
    (folder / "answers.jsonl").write_text("\n".join(answers))
    zipped(small_tree(folder / "LogoDet-3K"), folder / "LogoDet-3K.zip")
