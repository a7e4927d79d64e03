"""Whether a shipped fix holds with the processor's own tiling on, as plain transformers has it.

python benchmarks/tiling.py [MODEL] [--logos N]
"""

import argparse

import logo_hallucination as lh
from logo_hallucination.data.sampling import sample_logos
from logo_hallucination.fixes.effects import scored
from logo_hallucination.models.interface import DEFAULT_MODEL
from logo_hallucination.models.shipped import open_fix
from logo_hallucination.reports.formatting import percent, points
from logo_hallucination.scoring.comparison import Paired
from logo_hallucination.scoring.summary import MEASURES, measure_rate

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("model", nargs="?", default=DEFAULT_MODEL)
parser.add_argument(
    "--logos", type=int, help="default: every symbol and every logo with text of the test split"
)
arguments = parser.parse_args()

logos = sample_logos(scored(lh.load_logos().logos), arguments.logos)
base = lh.open_model(arguments.model, tiling=True)
patched = base.with_fix(open_fix("lora", arguments.model))
before, after = (lh.measure(model, logos, ["standard"])["standard"] for model in (base, patched))
for name in ("hallucination_rate", "denied_text_rate", "exact_match"):
    old, new = measure_rate(name, before), measure_rate(name, after)
    change = points(Paired.measured(name, before, after).change())
    print(f"{MEASURES[name].label}, n={old.n}: {percent(old)} to {percent(new)}, {change}")
