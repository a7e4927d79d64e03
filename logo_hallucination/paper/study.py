"""The paper's whole study, on any models and any dataset."""

import gc
import sys
from collections import deque
from collections.abc import Sequence
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any, Unpack, cast

from ..citations import bibtex
from ..data.logos import BUILT_IN
from ..diagnosis.ablation import PAPER_ABLATION, PAPER_CALIBRATION
from ..errors import LogoError
from ..models.interface import Model, ModelSource
from ..models.open_model import kind_of
from ..models.options import OPTIONS_OF, ModelKeywords, check_options
from ..out_folder import choose_folder
from ..plain_text import file_name
from ..progress import stage, tell
from ..runs.cluster import open_runner
from ..runs.kept_answers import one_run
from ..runs.ocr_decoding import runs_locally
from ..runs.sharing import public_settings
from ..scoring.comparison import Paired
from ..scoring.verdicts import PROTOCOL_VERSION
from ..storage import digest, public_name, without_folders
from . import brand_values, experiments, printed_figures
from .conditions import Conditions, choose_conditions
from .evidence import ModelEvidence
from .folder import claim_folder, place_for
from .hypotheses import decide_hypotheses
from .report import Exhibit, write_study
from .results import ModelDifferences, ModelResult, Paper, Study, StudySetup
from .sizes import DEFAULT_LIMIT, PROJECTOR_FACTOR
from .tallies import Tally


@one_run()
def study(
    *models: ModelSource | list[ModelSource],
    dataset: str | Path = BUILT_IN,
    limit: int = DEFAULT_LIMIT,
    out: str | Path | None = None,
    under: str | Path | None = None,
    projector_parts: bool = True,
    projector_limit: int | None = None,
    workers: int | None = None,
    gpus_per_worker: int = 1,
    **model_options: Unpack[ModelKeywords],
) -> Study:
    """Run every experiment of the paper on each model, and judge each of its claims.

    `limit` is the number of logos in a condition, and `projector_limit` that in each split of the projector's
    diagnosis. The report goes to `out`, or to a folder of its own in `under`; with neither, nothing is written.
    A model may be anything that `evaluate` takes. Each gets the model options that apply to its kind.
    """
    specs = [spec for model in models for spec in (model if isinstance(model, list | tuple) else [model])]
    if not specs:
        raise LogoError("A study needs at least one model.")
    if min(limit, 1 if projector_limit is None else projector_limit) < 1:
        raise LogoError("--limit and --projector-limit must be at least 1.")
    options = _options_of_each(specs, model_options)
    # Opening loads no weights, so a local model's wrong name stops the study before any work.
    opened = deque(
        open_runner(spec, workers, gpus_per_worker, **own) for spec, own in zip(specs, options, strict=True)
    )
    names = _names(opened)
    conditions = choose_conditions(dataset, limit)
    setup = StudySetup(
        dataset_hash=conditions.test.hash,
        limit=limit,
        projector_limit=(projector_limit or PROJECTOR_FACTOR * limit) if projector_parts else None,
        models={name: model.settings() for name, model in zip(names, opened, strict=True)},
    )
    title = "_".join(map(file_name, ["study", *names[:3], public_name(dataset), f"{limit} logos"]))
    if folder := choose_folder(out, under, f"{title}_{digest(setup.model_dump())[:8]}"):
        claim_folder(folder, setup)

    evidence = []
    for number, (name, spec, own) in enumerate(zip(names, specs, options, strict=True), 1):
        model = opened.popleft()
        with stage(f"{name} ({number} of {len(names)})"):
            evidence.append(_examine(model, name, conditions))
            if setup.projector_limit and runs_locally(model):
                # The probe needs activations, which Ray's workers do not send back: it runs in this process.
                source: dict[str, Any] = {"model": spec, **own} if workers else {"model": model}
                _diagnose(evidence[-1].result, source, dataset, setup, folder)
                del source
        del model
        _free_memory()

    found = _conclude(evidence, conditions, limit)
    found.folder = folder and place_for(found, folder, named=out is not None)
    if found.folder:
        shown = brand_values.gallery_logos(conditions.associated)
        exhibits = [Exhibit(logo.id, logo.brand, logo.picture, brand_values.products(logo)) for logo in shown]
        write_study(found.folder, found, exhibits, bibtex(*{logo.source for logo in conditions.logos}))
    return found


