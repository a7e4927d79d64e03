"""A maintainer's two jobs: taking in a pull request, and verifying an entry by running its model."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..data.logos import BUILT_IN
from ..errors import LogoError
from ..hub_ids import is_hub_id
from ..models.shipped import open_fix
from ..runs.evaluate import evaluate
from ..scoring.metric_types import Metrics
from ..scoring.summary import summarise
from .board_files import BoardChange, full_id
from .board_stores import open_store
from .details import BadDetail, declared_tuning
from .entries import Entry, Rerun, benchmark_of, rescore
from .hub_store import HubStore
from .official_runs import Benchmarks
from .sending import refuse_repeat
from .submit import official_answers

# Other hardware changes a few verdicts. The slack gains a submitter nothing: the rerun is what gets ranked.
MIN_AGREEMENT = 0.9


@dataclass(frozen=True)
class Verification:
    entry: Entry
    agreement: float  # The share of logos with the same verdict in both runs.
    reported: Metrics
    rerun: Metrics


def accept(
    number: int, board: str | None = None, *, dataset: str | Path = BUILT_IN, token: str | None = None
) -> BoardChange:
    """Make the change that a pull request asks for in its author's own entries, and close the request.

    The change is copied rather than merged, so nothing else in the request can reach the board, not even a
    commit that is pushed after the check.
    """
    store = open_store(board, token=token)
    if not isinstance(store, HubStore):
        raise LogoError(f"{store} is a folder, and only a board on the Hub has pull requests.")
    request, listing = store.pull_request(number), store.listing()
    try:
        change = store.change_in(request, listing)
        if change.adds:
            rescore(change.adds, benchmark_of(change.adds, Benchmarks(dataset)))
            refuse_repeat(change.adds, listing.entries(), change.removes)
    except LogoError as error:
        raise LogoError(f"Pull request {number} of {store} is not accepted. {error}") from None
    store.accept(number, change, listing)
    return change


def verify(
    entry_id: str,
    board: str | Path | None = None,
    *,
    model: Any = None,
    dataset: str | Path = BUILT_IN,
    token: str | None = None,
    **options: Any,
) -> Verification:
    """Run an entry's model and, if the verdicts agree, put the rerun on the board.

    An entry chooses only a Hub model and its commit. A folder, a fix, a hosted model, a server's address and
    remote code all come from the maintainer, in `model` and `options` (those of `evaluate`).
    """
    store = open_store(board, token=token)
    listing = store.listing()
    entry_id = full_id(entry_id, listing.entry_ids())
    try:
        entry = listing.entry(entry_id)
        benchmark = benchmark_of(entry, Benchmarks(dataset))
        reported = rescore(entry, benchmark)
        if options.get("fix") is not None and open_fix(options["fix"], entry.model).digest != entry.fix:
            raise LogoError(f"{options['fix']} is not the fix that the entry was run with.")
        if model is None:
            _check_runnable(entry, options)
            model, options = entry.model, options | {"revision": entry.revision}
        run = evaluate(model, dataset=dataset, config=entry.config, **options)
        sheet = official_answers(run, benchmark)
        declared_tuning(entry.tuned_on, run.results)
        found = rescore(sheet, benchmark)
        agreement = sum(found[name].verdict == reported[name].verdict for name in found) / len(found)
        if agreement < MIN_AGREEMENT:
            raise LogoError(
                f"{agreement:.1%} of its verdicts recur in the rerun, and {MIN_AGREEMENT:.0%} must."
            )
    except LogoError as error:
        reason = error.reason if isinstance(error, BadDetail) else error  # `verify` has no such option.
        raise LogoError(f"{entry_id} stays self-reported. {reason}") from None
    store.vouch(Rerun.checked(entry=entry.id, settings=run.results.settings, **asdict(sheet)))
    return Verification(entry, agreement, summarise(list(reported.values())), summarise(list(found.values())))


def _check_runnable(entry: Entry, options: dict[str, Any]) -> None:
    pinned = is_hub_id(entry.model) and re.fullmatch("[0-9a-f]{40}", entry.revision)
    if not pinned:
        raise LogoError(
            f"Its model, {entry.model!r} at {entry.revision!r}, is not a Hub model at a commit. "
            "Name the model to run (--model)."
        )
    if entry.fix and options.get("fix") is None:
        raise LogoError("It was run with a fix. Name that fix (--fix), or a model that holds it (--model).")
