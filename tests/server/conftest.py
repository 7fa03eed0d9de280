import pytest

from support.doors import EXAMPLE
from unabridged.library import Library


@pytest.fixture
async def library():
    async with Library() as library:
        yield library


@pytest.fixture
async def session(library):
    return await library.import_log(EXAMPLE)
