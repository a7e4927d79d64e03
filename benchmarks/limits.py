"""Tries each limit on input from both sides, as a whole command under a cap on memory and time. Linux only.

python -m benchmarks.limits [--share 0.1] [--only table-csv coco]
"""

import argparse
import json
import resource
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from benchmarks.whole_command import OURS, attempt
from logo_hallucination.builder import iconify
from logo_hallucination.builder.annotations.coco import MAX_JSON_BYTES
from logo_hallucination.builder.source_kinds import MAX_ITEMS
from logo_hallucination.images.image_files import MAX_BYTES, MAX_PIXELS
from logo_hallucination.tables import LARGEST_TABLE, write_csv

MEMORY, SECONDS = 8 * 10**9, 600
_LABELS = ["file_name", "text", "brand", "logo_type"]
_ANSWERS = 1000
Command = list[object]


def labelled(folder: Path, names: list[str]) -> None:
    write_csv(folder / "metadata.csv", _LABELS, [(name, "", f"Brand {name}", "symbol") for name in names])


def logo(side: int) -> Image.Image:
    image = Image.new("RGBA", (side, side))
    ImageDraw.Draw(image).ellipse((side / 8, side / 8, side * 7 / 8, side * 7 / 8), "navy")
    return image


def pixels(folder: Path, share: float) -> Command:
    logo(int((share * MAX_PIXELS) ** 0.5)).save(folder / "a.png", compress_level=1)
    labelled(folder, ["a.png"])
    return ["build", folder]


def image_bytes(folder: Path, share: float) -> Command:
    logo(int((share * MAX_BYTES / 4) ** 0.5)).save(folder / "a.tiff")
    labelled(folder, ["a.tiff"])
    return ["build", folder]


def table(suffix: str, folder: Path, share: float) -> Command:
    """Answers that follow long reasoning. One holds an emoji, which makes Python's text four times as wide."""
    names = [f"{number}.png" for number in range(_ANSWERS)]
    for name in names:
        logo(32).save(folder / name)
    labelled(folder, names)
    thought = "It is a round shape, and dark. "
    reasoning = thought * int(share * LARGEST_TABLE / _ANSWERS / len(thought))
    answers = folder.with_name(f"answers.{suffix}")
    with answers.open("w") as file:
        file.write("id,answer\n" * (suffix == "csv"))
        for number, name in enumerate(names):
            answer = f"<think>{number or '🙂'}. {reasoning}</think>NONE"
            row = json.dumps({"id": name, "answer": answer}, ensure_ascii=False)
            print(f'{name},"{answer}"' if suffix == "csv" else row, file=file)
    return ["score", answers, "--dataset", folder]


def coco(folder: Path, boxes: int, size: float) -> Command:
    """Each box has an outline, as long as makes the file that size."""
    logo(256).save(folder / "a.png")
    outline = [123.45] * max(0, int((size / boxes - 90) / 8))
    annotation = {"image_id": 1, "category_id": 1, "bbox": [20, 20, 200, 200], "segmentation": [outline]}
    content = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "Acme"}],
        "annotations": [annotation] * boxes,
    }
    (folder / "boxes.json").write_text(json.dumps(content))
    return ["build", folder, "--size", 1]


def collection(folder: Path, share: float) -> Command:
    icon = {"body": f'<path d="M2 2h12v12H2z{" M3 3h1v1H3z" * 300}"/>'}
    count = int(share * iconify.MAX_BYTES / (len(json.dumps(icon)) + 14))
    icons = {f"icon{number:05}": icon for number in range(count)}
    (folder / "set.json").write_text(json.dumps({"prefix": "set", "icons": icons}))
    return ["build", folder / "set.json", "--size", 1]


CASES: dict[str, Callable[[Path, float], Command]] = {
    "pixels": pixels,
    "image-bytes": image_bytes,
    "table-csv": partial(table, "csv"),
    "table-jsonl": partial(table, "jsonl"),
    "coco": lambda folder, share: coco(folder, int(share * MAX_ITEMS / 2), share * MAX_JSON_BYTES),
    "boxes": lambda folder, share: coco(folder, int(share * MAX_ITEMS), 0),
    "iconify": collection,
}


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, nargs="+", default=[0.98, 1.02], help="of each limit")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    print("| Limit | Share | Seconds | Peak memory, GB | Outcome |\n|---|---|---|---|---|")
    for name in options.only:
        for share in options.share:
            with TemporaryDirectory() as scratch:
                (source := Path(scratch, "source")).mkdir()
                command = [*OURS, *CASES[name](source, share), "--out", Path(scratch, "out")]
                cost = attempt(command, preexec_fn=capped)
            last_line = cost.said.rpartition("\n")[2]
            outcome = f"Ended with {cost.status}. {last_line}" if cost.status else "Done"
            print(f"| {name} | {share:g} | {cost.seconds:.1f} | {cost.peak_gb:.2f} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
