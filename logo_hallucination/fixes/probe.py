"""The paper's sparse probe: an L1 logistic regression from the pooled projector output to hallucination."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from ..errors import LogoError

PAPER_C = 0.01
PAPER_K = 32
FOLDS = 5
MIN_SYMBOLS = 20
RESAMPLES = 1000
# Candidates for C, as multiples of the C at which the first weight leaves zero. Projectors differ in
# scale by orders of magnitude, so no fixed grid would suit them all.
C_STEPS = np.geomspace(1.5, 300, 10)


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray  # (d,)
    intercept: float
    c: float

    @property
    def ranking(self) -> list[int]:
        """The dimensions with a non-zero weight, the largest in magnitude first."""
        order = np.argsort(-np.abs(self.weights), kind="stable")
        return order[: np.count_nonzero(self.weights)].tolist()

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        return expit(features @ self.weights + self.intercept)


def require_both_outcomes(outcomes: Sequence[bool], families: Sequence[str]) -> None:
    """Refuse symbols from which nothing about hallucination can be learnt."""
    total, hallucinated = len(outcomes), sum(outcomes)
    if total < MIN_SYMBOLS:
        raise LogoError(
            f"Too few logos: fitting needs at least {MIN_SYMBOLS} text-free symbols in the training split, "
            f"and there are {total}. Raise --limit, or use a larger dataset."
        )
    if hallucinated == 0:
        raise LogoError(
            f"The model never hallucinates on these {total} training symbols, so there is nothing to find "
            "or fix. Try harder logos or another prompt."
        )
    if hallucinated == total:
        raise LogoError(
            f"The model hallucinates on all {total} training symbols, so there are no correct answers to "
            "compare with. The methods activation, learned-mask and lora need none."
        )
    for outcome, what in ((True, "hallucinates on"), (False, "answers correctly for")):
        count = len({family for family, seen in zip(families, outcomes, strict=True) if seen == outcome})
        if count < FOLDS:
            raise LogoError(
                f"The model {what} symbols of only {count} brand families in the training split, and "
                f"fitting needs at least {FOLDS}. Raise --limit, or use a larger dataset."
            )


def fit_probe(
    features: np.ndarray, outcomes: Sequence[bool], families: Sequence[str], k: int = PAPER_K
) -> Probe:
    """Fit with the paper's C if that leaves k weights, else with the best cross-validated C that does.

    Where no C leaves k weights, the probe has as many as any gave.
    """
    require_both_outcomes(outcomes, families)
    probe = _fit(features, outcomes, PAPER_C)
    if len(probe.ranking) >= k:
        return probe

    # At w = 0 the loss has slope C·|Xᵀ(y - ȳ)|, and a weight leaves zero once that exceeds the penalty's 1.
    slope = np.abs((features - features.mean(0)).T @ np.asarray(outcomes, dtype=float)).max()
    if slope < 1e-9:
        raise LogoError("The projector's output does not vary with hallucination, so no probe can be fitted.")
    candidates = [_fit(features, outcomes, step / slope) for step in C_STEPS]
    needed = min(k, max(len(probe.ranking) for probe in candidates))
    return min(
        (probe for probe in candidates if len(probe.ranking) >= needed),
        key=lambda probe: log_loss(outcomes, out_of_fold(features, outcomes, families, probe.c)),
    )


def out_of_fold(
    features: np.ndarray, outcomes: Sequence[bool], families: Sequence[str], c: float
) -> np.ndarray:
    """Each symbol's probability of hallucination, from a probe that saw nothing of its brand family."""
    happened = np.asarray(outcomes, dtype=bool)
    folds = StratifiedGroupKFold(min(FOLDS, len(set(families))), shuffle=True, random_state=0)
    # A fix can leave too few hallucinations to spread over the folds.
    strata = happened if min(happened.sum(), (~happened).sum()) >= FOLDS else np.zeros_like(happened)
    probabilities = np.empty(len(happened))
    for seen, held_out in folds.split(features, strata, families):
        if happened[seen].all() or not happened[seen].any():
            probabilities[held_out] = happened[seen].mean()
        else:
            probe = _fit(features[seen], happened[seen].tolist(), c)
            probabilities[held_out] = probe.probabilities(features[held_out])
    return probabilities


def held_out_auc(
    probe: Probe, features: np.ndarray, outcomes: Sequence[bool], families: Sequence[str]
) -> tuple[float, tuple[float, float]] | None:
    """The AUC on symbols that the probe never saw, with a 95% bootstrap interval over brand families."""
    happened, scores = np.asarray(outcomes, dtype=bool), features @ probe.weights
    if happened.all() or not happened.any():
        return None
    names, members = np.unique(families, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(names), [1 / len(names)] * len(names), RESAMPLES)
    spread = [
        roc_auc_score(happened, scores, sample_weight=counts)
        for counts in (draw[members] for draw in draws)
        if counts[happened].any() and counts[~happened].any()
    ]
    low, high = np.quantile(spread, [0.025, 0.975])
    return float(roc_auc_score(happened, scores)), (float(low), float(high))


def _fit(features: np.ndarray, outcomes: Sequence[bool], c: float) -> Probe:
    centre = features.mean(0)  # Centring changes only the intercept.
    regression = LogisticRegression(alpha=1 / c, l1_ratio=1).fit(features - centre, outcomes)
    weights = regression.coef_[0]
    return Probe(weights, float(regression.intercept_[0] - centre @ weights), float(c))
