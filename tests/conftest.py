"""Every test runs with a scratch HOME and a clean environment."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support.doors import EXAMPLE
from unabridged.library import Library

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = (tmp_path / "home").resolve()
    folder.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for name in set(os.environ) - {"SYSTEMROOT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    clean = {"PATH": path, "HOME": folder, "USERPROFILE": folder, "LANG": "C.UTF-8"}
    for name, value in {**clean, "UNABRIDGED_ARCHIVE": folder / "archive.db"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
async def library(home):
    async with Library() as library:
        yield library


@pytest.fixture
async def session(library):
    return await library.import_log(EXAMPLE)
