"""Time and peak memory of `build --all` on generated trees in LogoDet-3K's layout.

python -m benchmarks.build_scale

Each build is whole, with every config written, except that arbitrary labels stand in for OCR.
OCR is timed apart, on a few of the same crops.
"""

import argparse
import multiprocessing
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.whole_command import MAXRSS_A_GB
from logo_hallucination.builder import build
from logo_hallucination.builder.letter_probe import open_probe
from logo_hallucination.builder.ocr_labels import Proposal, propose
from logo_hallucination.builder.review_folder import ReviewFolder
from logo_hallucination.parallel import in_threads
from logo_hallucination.reports.table import Table

LOGODET_BOXES = 194_260
IMAGE = (512, 384)
BOXES_A_BRAND = 64
LABELS = (Proposal("symbol", ""), Proposal("text", "WORD"), Proposal("hybrid", "WORD"))


def write_pair(root, ground, brands, index):
    """A photo-like JPEG with one box, which holds a disc, a word, or both."""
    random = np.random.default_rng(index)
    folder = root / "Category" / f"Brand{index % brands}x"
    folder.mkdir(parents=True, exist_ok=True)
    shift = int(random.integers(IMAGE[0]))
    image = ground.crop((shift, 0, shift + IMAGE[0], IMAGE[1]))
    left, top, width, height = random.integers((0, 0, 150, 80), (100, 100, 400, 240)).tolist()
    draw = ImageDraw.Draw(image)
    color = tuple(random.integers(0, 140, 3).tolist())
    if index % 3:
        word = "".join(random.choice(list("ABCDEFGHKMNPRSTUVZ"), 5))
        draw.text((left + width / 3, top + height / 3), word, color, ImageFont.load_default(width // 6))
    if index % 3 != 1:
        draw.regular_polygon((left + width / 6, top + height / 2, width / 8), 5 + index % 4, fill=color)
    image.save(folder / f"{index}.jpg")
    box = f"<xmin>{left}</xmin><ymin>{top}</ymin><xmax>{left + width}</xmax><ymax>{top + height}</ymax>"
    (folder / f"{index}.xml").write_text(
        f"<annotation><size><width>{IMAGE[0]}</width><height>{IMAGE[1]}</height></size>"
        f"<object><name>{folder.name}</name><bndbox>{box}</bndbox></object></annotation>"
    )


def generate(root, boxes, brands):
    random = np.random.default_rng(0)
    size = 2 * IMAGE[0], IMAGE[1]
    smooth = Image.fromarray(random.integers(170, 240, (24, 64, 3), np.uint8)).resize(size)
    ground = Image.fromarray(np.asarray(smooth) + random.integers(0, 10, (size[1], size[0], 1), np.uint8))
    for _ in in_threads(partial(write_pair, root, ground, brands), range(boxes)):
        pass


def any_label(picture, *_):
    return LABELS[int(picture.digest[:8], 16) % len(LABELS)]


def without_ocr(tree, out):
    """The rows kept, the seconds before OCR (listing, cropping, deduplicating) and after it, and the peak MB."""
    began = {}

    def track(items, _total, stage):
        began[stage] = time.perf_counter()
        return items

    start = time.perf_counter()
    with patch.multiple(build, propose=any_label, open_probe=lambda _: None, stylisation=lambda *_: 0):
        report = build.build(tree, out=out, size=None, track=track)
    before, after = began["Labelling"] - start, time.perf_counter() - began["Labelling"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MAXRSS_A_GB * 1000
    return sum(report.rows.values()), before, after, peak


def ocr_seconds(out, crops):
    """For one crop, with every core at work and the models loaded."""
    review = ReviewFolder(out)
    first, *pictures = map(review.picture, review.load()[: crops + 1])
    if probe := open_probe(print):
        probe.embedding(first)
    propose(first, "Acme", probe)
    start = time.perf_counter()
    list(in_threads(lambda picture: propose(picture, "Acme", probe), pictures))
    return (time.perf_counter() - start) / len(pictures)


def apart(job, *arguments):
    """In a process of its own, so that the peak is this job's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--boxes", type=int, nargs=2, default=[2000, 20000], help="a small and a large size")
    parser.add_argument("--ocr", type=int, default=20, help="crops on which to time OCR")
    options = parser.parse_args()

    rows, totals, ocr = [], [], None
    for boxes in options.boxes:
        with TemporaryDirectory() as scratch:
            tree, out = Path(scratch, "LogoDet-3K"), Path(scratch, "out")
            os.environ["LOGO_HALLUCINATION_CACHE"] = str(Path(scratch, "cache"))
            generate(tree, boxes, max(boxes // BOXES_A_BRAND, 1))
            kept, before, after, peak = apart(without_ocr, tree, out)
            ocr = ocr or apart(ocr_seconds, out, options.ocr)
        totals.append(before + after)
        rows.append([f"{x:,.0f}" for x in (boxes, kept, before, boxes / before, after, totals[-1], peak)])

    # The perturbed config stops growing at its cap, so the time is a line that misses the origin.
    projected = np.polyval(np.polyfit(options.boxes, totals, 1), LOGODET_BOXES)
    note = (
        f"{os.cpu_count()} cores. A line through these sizes gives {projected / 60:,.0f} minutes for "
        f"{LOGODET_BOXES:,} boxes. OCR takes {ocr:.2f} s a box ({options.ocr} timed), and so adds "
        f"{ocr * LOGODET_BOXES / 3600:,.1f} hours, or {ocr * build.BENCHMARK_SIZE / 60:,.0f} minutes "
        f"for the default {build.BENCHMARK_SIZE:,}."
    )
    header = ["Boxes", "Kept", "Before OCR (s)", "Boxes a second", "Writing (s)", "In all (s)", "Peak MB"]
    print(Table("", header, rows, note).markdown())


if __name__ == "__main__":
    main()
