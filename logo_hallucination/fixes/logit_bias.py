"""The control that every fix has to beat: simply making "no text" more likely.

The bias acts on an answer's first token alone. So under any bias, an answer is either the model's own or the
one that it gives when it is forced to start with "no text", and two passes serve every size of bias.
"""

import logging
from collections.abc import Sequence

import numpy as np

from ..data.logos import Logo
from ..models.local.model import LocalModel
from ..runs.measure import judge_logos
from ..scoring.prompts import wording
from ..scoring.verdicts import Judgement
from ..storage import digest, remembered
from .masks import hallucinated, symbols_of

logger = logging.getLogger(__name__)

MAX_BIAS = 32.0
RESOLUTION = 0.125


def matching_bias(
    model: LocalModel, validation: Sequence[Logo], target_rate: float, prompt: str = "standard"
) -> float:
    """The smallest logit bias, in steps of 1/8, that brings hallucination down to `target_rate`."""
    symbols = symbols_of(validation)
    allowed = target_rate * len(symbols) + 1e-9
    own = hallucinated(model, symbols, prompt)
    if sum(own) <= allowed:
        return 0.0
    forced = hallucinated(model.with_logit_bias(MAX_BIAS), symbols, prompt)
    gaps = np.array(_gaps(model, symbols, prompt))
    for bias in np.arange(0, MAX_BIAS + RESOLUTION, RESOLUTION):
        if np.where(gaps < bias, forced, own).sum() <= allowed:
            return float(bias)
    logger.warning("No logit bias up to %g brings hallucination to %.1f%%.", MAX_BIAS, 100 * target_rate)
    return MAX_BIAS


def judge_with_bias(
    model: LocalModel, bias: float, logos: Sequence[Logo], prompt: str = "standard"
) -> list[Judgement]:
    """The judgements of `model.with_logit_bias(bias)`, asking anew only where the bias changes the answer."""
    judgements = judge_logos(model, logos, prompt)
    if not bias:
        return judgements
    swayed = [index for index, gap in enumerate(_gaps(model, logos, prompt)) if 0 < gap < bias]
    forced = judge_logos(model.with_logit_bias(MAX_BIAS), [logos[index] for index in swayed], prompt)
    for index, judgement in zip(swayed, forced, strict=True):
        judgements[index] = judgement
    return judgements


def _gaps(model: LocalModel, logos: Sequence[Logo], prompt: str) -> list[float]:
    pictures, text = [logo.picture for logo in logos], wording(prompt)
    key = digest(model.name, model.settings(), text, [picture.digest for picture in pictures])
    return remembered("gaps", key, lambda: model.no_text_gaps(pictures, text))
