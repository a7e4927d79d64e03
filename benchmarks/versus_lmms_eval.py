"""Time this package and lmms-eval side by side: same model, logos, preprocessing, precision and token limit.

    python -m benchmarks.versus_lmms_eval LMMS_PYTHON [--logos 150] [--no-study]

LMMS_PYTHON is the interpreter of an environment with lmms-eval and this package (docs/harnesses.md). Each
time is a whole process from a cold cache. Start-up is the same command on a single logo. Both stop every answer
at one fixed limit: by default we continue only unfinished answers, and the harness lets every one run long.
"""

import argparse
import json
import sys
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch.nn.functional import linear
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from benchmarks.whole_command import OURS, run, with_variables
from logo_hallucination import PatchedModel
from logo_hallucination.harnesses.lmms_task import TASK_FOLDER
from logo_hallucination.models.interface import DEFAULT_MODEL, MAX_NEW_TOKENS
from logo_hallucination.models.local.chat import BLANK, Chat
from logo_hallucination.models.local.hardware import choose_dtype
from logo_hallucination.reports.table import Table
from logo_hallucination.scoring.prompts import wording

PROMPTS = ("standard", "open", "strict", "brand")
STUDY = """
import sys, logo_hallucination as lh
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.models.interface import MAX_NEW_TOKENS
logos = sample_logos(lh.load_logos().logos, int(sys.argv[2]))
base = lh.open_model(sys.argv[1], max_new_tokens=MAX_NEW_TOKENS)
for model in (base, base.with_fix(lh.Fix.load(sys.argv[3]))):
    lh.measure(model, logos, sys.argv[4:])
"""


def timed(command: list[object], **variables: object) -> float:
    return run(command, env=with_variables(**variables)).seconds


def untiled_models(scratch: Path) -> tuple[Path, Path]:
    """The base and the patched model as folders with tiling off, which lmms-eval has no switch for."""
    patched = PatchedModel.from_pretrained(DEFAULT_MODEL, "lora")
    patched.processor.image_processor.do_image_splitting = False
    patched.save_pretrained(scratch / "patched")
    patched.disable()
    for part in (patched.model, patched.processor):
        part.save_pretrained(scratch / "base")
    return scratch / "base", scratch / "patched"


def operations_a_logo(folder: Path) -> int:
    """Floating-point operations from the pixels to an answer's first token, counted on a model with no weights."""
    config, processor = AutoConfig.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    inputs = Chat(processor, config.image_token_id, tiling=False).encode([BLANK], wording("standard"))
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        model = AutoModelForImageTextToText.from_config(config, attn_implementation="eager").model
        tower = model.vision_model
        patches = torch.empty(1, tower.embeddings.num_patches, config.vision_config.hidden_size)
        tower.embeddings.patch_embedding(inputs["pixel_values"][0].to("meta"))
        model.connector(tower.encoder(patches).last_hidden_state)
        length = inputs["input_ids"].shape[1]
        mask = torch.zeros(1, 1, length, length)
        model.text_model(input_ids=inputs["input_ids"].to("meta"), attention_mask=mask, use_cache=False)
    return counter.get_total_flops()


def peak_speed() -> float:
    """Floating-point operations a second, in the best of several large products."""
    side = 4096
    matrix = torch.randn(side, side, dtype=getattr(torch, choose_dtype(None, "cpu")))
    return 2 * side**3 / min(timeit.repeat(lambda: linear(matrix, matrix), number=1, repeat=10))


