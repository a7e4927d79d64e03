import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests share one cache, which is never the user's."""
    os.environ["LOGO_HALLUCINATION_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside test data (../shared/data) is absent")
    return folder


@pytest.fixture(scope="session")
def real_probe():
    from logo_hallucination.builder.letter_probe import MODEL, open_probe

    return open_probe(print) or pytest.skip(f"{MODEL} cannot be downloaded")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """`tiny_model(family)` is the folder of a tiny random checkpoint with its processor."""
    from tests.tiny_models import save_tiny_model

    root = tmp_path_factory.mktemp("tiny")

    def folder(family="smolvlm"):
        if not (root / family).exists():
            save_tiny_model(family, root / family)
        return root / family

    return folder
