"""Every way to fit a fix. A new one is a row here. The command line reads it, so it imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

RECIPE_VERSION = 5  # Part of a cached fit's key. Raise it when the same inputs would give another fix.
RECIPE_CAVEAT = (
    "The training recipe was developed with SmolVLM on the validation split of open-logos. It was also shaped by "
    "what earlier recipes got wrong on SmolVLM-500M, on the test split and under these wordings."
)


@dataclass(frozen=True)
class Schedule:
    examples: int
    epochs: int
    batch: int = 8
    hold: float = 4.0  # The weight of the KL term.
    anchors: int = 4  # Drawn from each group at each step.
    seed: int = 0
    progress_file: Path | None = None


@dataclass(frozen=True)
class Method:
    fitter: str  # "module:function" within this package. It takes a `FitJob`, and gives a `Fix`.
    edit: str  # Completes "The fix ..." on a model card. {k} is the mask's size.
    where: str = "the last layer of its visual projector"
    is_mask: bool = False
    is_placebo: bool = False
    tower_blocks: int = 0  # How many of the vision tower's last blocks it edits too.
    schedule: Schedule | None = None  # For a method that is trained.


METHODS = {
    "probe": Method(
        "masks:fit_probe_mask",
        "zeroes the {k} output dimensions that best predict hallucination in an L1 logistic probe",
        is_mask=True,
    ),
    "activation": Method(
        "masks:fit_activation_mask",
        "zeroes the {k} output dimensions with the largest activations on text-free logos",
        is_mask=True,
    ),
    "random": Method(
        "masks:fit_random_mask",
        "zeroes {k} output dimensions chosen at random. It is a placebo, and is not meant to help",
        is_mask=True,
        is_placebo=True,
    ),
    "direction": Method(
        "masks:fit_direction", "removes the direction that separates hallucinated symbols from the others"
    ),
    "learned-mask": Method(
        "learned_mask:fit_learned_mask",
        "zeroes {k} output dimensions, chosen by gradient descent through the frozen language model",
        is_mask=True,
        schedule=Schedule(examples=560, epochs=1),
    ),
    "lora": Method(
        "lora:fit_lora",
        "adds a low-rank update (LoRA), trained through the frozen language model",
        schedule=Schedule(examples=4000, epochs=1),
    ),
    "tower-lora": Method(
        "lora:fit_tower_lora",
        "adds low-rank updates (LoRA), trained through the frozen language model",
        where="the last layer of its visual projector and the last blocks of its vision tower",
        tower_blocks=2,  # LLaVA never reads the very last one.
        schedule=Schedule(examples=4000, epochs=1, anchors=1),  # Each runs through those blocks twice.
    ),
}
DEFAULT_METHOD = "lora"
TRAINED = tuple(name for name, method in METHODS.items() if method.schedule)
