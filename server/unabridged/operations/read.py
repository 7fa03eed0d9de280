"""`read_event`: the exact text of an event or a range, a page at a time."""

import codecs
import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from unabridged.archive.event_rows import Stored, stored_events
from unabridged.archive.pages import read_text
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Ref, Session, parse_ref
from unabridged.operations.arguments import operation
from unabridged.operations.caller import need_session
from unabridged.operations.context import Context
from unabridged.operations.replies import BODY_BYTES, Part, Reply, when

_MOST_EVENTS = 200


class Passage(Part):
    seq: int
    who: str
    time: str | None
    offset: int  # In bytes of UTF-8, as is `size`.
    size: int
    text: str

    def render(self, session: str) -> str:
        end = self.offset + len(self.text.encode())
        part = f"bytes {self.offset}-{end} of {self.size}" if end - self.offset < self.size else None
        fence = "`" * max([2, *map(len, re.findall("`{3,}", self.text))]) + "`"
        head = " ".join(filter(None, (f"{session}#{self.seq}", self.who, self.time, part)))
        return f"{head}\n{fence}\n{self.text}\n{fence}"


class NextPage(Part):
    ref: str
    offset: int


class ReadReply(Reply):
    session: str
    events: list[Passage]
    next: NextPage | None

    def lines(self) -> Iterator[str]:
        yield from (passage.render(self.session) for passage in self.events)
        if self.next:
            yield f'More: read_event(ref="{self.next.ref}", offset={self.next.offset})'


@operation
async def read_event(
    context: Context,
    ref: Annotated[str, Field(description="k3f9a2#42 or k3f9a2#40-48")],
    offset: Annotated[int, Field(ge=0)] = 0,
) -> ReadReply:
    """The exact text of an event or range."""
    session, span, notices = await resolve_ref(context, ref)
    db = await context.archive.reading()
    passages, room, following = [], BODY_BYTES, None
    for stored in await stored_events(db, session, span.first, span.last, _MOST_EVENTS):
        if room < 200:
            break
        passage = await _passage(context, session, stored, offset, room)
        passages.append(passage)
        room -= len(passage.render(session.handle).encode()) + 1
        offset = 0
    last = passages[-1]
    if (end := last.offset + len(last.text.encode())) < last.size:
        following = NextPage(ref=str(Ref(session.handle, last.seq, span.last)), offset=end)
    elif last.seq < span.last:
        following = NextPage(ref=str(Ref(session.handle, last.seq + 1, span.last)), offset=0)
    return ReadReply(session=session.handle, events=passages, next=following, notices=notices)


async def resolve_ref(context: Context, text: str) -> tuple[Session, Ref, list[str]]:
    """The ref's session, the ref checked against it, and any notices."""
    ref = parse_ref(text)
    if ref is None or not ref.session:
        raise BadInputError(f"{text[:80]!r} is not a whole ref. Write the session, # and the event, as in k3f9a2#42.")
    session, notices = await need_session(context, ref.session)
    if not 1 <= ref.first <= ref.last <= session.events:
        raise NotFoundError(f"{ref} is out of range: {session.handle} has events 1 to {session.events}. See toc.")
    return session, ref, notices


async def _passage(context: Context, session: Session, stored: Stored, offset: int, room: int) -> Passage:
    event, _, start, size = stored
    if offset > size:
        raise BadInputError(f"The offset {offset} is past the end of {event.ref}, which has {size} bytes.")
    data = await read_text(
        await context.archive.reading(), session.id, start + offset, start + min(size, offset + room)
    )
    text = codecs.getincrementaldecoder("utf-8")("ignore").decode(data)
    return Passage(seq=event.seq, who=event.who, time=when(event.time), offset=offset, size=size, text=text)
