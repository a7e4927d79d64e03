import csv
import shutil
from dataclasses import dataclass
from itertools import chain

import pytest
from huggingface_hub import ModelCard
from PIL import Image, ImageDraw
from transformers import AutoModelForImageTextToText, AutoProcessor

import logo_hallucination as lh
from logo_hallucination.fixes import effects, fit, guard
from logo_hallucination.fixes import fix as fix_module
from logo_hallucination.fixes.side_effects import faint_texts, ordinary_texts
from logo_hallucination.models.interface import Reply
from logo_hallucination.models.local.model import LocalModel
from logo_hallucination.models.open_model import open_local

TINY = {"dtype": "float32", "max_new_tokens": 3}


def logo_folder(folder, count):
    folder.mkdir()
    rows = [(f"{n}.png", "" if n % 2 else f"w{n}", f"brand {n}") for n in range(count)]
    for n, (name, text, _) in enumerate(rows):
        image = Image.new("RGB", (64, 64), "white")
        ImageDraw.Draw(image).ellipse((4, 4, 20 + n % 40, 40), (3 * n, 90, 200))
        ImageDraw.Draw(image).text((8, 46), text, "black")
        image.save(folder / name)
    with (folder / "metadata.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file_name", "text", "brand"), *rows])
    return folder


@pytest.fixture(scope="module")
def logos(tmp_path_factory):
    return logo_folder(tmp_path_factory.mktemp("fixing") / "my-logos", 70)


def test_fix_writes_a_stock_checkpoint_whose_card_holds_what_was_measured(tiny_model, logos, tmp_path):
    base, out = tiny_model("llava_next"), tmp_path / "out"
    fixed = lh.fix(base, method="learned-mask", k=32, dataset=logos, out=out, examples=8, limit=6, **TINY)
    weight = AutoModelForImageTextToText.from_pretrained(out).model.multi_modal_projector.linear_2.weight
    assert set((weight == 0).all(1).nonzero().flatten().tolist()) == set(fixed.fix.dims)
    assert len(fixed.fix.dims) == 32
    card = (out / "README.md").read_text()
    assert len(fixed.tables) == 4 and all(table.markdown().strip() in card for table in fixed.tables)
    assert "my-logos" in card and str(logos.parent) not in card

    merged = lh.evaluate(out, dataset=logos, limit=6, **TINY)
    small = lh.evaluate(base, fix=str(out / "fix" / "fix.safetensors"), dataset=logos, limit=6, **TINY)
    assert (
        merged.predictions
        == small.predictions
        != lh.evaluate(base, dataset=logos, limit=6, **TINY).predictions
    )
    assert merged.results.settings["tuned_on"] == small.results.settings["tuned_on"] == "my-logos"
    with pytest.raises(lh.LogoError, match="holds a fix already"):
        lh.fix(out, dataset=logos, **TINY)


def test_the_card_of_a_model_that_the_caller_loaded_keeps_its_licence(
    tiny_model, logos, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        fix_module, "card_tables", lambda *_: [effects.Table("Measured here", ["a"], [["b"]])]
    )
    base = shutil.copytree(tiny_model("llava"), tmp_path / "base")
    (base / "README.md").write_text("---\nlicense: llama2\n---\n")
    model, processor = AutoModelForImageTextToText.from_pretrained(base), AutoProcessor.from_pretrained(base)
    lh.fix(model, processor=processor, method="random", dataset=logos, out=tmp_path / "out")
    card = ModelCard.load(tmp_path / "out" / "README.md")
    assert "Measured here" in card.text and card.data.license == "llama2"


def test_compare_has_every_method_asked_for_with_controls_and_baselines(tiny_model, logos, tmp_path):
    table = lh.compare(
        tiny_model(), methods=["activation"], k=4, dataset=logos, limit=4, out=tmp_path, **TINY
    )
    starts = [
        "No fix",
        "activation, k = 4",
        "Control: random",
        "Control: logit bias",
        "Decoding: strict",
        "Decoding: ocr-c",
        "Decoding: ocr-g",
    ]
    assert [row[0][: len(start)] for row, start in zip(table.rows, starts, strict=True)] == starts
    with pytest.raises(lh.LogoError, match="different comparison: it differs in k"):
        lh.compare(tiny_model(), methods=["activation"], k=5, dataset=logos, limit=4, out=tmp_path, **TINY)
    assert (tmp_path / "methods.md").read_text() == table.markdown()


