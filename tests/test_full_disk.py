"""A limit on the size of files stands in for a full disk: writes fail in the same places, and it needs no mount."""

import errno
import resource
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from transformers import AutoTokenizer

import logo_hallucination as lh
from logo_hallucination import LogoError
from logo_hallucination.data.parquet import GROUP_ROWS, LogoWriter
from logo_hallucination.out_folder import replacing_folder
from tests.models.local.test_families import open_tiny


@contextmanager
def fails_for_lack_of_room(out, size):
    """The error must be the system's own, name `out`, and leave nothing behind."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError) as raised:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    error = raised.value
    assert (error.errno, error.strerror, error.filename) == (errno.EFBIG, "File too large", str(out))
    assert not list(out.parent.iterdir())


@pytest.mark.parametrize("rows", [1, GROUP_ROWS + 1], ids=["on closing", "between groups"])
def test_a_dataset(rows, tmp_path):
    logo, out, random = lh.load_logos().logos[0], tmp_path / "disk" / "out", np.random.default_rng(0)
    with (
        fails_for_lack_of_room(out, 1000),
        replacing_folder(out) as scratch,
        closing(LogoWriter(scratch / "logos")) as writer,
    ):
        for number in range(rows):
            writer.add(replace(logo, id=str(number)), random.bytes(2000))


@pytest.mark.parametrize("adapter", [False, True])
def test_a_patched_model(adapter, tiny_model, tmp_path):
    model, out = open_tiny(tiny_model()), tmp_path / "disk" / "out"
    fix = model.mask(range(model.width))
    with fails_for_lack_of_room(out, 4000):
        lh.export(fix, out, model=model, adapter=adapter, measure=False)


def test_a_tokenizer(tiny_model, tmp_path):
    tokenizer, out = AutoTokenizer.from_pretrained(tiny_model()), tmp_path / "disk" / "out"
    with fails_for_lack_of_room(out, 100), replacing_folder(out) as scratch:
        tokenizer.backend_tokenizer.save(str(scratch / "tokenizer.json"))


def test_any_other_failure_of_a_rust_library_to_write_is_the_systems_own_too(tmp_path):
    with pytest.raises(FileNotFoundError) as raised, replacing_folder(tmp_path / "out") as scratch:
        save_file({"weight": np.zeros(1)}, scratch / "no such folder" / "model.safetensors")
    assert raised.value.filename == str(tmp_path / "out")


@pytest.mark.parametrize("kind", [OSError, LogoError])
def test_a_clear_error_that_quotes_a_rust_library_is_not_blamed_on_the_folder(kind, tmp_path):
    with pytest.raises(kind, match=r"^Cannot read a\.bin"), replacing_folder(tmp_path / "out"):
        raise kind("Cannot read a.bin: No such file or directory (os error 2)")
