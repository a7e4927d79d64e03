"""A wheel and a git URL, each installed outside the checkout. They use this environment's dependencies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import logo_hallucination as lh

ROOT = Path(__file__).parents[1]
PACKAGE = "logo_hallucination"
WITHOUT_NETWORK = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    call(sys.executable, "-m", "pip", "wheel", *WITHOUT_NETWORK, "--wheel-dir", folder, ROOT)
    [file] = folder.glob("*.whl")
    return file


def git_url(folder):
    """Of a new repository, so that it holds the working tree as `git add` would take it, committed or not."""
    call("git", "init", "--bare", folder)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test"]
    call(*git, "add", "--all")
    call(*git, "commit", "--no-gpg-sign", "--message", "The working tree")
    return f"git+{folder.as_uri()}"


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_is_whole_and_measures_a_model(source, tiny_model, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", *WITHOUT_NETWORK, "--no-compile", "--target", site]
    call(*install, source(tmp_path / "source"))

    # Labels, shipped fixes, templates, the seed board and any data file that comes later.
    installed, ours = contents(site / PACKAGE), contents(ROOT / PACKAGE)
    assert {path.suffix for path in ours} >= {".csv", ".safetensors", ".html", ".json"}
    assert [path for path in ours if installed.get(path) != ours[path]] == []

    variables = {"PYTHONPATH": str(site), "LOGO_HALLUCINATION_CACHE": str(tmp_path / "cache")}
    elsewhere = {"cwd": tmp_path, "env": os.environ | variables}
    imported = call(sys.executable, "-c", f"import {PACKAGE}; print({PACKAGE}.__file__)", **elsewhere)
    assert Path(imported.strip()).is_relative_to(site)

    call(site / "bin" / "logo-hallucination", "evaluate", tiny_model(), "--limit", 5, **elsewhere)
    [folder] = (tmp_path / "runs").iterdir()
    results = lh.read_run(folder).results
    assert (results.dataset, results.n, results.complete) == ("open-logos", 5, True)
    assert "Hallucination rate" in (folder / "report.html").read_text(encoding="utf-8")
