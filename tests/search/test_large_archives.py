"""A large scope is narrowed before it is scanned. That may save time, and never lose a match."""

import random
import sqlite3
import unicodedata
from contextlib import closing

import anyio
import pytest

from support.logs import chat
from unabridged.archive.read.texts import Texts

PIECES = [*'abcXYZ019  \n_.-/(??[*"', "ing", "ations", "é", "e\u0301", "É", "配置", "が", "か\u3099", "한", "😀", "ß"]


@pytest.fixture(autouse=True)
def small_counts_as_large(monkeypatch):
    for name, value in {"exact.SLAB_BYTES": 100, "exact._NEWEST_BYTES": 1, "narrowing._FEW_EVENTS": 0}.items():
        monkeypatch.setattr(f"unabridged.search.{name}", value)


def vocabularies(home):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        return [words for (words,) in db.execute("SELECT words FROM vocabularies")]


async def archive_all(library, home, texts):
    sessions = []
    for n, text in enumerate(texts):
        log = chat(home / f"{n}.jsonl", text, sessionId=str(n), timestamp=f"2026-03-01T10:{n:02}:00Z")
        sessions.append(await library.import_log(log))
    await library.search("nowhere", scope="all")
    with anyio.fail_after(60):
        while len(vocabularies(home)) < len(texts):
            await anyio.sleep(0.01)
    return sessions


async def holders(library, query):
    hits = (await library.search(query, scope="all", limit=100, by_session=True)).hits
    return {hit.session for hit in hits if hit.match == "exact"}


async def test_any_fragment_is_found_however_it_is_cased_or_composed(library, home):
    rng = random.Random(7)
    texts = ["q" + "".join(rng.choices(PIECES, k=80)) + "q" for _ in range(12)]
    sessions = await archive_all(library, home, texts)
    for _ in range(250):
        at, start = rng.randrange(len(texts)), rng.randrange(70)
        composed = unicodedata.normalize("NFC", texts[at])
        query = composed[start : start + rng.choice([3, 6, 14])]
        query = rng.choice([query, query.lower(), unicodedata.normalize("NFD", query)])
        if query.strip():
            assert sessions[at] in await holders(library, query), query


async def test_sessions_that_lack_a_fragment_are_not_read(library, home, monkeypatch):
    sessions = await archive_all(library, home, [f"call fetchLedger{n}Entries {'.' * 90}" for n in range(6)])
    read, slabs = [], Texts.slabs
    monkeypatch.setattr(
        Texts, "slabs", lambda self, extents, room: read.append(len(extents)) or slabs(self, extents, room)
    )
    assert await holders(library, "edger2Ent") == {sessions[2]}
    assert read[-1] == 1


async def test_a_session_that_has_grown_is_read_again_and_a_forgotten_one_leaves_no_word(library, home):
    sessions = await archive_all(library, home, [f"pelican{n} {'.' * 90}" for n in range(3)])
    await library.import_log(chat(home / "0.jsonl", "a subtotal", sessionId="0", timestamp="2026-03-01T10:00:00Z"))
    assert await holders(library, "ubtot") == {sessions[0]}
    await library.forget(sessions[1], preview=False)
    assert b"pelican1" not in (home / "archive.db").read_bytes()
