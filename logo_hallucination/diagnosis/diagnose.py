"""The paper's projector diagnosis: fit a probe on train, choose k on validation, and report on test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ..data.loading import load_splits
from ..data.logos import BUILT_IN, Logo
from ..data.sampling import sample_logos
from ..errors import LogoError
from ..fixes.logit_bias import judge_with_bias, matching_bias
from ..fixes.masks import (
    PooledSymbols,
    activation_mask,
    choose_k,
    gather,
    probe_and_mask,
    random_mask,
    symbols_of,
)
from ..fixes.probe import FOLDS, MIN_SYMBOLS, PAPER_C, Probe, held_out_auc, out_of_fold
from ..models.interface import DEFAULT_MODEL, ModelSource
from ..models.local.model import LocalModel
from ..models.open_model import open_local
from ..models.options import ModelKeywords
from ..models.projector_fix import FIX_FILE, Fix
from ..out_folder import choose_folder, require_same
from ..plain_text import file_name
from ..progress import stage
from ..runs.measure import judge_logos
from ..scoring.calibration import calibration
from ..scoring.comparison import Outcomes, Paired
from ..scoring.prompts import PROMPTS, wording
from ..scoring.rates import paired_difference
from ..scoring.summary import MEASURES, measure_rate, summarise, summary_rate
from ..storage import digest, public_name, write_file
from .ablation import Pass, conclude, mask_result
from .report import render_diagnosis
from .results import Diagnosis, DiagnosisSetup, ProbeResult, SweepPoint
from .tokens import attention_examples, claims_of, closeness, project

SEEDS = 3
RESULTS, REPORT = "diagnosis.json", "report.html"


def diagnose(
    model: ModelSource = DEFAULT_MODEL,
    *,
    dataset: str | Path = BUILT_IN,
    limit: int | None = None,
    prompt: str = "standard",
    seeds: int = SEEDS,
    out: str | Path | None = None,
    under: str | Path | None = None,
    **model_options: Unpack[ModelKeywords],
) -> Diagnosis:
    """Test whether a few of the projector's dimensions cause a local model's hallucinations.

    `limit` caps the logos of each split, and `seeds` is the number of random masks. `report.html`,
    `diagnosis.json` and the chosen mask are written to `out`, or to a folder of their own inside `under`.
    """
    if seeds < 1:
        raise LogoError(f"--seeds must be at least 1, and is {seeds}.")
    if wording(prompt) == PROMPTS["brand"]:
        raise LogoError("The brand prompt asks for no text, so it shows no hallucination to diagnose.")
    local = open_local(model, **model_options)
    if local.fix:
        raise LogoError("A diagnosis puts its own masks on the model. Give it the fix's merged checkpoint.")
    splits = _splits(dataset, limit)
    setup = DiagnosisSetup(
        model=local.name,
        settings=local.settings(),
        dataset=public_name(dataset),
        dataset_hash=digest([[(x.picture.digest, x.brand, x.text) for x in logos] for logos in splits]),
        prompt=prompt,
        limit=limit,
        seeds=seeds,
    )
    title = "_".join(map(file_name, ["diagnosis", setup.model, setup.dataset]))
    folder = choose_folder(out, under, f"{title}_{digest(setup.model_dump())[:8]}")
    if folder:
        require_same(folder, folder / RESULTS, setup, "diagnosis")
    diagnosis, mask = _run(local, setup, *splits)
    if folder:
        test = splits[2]
        report = render_diagnosis(diagnosis, {x.id: x.picture for x in test}, {x.source for x in test})
        diagnosis.folder = folder
        write_file(folder / RESULTS, diagnosis.model_dump_json(indent=1))  # First: it marks the folder.
        write_file(folder / REPORT, report)
        mask.tuned_on(setup.dataset).save(folder / FIX_FILE)
    return diagnosis


def _splits(dataset: str | Path, limit: int | None) -> tuple[list[Logo], list[Logo], list[Logo]]:
    """The symbols of train, and the symbols and pure-text logos of validation and test."""
    splits = load_splits(dataset)

    def take(split: str, **least: int) -> list[Logo]:
        logos = sample_logos([logo for logo in splits.get(split, ()) if logo.logo_type in least], limit)
        for kind, needed in least.items():
            found = len({logo.family or logo.brand for logo in logos if logo.logo_type == kind})
            if found < needed:
                raise LogoError(
                    f"Too few logos: a diagnosis needs {kind} logos of at least {needed} brand families in "
                    f"the {split} split of {dataset}, and has {found}. Raise --limit, or use a larger dataset."
                )
        return logos

    return (
        take("train", symbol=MIN_SYMBOLS),
        take("validation", symbol=FOLDS, text=1),
        take("test", symbol=2 * FOLDS, text=1),
    )


def _run(
    model: LocalModel, setup: DiagnosisSetup, train: list[Logo], validation: list[Logo], test: list[Logo]
) -> tuple[Diagnosis, Fix]:
    prompt, width = setup.prompt, model.width  # An unknown or quantised projector is refused here.

    def answers(view: LocalModel, logos: Sequence[Logo] = test, prompt: str = prompt) -> Pass:
        return judge_logos(view, logos, prompt)

    with stage("Step 1 of 4: the probe"):
        fitted_on = gather(model, train, prompt)
        probe, ranked = probe_and_mask(model, fitted_on)

    with stage("Step 2 of 4: choosing k"):
        sweep = choose_k(model, ranked, validation, prompt=prompt)
        summaries = {0: summarise(answers(model, validation)), **sweep.summaries}
        k, mask = sweep.k, ranked.top(sweep.k)
        bias = matching_bias(model, validation, summaries[k]["hallucination_rate"] or 0, prompt)

    with stage("Step 3 of 4: masks and controls"):
        masked = model.with_fix(mask)
        base, targeted = answers(model), answers(masked)
        randoms = [answers(model.with_fix(random_mask(model, k, seed))) for seed in range(setup.seeds)]
        largest = answers(model.with_fix(activation_mask(model, train, k)))
        biased = judge_with_bias(model, bias, test, prompt)
        named, still_named = (answers(view, symbols_of(test), "brand") for view in (model, masked))

    with stage("Step 4 of 4: calibration"):
        before, after = gather(model, test, prompt), gather(masked, test, prompt)
    claims = claims_of(test, base)
    under_mask = mask_result(f"Probe's top {k}", base, [targeted])
    relative = Paired.measured("hallucination_rate", base, targeted).relative_change()
    claims_text = MEASURES["hallucination_rate"]
    beyond_random = Paired(
        Outcomes.measured(claims_text, *randoms), Outcomes.measured(claims_text, targeted)
    ).change()
    outcome, verdict = conclude(under_mask, relative, beyond_random)
    return Diagnosis(
        **dict(setup),
        outcome=outcome,
        verdict=verdict,
        probe=_probe_result(probe, width, fitted_on, before),
        sweep=[
            SweepPoint(
                k=size,
                hallucination=summary_rate(found, "hallucination_rate"),
                exact_match=summary_rate(found, "exact_match"),
            )
            for size, found in summaries.items()
        ],
        k=k,
        base=mask_result("Base model", base, [base]),
        targeted=under_mask,
        activation=mask_result(f"Largest {k} activations", base, [largest]),
        random=mask_result(f"Random {k} (mean of seeds)", base, randoms),
        random_seeds=[mask_result(f"Seed {seed}", base, [each]) for seed, each in enumerate(randoms)],
        bias=mask_result(f"Logit bias of {bias:g}", base, [biased]),
        logit_bias=bias,
        relative_change=relative,
        beyond_random=beyond_random,
        brands_named=measure_rate("brand_named_rate", named),
        brands_named_change=Paired.measured("brand_named_rate", named, still_named).change(),
        **_calibrations(probe, before, after),
        closeness=closeness(model, claims),
        projections=project(model, claims),
        attention=attention_examples(model, masked, test, base, targeted, prompt),
    ), mask


def _probe_result(probe: Probe, width: int, train: PooledSymbols, test: PooledSymbols) -> ProbeResult:
    auc, interval = held_out_auc(probe, test.features, test.outcomes, test.families) or (None, None)
    return ProbeResult(
        c=probe.c,
        cross_validated=probe.c != PAPER_C,
        width=width,
        weights={dim: probe.weights[dim] for dim in probe.ranking},
        train_symbols=len(train.outcomes),
        train_hallucinated=sum(train.outcomes),
        auc=auc,
        auc_ci=interval,
    )


def _calibrations(probe: Probe, before: PooledSymbols, after: PooledSymbols) -> dict[str, Any]:
    """The mask takes away what the frozen probe reads, so each side refits it, out of fold, with its C."""
    curves, errors = [], []
    for side in (before, after):
        predicted = out_of_fold(side.features, side.outcomes, side.families, probe.c)
        curves.append(calibration(predicted.tolist(), side.outcomes))
        errors.append(np.square(predicted - side.outcomes).tolist())
    return {
        "before": curves[0],
        "after": curves[1],
        "brier_change": paired_difference(errors[0], errors[1], before.families),
    }
