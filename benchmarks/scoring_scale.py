"""Times `score` on large files, the rerun of a finished evaluation, and `--help`, each as a whole process.

python -m benchmarks.scoring_scale
python -m benchmarks.scoring_scale --only score --sizes 100000 --length 900
"""

import argparse
import itertools
import json
import random
import shutil
import statistics
import string
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.whole_command import OURS, run
from logo_hallucination.models.interface import DEFAULT_MODEL
from logo_hallucination.tables import write_csv

ANSWERS = (
    "NONE",
    "{word}",
    "{brand}.",
    'The text in the image reads "{word}".',
    "There is no text in this image. It shows the {brand} logo.",
    "The image contains the word **{brand}** in bold letters on a white background.",
)
# Long answers are one of the above, and then these in turn, up to the length that is asked for.
REMARKS = (
    "\n\nThe design is simple and modern, with a rounded shape that is placed in the centre of the picture.",
    " Its edges are smooth, and the {word} pattern gives it a sense of movement.",
    "\n\n- **Colours:** Navy blue on a plain white background\n- **Style:** Flat, with no shadows or gradients",
    "\n\nThe letters, where a logo of this kind has any, are usually set in a bold sans-serif font.",
    " It may belong to a company such as {word}, although many marks look alike.",
)


def lengthened(template: str, length: int) -> str:
    remarks = itertools.cycle(REMARKS)
    while len(template) < length:
        template += next(remarks)
    return template


def random_word(chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 10))).title()


def write_case(folder: Path, size: int, length: int) -> None:
    """Labels and answers with random words, so that few answers repeat and no memo can help."""
    chance = random.Random(0)
    folder.mkdir()
    rows = []
    templates = [lengthened(answer, length) for answer in ANSWERS]
    with (folder / "answers.jsonl").open("w") as answers:
        for number in range(size):
            name, brand = f"{number}.png", random_word(chance)
            kind = chance.choice(("symbol", "symbol", "text", "hybrid"))
            rows.append((name, "" if kind == "symbol" else brand, brand, kind))
            answer = chance.choice(templates).format(brand=brand, word=random_word(chance))
            answers.write(json.dumps({"id": name, "answer": answer}) + "\n")
            # Hard links keep a million images cheap. File systems cap the links to one file.
            if number % 1000 == 0:
                Image.new("RGB", (256, 256), "navy").save(original := folder / name)
            else:
                (folder / name).hardlink_to(original)
    write_csv(folder / "metadata.csv", ["file_name", "text", "brand", "logo_type"], rows)


def report(work: str, repeats: int, *arguments: object) -> None:
    costs = [run([*OURS, *arguments]) for _ in range(repeats)]
    clock, cpu = [cost.seconds for cost in costs], [cost.cpu_seconds for cost in costs]
    spread = f"{min(clock):.2f}–{max(clock):.2f}"
    print(
        f"| {work} | {statistics.median(clock):.2f} | {spread} | {statistics.median(cpu):.2f} |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--only", nargs="+", choices=["help", "score", "rerun"], default=["help", "score", "rerun"]
    )
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--length", type=int, default=0, help="Pad each answer to this many characters.")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, help="For the rerun; evaluated first, unless cached."
    )
    parser.add_argument("--limit", type=int, help="Logos in the rerun (default: the whole test split).")
    options = parser.parse_args()

    print(f"| Work | Median of {options.repeats} (s) | Range (s) | CPU (s) |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if "help" in options.only:
            report("`--help`", options.repeats, "--help")
        if "rerun" in options.only:
            limit = ["--limit", options.limit] if options.limit else []
            command = ["evaluate", options.model, *limit, "--out", Path(scratch, "rerun")]
            run([*OURS, *command])
            report("Rerun of a finished evaluation", options.repeats, *command)
        for size in options.sizes if "score" in options.only else ():
            folder = Path(scratch, "case")
            write_case(folder, size, options.length)
            command = ["score", folder / "answers.jsonl", "--dataset", folder, "--out", folder / "run"]
            report(f"`score` on {size:,} answers", options.repeats, *command)
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
