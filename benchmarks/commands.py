"""Times commands and their Python twins, as whole processes, at two sizes.

    python -m benchmarks.commands [--sizes 60 300] [--only build label]

The model is a tiny one and the Hub is on loopback, so the time is the package's own. Each column starts from an
empty cache, and its rows run in turn, so `--only` must name the earlier rows whose output a later one reads.
"""

import argparse
import random
import shlex
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import logo_hallucination as lh
from benchmarks.scoring_scale import random_word
from benchmarks.servers import serving
from benchmarks.whole_command import OURS, run
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.reports.table import Table
from logo_hallucination.tables import write_csv
from tests.docs.stand_ins import save_model
from tests.logo_sources import drawn
from tests.loopback_hub import LoopbackHub

IMPORTS = "import glob, logo_hallucination as lh; from logo_hallucination.hub import publishing"


@dataclass(frozen=True)
class Step:
    """`{n}` is the size, and `{owner}` the Hub's user."""

    arguments: str
    python: str = ""
    serves: bool = False  # Then it is timed until its page is up.


GROWING = {
    "build": Step("build logos --out built", "lh.build('logos', out='built')"),
    "label": Step("label built", serves=True),
    "evaluate": Step(
        "evaluate ../model --limit {n} --out run", "lh.evaluate('../model', limit={n}, out='run')"
    ),
    "ask": Step("ask ../model {images}", "lh.ask('../model', glob.glob('logos/*/*.png'))"),
    "score": Step("score some.csv --limit {n} --out scored", "lh.score('some.csv', limit={n}, out='scored')"),
    "diff": Step("diff run scored --out changes", "lh.diff('run', 'scored', out='changes')"),
    "runs": Step("runs .", "lh.list_runs('.')"),
    "diagnose": Step(
        "diagnose ../model --limit {n} --out diagnosis", "lh.diagnose('../model', limit={n}, out='diagnosis')"
    ),
    "study": Step(
        "study ../model --limit {tenth} --no-projector --out study",
        "lh.study('../model', limit={tenth}, projector_parts=False, out='study')",
    ),
    "compare": Step(
        "compare ../model --method probe --limit {n} --out compared",
        "lh.compare('../model', methods=['probe'], limit={n}, out='compared')",
    ),
    "export": Step(
        "export diagnosis --model ../model --limit {n} --out patched",
        "lh.export('diagnosis', 'patched', model='../model', limit={n})",
    ),
    "publish dataset": Step(
        "publish dataset built {owner}/a", "publishing.publish_dataset('built', '{owner}/a')"
    ),
    "publish model": Step(
        "publish model patched {owner}/b", "publishing.publish_model('patched', '{owner}/b')"
    ),
}
ONE_SIZE = {
    "publish metric": Step(
        "publish metric {owner}/logo_hallucination", "publishing.publish_metric('{owner}/logo_hallucination')"
    ),
    "publish space": Step("publish space {owner}/c", "publishing.publish_space('{owner}/c')"),
    "publish board": Step("publish board {owner}/board", "publishing.publish_board('{owner}/board')"),
    "evaluate, official": Step(
        "evaluate {owner}/b --out official", "lh.evaluate('{owner}/b', out='official')"
    ),
    "eval-results": Step("eval-results official {owner}/a"),
    "submit": Step(
        "submit official --tuned-on train --to {owner}/board",
        "lh.submit('official', '{owner}/board', tuned_on='train')",
    ),
    "accept": Step("accept 1 --board {owner}/board"),
    "leaderboard": Step("leaderboard --board {owner}/board", "lh.read_board('{owner}/board')"),
}
STEPS = GROWING | ONE_SIZE


def write_inputs(folder: Path, size: int) -> list[str]:
    """A folder of logos to build, and answers to score. Gives the images' paths."""
    chance, images = random.Random(0), []
    for number in range(size):
        word = random_word(chance)
        color = tuple(chance.choices(range(160), k=3))
        images.append(f"logos/{word}/logo.png")
        (folder / images[-1]).parent.mkdir(parents=True)
        drawn(word if number % 3 else "", number % 3 != 1, color).save(folder / images[-1])
    answers = [(logo.id, "NONE") for logo in sample_logos(lh.load_logos().logos, size)]
    write_csv(folder / "some.csv", ["id", "answer"], answers)
    return images


def column(names: list[str], size: int, in_python: bool, hub: LoopbackHub, folder: Path) -> dict[str, str]:
    images = " ".join(write_inputs(folder, size))
    fields = {"n": size, "tenth": size // 10, "owner": folder.name, "images": images}
    environment = hub.environment(folder.name) | {"LOGO_HALLUCINATION_CACHE": f"{folder}-cache"}
    cells = {}
    for name in names:
        step = STEPS[name]
        command = [*OURS, *shlex.split(step.arguments.format(**fields))]
        if in_python and step.python:
            command = [sys.executable, "-c", f"{IMPORTS}; {step.python.format(**fields)}"]
        started = time.perf_counter()
        if step.serves:
            with serving(command, cwd=folder, env=environment):
                seconds = time.perf_counter() - started
        else:
            seconds = run(command, cwd=folder, env=environment).seconds
        if step.python or not in_python:
            cells[name] = f"{seconds:.1f}"
        print(f"{folder.name}, {name}: {seconds:.1f} s", file=sys.stderr)
    return cells


def main(names: list[str], sizes: list[int], scratch: Path) -> None:
    save_model(scratch / "model")
    columns = {}
    with LoopbackHub(scratch / "hub") as hub:
        for size in sizes:
            due = [name for name in names if name in GROWING or size == sizes[0]]
            for way in ("Command", "Python"):
                columns[f"{way}, {size}"] = column(due, size, way == "Python", hub, scratch / f"{way}{size}")
    rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in names]
    print(Table("", ["Seconds", *columns], rows).markdown())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[60, 300], help="logos")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(arguments.only, arguments.sizes, Path(temporary))
