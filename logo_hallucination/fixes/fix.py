"""`fix`: fit a fix, check it, write the patched checkpoint, and measure it for its card."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..data.loading import load_splits
from ..data.logos import BUILT_IN
from ..errors import LogoError
from ..models.interface import DEFAULT_MODEL, ModelSource
from ..models.local.model import LocalModel
from ..models.open_model import open_local
from ..models.options import ModelKeywords
from ..models.projector_fix import MERGE_FIRST, Fix
from ..out_folder import choose_folder
from ..progress import stage, tell
from ..reports.table import Table
from .card_figures import card_tables, choose_card_logos, load_traps, results_text
from .fit import plan_fit
from .fix_folder import check_folder, write_card, write_weights
from .guard import check_fix, guard_logos
from .methods import DEFAULT_METHOD


@dataclass(frozen=True)
class Fixed:
    fix: Fix
    tables: list[Table]
    folder: Path | None


def fix(
    model: ModelSource = DEFAULT_MODEL,
    *,
    method: str = DEFAULT_METHOD,
    dataset: str | Path = BUILT_IN,
    out: str | Path | None = None,
    k: int | None = None,
    seed: int = 0,
    examples: int | None = None,
    epochs: int | None = None,
    split: str = "test",
    limit: int | None = None,
    also: Sequence[str | Path] = (),
    measure: bool = True,
    force: bool = False,
    **model_options: Unpack[ModelKeywords],
) -> Fixed:
    """Fit on `dataset`'s train split, and measure on `split` and on the other brands of each dataset in `also`.

    A fix that does harm on `validation` is refused, unless `force` is set. `out` gets a stock checkpoint as
    soon as the fix has passed; its card gets the results once they are measured.
    """
    base = open_base(model, **model_options)
    folder = choose_folder(out)
    held = check_folder(base, folder, adapter=False) if folder else None
    splits = load_splits(dataset)
    traps = load_traps(dataset, "train")
    plan = plan_fit(base, splits, traps, method, k=k, seed=seed, examples=examples, epochs=epochs)
    if held and held.origin.fit != plan.key:
        raise LogoError(
            f"{folder} holds a model with a {held.method} fix that was fitted otherwise: with another method, "
            "seed, schedule, model, dataset or release. Choose another --out, or delete it."
        )
    validation = guard_logos(splits["validation"], required=not force)
    logos = choose_card_logos(dataset, splits, split, limit, also) if measure else None

    with stage("Fitting"):
        fitted = held or plan.run().tuned_on(dataset)
    with stage("Checking on validation"):
        checked = check_fix(base, fitted, validation)
    if checked.faults and not force:
        raise LogoError(
            f"The fitted fix does harm on the validation split, so it was not written: {'; '.join(checked.faults)}. "
            "Try another --method, --k or schedule. The fit is kept in the cache, and --force writes it as it is."
        )
    if checked.faults and not fitted.results:  # No card of this fix may be silent about that.
        fitted = fitted.with_results(checked.table.markdown())
    if folder:
        write_weights(base, fitted, folder, adapter=False)
        tell(f"The patched model is in {folder}." + " Measuring it for its card now." * measure)
    if logos is None:
        return Fixed(fitted, [checked.table], folder)

    tables = [*card_tables(base, fitted, logos), checked.table]
    fitted = fitted.with_results(results_text(base, fitted, tables))
    if folder:
        write_card(base, fitted, folder, adapter=False)
    return Fixed(fitted, tables, folder)


def open_base(model: ModelSource, **model_options: Unpack[ModelKeywords]) -> LocalModel:
    base = open_local(model, **model_options)
    if base.fix or base.weights.tuned_on:
        raise LogoError(f"{base.name} holds a fix already. Give its base model.")
    if base.weights.has_adapters:
        raise LogoError(f"{base.name} has an adapter, which a patched checkpoint cannot hold. {MERGE_FIRST}")
    return base