def main(lmms_python: str, logos: int, batch_sizes: list[int], with_study: bool, scratch: Path) -> None:
    base, patched = untiled_models(scratch)

    def theirs(model: Path, prompt: str, count: int, batch_size: int) -> float:
        out = scratch / f"lmms-{model.name}-{prompt}-{count}-{batch_size}"
        seconds = timed(
            [
                *(lmms_python, "-m", "lmms_eval", "--model", "lfm2_5_vl", "--device", "cpu", "--log_samples"),
                *(
                    "--model_args",
                    f"pretrained={model},dtype={choose_dtype(None, 'cpu')}",
                    "--batch_size",
                    batch_size,
                ),
                *("--gen_kwargs", f"max_new_tokens={MAX_NEW_TOKENS}"),
                *("--include_path", TASK_FOLDER, "--tasks", "logo_hallucination_eval", "--output_path", out),
            ],
            LOGO_HALLUCINATION_CACHE=out / "cache",
            LOGO_HALLUCINATION_PROMPT=prompt,
            LOGO_HALLUCINATION_LIMIT=count,
        )
        # lmms-eval exits with 0 when it fails, and turns a failed batch into empty answers.
        rows = [
            json.loads(line)
            for file in out.rglob("*samples*.jsonl")
            for line in file.read_text().splitlines()
        ]
        if len(rows) != count or not any("".join(row["filtered_resps"]) for row in rows):
            sys.exit(f"lmms-eval did not answer {count} questions under {prompt}.")
        print(
            f"lmms-eval, {model.name}, {prompt}, {count} logos, batch {batch_size}: {seconds:.1f} s",
            flush=True,
        )
        return seconds

    def ours(prompt: str, count: int) -> float:
        out = scratch / f"ours-{prompt}-{count}"
        command = ["evaluate", base, "--prompt", prompt, "--limit", count, "--device", "cpu", "--out", out]
        return timed(
            [*OURS, *command, "--max-new-tokens", MAX_NEW_TOKENS],
            LOGO_HALLUCINATION_CACHE=scratch / f"cache-{count}",
        )

    theirs(base, "strict", 1, 1)  # The first start of a new environment compiles its modules.
    their_start, our_start = theirs(base, "standard", 1, 1), ours("standard", 1)
    one_pass = {size: theirs(base, "standard", logos, size) for size in batch_sizes}
    best = min(one_pass, key=one_pass.__getitem__)
    limit = logos * operations_a_logo(base) / (peak := peak_speed())
    first, second = ours("standard", logos), ours("strict", logos)

    def row(
        work: str, their_total: float, their_starts: int, our_total: float, our_own_start: float
    ) -> list[str]:
        their_each = (their_total - their_starts * their_start) / (logos - 1)
        our_each = (our_total - our_own_start) / (logos - 1)
        whole = [f"{their_total:.1f}", f"{our_total:.1f}", f"{their_total / our_total:.1f}x"]
        return [work, *whole, f"{their_each:.2f}", f"{our_each:.2f}", f"{their_each / our_each:.1f}x"]

    header = ["Work", "lmms-eval, s", "Ours, s", "Ratio", "lmms-eval, s a logo", "Ours, s a logo", "Ratio"]
    rows = [
        row("One pass", one_pass[best], 1, first, our_start),
        row("A second prompt, against its one pass", one_pass[best], 1, second, ours("strict", 1)),
    ]
    if with_study:
        others = [(model, prompt) for model in (base, patched) for prompt in PROMPTS][1:]
        eight = one_pass[best] + sum(theirs(model, prompt, logos, best) for model, prompt in others)
        study = timed(
            [sys.executable, "-c", STUDY, base, logos, patched, *PROMPTS],
            LOGO_HALLUCINATION_CACHE=scratch / "cache-study",
        )
        rows.append(row("Four prompts, base and patched", eight, 8, study, our_start))
    note = (
        f"{logos} logos; lmms-eval's best batch size was {best}. Seconds a logo leave out start-up, which took "
        f"{their_start:.1f} s for lmms-eval and {our_start:.1f} s for us. At the {peak / 1e9:.0f} GFLOP/s of a "
        f"large product, the arithmetic of one pass takes {limit:.1f} s."
    )
    print(Table("", header, rows, note).markdown())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmms_python")
    parser.add_argument("--logos", type=int, default=150)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[4, 16])
    parser.add_argument("--no-study", action="store_true", help="leave out the eight passes of four prompts")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(
            arguments.lmms_python,
            arguments.logos,
            arguments.batch_sizes,
            not arguments.no_study,
            Path(folder),
        )
