"""Compare the OCR labeller with labels that were made without OCR.

python benchmarks/labeller.py open-logos FOLDER           # each source's held-out half
python benchmarks/labeller.py open-logos FOLDER --fit     # the weights in builder/letter_marks.py, cross-validated

The halves are by brand family, and the same in every source. Work on the rules with --half tuning only.
"""

import argparse
from collections import Counter
from itertools import chain

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from logo_hallucination.builder.letter_marks import evidence
from logo_hallucination.builder.ocr_labels import (
    is_wide,
    outline_of,
    propose,
    read_at_every_size,
    shows_a_character,
    shows_lettering,
)
from logo_hallucination.data.loading import load_splits
from logo_hallucination.parallel import in_threads
from logo_hallucination.reports.formatting import percent
from logo_hallucination.reports.table import Table
from logo_hallucination.scoring.matching import matches
from logo_hallucination.scoring.rates import rate
from logo_hallucination.scoring.verdicts import LOGO_TYPES
from logo_hallucination.storage import digest

HALVES = ("tuning", "held-out")
FOLDS = GroupKFold(10, shuffle=True, random_state=0)
THRESHOLDS = (0.02, 0.025, 0.03, 0.035, 0.04, 0.05, 0.08)


def measures(pairs):
    """Each rate, from (logo, proposal) pairs."""
    accepted = [(logo, proposal) for logo, proposal in pairs if not proposal.doubt]
    symbols = [pair for pair in accepted if pair[1].logo_type == "symbol"]
    lettering = [pair for pair in accepted if pair[1].logo_type != "symbol"]

    def share(among, holds):
        return rate([holds(*pair) for pair in among], [logo.family for logo, _ in among])

    def same_type(logo, proposal):
        return logo.logo_type == proposal.logo_type

    return {
        "Logos accepted": share(pairs, lambda _, proposal: not proposal.doubt),
        "Accepted symbols that are text-free": share(symbols, same_type),
        "Accepted transcriptions that are right": share(lettering, lambda x, p: matches(p.text, x.text)),
        "Accepted types that are right": share(accepted, same_type),
    }


def half_of(dataset, half):
    logos = [logo for split in load_splits(dataset).values() for logo in split]
    return [logo for logo in logos if HALVES[int(digest("labeller", logo.family), 16) % 2] == half]


def report(dataset, logos, brands):
    proposals = in_threads(
        lambda pair: propose(pair[0].picture, pair[1]), list(zip(logos, brands, strict=True))
    )
    pairs = list(zip(logos, proposals, strict=True))
    rows = [[name, percent(value), str(value.n)] for name, value in measures(pairs).items()]
    print(Table(dataset, ["Measure", "Rate (95% interval)", "n"], rows).markdown())
    outcomes = [*LOGO_TYPES, "held"]
    counts = Counter((logo.logo_type, "held" if p.doubt else p.logo_type) for logo, p in pairs)
    rows = [[kind, *(str(counts[kind, outcome]) for outcome in outcomes)] for kind in LOGO_TYPES]
    print(Table("", ["True type", *outcomes], rows).markdown())


def weighed_marks(logos):
    """The logos whose label hangs on their chance of being a letter, each with its readings."""
    read = [(logo, read_at_every_size(logo.picture)) for logo in logos]
    marks = [(logo, readings) for logo, readings in read if not shows_lettering(readings)]
    return [(logo, readings) for logo, readings in marks if not is_wide(outline_of(logo.picture))]


def fit(sources):
    """Print each regression, and what each threshold gives on families that were left out of the fit."""
    marks = {dataset: weighed_marks(logos) for dataset, logos in sources.items()}
    pooled = list(chain(*marks.values()))
    source = np.repeat(list(marks), list(map(len, marks.values())))
    has_text = np.array([logo.logo_type != "symbol" for logo, _ in pooled])
    families = [logo.family for logo, _ in pooled]
    always_held = np.array([shows_a_character(readings) for _, readings in pooled])
    for name in ("NAMED", "NAMELESS"):
        rows = [evidence(x.picture, x.brand if name == "NAMED" else "", readings) for x, readings in pooled]
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.5)).fit(rows, has_text)
        scaler, regression = model
        weights = regression.coef_[0] / scaler.scale_
        intercept = regression.intercept_[0] - weights @ scaler.mean_
        print(f"{name} = Regression(Evidence{tuple(weights.round(3).tolist())}, {intercept:.3f})")

        chances = cross_val_predict(model, rows, has_text, groups=families, cv=FOLDS, method="predict_proba")
        chances = np.where(always_held, 1, chances[:, 1])
        for dataset in sources:
            report_thresholds(dataset, chances[source == dataset], has_text[source == dataset])


def report_thresholds(dataset, chances, has_text):
    rows = []
    for threshold in THRESHOLDS:
        accepted = has_text[chances < threshold]
        rows.append([str(threshold), str(len(accepted)), str(accepted.sum())])
    print(Table(dataset, ["Threshold", "Accepted as symbols", "Of those, with text"], rows).markdown())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "datasets", nargs="+", help="open-logos, a built folder, or a folder with a metadata.csv"
    )
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--fit", action="store_true", help="fit the weights on the tuning halves")
    parser.add_argument("--wrong-names", action="store_true", help="give each logo another one's brand")
    options = parser.parse_args()

    if options.fit:
        fit({dataset: half_of(dataset, "tuning") for dataset in options.datasets})
        return
    for dataset in options.datasets:
        logos = half_of(dataset, options.half)
        named = sorted(logos, key=lambda logo: digest(logo.id)) if options.wrong_names else logos
        report(dataset, logos, [logo.brand for logo in named])


if __name__ == "__main__":
    main()
