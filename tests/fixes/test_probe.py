import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from logo_hallucination.errors import LogoError
from logo_hallucination.fixes.probe import PAPER_C, fit_probe, out_of_fold

PLANTED = {3, 41, 77, 90}


def planted(scale=1.0, rows=300, width=100):
    """Off-centre noise in which four dimensions decide a lopsided outcome."""
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(rows, width))
    outcomes = noise[:, sorted(PLANTED)] @ [2, -2, 2, -2] + rng.normal(size=rows) > 2
    features = (noise + rng.normal(size=width) * 10) * scale
    return features, outcomes.tolist(), [f"family {row // 2}" for row in range(rows)]


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_a_probe_recovers_planted_dimensions_at_any_scale(scale):
    features, outcomes, families = planted(scale)
    probe = fit_probe(features, outcomes, families, k=8)
    assert set(probe.ranking[:4]) == PLANTED
    assert len(probe.ranking) >= 8
    assert probe.probabilities(features).mean() == pytest.approx(np.mean(outcomes), abs=0.01)
    assert roc_auc_score(outcomes, out_of_fold(features, outcomes, families, probe.c)) > 0.9


@pytest.mark.parametrize(("rows", "width"), [(300, 100), (80, 400)])
def test_a_probe_is_the_optimum_of_the_papers_loss(rows, width):
    """There the slope is 1 along each weight that is not zero, less along the rest, and 0 along the intercept."""
    features, outcomes, families = planted(rows=rows, width=width)
    probe = fit_probe(features, outcomes, families, k=8)
    residuals = probe.c * (np.array(outcomes) - probe.probabilities(features))
    slopes, used = (features - features.mean(0)).T @ residuals, probe.weights != 0
    assert slopes[used] == pytest.approx(np.sign(probe.weights[used]), abs=0.01)
    assert np.abs(slopes[~used]).max() < 1.01
    assert residuals.sum() == pytest.approx(0, abs=0.01)


def test_the_papers_c_is_used_only_where_it_leaves_k_weights():
    assert fit_probe(*planted(scale=100), k=8).c == PAPER_C
    assert fit_probe(*planted(scale=1), k=8).c != PAPER_C


def test_zero_weights_are_never_ranked():
    features, outcomes, families = planted()
    features[:, [dim for dim in range(100) if dim not in PLANTED]] = 5.0
    assert set(fit_probe(features, outcomes, families, k=32).ranking) == PLANTED


def test_folds_keep_a_family_together():
    """Twins share features and a random outcome, so only a leak between folds could predict it."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(80, 200)).repeat(3, axis=0)
    outcomes = (rng.random(80) < 0.5).repeat(3).tolist()
    grouped = out_of_fold(features, outcomes, [str(row // 3) for row in range(240)], c=10)
    leaky = out_of_fold(features, outcomes, [str(row) for row in range(240)], c=10)
    assert roc_auc_score(outcomes, grouped) < 0.7 < 0.9 < roc_auc_score(outcomes, leaky)


@pytest.mark.parametrize("left", [0, 1, 2])
def test_out_of_fold_copes_when_a_fix_leaves_almost_no_hallucinations(left):
    features, _, families = planted(rows=40)
    assert out_of_fold(features, [row < left for row in range(40)], families, c=0.1).mean() < 0.1


@pytest.mark.parametrize(
    ("rows", "wrong", "message"),
    [
        (10, 5, "at least 20"),
        (40, 0, "never hallucinates"),
        (40, 40, "on all 40"),
        (40, 4, "hallucinates on symbols of only 2"),
        (40, 38, "correctly for symbols of only 1"),
    ],
)
def test_outcomes_that_teach_nothing_are_refused(rows, wrong, message):
    features, _, families = planted(rows=rows)
    with pytest.raises(LogoError, match=message):
        fit_probe(features, [row < wrong for row in range(rows)], families)


def test_a_constant_projector_is_refused():
    features, outcomes, families = planted()
    with pytest.raises(LogoError, match="does not vary"):
        fit_probe(np.ones_like(features), outcomes, families)
