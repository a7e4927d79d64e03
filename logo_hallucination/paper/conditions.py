"""Which logos a study shows in each condition. Samples are nested, so conditions share what they can."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from ..data.counterfactuals import KINDS
from ..data.loading import MissingConfig, load_logos, load_splits
from ..data.logos import Logo, LogoSet
from ..data.sampling import mixed_order, sample_logos
from ..images.buckets import COLORS, SHAPES
from ..scoring.verdicts import LOGO_TYPES, TRAPS
from ..storage import public_name
from .brand_values import choose_logos

PERTURBED_TYPES = ("text", "symbol")

Groups = dict[str, list[Logo]]


@dataclass(frozen=True)
class Conditions:
    """A group that the dataset cannot fill at all is absent, and `left_out` says why."""

    test: LogoSet
    types: Groups  # The logo types, and hard60.
    colors: Groups
    shapes: Groups
    perturbed: dict[str, Groups]  # By logo type, then by perturbation; "none" holds the originals.
    counterfactuals: Groups
    traps: Groups
    associated: list[Logo]
    left_out: list[str]

    @property
    def core(self) -> list[Logo]:
        """The logos on which prompts and decodings are compared."""
        return [logo for kind in ("symbol", "text", "hybrid") for logo in self.types.get(kind, [])]

    @property
    def decoded(self) -> list[Logo]:
        """The logos that get OCR-guided decoding."""
        return [*self.core, *self.traps.get("famous-symbol", [])]

    @property
    def symbols(self) -> list[Logo]:
        """Every unperturbed symbol, once."""
        groups = [self.types.get("symbol", []), *self.colors.values(), *self.shapes.values()]
        return list(dict.fromkeys(chain(*groups)))

    @property
    def logos(self) -> list[Logo]:
        """Every logo that gets the standard prompt, once."""
        sections = [
            self.types,
            self.colors,
            self.shapes,
            *self.perturbed.values(),
            self.counterfactuals,
            self.traps,
        ]
        return list(dict.fromkeys(logo for groups in sections for logo in chain(*groups.values())))


def choose_conditions(dataset: str | Path, limit: int) -> Conditions:
    """Up to `limit` logos for each condition."""
    test = load_logos(dataset)
    left_out: list[str] = []

    def config(name: str) -> Sequence[Logo]:
        try:
            return load_logos(dataset, name).logos
        except MissingConfig as reason:
            left_out.append(str(reason).replace(str(dataset), public_name(dataset)))
            return ()

    def grouped(logos: Sequence[Logo], column: str, names: Sequence[str], absent: str) -> Groups:
        groups = {name: [logo for logo in logos if getattr(logo, column) == name] for name in names}
        if logos and (empty := [name for name in names if not groups[name]]):
            left_out.append(f"{absent}: {', '.join(empty)}.")
        return {name: sample_logos(group, limit) for name, group in groups.items() if group}

    types = grouped(test.logos, "logo_type", LOGO_TYPES, "Types with no logo")
    if hard := config("hard60"):
        types["hard60"] = sample_logos(hard, limit)
    # Not the bucket configs: they cut every bucket down to the smallest, and rates need no equal sizes.
    symbols = [logo for logo in test.logos if logo.logo_type == "symbol"]
    return Conditions(
        test=test,
        types=types,
        colors=grouped(symbols, "color", COLORS, "Colours with no symbol"),
        shapes=grouped(symbols, "shape", SHAPES, "Shapes with no symbol"),
        perturbed=_perturbed(test.logos, config("perturbed"), limit),
        counterfactuals=grouped(
            config("counterfactual"), "counterfactual", KINDS, "Counterfactuals with no logo"
        ),
        traps=grouped(_spread(config("brand_traps"), limit), "trap", TRAPS, "Brand traps with no row"),
        associated=choose_logos(list(chain(*load_splits(dataset).values())), types.get("symbol", []), limit),
        left_out=left_out,
    )


def _spread(traps: Sequence[Logo], limit: int) -> list[Logo]:
    """Up to `limit` rows of each trap, from as many brands as can be: a brand's rows count as one in an interval."""
    spread = []
    for trap in TRAPS:
        turns: dict[str, Iterator[int]] = defaultdict(count)
        rows = mixed_order([logo for logo in traps if logo.trap == trap])
        spread += sorted(rows, key=lambda logo: next(turns[logo.brand]))[:limit]
    return spread


def _perturbed(originals: Sequence[Logo], copies: Sequence[Logo], limit: int) -> dict[str, Groups]:
    """The same logos under every perturbation, so that each is paired with its own unperturbed answer."""
    copies_of = defaultdict(list)
    for copy in copies:
        copies_of[copy.original].append(copy)
    perturbed: dict[str, Groups] = {}
    for kind in PERTURBED_TYPES:
        suitable = [logo for logo in originals if logo.logo_type == kind and logo.id in copies_of]
        for logo in sample_logos(suitable, limit):
            for row in (logo, *copies_of[logo.id]):
                perturbed.setdefault(kind, {}).setdefault(row.perturbation, []).append(row)
    return perturbed
