"""A session's title: the one that its log states, or else the first thing said that still stands."""

from collections.abc import Iterable

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import in_order, load_events, stored_events
from unabridged.events import Event, Kind, Session
from unabridged.facts.branches import split_branches
from unabridged.text.screen import shorten

TITLE_LENGTH = 80


def as_title(text: str) -> str:
    return shorten(text, TITLE_LENGTH)


def may_title(event: Event) -> bool:
    return event.kind in (Kind.PROMPT, Kind.NOTE) and not event.detail.private


def first_title(texts: Iterable[str]) -> str:
    # A bare command, such as /clear, says nothing about the work.
    return as_title(next((text for text in texts if not text.startswith("/") or " " in text.strip()), ""))


async def retitle(db: Connection, session: Session) -> None:
    """Choose again, now that the text or the live branch has changed."""
    live, _ = split_branches(in_order(await stored_events(db, session, 1, session.events)))
    title = ""
    for event in filter(may_title, live):
        if title := first_title(each.event.text for each in await load_events(db, session, event.seq, event.seq)):
            break
    await db.rows("UPDATE sessions SET title = ? WHERE id = ? AND NOT named", title, session.id)
