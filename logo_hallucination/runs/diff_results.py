"""What `diff` finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..scoring.rates import Difference, Rate
from ..scoring.summary import MEASURES
from ..scoring.verdicts import Judgement

# The rates that can fail a run, and the way in which each gets worse.
GATED: dict[str, Literal["higher", "lower"]] = {
    "trapped_rate": "higher",
    "hallucination_rate": "higher",
    "denied_text_rate": "higher",
    "exact_match": "lower",
}
CHARACTER_ERRORS = "character_error_rate"
LABELS = {name: measure.label for name, measure in MEASURES.items()} | {
    CHARACTER_ERRORS: "Character error rate"
}


@dataclass(frozen=True)
class RateChange:
    before: Rate
    after: Rate
    change: Difference  # After minus before, paired by logo.


@dataclass(frozen=True)
class ChangedLogo:
    """A logo whose verdict changed."""

    id: str
    before: Judgement
    after: Judgement


@dataclass(frozen=True)
class Contrast:
    """One later run against the baseline."""

    name: str
    changes: dict[str, RateChange]  # By measure.
    groups: dict[str, dict[str, dict[str, RateChange]]] = field(repr=False)  # By grouping, group and measure.
    score: Difference  # In the ranking score of the run's config.
    regressions: list[str]  # The gated measures that are worse beyond chance.
    doubts: list[str]  # Those whose interval says so, on too few changed logos for the exact test.
    changed: list[ChangedLogo] = field(repr=False)


@dataclass(frozen=True)
class Diff:
    baseline: str
    n: int  # The logos that every run answered.
    complete: bool
    notes: list[str]
    contrasts: list[Contrast]
    folder: Path | None = None

    @property
    def gated(self) -> bool:
        """Whether the runs have any rate that can regress. Under the `brand` prompt they have none."""
        return any(name in GATED for name in self.contrasts[0].changes)

    @property
    def regressed(self) -> bool:
        return any(contrast.regressions for contrast in self.contrasts)