def test_a_meaningless_fix_is_refused_and_nothing_is_written(tiny_model, logos, tmp_path, monkeypatch):
    out = tmp_path / "out"
    with pytest.raises(lh.LogoError, match="Too few logos"):
        lh.fix(tiny_model(), dataset=logo_folder(tmp_path / "few", 6), out=out, measure=False, **TINY)
    with pytest.raises(lh.LogoError, match="base model's folder"):
        lh.fix(tiny_model(), dataset=logos, out=tiny_model(), **TINY)
    with pytest.raises(lh.LogoError, match="--projector"):
        lh.fix(tiny_model("vipllava"), dataset=logos, out=out, **TINY)
    with pytest.raises(lh.LogoError, match="no method called 'magic'"):
        lh.fix(tiny_model(), method="magic", dataset=logos, out=out, **TINY)
    monkeypatch.setattr(fit, "hallucinated", lambda model, symbols, prompt: [False] * len(symbols))
    with pytest.raises(lh.LogoError, match="nothing to fix"):
        lh.fix(tiny_model(), dataset=logos, out=out, **TINY)
    assert not out.exists()


def test_another_seeds_folder_is_refused_before_any_fitting(tiny_model, logos, tmp_path, monkeypatch):
    options = {"method": "random", "dataset": logos, "out": tmp_path, "measure": False, **TINY}
    first = lh.fix(tiny_model(), **options)
    monkeypatch.setattr(fit.PlannedFit, "run", lambda _: pytest.fail("It was fitted."))
    assert lh.fix(tiny_model(), **options).fix.digest == first.fix.digest
    with pytest.raises(lh.LogoError, match="fitted otherwise"):
        lh.fix(tiny_model(), seed=1, **options)


@dataclass(frozen=True)
class Harmed(LocalModel):
    """Right about every picture until it is given a fix, and then gives one answer about the `harmed`."""

    labels: tuple = ()
    harmed: frozenset = frozenset()
    harm: str = ""

    def settings(self):
        return super().settings() | {"harm": [self.harm, sorted(picture.digest for picture in self.harmed)]}

    def answer(self, questions):
        labels = dict(self.labels)
        for index, question in enumerate(questions):
            is_harmed = self.fix and question.picture in self.harmed
            yield index, Reply(self.harm if is_harmed else labels[question.picture] or "NONE")


@pytest.mark.parametrize(
    ("kind", "harm", "fault"),
    [
        ("symbols", "Acme", "hallucination rate"),
        ("wordmarks", "NONE", "denied text"),
        ("wordmarks", "Acme", "exact match"),
        ("faint", "Acme", "small or faint text read exactly"),
        ("ordinary", "NONE", "ordinary text read exactly"),
    ],
)
def test_a_fix_that_does_harm_is_not_handed_over(tiny_model, tmp_path, kind, harm, fault):
    folder = logo_folder(tmp_path / "logos", 120)
    own = lh.load_logos(folder).logos
    kinds = {
        "symbols": [logo for logo in own if not logo.text],
        "wordmarks": [logo for logo in own if logo.text],
        "faint": faint_texts(guard.TEXTS, "validation"),
        "ordinary": list(chain(*ordinary_texts(guard.TEXTS // 4, "validation").values())),
    }
    labels = tuple((logo.picture, logo.text) for logo in chain(*kinds.values()))
    harmed = frozenset(logo.picture for logo in kinds[kind])
    model = Harmed(open_local(tiny_model(), **TINY).weights, labels=labels, harmed=harmed, harm=harm)
    options = {"method": "random", "dataset": folder, "out": tmp_path / "out", "measure": False}
    with pytest.raises(lh.LogoError, match=f"not written: {fault} changes by .100.0 points"):
        lh.fix(model, **options)
    assert not (tmp_path / "out").exists()
    lh.fix(model, force=True, **options)
    assert f"FAILED the check: {fault}" in (tmp_path / "out" / "README.md").read_text()
