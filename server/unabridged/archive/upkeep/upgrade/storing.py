"""Stores what an upgrade has planned."""

import logging
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from unabridged.archive.ingest.linking import link_relatives, record_origin
from unabridged.archive.ingest.matching import Cursor, end_rewritten, file_thread, settle_thread
from unabridged.archive.ingest.withholding import WITHHELD, is_forgotten, keep_apart
from unabridged.archive.store.appending import hide_any
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft, unpack_detail
from unabridged.archive.store.event_rows import append_texts, clear_derived, event_row
from unabridged.archive.store.lineage import part_at
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.secrets import mask_compactions, mask_drafts, record_secrets, secrets_of
from unabridged.archive.store.sessions import session_by_id
from unabridged.archive.store.sources import get_source, save_source, source_bytes
from unabridged.archive.store.titles import retitle
from unabridged.archive.store.word_index import reindex_words
from unabridged.archive.upkeep.upgrade.pairing import UpgradedEvent
from unabridged.archive.upkeep.upgrade.planning import ThreadUpgrade
from unabridged.archive.upkeep.upgrade.rereading import RereadSource
from unabridged.errors import ArchiveError, BusyError
from unabridged.text.known_secrets import KnownSecrets
from unabridged.text.shown import shown
from unabridged.text.words import index_text


async def with_side_files(db: Connection, items: dict[int, list[UpgradedEvent]]) -> None:
    """Give the events whose text is in a side file that text, in place of the log's preview."""
    for item in (item for each in items.values() for item in each):
        if item.row and item.row.spill and item.draft:
            spilled = await _side_file(db, item.row.spill) or item.old_text
            item.draft = replace(draft(item.draft.entry, spilled), key=item.draft.key, spill=item.row.spill)


async def _side_file(db: Connection, source_id: int) -> bytes | None:
    try:
        return b"".join([data async for data in source_bytes(db, await get_source(db, source_id))])
    except BusyError:
        raise
    except ArchiveError as error:
        logging.getLogger(__name__).warning("A side file was not read again: %s", error)
        return None


async def store_upgrade(
    db: Connection,
    items: dict[int, list[UpgradedEvent]],
    readings: Sequence[RereadSource],
    courses: Sequence[ThreadUpgrade],
) -> None:
    for reading in readings:
        await save_source(db, reading.source, [])
    for session_id, each in items.items():  # All of them first: one session's secrets are masked in the others.
        await record_secrets(db, session_id, _drafts(each))
    for session_id, each in items.items():
        await _store_session(db, session_id, each)
    logged = [course for course in courses if not course.is_supplied and course.drafts]
    for course in logged:
        await _store_course(db, course)
    for course in logged:
        await link_relatives(db, course.session_ids[0], course.reading.threads[course.name], course.drafts)
    for reading in readings:
        await _file_new_threads(db, reading, {course.name for course in logged if course.reading is reading})
        await end_rewritten(db, reading.source, reading.threads)


def _drafts(items: Sequence[UpgradedEvent]) -> list[EventDraft]:
    return [item.draft for item in items if item.draft]


async def _store_session(db: Connection, session_id: int, items: list[UpgradedEvent]) -> None:
    drafts, secrets = _drafts(items), await secrets_of(db, session_id)
    mask_drafts(drafts, secrets)
    apart = _drafts([item for item in items if not item.source_id])
    kept_id = await keep_apart(db, session_id, apart) if apart else 0
    await clear_derived(db, session_id)
    starts = await append_texts(db, session_id, drafts)
    rows, old_words, new_words = [], {}, {}
    for item, each, start in zip(items, drafts, starts, strict=True):
        row = event_row(row_id(session_id, item.seq), item.source_id or kept_id, item.position, each, start)
        rows.append(row._replace(superseded=item.superseded))
        if item.row is None or item.old_text is not None:  # Otherwise `doctor` must rebuild the index.
            old_words[row.id], new_words[row.id] = _indexed(item), each.words
    await db.put("events", rows)
    await reindex_words(db, old_words, new_words)
    is_in_order = all(item.position == item.seq for item in items)
    await db.rows(
        "UPDATE sessions SET derivation = ?, events = ?, rearranged = ?, hides = hides OR ?, named = 0 WHERE id = ?",
        *(DERIVATION, len(items), 0 if is_in_order else len(items), hide_any(drafts), session_id),
    )
    await retitle(db, await session_by_id(db, session_id))
    known = KnownSecrets(secrets)
    await mask_compactions(db, session_id, lambda text: known.mask(shown(text)))


def _indexed(item: UpgradedEvent) -> bytes:
    """What the word index was given for the event."""
    if item.row is None or not item.old_text or unpack_detail(item.row.detail).echo:
        return b""
    return item.old_text if item.old_text.isascii() else index_text(item.old_text.decode()).encode()


async def _store_course(db: Connection, course: ThreadUpgrade) -> None:
    source, thread, last = course.reading.source, course.reading.threads[course.name], course.last
    cursor = Cursor(course.session_ids[-1], course.position)
    if last and last.session_id == cursor.session_id:
        cursor.position = last.position
    for trunk_id, branch_id in pairwise(course.session_ids):
        if (shared := course.partings.get(branch_id)) and shared.session_id == trunk_id:
            await part_at(db, branch_id, shared.position)
    await db.rows("DELETE FROM threads WHERE source = ? AND session = ?", source.id, cursor.session_id)
    if course.is_withheld:  # Its title may be forgotten text.
        thread = replace(thread, title="")
    await db.run_each(
        "UPDATE sessions SET client = ?, native_id = ?, agent_id = ?, parent_native_id = ? WHERE id = ?",
        [(thread.client, thread.native_id, thread.agent_id, thread.parent_id, each) for each in course.session_ids],
    )
    await db.rows("UPDATE sessions SET link = coalesce(link, ?) WHERE id = ?", thread.link, course.session_ids[0])
    await record_origin(db, course.session_ids[0], thread, course.drafts)
    await settle_thread(db, source, course.name, thread, cursor)


async def _file_new_threads(db: Connection, reading: RereadSource, known: set[str]) -> None:
    """Conversations that the older reader did not see. Those of a withheld file wait for its next import."""
    if reading.source.format in (WITHHELD, "notes"):
        return
    for name, drafts in reading.drafts.items():
        if name not in known and not await is_forgotten(db, reading.threads[name]):
            await file_thread(db, reading.source, name, reading.threads[name], drafts)
