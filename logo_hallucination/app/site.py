"""The four pages as one app, which `demo` and the Space both serve."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
from gradio.utils import get_space

from ..data.logos import BUILT_IN, Logo
from ..fixes.methods import DEFAULT_METHOD
from ..hub.board_stores import BOARD_VARIABLE
from ..images.perturbations import PERTURBATIONS
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from ..models.shipped import shipped_fixes
from .explore_page import explore_page
from .latest_board import LatestBoard
from .leaderboard_page import leaderboard_page
from .serving import LOOPBACK, is_loopback, new_app, serving
from .submit_page import Senders, submit_page
from .trial import Elsewhere, Trials, picture_of
from .try_page import examples_in, try_page
from .widgets import STATIC, fragment, panel

_STYLES = [STATIC / "site.css", STATIC / "try.css"]
_PAGES = {"try": "Try it", "explore": "Explore", "leaderboard": "Leaderboard", "submit": "Submit"}


@contextmanager
def serving_site(
    model: LocalModel,
    fixes: Mapping[str, Fix] | None = None,
    *,
    board: str | Path | None = None,
    dataset: str | Path = BUILT_IN,
    host: str = LOOPBACK,
    port: int | None = None,
    elsewhere: Elsewhere | None = None,
) -> Iterator[str]:
    """Load the model, serve the site while the block runs, and yield its address.

    `fixes` are those that visitors choose from, the first by default. `board` is as for `read_board`.
    """
    latest = LatestBoard(board, dataset)
    trials = Trials(model.with_fix(None), fixes_for(model) if fixes is None else fixes, elsewhere)
    _warm_up(trials, latest)
    with serving(
        _pages(trials, latest, _senders(host, board)), host=host, port=port, css_paths=_STYLES
    ) as url:
        yield url


def fixes_for(model: LocalModel) -> dict[str, Fix]:
    """The fix that the model was opened with; or else those that ship for it."""
    if model.fix:
        return {model.fix.method: model.fix}
    files = shipped_fixes(model.name)
    fixes = {name: Fix.load(files[name]) for name in sorted(files, key=lambda name: name != DEFAULT_METHOD)}
    return {name: fix for name, fix in fixes.items() if fix.origin.base_model == model.name}


def _senders(host: str, board: str | Path | None) -> Senders:
    """Off a Space nobody can sign in, so a stranger would be sending in the name of this machine's user."""
    if get_space():  # Its default folder is wiped at each restart, and entries would go with it.
        return "signed-in" if board or os.environ.get(BOARD_VARIABLE) else "nobody"
    return "anyone" if is_loopback(host) else "nobody"


def _warm_up(trials: Trials, board: LatestBoard) -> None:
    """Do the slow first steps before any visitor waits for them, and refuse a fix that does not fit."""
    for fix in trials.fixes.values():
        with trials.model.with_fix(fix).session():
            pass
    first = examples_in(_logos(board))[0]
    picture_of(first, PERTURBATIONS[0])
    deque(trials.run(first, fix=next(iter(trials.fixes), None)), maxlen=0)


def _pages(trials: Trials, board: LatestBoard, senders: Senders) -> gr.Blocks:
    with new_app("Logo hallucination") as app:
        panel("masthead", fragment("masthead", pages=_PAGES), script="tabs")
        with _page("try"):
            try_page(trials, _logos(board))
        with _page("explore"):
            explore_page(board)
        with _page("leaderboard"):
            leaderboard_page(board)
        with _page("submit"):
            submit_page(board, senders)
        panel("small-print", fragment("small_print"))
    return app


def _page(name: str) -> gr.Column:
    """Shown while the address names it: see `tabs.js`."""
    return gr.Column(elem_id=f"page-{name}", elem_classes="site-page", min_width=0)


def _logos(board: LatestBoard) -> list[Logo]:
    return [logo for benchmark in board.benchmarks.available().values() for logo in benchmark.logos]