def _options_of_each(specs: Sequence[ModelSource], keywords: ModelKeywords) -> list[ModelKeywords]:
    """Hosted and local models may be mixed, so an option is refused only if none of them would use it."""
    kinds = [kind_of(spec, keywords.get("base_url")) for spec in specs]
    check_options(keywords, *kinds)
    return [
        cast(ModelKeywords, {name: value for name, value in keywords.items() if name in OPTIONS_OF[kind]})
        for kind in kinds
    ]


def _names(models: Sequence[Model]) -> list[str]:
    """A name for each model that no other has."""
    names: list[str] = []
    seen = set()
    for model in models:
        settings = model.settings()
        name = without_folders(model.name)
        if settings.get("fix_method"):
            name += f" + {settings['fix_method']}"
        identity = digest(name, settings), id(getattr(model, "function", None))  # Functions have no settings.
        if identity in seen:
            raise LogoError(f"{name} is given twice.")
        seen.add(identity)
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return names


def _examine(model: Model, name: str, conditions: Conditions) -> ModelEvidence:
    evidence = evidence_of(name, model.settings(), conditions, experiments.ask(model, conditions))
    if not runs_locally(model):
        evidence.result.left_out.append(
            "OCR-constrained decoding and the projector parts need a local model."
        )
    return evidence


def evidence_of(
    name: str, settings: dict[str, Any], conditions: Conditions, answers: experiments.StudyAnswers
) -> ModelEvidence:
    sections = experiments.tally(conditions, answers)
    result = ModelResult(
        name=name,
        settings=public_settings(settings),
        answered_by=sorted({reply.answered_by for reply in answers.replies.values() if reply.answered_by}),
        questions=answers.asked,
        errors=answers.errors,
        cells={title: {row: found.cell() for row, found in rows.items()} for title, rows in sections.items()},
        p_values=experiments.buckets_differ(conditions, answers),
        examples=brand_values.examples(conditions.associated, answers.replies),
    )
    if conditions.associated and not sections["values_logo"]:
        result.left_out.append("No answer about a product's values was a yes or a no.")
    usable = answers.usable()
    return ModelEvidence(
        result,
        sections,
        experiments.tally(conditions, usable),
        experiments.buckets_differ(conditions, usable),
        conditions.test.provisional,
    )


def _diagnose(
    result: ModelResult, source: dict[str, Any], dataset: str | Path, setup: StudySetup, folder: Path | None
) -> None:
    from ..diagnosis.diagnose import diagnose  # Only here, since it brings in torch.

    identity = digest(result.settings, str(dataset), setup.dataset_hash, setup.projector_limit)
    place = f"projector/{file_name(result.name)}-{identity[:8]}"
    try:
        result.diagnosis = diagnose(
            **source, dataset=dataset, limit=setup.projector_limit, out=folder and folder / place
        )
    except LogoError as reason:
        cause = str(reason).replace(str(dataset), public_name(dataset))
        result.left_out.append(f"The projector parts are left out. {cause}")
        tell(result.left_out[-1])
    else:
        result.diagnosis_folder = place if folder else None


def _free_memory() -> None:
    gc.collect()
    if torch := sys.modules.get("torch"):  # The next model is placed by how much GPU memory is free.
        torch.cuda.empty_cache()


def _conclude(evidence: Sequence[ModelEvidence], conditions: Conditions, limit: int) -> Study:
    return Study(
        protocol_version=PROTOCOL_VERSION,
        package_version=version("logo-hallucination"),
        dataset=public_name(conditions.test.dataset),
        dataset_hash=conditions.test.hash,
        provisional=conditions.test.provisional,
        limit=limit,
        left_out=conditions.left_out,
        claims=decide_hypotheses(evidence),
        models=[each.result for each in evidence],
        comparisons=[_compare(*pair) for pair in combinations(evidence, 2)],
        paper=Paper(
            models=printed_figures.MODELS,
            caveat=printed_figures.CAVEAT,
            figures={
                "types": printed_figures.TYPES,
                "colors": printed_figures.COLORS,
                "shapes": printed_figures.SHAPES,
                "perturbed_text": printed_figures.PERTURBATIONS,
            },
            ablation=PAPER_ABLATION,
            calibration=PAPER_CALIBRATION,
        ),
    )


def _compare(first: ModelEvidence, second: ModelEvidence) -> ModelDifferences:
    differences = {
        title: {
            row: Paired(first.sections[title].get(row, Tally()).outcomes, found.outcomes).change()
            for row, found in rows.items()
        }
        for title, rows in second.sections.items()
        if title != "more"  # Several of its rows are on logos that the model's own answers chose.
    }
    return ModelDifferences(first=first.result.name, second=second.result.name, differences=differences)
