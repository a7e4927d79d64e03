"""Fit the labeller's weights on the tuning halves, and cross-validate its thresholds by brand family.

python -m benchmarks.fit_labeller ocr open-logos FOLDER      # prints the weights for builder/letter_marks.py
python -m benchmarks.fit_labeller probe open-logos FOLDER    # then writes builder/letter_probe.json
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.labeller import half_of
from logo_hallucination.builder import letter_probe
from logo_hallucination.builder.letter_marks import evidence, letter_odds
from logo_hallucination.builder.ocr_labels import (
    Reading,
    is_wide,
    outline_of,
    read_at_every_size,
    shows_a_character,
    shows_lettering,
)
from logo_hallucination.data.logos import Logo
from logo_hallucination.fixes.logo_styles import cut_out
from logo_hallucination.fixes.side_effects import sample_photo
from logo_hallucination.images.buckets import background
from logo_hallucination.images.picture import Picture
from logo_hallucination.images.scenes import photo_crop, worn
from logo_hallucination.models.local.downloads import download
from logo_hallucination.parallel import in_threads
from logo_hallucination.reports.table import Table
from logo_hallucination.storage import digest

FOLDS = GroupKFold(10, shuffle=True, random_state=0)
THRESHOLDS = (0.005, 0.01, 0.02, 0.035, 0.05, 0.1)
PHOTOS = ("astronaut", "camera", "coins", "retina", "hubble_deep_field")
ODDS_SCALE = 30  # OCR's log odds are divided by this, so that one penalty suits them and the embedding.


class Mark(NamedTuple):
    source: str
    logo: Logo
    readings: list[Reading]


def weighed_marks(source, logos):
    """The logos whose label hangs on their chance of being a letter."""
    marks = in_threads(lambda logo: Mark(source, logo, read_at_every_size(logo.picture)), logos)
    unread = [mark for mark in marks if not shows_lettering(mark.readings)]
    return [mark for mark in unread if not is_wide(outline_of(mark.logo.picture))]


def as_photographed(logo, photos):
    """Like a box that was cut from a photo: tight, aslant, small and soft, on an uneven ground."""
    random = np.random.default_rng(int(digest(logo.id)[:8], 16))
    image = logo.picture.image()
    piece = cut_out(image).rotate(random.normal(0, 6), Image.Resampling.BICUBIC, expand=True)
    margin = round(max(piece.size) * random.uniform(0, 0.12))
    size = piece.width + 2 * margin, piece.height + 2 * margin
    plain = Image.new("RGB", size, background(image))
    box = Image.blend(photo_crop(photos, random).resize(size), plain, random.uniform(0.5, 0.9))
    box.paste(piece, (margin, margin), piece)
    box = worn(box, random).resize(size)
    box.thumbnail((int(random.integers(48, 200)),) * 2)
    return replace(logo, picture=Picture.from_image(box))


def fit_ocr(marks):
    for name in ("NAMED", "NAMELESS"):
        rows = [evidence(x.picture, x.brand if name == "NAMED" else "", readings) for _, x, readings in marks]
        model = make_pipeline(StandardScaler(), LogisticRegression(alpha=2))
        scaler, regression = fitted(model, rows, marks)
        weights = regression.coef_[0] / scaler.scale_
        intercept = regression.intercept_[0] - weights @ scaler.mean_
        print(f"{name} = Regression(Evidence{tuple(weights.round(3).tolist())}, {intercept:.3f})")


def fit_probe(marks):
    photos = [sample_photo(name) for name in PHOTOS]
    marks = marks + weighed_marks("As photographed", [as_photographed(mark.logo, photos) for mark in marks])
    probe = letter_probe.LetterProbe(download(letter_probe.MODEL, letter_probe.REVISION))

    def row(mark):
        picture = mark.logo.picture
        return [*probe.embedding(picture), letter_odds(picture, mark.logo.brand, mark.readings) / ODDS_SCALE]

    regression = fitted(LogisticRegression(alpha=0.01), list(in_threads(row, marks)), marks)
    weights = letter_probe.ProbeWeights(
        intercept=regression.intercept_[0].round(3),
        ocr_odds=(regression.coef_[0, -1] / ODDS_SCALE).round(3),
        embedding=regression.coef_[0, :-1].round(3).tolist(),
    )
    Path(letter_probe.__file__).with_name(letter_probe.WEIGHTS_FILE).write_text(
        weights.model_dump_json() + "\n"
    )


def fitted(model, rows, marks):
    """Fit the model, and print what each threshold gives on families that were left out of the fit."""
    has_text = np.array([mark.logo.logo_type != "symbol" for mark in marks])
    families = [mark.logo.family for mark in marks]
    chances = cross_val_predict(model, rows, has_text, groups=families, cv=FOLDS, method="predict_proba")
    chances = np.where([shows_a_character(mark.readings) for mark in marks], 1, chances[:, 1])
    sources = np.array([mark.source for mark in marks])
    for source in dict.fromkeys(sources):
        accepted = {limit: has_text[(chances < limit) & (sources == source)] for limit in THRESHOLDS}
        counts = [[str(limit), str(len(found)), str(found.sum())] for limit, found in accepted.items()]
        print(Table(source, ["Threshold", "Accepted as symbols", "Of those, with text"], counts).markdown())
    return model.fit(rows, has_text)


def main():
    fits = {"ocr": fit_ocr, "probe": fit_probe}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("weights", choices=fits)
    parser.add_argument("datasets", nargs="+", help="open-logos, or a built folder")
    options = parser.parse_args()
    halves = {dataset: half_of(dataset, "tuning") for dataset in options.datasets}
    fits[options.weights](
        [mark for dataset, logos in halves.items() for mark in weighed_marks(dataset, logos)]
    )


if __name__ == "__main__":
    main()
