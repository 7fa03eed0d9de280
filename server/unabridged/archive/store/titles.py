"""A session's title: the one that its log states, or else the first thing said that still stands."""

import re
from collections.abc import Iterable

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import in_order, load_events, stored_events
from unabridged.events import Event, Kind, Session
from unabridged.facts.branches import split_branches
from unabridged.text.screen import shorten

TITLE_LENGTH = 80
# A document, perhaps after a line that only hands it over, as "Implement the following plan:" does.
_HEADING = re.compile(r"\s*(?:[^\n]{0,80}[:：]\s*\n)?#{1,3} +(?:(?:Implementation )?Plan ?[:：—–-] *)?(\S[^\n]*)")
_HANDING_OVER = re.compile(
    r"\s*[^\n]{0,40}\b(?:following|this) plan:\s*\n[\s#]*(?:(?:Plan|Context|Goal|Summary)\n[\s#]*)*"
)


def as_title(text: str) -> str:
    return shorten(text, TITLE_LENGTH)


def may_title(event: Event) -> bool:
    return event.kind in (Kind.PROMPT, Kind.NOTE) and not event.detail.private


def first_title(texts: Iterable[str]) -> str:
    # A bare command, such as /clear, says nothing about the work.
    text = next((text for text in texts if not text.startswith("/") or " " in text.strip()), "")
    heading = _HEADING.match(text)
    if heading and " " in heading[1].strip():  # A heading of one word, such as "Context", says little.
        return as_title(heading[1])
    opening = _HANDING_OVER.match(text)
    return as_title(text[opening.end() :] or text if opening else text)


async def retitle(db: Connection, session: Session) -> None:
    """Choose again, now that the text or the live branch has changed."""
    live, _ = split_branches(in_order(await stored_events(db, session, 1, session.events)))
    title = ""
    for event in filter(may_title, live):
        if title := first_title(each.event.text for each in await load_events(db, session, event.seq, event.seq)):
            break
    await db.rows("UPDATE sessions SET title = ? WHERE id = ? AND NOT named", title, session.id)
