"""The GPU memory and time that answering and training take on a model of LLaVA-1.6 13B's shape.

    python benchmarks/llava_memory.py [--logos 20] [--layers 40]

Its weights are random, so it needs no download, and its answers run to their limit. Its tokenizer spells byte by
byte, so prompts are longer than the real model's.
"""

import argparse
import os
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import torch
import transformers as tf

import logo_hallucination as lh
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.fixes.lora import lora_fix
from logo_hallucination.fixes.methods import Schedule
from logo_hallucination.fixes.training_examples import TrainingExample
from logo_hallucination.gpu_check.small_model import template, text, tokenizer
from logo_hallucination.models.local.model import LocalModel
from logo_hallucination.models.open_model import open_local

TILES = [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]
ANSWER_TOKENS = 16


def random_llava(layers: int) -> LocalModel:
    processor = tf.LlavaNextProcessor(
        tf.LlavaNextImageProcessor(size={"shortest_edge": 336}, crop_size=336, image_grid_pinpoints=TILES),
        tokenizer(image_token="<image>"),
        patch_size=14,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=template("<image>"),
    )
    widths = {"hidden_size": 5120, "intermediate_size": 13824, "head_dim": 128, "vocab_size": 32064}
    counts = {"num_hidden_layers": layers, "num_attention_heads": 40, "num_key_value_heads": 40}
    config = tf.LlavaNextConfig(  # Its default tower is the real model's.
        text_config=text(
            processor, "llama", **widths, **counts, max_position_embeddings=4096, initializer_range=0.02
        ),
        image_token_index=processor.image_token_id,
        image_grid_pinpoints=TILES,
    )
    with torch.device("cuda"):
        model = tf.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
    return open_local(model, processor=processor, max_new_tokens=ANSWER_TOKENS)


def report(work: str, logos: int, job: Callable[[], object]) -> None:
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    started = time.perf_counter()
    job()
    torch.cuda.synchronize()
    seconds = (time.perf_counter() - started) / logos
    used, reserved = torch.cuda.max_memory_allocated() / 1e9, torch.cuda.max_memory_reserved() / 1e9
    print(f"| {work} | {seconds:.2f} | {used:.1f} | {reserved:.1f} |", flush=True)


def main(count: int, layers: int) -> None:
    model = random_llava(layers)
    logos = sample_logos(lh.load_logos(split="validation").logos, count)
    examples = [TrainingExample(logo.picture, logo.text, True) for logo in logos]
    schedule = Schedule(len(examples), epochs=1)
    print(f"{torch.cuda.get_device_name()}, {torch.cuda.memory_allocated() / 1e9:.1f} GB of weights\n")
    print("| Work | Seconds a logo | Peak in use, GB | Peak reserved, GB |\n|---|---|---|---|")
    report("One prompt", count, lambda: lh.measure(model, logos, ["standard"]))
    report("Three more prompts", count, lambda: lh.measure(model, logos, ["open", "strict", "brand"]))
    report("Training `lora`", count, lambda: lora_fix(model, examples, schedule))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--logos", type=int, default=20)
    parser.add_argument("--layers", type=int, default=40, help="of the language model")
    arguments = parser.parse_args()
    with TemporaryDirectory() as cache:
        os.environ["LOGO_HALLUCINATION_CACHE"] = cache
        main(arguments.logos, arguments.layers)
