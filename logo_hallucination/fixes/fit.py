"""Fitting a fix by its method's name. A fit is kept in the cache, so it is never paid for twice."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..data.logos import Logo, hash_logos
from ..errors import LogoError
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..scoring.verdicts import PROTOCOL_VERSION
from ..storage import cache_dir, digest, lock_for
from .fit_job import FitJob
from .masks import check_k, hallucinated, symbols_of
from .methods import METHODS, RECIPE_VERSION, TRAINED, Method, Schedule
from .training_examples import MIN_LOGOS


@dataclass(frozen=True)
class PlannedFit:
    """A fit whose options have been checked. Equal keys give equal fixes."""

    method: str
    job: FitJob
    key: str

    def run(self) -> Fix:
        kept, progress = (cache_dir("fixes") / f"{self.key}.{kind}" for kind in ("safetensors", "progress"))
        with lock_for(kept):
            if not kept.exists():
                self._fit(progress).save(kept)
                progress.unlink(missing_ok=True)
        return Fix.load(kept)

    def _fit(self, progress: Path) -> Fix:
        job, method = self.job, METHODS[self.method]
        job.model.weights.network.projector.require_editable()
        if job.k is not None:
            check_k(job.model, job.k)
        if not method.is_placebo:
            _require_hallucination(job.model, job.train)
        fitter = resolve_name(f"{__package__}.{method.fitter}")
        fitted: Fix = fitter(replace(job, schedule=replace(job.schedule, progress_file=progress)))
        return replace(fitted, origin=fitted.origin.model_copy(update={"fit": self.key}))


def plan_fit(
    model: LocalModel,
    splits: Mapping[str, Sequence[Logo]],
    traps: Sequence[Logo],
    method: str,
    *,
    k: int | None = None,
    seed: int = 0,
    examples: int | None = None,
    epochs: int | None = None,
) -> PlannedFit:
    """A fit on `train` and its brand `traps`. Without `k`, a ranked mask's size is chosen on `validation`."""
    if method not in METHODS:
        raise LogoError(f"There is no method called {method!r}. Choose from: {', '.join(METHODS)}.")
    if k is not None and not METHODS[method].is_mask:
        raise LogoError(f"k is the size of a mask, and {method} makes none.")
    schedule = _schedule(METHODS[method], seed, examples=examples, epochs=epochs)
    job = FitJob(model, splits["train"], traps, splits["validation"], k, schedule)
    logos = hash_logos([*job.train, *traps, *job.validation])
    inputs = model.name, model.settings(), model.weights.options.projector, logos
    return PlannedFit(
        method, job, digest(RECIPE_VERSION, PROTOCOL_VERSION, *inputs, method, k, asdict(schedule))
    )


def _schedule(method: Method, seed: int, **asked: int | None) -> Schedule:
    changes: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    if changes and (method.schedule is None or min(changes.values()) < 1):
        raise LogoError(f"Examples and epochs must be at least 1, and apply only to {' and '.join(TRAINED)}.")
    return replace(method.schedule or Schedule(examples=0, epochs=0), seed=seed, **changes)


def _require_hallucination(model: LocalModel, train: Sequence[Logo]) -> None:
    symbols = symbols_of(train)
    if len(symbols) < MIN_LOGOS:
        raise LogoError(
            f"Too few logos: a fix needs {MIN_LOGOS} symbols in the train split, and it has {len(symbols)}."
        )
    if not any(
        any(hallucinated(model, symbols[start : start + 32], "standard"))
        for start in range(0, len(symbols), 32)
    ):
        raise LogoError(
            f"{model.name} hallucinates on none of the {len(symbols)} training symbols: there is nothing to fix."
        )
