"""The figures on a fix's card: which logos they are measured on, their tables, and their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.configs import MissingConfig
from ..data.loading import load_logos
from ..data.logos import Logo
from ..data.sampling import sample_logos
from ..data.splits import family_of
from ..errors import LogoError
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..progress import stage
from ..reports.table import Table
from ..storage import public_name
from .controls import controls_table
from .effects import INTERVALS, effects_table, scored, side_effects_table, traps_table
from .methods import RECIPE_CAVEAT, TRAINED
from .wordings import UNSEEN

Splits = Mapping[str, Sequence[Logo]]


@dataclass(frozen=True)
class CardLogos:
    split: str
    limit: int | None
    held_out: dict[str, list[Logo]]  # By the title of their table.
    traps: list[Logo]
    monograms: list[Logo]
    validation: Sequence[Logo]  # The controls are tuned on these.


def choose_card_logos(
    dataset: str | Path, splits: Splits, split: str, limit: int | None, also: Sequence[str | Path]
) -> CardLogos:
    """`split` of the dataset, and the brands of each dataset in `also` that training does not have."""
    held_out = {f"{public_name(dataset)}, {split} split": held_out_logos(splits, split, limit)}
    trained = {logo.family for logo in splits["train"]}
    for other in also:
        unseen = [
            logo
            for logo in scored(load_logos(other).logos)
            if trained.isdisjoint([logo.family, family_of(Path(logo.id).stem)])  # A file's name may say more.
        ]
        if not unseen:
            raise LogoError(f"Every brand of {other} is in the train split, so none is left to measure on.")
        held_out[f"{public_name(other)}, brands absent from training"] = sample_logos(unseen, limit)
    traps = sample_logos(load_traps(dataset, split), limit)
    monograms = sample_logos([logo for logo in splits[split] if logo.logo_type == "monogram"], limit)
    return CardLogos(split, limit, held_out, traps, monograms, splits["validation"])


def held_out_logos(splits: Splits, split: str, limit: int | None) -> list[Logo]:
    if split not in ("validation", "test"):
        raise LogoError(f"A fix is measured on validation or test, not on {split}.")
    for name in dict.fromkeys(["validation", split]):
        if not any(logo.logo_type == "symbol" for logo in splits[name]):
            raise LogoError(f"Too few logos: the {name} split has no text-free symbols to measure a fix on.")
    return sample_logos(scored(splits[split]), limit)


def load_traps(dataset: str | Path, split: str) -> Sequence[Logo]:
    """Empty for a dataset whose labels allow none."""
    try:
        return load_logos(dataset, "brand_traps", split).logos
    except MissingConfig:
        return ()


def card_tables(base: LocalModel, fix: Fix, logos: CardLogos) -> list[Table]:
    tables = []
    for title, held_out in logos.held_out.items():
        with stage(f"Measuring on {title}"):
            tables.append(effects_table(base, fix, held_out, title))
        with stage("Controls"):
            tables.append(controls_table(base, fix, held_out, logos.validation, f"Controls: {title}"))
    if logos.traps:
        with stage("Brand traps"):
            tables.append(traps_table(base, fix, logos.traps, f"Brand traps, {logos.split} split"))
    with stage("Side effects"):
        tables.append(side_effects_table(base, fix, logos.monograms, logos.split, logos.limit))
    return tables


def results_text(base: LocalModel, fix: Fix, tables: Sequence[Table]) -> str:
    """The Results section of a card."""
    settings = base.settings()
    method = (
        f"Measured by logo-hallucination in {settings['dtype']} on {settings['device'].upper()}, with greedy "
        f"decoding and tiling {'on' if settings['tiling'] else 'off'}. Hallucination is the share of text-free "
        "symbols on which the model fails to say that there is no text. Of the logos with text, denied text is "
        "the share that it says hold none, and exact match is the share that it reads exactly. It is trapped "
        f"where it claims a brand's name that is not written. No brand below was trained on. {INTERVALS} "
        "The unseen wordings are:"
    )
    wordings = "\n".join(f"- {wording}" for wording in UNSEEN)
    # A fix that records no fit was made by another recipe.
    caveat = RECIPE_CAVEAT if fix.origin.fit and fix.method in TRAINED else ""
    limits = f"{caveat} Other languages, long documents and general benchmarks are not measured.".strip()
    return "\n\n".join([method, wordings, *(table.markdown().strip() for table in tables), limits])
