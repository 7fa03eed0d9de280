"""Every test runs with a scratch HOME and a clean environment."""

import os

import pytest
from hypothesis import settings

from doors import clean_environment
from support.doors import EXAMPLE
from unabridged.library import Library

LONGEST_ID = 200

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = (tmp_path / "home").resolve()
    folder.mkdir()
    clean = clean_environment(folder)
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in clean.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
async def library(home):
    async with Library() as library:
        yield library


@pytest.fixture
async def session(library):
    return await library.import_log(EXAMPLE)


def pytest_make_parametrize_id(val):
    """pytest puts a test's name in the environment, where Windows allows 32,767 characters."""
    is_long = isinstance(val, str | bytes) and len(val) > LONGEST_ID
    return ascii(val[:LONGEST_ID]) if is_long else None
