"""`read_event`: the exact text of an event or a range, a page at a time."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import Field

from unabridged.archive.store.compression import damaged
from unabridged.archive.store.event_rows import Stored, events_around, in_order, stored_events
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Ref, Session, pair_calls, parse_ref
from unabridged.replies import BODY_BYTES, Part, Reply, fenced, when
from unabridged.sessions import reach
from unabridged.sessions.caller import need_session
from unabridged.sessions.context import Context
from unabridged.tools.arguments import tool
from unabridged.tools.read_event.event_text import EventText
from unabridged.tools.search.tool import Query

_MOST_EVENTS = 200
_MOST_NAMED = 8
_LEAST_ROOM = 400
_BEFORE_FOUND = 400  # Bytes shown before the text that `find` jumped to.
_PAIR_DISTANCE = 500  # Events between a call and its result.


class Passage(Part):
    seq: int
    who: str
    time: str | None
    offset: int  # In bytes of UTF-8, as is `size`.
    size: int
    text: str

    @property
    def end(self) -> int:
        return self.offset + len(self.text.encode())

    def render(self, session: str) -> str:
        part = f"bytes {self.offset}-{self.end} of {self.size}" if self.end - self.offset < self.size else None
        head = " ".join(filter(None, (f"{session}#{self.seq}", self.who, self.time, part)))
        return f"{head}\n{fenced(self.text)}"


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


@dataclass(frozen=True)
class ReadRequest:
    ref: Annotated[str, Field(description="k3f9a2#42 or k3f9a2#40-48")]
    offset: Annotated[int, Field(ge=0)] = 0
    _: KW_ONLY
    find: Annotated[Query, Field(description="Jump to this text")] = ""
    pair: Annotated[bool, Field(description="Call with its result")] = False


@tool(ReadRequest)
async def read_event(context: Context, request: ReadRequest) -> ReadReply:
    """The exact text of an event or range."""
    offset = request.offset
    session, span, notices = await resolve_ref(context, request.ref)
    db = await context.archive.reading()
    events = await stored_events(db, session, span.first, span.last, -1 if request.find else _MOST_EVENTS)
    if not events or events[0].event.seq != span.first:
        raise damaged(f"{session.handle}#{span.first} is missing")
    if request.pair:
        events = await _with_partner(context, session, span)
    if private := [each.event.seq for each in events if not reach.may_see(context, each.event)]:
        notices = [*notices, _private_notice(private)]
        offset = 0 if private[0] == events[0].event.seq else offset
        events = [each for each in events if reach.may_see(context, each.event)]
    if not events:
        return ReadReply(
            session=session.handle, events=[], next=_after(session, private[-1], span.last), notices=notices
        )
    text = await EventText.open(context, session, events)
    if offset > (size := text.size(events[0])):
        raise BadInputError(f"The offset {offset} is past the end of {events[0].event.ref}, which has {size} bytes.")
    if request.find and (found := await text.find(events, offset, request.find)):
        events, offset = events[found[0] :], max(0, found[1] - _BEFORE_FOUND)
    elif request.find:
        notices = [*notices, f"{request.find[:80]!r} is not in {span}" + (" after that offset." if offset else ".")]
    passages = await _passages(text, events, offset, share=request.pair)
    following = _next_page(session, passages[-1], events[-1].event.seq if request.pair else span.last)
    if request.pair and (call := passages[0]) is not passages[-1] and call.end < call.size:
        notices = [*notices, f'The rest of the call: read_event(ref="{session.handle}#{call.seq}", offset={call.end})']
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


async def _with_partner(context: Context, session: Session, span: Ref) -> list[Stored]:
    if span.first != span.last:
        raise BadInputError(f"read_event: `pair` takes one event, such as {session.handle}#{span.first}.")
    around = {
        each.event.seq: each
        for each in await events_around(await context.archive.reading(), session, span.first, _PAIR_DISTANCE)
    }
    for step in pair_calls(in_order(list(around.values()))):
        if step.result and span.first in (step.call.seq, step.result.seq):
            return [around[step.call.seq], around[step.result.seq]]
    return [around[span.first]]


async def _passages(text: EventText, events: list[Stored], offset: int, share: bool) -> list[Passage]:
    """With `share`, the first event leaves half the page to the second."""
    passages, room = [], BODY_BYTES
    for stored in events:
        passage = await _passage(text, stored, offset, room // 2 if share and stored is not events[-1] else room)
        passages.append(passage)
        room -= len(passage.render(stored.event.session).encode()) + 1
        offset = 0
        if room < _LEAST_ROOM or (passage.end < passage.size and not share):
            break
    return passages


async def _passage(text: EventText, stored: Stored, offset: int, room: int) -> Passage:
    event, wanted = stored.event, room
    while True:  # A long run of backticks in the text makes for long fences.
        start, part = await text.read(stored, offset, wanted)
        passage = Passage(
            seq=event.seq, who=event.who, time=when(event.time), offset=start, size=text.size(stored), text=part
        )
        excess = len(passage.render(event.session).encode()) - room
        if excess <= 0 or wanted <= 16:
            return passage
        wanted = max(wanted // 2, wanted - excess)


def _next_page(session: Session, last: Passage, until: int) -> NextPage | None:
    if last.end < last.size:
        return NextPage(ref=str(Ref(session.handle, last.seq, until)), offset=last.end)
    return _after(session, last.seq, until)


def _after(session: Session, seq: int, until: int) -> NextPage | None:
    return NextPage(ref=str(Ref(session.handle, seq + 1, until)), offset=0) if seq < until else None


def _private_notice(seqs: list[int]) -> str:
    named = " ".join(f"#{seq}" for seq in seqs[:_MOST_NAMED]) + (" and more" if len(seqs) > _MOST_NAMED else "")
    return f"Not shown, as the user kept it from the model: {named}."
