"""Keeps the word index in step with events' text."""

from collections.abc import Iterable, Mapping

from unabridged.archive.store.connection import Connection


async def index_words(db: Connection, words: Iterable[tuple[int, bytes]]) -> None:
    """Add each event's words, by its id."""
    await db.run_each("INSERT INTO words (rowid, text) VALUES (?, ?)", [each for each in words if each[1]])


async def indexed_ids(db: Connection, first: int, last: int) -> set[int]:
    return set(await db.column("SELECT rowid FROM words WHERE rowid BETWEEN ? AND ?", first, last))


async def reindex_words(db: Connection, old: Mapping[int, bytes], new: Mapping[int, bytes]) -> None:
    """The index keeps no text, so it must be told the very words that it is to drop."""
    changed = sorted(event_id for event_id, words in new.items() if words != old.get(event_id, b""))
    if changed:
        held = await indexed_ids(db, changed[0], changed[-1])
        dropped = [(event_id, old[event_id]) for event_id in changed if event_id in held and old.get(event_id)]
        await db.run_each("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", dropped)
        await index_words(db, [(event_id, new[event_id]) for event_id in changed])
