"""Compare the OCR labeller with labels that were made without OCR.

python benchmarks/labeller.py open-logos FOLDER    # each source's held-out half

The halves are by brand family, and the same in every source. Work on the rules with --half tuning only.
"""

import argparse
from collections import Counter

from logo_hallucination.builder.letter_probe import open_probe
from logo_hallucination.builder.ocr_labels import propose
from logo_hallucination.data.loading import load_splits
from logo_hallucination.parallel import in_threads
from logo_hallucination.reports.formatting import percent
from logo_hallucination.reports.table import Table
from logo_hallucination.scoring.matching import matches
from logo_hallucination.scoring.rates import rate
from logo_hallucination.scoring.verdicts import LOGO_TYPES
from logo_hallucination.storage import digest

HALVES = ("tuning", "held-out")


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


def report(dataset, logos, brands, probe):
    proposals = in_threads(
        lambda pair: propose(pair[0].picture, pair[1], probe), list(zip(logos, brands, strict=True))
    )
    pairs = list(zip(logos, proposals, strict=True))
    rows = [[name, percent(value), str(value.n)] for name, value in measures(pairs).items()]
    print(Table(dataset, ["Measure", "Rate (95% interval)", "n"], rows).markdown())
    outcomes = [*LOGO_TYPES, "held"]
    counts = Counter((logo.logo_type, "held" if p.doubt else p.logo_type) for logo, p in pairs)
    rows = [[kind, *(str(counts[kind, outcome]) for outcome in outcomes)] for kind in LOGO_TYPES]
    print(Table("", ["True type", *outcomes], rows).markdown())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "datasets", nargs="+", help="open-logos, a built folder, or a folder with a metadata.csv"
    )
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--ocr-alone", action="store_true", help="as on a machine without the probe's model")
    parser.add_argument("--wrong-names", action="store_true", help="give each logo another one's brand")
    options = parser.parse_args()

    probe = None if options.ocr_alone else open_probe(print)
    for dataset in options.datasets:
        logos = half_of(dataset, options.half)
        named = sorted(logos, key=lambda logo: digest(logo.id)) if options.wrong_names else logos
        report(dataset, logos, [logo.brand for logo in named], probe)


if __name__ == "__main__":
    main()
