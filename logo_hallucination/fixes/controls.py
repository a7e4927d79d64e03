"""The two controls that a fix has to beat: a logit bias towards "no text", and random masks."""

from collections.abc import Sequence

from ..data.logos import Logo
from ..data.sampling import sample_logos
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..reports.formatting import percent, points
from ..reports.table import Table
from ..runs.measure import judge_logos, measure
from ..scoring.comparison import Outcomes, Paired
from ..scoring.summary import MEASURES, measure_rate
from ..scoring.verdicts import Judgement
from .effects import HEADLINE, WORDINGS
from .logit_bias import MAX_BIAS, judge_with_bias, matching_bias
from .masks import random_mask, symbols_of
from .probe import PAPER_K

RANDOM_SEEDS = (0, 1, 2)
CONTROL_LOGOS = 300  # For the controls that take three passes each.
_HEADER = ["Control", "Logos", "Its hallucination", "Patched minus it", "Its denied text", "Patched minus it"]
_HEADER += ["Its exact match", "Patched minus it"]

Passes = Sequence[Sequence[Judgement]]  # Over the same logos: one for each prompt or seed.


def bias_control(base: LocalModel, fix: Fix, validation: Sequence[Logo], prompt: str) -> float:
    """The logit bias that gives the base model the fix's hallucination rate on `validation`."""
    target = measure_rate(
        "hallucination_rate", judge_logos(base.with_fix(fix), symbols_of(validation), prompt)
    )
    return matching_bias(base, validation, target.value or 0.0, prompt)


def random_control(base: LocalModel, logos: Sequence[Logo], k: int = PAPER_K) -> Passes:
    """The judgements under each seed's random mask."""
    masks = [random_mask(base, min(k, base.width), seed) for seed in RANDOM_SEEDS]
    return [judge_logos(base.with_fix(mask), logos) for mask in masks]


def headline_pairs(before: Passes, after: Passes) -> list[Paired]:
    """Hallucination, denied text and exact match."""
    return [
        Paired(Outcomes.measured(MEASURES[name], *before), Outcomes.measured(MEASURES[name], *after))
        for name in HEADLINE
    ]


def controls_table(
    base: LocalModel, fix: Fix, logos: Sequence[Logo], validation: Sequence[Logo], title: str
) -> Table:
    patched, few = base.with_fix(fix), sample_logos(logos, CONTROL_LOGOS)
    rows = []
    for (wordings, prompts), some in zip(WORDINGS.items(), (logos, few), strict=True):
        biases = {prompt: bias_control(base, fix, validation, prompt) for prompt in prompts}
        control = [judge_with_bias(base, bias, some, prompt) for prompt, bias in biases.items()]
        own = list(measure(patched, some, prompts).values())
        sizes = ", ".join(f"{bias:+g}" for bias in biases.values())
        rows.append(_row(f"Logit bias ({sizes}), {wordings}", control, own))
    k = len(fix.dims) or PAPER_K
    label = f"Random mask of {k}, {len(RANDOM_SEEDS)} seeds, standard prompt"
    rows.append(_row(label, random_control(base, few, k), [judge_logos(patched, few)]))
    note = (
        "Each bias was tuned on validation logos to the patched model's hallucination rate. "
        f"The search ends at {MAX_BIAS:+g}, whether or not that reaches it."
    )
    return Table(title, _HEADER, rows, note)


def _row(label: str, control: Passes, patched: Passes) -> list[str]:
    row = [label, str(len(control[0]))]
    for paired in headline_pairs(control, patched):
        row += [percent(paired.before.rate()), points(paired.change())]
    return row
