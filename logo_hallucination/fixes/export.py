"""`export`: a small fix as a merged checkpoint or a PEFT adapter, with no refitting."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ..data.loading import load_splits
from ..data.logos import BUILT_IN
from ..errors import LogoError
from ..models.interface import DEFAULT_MODEL, ModelSource
from ..models.options import ModelKeywords
from ..models.projector_fix import Fix
from ..models.shipped import open_fix
from ..out_folder import out_path
from ..progress import tell
from ..storage import public_name
from .card_figures import card_tables, choose_card_logos, results_text
from .fix import Fixed, open_base
from .fix_folder import check_folder, write_card, write_weights


def export(
    small_fix: Fix | Path | str,
    out: str | Path,
    *,
    model: ModelSource | None = None,
    adapter: bool = False,
    dataset: str | Path = BUILT_IN,
    split: str = "test",
    limit: int | None = None,
    also: Sequence[str | Path] = (),
    measure: bool = True,
    **model_options: Unpack[ModelKeywords],
) -> Fixed:
    """Write a fix so that it loads without this package. `model` is its base, if that is not on the Hub.

    The card has the figures that the fix carries. One that carries none is measured, as `fix` would do it.
    """
    fix, folder = open_fix(small_fix, model or DEFAULT_MODEL), out_path(out)
    origin = fix.origin
    if model is None:
        if origin.base_revision is None:
            raise LogoError(
                f"This fix is for a local model, {origin.base_model}. Give that model as --model."
            )
        model = origin.base_model
        model_options["revision"] = model_options.get("revision") or origin.base_revision
    model_options["projector"] = model_options.get("projector") or origin.projector
    base = open_base(model, **model_options)
    held = check_folder(base, folder, adapter=adapter)
    if held and held.digest != fix.digest:
        raise LogoError(f"{folder} holds a model with a different fix. Choose another --out, or delete it.")
    logos = None
    if measure and not fix.results:
        if origin.tuned_on not in (None, public_name(dataset)):  # Its training brands may be in any split.
            raise LogoError(
                f"This fix was fitted on {origin.tuned_on}, and is measured on brands that it has not seen. "
                "Give that dataset as --dataset, and any other as --also; or pass --no-measure."
            )
        logos = choose_card_logos(dataset, load_splits(dataset), split, limit, also)

    write_weights(base, fix, folder, adapter=adapter)
    tables = []
    if logos:
        tell(f"The fix is in {folder}. It carries no figures, so it is measured for its card now.")
        tables = card_tables(base, fix, logos)
        fix = fix.with_results(results_text(base, fix, tables))
    if fix.results:
        write_card(base, fix, folder, adapter=adapter)
    return Fixed(fix, tables, folder)
