"""Time one pass of this package and of llama.cpp side by side: same model, logos, precision and token limit.

    python -m benchmarks.versus_llama_cpp LLAMA_BIN [--logos 150]

LLAMA_BIN holds `llama-server` and `convert_hf_to_gguf.py`, which needs `gguf` and `sentencepiece`. conda-forge's
build 8646 has both. Builds differ widely in speed, so try several on a few logos: conda-forge's uses no AVX, yet its
MKL build beats Debian's in float32.

llama.cpp's time runs from its server's start to the end of `evaluate --base-url`, so both sides draw the logos
and write a report. Converting the model is not timed.
"""

import argparse
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download

from benchmarks.servers import serving
from benchmarks.whole_command import OURS, run, with_variables
from logo_hallucination import read_run
from logo_hallucination.models.interface import DEFAULT_MODEL, MAX_NEW_TOKENS
from logo_hallucination.models.local.hardware import choose_dtype
from logo_hallucination.reports.table import Table

DTYPE = choose_dtype(None, "cpu")
GGUF_TYPES = {"bfloat16": "bf16", "float32": "f32"}


def convert(programs: Path, scratch: Path) -> tuple[Path, Path]:
    """The language model and the vision tower, in the precision that we use on this processor."""
    stored = snapshot_download(DEFAULT_MODEL, ignore_patterns="onnx/*")
    folder = shutil.copytree(stored, scratch / "model")
    # llama.cpp has no switch for tiling. The least that it encodes is one tile and the whole image.
    processor = folder / "preprocessor_config.json"
    settings = json.loads(processor.read_text())
    processor.write_text(json.dumps(settings | {"size": settings["max_image_size"]}))
    converter = [sys.executable, programs / "convert_hf_to_gguf.py", folder, "--outtype", GGUF_TYPES[DTYPE]]
    language, vision = scratch / "language.gguf", scratch / "vision.gguf"
    run([*converter, "--outfile", language])
    run([*converter, "--outfile", vision, "--mmproj"])
    return language, vision


@contextmanager
def llama_server(programs: Path, language: Path, vision: Path, slots: int) -> Iterator[str]:
    command = [programs / "llama-server", "--model", language, "--mmproj", vision]
    command += ["--threads", os.cpu_count(), "--parallel", slots, "--log-disable"]
    with serving(command, "/health") as address:
        yield f"{address}/v1"


def evaluate(out: Path, logos: int, *options: object) -> float:
    """The seconds that it takes from a cold cache."""
    command = ["evaluate", DEFAULT_MODEL, "--limit", logos, "--max-new-tokens", MAX_NEW_TOKENS, "--out", out]
    cold = with_variables(LOGO_HALLUCINATION_CACHE=f"{out}-cache")
    return run([*OURS, *command, *options], env=cold).seconds


def main(programs: Path, logos: int, slots: int, scratch: Path) -> None:
    converted = convert(programs, scratch)
    started = time.perf_counter()
    with llama_server(programs, *converted, slots) as address:
        evaluate(scratch / "theirs", logos, "--base-url", address, "--concurrency", slots)
        theirs = time.perf_counter() - started
    ours = evaluate(scratch / "ours", logos, "--device", "cpu", "--dtype", DTYPE)

    pairs = zip(read_run(scratch / "theirs").predictions, read_run(scratch / "ours").predictions, strict=True)
    agreed = sum(their_row.verdict == our_row.verdict for their_row, our_row in pairs)
    row = [f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}x", f"{agreed} of {logos}"]
    print(Table(DTYPE, ["llama.cpp, s", "Ours, s", "Ratio", "Equal verdicts"], [row]).markdown())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("llama_bin", type=Path)
    parser.add_argument("--logos", type=int, default=150)
    parser.add_argument("--slots", type=int, default=4, help="requests that the server takes at one time")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(arguments.llama_bin, arguments.logos, arguments.slots, Path(folder))
