import pytest

from tests.model_fixtures import pictures, plain_answers  # noqa: F401


@pytest.fixture(autouse=True)
def few_texts_in_the_guard(monkeypatch):
    monkeypatch.setattr("logo_hallucination.fixes.guard.TEXTS", 12)
