"""A small world in which the docs run as they are written. Nothing in it can reach another machine."""

import shutil
import socket
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.request import urlopen

import pytest

import logo_hallucination as lh
from logo_hallucination.fixes.methods import METHODS
from logo_hallucination.hub.publishing import publish_board
from logo_hallucination.models.hosted.providers import PROVIDERS
from logo_hallucination.models.open_model import open_local
from tests.chat_server import chat_server, completion
from tests.docs import stand_ins
from tests.loopback_hub import LoopbackHub, Repo

USER = "OWNER"  # Signed in, so that the docs' OWNER/NAME needs no replacing.
HUB_MODELS = (
    "HuggingFaceTB/SmolVLM-500M-Instruct",
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    "llava-hf/llava-v1.6-vicuna-13b-hf",
    "Qwen/Qwen3-VL-235B-A22B-Instruct",
)


@pytest.fixture(scope="module")
def patch():
    with pytest.MonkeyPatch.context() as patch:
        yield patch


@pytest.fixture(scope="module")
def loopback_only(patch):
    look_up = socket.getaddrinfo

    def look_up_here(host, *arguments, **keywords):
        if host not in ("127.0.0.1", "localhost"):
            raise OSError(f"The docs' tests may not reach {host}.")
        return look_up(host, *arguments, **keywords)

    patch.setattr(socket, "getaddrinfo", look_up_here)


@pytest.fixture(scope="module")
def little_work(patch):
    """Few logos and a short schedule. A fix that is trained so briefly does no good, so its check is lifted."""
    patch.setattr("logo_hallucination.data.open_logos.read_labels", stand_ins.few_labels)
    patch.setattr("logo_hallucination.fixes.effects.FAINT_TEXTS", 2)
    patch.setattr("logo_hallucination.fixes.effects.ORDINARY_TEXTS", 1)
    patch.setattr("logo_hallucination.fixes.guard.TEXTS", 4)
    patch.setattr("logo_hallucination.fixes.guard.FEWEST_LOGOS", float("inf"))
    for name, method in METHODS.items():
        if method.schedule:
            brief = replace(method.schedule, examples=8, epochs=1)
            patch.setitem(METHODS, name, replace(method, schedule=brief))


@pytest.fixture(scope="module")
def hub(tmp_path_factory, loopback_only, little_work):
    """It serves one tiny model under the name of each real one."""
    folder = tmp_path_factory.mktemp("model")
    stand_ins.save_model(folder)
    with LoopbackHub(tmp_path_factory.mktemp("hub")) as hub, hub.in_process(USER):
        for name in HUB_MODELS:
            hub.repos["model", name] = Repo("model", name, private=False)
            hub.repos["model", name].commit({file.name: file.read_bytes() for file in folder.iterdir()})
        yield hub


@pytest.fixture(scope="module")
def shipped_fixes(patch, hub):
    """The real ones fit only the real weights, so each is read as a mask for the tiny model."""
    load = lh.Fix.load

    @cache
    def for_tiny_model(origin):
        mask = open_local(origin.base_model).mask(range(4), origin.method)
        return mask.tuned_on("open-logos").with_results("Its figures.")

    def load_or_replace(path):
        is_shipped = Path(path).is_relative_to(Path(lh.__file__).parent)
        return for_tiny_model(load(path).origin) if is_shipped else load(path)

    patch.setattr(lh.Fix, "load", load_or_replace)


@pytest.fixture(scope="module")
def own_server(patch):
    """The address of the reader's own server. Another stands for the providers."""

    def answer(call):
        usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
        return completion("NONE", usage=usage, model=call.body["model"])

    with chat_server(answer) as own, chat_server(answer) as provider:
        for name, server in PROVIDERS.items():
            patch.setitem(PROVIDERS, name, replace(server, base_url=provider.url))
            patch.setenv(server.key_variable, "none")
        yield own.url


@pytest.fixture(scope="module")
def one_visit(patch):
    """`demo` and `label` serve until Ctrl-C. Here they stop once their page has been fetched."""

    def visit(address):
        with urlopen(address) as page:
            assert b"<html" in page.read()

    patch.setattr("logo_hallucination.app.serving.wait_for_interrupt", visit)
    patch.setattr("gradio.Blocks.block_thread", lambda app: visit(app.local_url))


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory, little_work):
    folder = tmp_path_factory.mktemp("files")
    stand_ins.write_files(folder)
    return folder


@pytest.fixture
def fresh_start(hub, shipped_fixes, one_visit, readers_files, tmp_path, monkeypatch):
    """A reader who has followed no other page, in a folder of their own, with an empty board on the Hub."""
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "work"))
    monkeypatch.setenv("LOGO_HALLUCINATION_BOARD", str(tmp_path / "board"))
    monkeypatch.setattr("evaluate.config.HF_METRICS_CACHE", tmp_path / "metrics")
    hub.repos = {key: repo for key, repo in hub.repos.items() if repo.name in HUB_MODELS}
    publish_board(f"{USER}/results", public=True)
