"""Masks a secret that was found in one event wherever else it stands, in the session and its relatives."""

import json
from collections.abc import Callable, Iterable, Sequence

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, mask_known, unchanged_draft
from unabridged.archive.store.event_rows import clear_derived, load_events, rewrite_events
from unabridged.archive.store.pages import read_text, row_id
from unabridged.archive.store.sessions import RELATIVES, select_sessions
from unabridged.archive.store.titles import retitle
from unabridged.archive.store.word_index import reindex_words
from unabridged.events import Session
from unabridged.text.known_secrets import KnownSecrets

_SCANNED_AT_ONCE = 4 << 20
_OVERLAP = 16 << 10  # So that no secret is cut in two.


async def secrets_of(db: Connection, session_id: int) -> dict[str, str]:
    """The label of each value that was found in the session or a relative."""
    rows = await db.rows(f"SELECT value, label FROM secrets WHERE session IN ({RELATIVES}) ORDER BY label", session_id)
    return {value.decode(errors="surrogatepass"): label for value, label in rows}


async def share_secrets(db: Connection, session_id: int, drafts: Sequence[EventDraft]) -> None:
    """Mask all known values in events that are about to be stored, and the values new in those in all the older."""
    known = await secrets_of(db, session_id)
    found = await record_secrets(db, session_id, drafts)
    mask_drafts(drafts, found | known)
    await mask_relatives(db, session_id, {value: label for value, label in found.items() if value not in known})


async def record_secrets(db: Connection, session_id: int, drafts: Iterable[EventDraft]) -> dict[str, str]:
    found = {value: label for each in drafts if each.secrets for value, label in each.secrets.items()}
    if found:
        rows = [(session_id, value.encode(errors="surrogatepass"), label) for value, label in found.items()]
        await db.run_each("INSERT OR IGNORE INTO secrets (session, value, label) VALUES (?, ?, ?)", rows)
    return found


def mask_drafts(drafts: Sequence[EventDraft], secrets: dict[str, str]) -> None:
    if secrets:
        known = KnownSecrets(secrets)
        for each in drafts:
            mask_known(each, known)


async def mask_relatives(db: Connection, session_id: int, secrets: dict[str, str]) -> None:
    """Mask these values in what is stored of a session and its relatives."""
    if not secrets:
        return
    known = KnownSecrets(secrets)
    for session in await select_sessions(db, f"s.id IN ({RELATIVES}) AND NOT s.forgotten", session_id):
        if await _holds_any(db, session, known):
            await _mask_events(db, session, known)
        await db.rows("UPDATE sessions SET title = ? WHERE id = ? AND named", known.mask(session.title), session.id)
        await mask_compactions(db, session.id, known.mask)


async def mask_compactions(db: Connection, session_id: int, mask: Callable[[str], str]) -> None:
    for number, *old in await db.rows(
        "SELECT number, text, verdict, detail FROM compactions WHERE session = ?", session_id
    ):
        text, *documents = old
        new = [mask(text), *(each and _masked_json(each, mask) for each in documents)]
        if new != old:
            await db.rows(
                "UPDATE compactions SET (text, verdict, detail) = (?, ?, ?) WHERE session = ? AND number = ?",
                *(*new, session_id, number),
            )


def _masked_json(document: bytes, mask: Callable[[str], str]) -> bytes:
    def masked(value: object) -> object:
        if isinstance(value, dict):
            return {name: masked(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(masked, value))
        return mask(value) if isinstance(value, str) else value

    new = masked(old := json.loads(document))
    return document if new == old else json.dumps(new).encode()


async def _holds_any(db: Connection, session: Session, known: KnownSecrets) -> bool:
    for start in range(0, session.size, _SCANNED_AT_ONCE):
        stop = min(session.size, start + _SCANNED_AT_ONCE + _OVERLAP)
        if known.occur_in(await read_text(db, session.id, start, stop)):
            return True
    details = await db.column(
        "SELECT detail FROM events WHERE id BETWEEN ? AND ? AND detail NOT NULL",
        *(row_id(session.id, 1), row_id(session.id, session.events)),
    )
    return known.occur_in(b"".join(details))


async def _mask_events(db: Connection, session: Session, known: KnownSecrets) -> None:
    drafts = [unchanged_draft(each.event) for each in await load_events(db, session, 1, session.events)]
    old = {row_id(session.id, seq): each.words for seq, each in enumerate(drafts, 1)}
    for each in drafts:
        mask_known(each, known)
    await clear_derived(db, session.id)
    await rewrite_events(db, session.id, 1, drafts)
    await reindex_words(db, old, {event_id: each.words for event_id, each in zip(old, drafts, strict=True)})
    await retitle(db, session)
