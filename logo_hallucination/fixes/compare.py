"""`compare`: every fix, both controls and the decoding baselines, in one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

from pydantic import BaseModel

from ..data.loading import load_splits
from ..data.logos import BUILT_IN, hash_logos
from ..errors import LogoError
from ..models.interface import DEFAULT_MODEL, ModelSource
from ..models.options import ModelKeywords
from ..out_folder import choose_folder, require_same
from ..progress import stage
from ..reports.formatting import percent, points
from ..reports.table import Table
from ..runs.measure import judge_logos
from ..runs.ocr_decoding import with_decoding
from ..scoring.summary import harmonic_score, measure_rate
from ..storage import public_name, write_file
from .card_figures import held_out_logos, load_traps
from .controls import RANDOM_SEEDS, Passes, bias_control, headline_pairs, random_control
from .effects import HEADLINE, INTERVALS
from .fit import plan_fit
from .fix import open_base
from .logit_bias import judge_with_bias
from .methods import DEFAULT_METHOD, METHODS
from .probe import PAPER_K

FITTED = tuple(name for name, method in METHODS.items() if not method.is_placebo)  # That is always a control.
# Adapting the tower encodes every image anew, and not every tower allows it.
USUAL = tuple(name for name in FITTED if not METHODS[name].tower_blocks)
SETUP = "setup.json"
_HEADER = ["Method", "Hallucination", "Change", "Denied text", "Change", "Exact match", "Change", "Score"]


class CompareSetup(BaseModel):
    """What makes two comparisons the same one."""

    format_version: Literal[1] = 1
    settings: dict[str, Any]
    logos_hash: str
    methods: list[str]
    k: int | None


def compare(
    model: ModelSource = DEFAULT_MODEL,
    *,
    methods: Sequence[str] = USUAL,
    dataset: str | Path = BUILT_IN,
    k: int | None = None,
    split: str = "test",
    limit: int | None = None,
    out: str | Path | None = None,
    **model_options: Unpack[ModelKeywords],
) -> Table:
    """Fit each method, or take it from the cache. The logit bias is tuned to match the default method, or the last."""
    if not methods or not set(methods) <= set(FITTED):
        raise LogoError(f"Choose methods from: {', '.join(FITTED)}.")
    base = open_base(model, **model_options)
    splits = load_splits(dataset)
    logos = held_out_logos(splits, split, limit)
    setup = CompareSetup(settings=base.settings(), logos_hash=hash_logos(logos), methods=list(methods), k=k)
    if folder := choose_folder(out):
        require_same(folder, folder / SETUP, setup, "comparison")

    traps, fixes = load_traps(dataset, "train"), {}
    for method in methods:
        with stage(f"Fitting {method}"):
            fixes[method] = plan_fit(
                base, splits, traps, method, k=k if METHODS[method].is_mask else None
            ).run()
    matched = fixes.get(DEFAULT_METHOD, fixes[methods[-1]])
    bias = bias_control(base, matched, splits["validation"], "standard")
    unfixed = [judge_logos(base, logos)]
    results: dict[str, Passes] = {"No fix": unfixed}
    for method, fitted in fixes.items():
        label = f"{method}, k = {len(fitted.dims)}" if fitted.dims else method
        results[label] = [judge_logos(base.with_fix(fitted), logos)]
    size = k or PAPER_K
    results[f"Control: random, k = {size}, {len(RANDOM_SEEDS)} seeds"] = random_control(base, logos, size)
    label = f"Control: logit bias {bias:+g}, matched to {matched.method}"
    results[label] = [judge_with_bias(base, bias, logos)]
    results["Decoding: strict prompt"] = [judge_logos(base, logos, "strict")]
    by_ocr = any(logo.label_source == "ocr" for logo in logos)
    for decoding in () if by_ocr else ("ocr-constrained", "ocr-gate"):
        results[f"Decoding: {decoding}"] = [judge_logos(with_decoding(base, decoding), logos)]

    counts = [measure_rate(name, unfixed[0]).n for name in HEADLINE]
    table = Table(
        f"{base.name} on {public_name(dataset)}, {split} split, standard prompt",
        _HEADER,
        [_row(label, unfixed, passes) for label, passes in results.items()],
        f"{counts[0]} symbols and {counts[1]} logos with text. Changes are in points. {INTERVALS}"
        + " The OCR baselines are left out, because OCR made these labels." * by_ocr,
    )
    if folder:
        write_file(folder / SETUP, setup.model_dump_json(indent=1))  # First: it marks the folder as ours.
        table.save(folder, "methods")
    return table


def _row(label: str, unfixed: Passes, passes: Passes) -> list[str]:
    row, pairs = [label], headline_pairs(unfixed, passes)
    for paired in pairs:
        row += [percent(paired.after.rate()), "" if passes is unfixed else points(paired.change())]
    hallucination, _, exact_match = (paired.after.rate().value for paired in pairs)
    score = harmonic_score(hallucination, exact_match)
    return [*row, "" if score is None else f"{score:.3f}"]
