"""`read_event`: the exact text of an event or a range, within a budget."""

from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import Field

from unabridged.archive.read.lookup import PAIR_DISTANCE, placed_within
from unabridged.archive.store.compression import damaged
from unabridged.archive.store.event_rows import StoredEvent, events_around, in_order, stored_events
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Act, Kind, Ref, Session, pair_calls, parse_ref
from unabridged.replies import BODY_BYTES, REPLY_BYTES
from unabridged.sessions import reach
from unabridged.sessions.caller import find_session, need_session
from unabridged.sessions.context import Context
from unabridged.sessions.taken_back import taken_back_seqs
from unabridged.text.tokens import count_tokens
from unabridged.tools.arguments import Query, tool
from unabridged.tools.read_event.event_text import MOST_FOUND, EventText, Occurrence
from unabridged.tools.read_event.passages import Cutter
from unabridged.tools.read_event.reply import NextPage, Passage, ReadReply

WHOLE_PAGE = REPLY_BYTES  # A budget that no page reaches, since a token is at least a byte.
_BUDGET_FOR_A_MODEL = 300
_WHOLE_FOR_A_MODEL = 1200  # Bytes. Cutting less than this would save too little for the second call that it risks.
_LEAST_BUDGET = 50
_MOST_BYTES_A_TOKEN = 6
_LEAST_ROOM = 40
_ROOM_IF_NOT_FOUND = 160
_MOST_EVENTS = 200
_MOST_NAMED = 8


@dataclass(frozen=True)
class ReadRequest:
    ref: Annotated[str, Field(description="#42, #40-48, or another session's k3f9a2#42")]
    offset: Annotated[int | None, Field(description="Byte to start at; negative counts from the end")] = None
    _: KW_ONLY
    find: Annotated[Query, Field(description="Show the lines around each match")] = ""
    budget: Annotated[int | None, Field(ge=_LEAST_BUDGET, description="Most tokens; default about 300")] = None
    pair: Annotated[bool, Field(description="Any call with its result")] = False


@tool(ReadRequest)
async def read_event(context: Context, request: ReadRequest) -> ReadReply:
    """The exact text of an event or range. A long one shows its head and tail, a command its result."""
    session, span, notices = await resolve_ref(context, request.ref)
    asked = await _asked_for(context, request, session, span)
    events = [each for each in asked if reach.may_see(context, each.event)]
    if private := [each.event.seq for each in asked if not reach.may_see(context, each.event)]:
        notices = [*notices, _private_notice(private)]
    is_own = request.ref.strip().startswith("#")
    reply = ReadReply(session=session.handle, events=[], next=None, notices=notices, is_own=is_own)
    if not events:
        reply.next = _after(session, private[-1], span.last)
        return reply
    cutter = Cutter(await EventText.open(context, session, events), await taken_back_seqs(context, session))
    offset = _start(cutter, events[0], request.offset if events[0] is asked[0] else request.offset and 0)
    is_short = len(events) <= 2 and sum(map(cutter.text.size, events)) - offset <= _WHOLE_FOR_A_MODEL
    budget = request.budget or (_BUDGET_FOR_A_MODEL if context.caller.is_model and not is_short else WHOLE_PAGE)
    reading = _ReplyFiller(request, reply, session, span, events, cutter, offset)
    if request.find and (found := await cutter.text.find(events, offset, request.find)):
        return await _fit(lambda room: reading.matches(found, room), budget)
    if request.find:
        reply.notices.append(f"{request.find[:80]!r} is not in {span}" + (" after that offset." if offset else "."))
        if not context.caller.structured:
            return reply
        return await _fit(lambda room: reading.pages(min(room, _ROOM_IF_NOT_FOUND)), budget)
    has_partner = len(events) == 2 and span.first == span.last
    # A program that gives no budget gets pages that add up to the whole range.
    shares = request.offset is None and (request.budget or not context.caller.structured)
    return await _fit(reading.shares if shares or (has_partner and not offset) else reading.pages, budget)


async def resolve_ref(context: Context, text: str) -> tuple[Session, Ref, list[str]]:
    """The ref's session, the ref checked against it, and any notices. A bare ref is of the caller's own session."""
    ref = parse_ref(text)
    found = ref and await (need_session if ref.session else find_session)(context, ref.session)
    if ref is None or not found:
        raise BadInputError(f"{text[:80]!r} is not a whole ref. Write the session, # and the event, as in k3f9a2#42.")
    session, notices = found
    ref = ref._replace(session=session.handle)
    if not 1 <= ref.first <= ref.last <= session.events:
        raise NotFoundError(f"{ref} is out of range: {session.handle} has events 1 to {session.events}. See toc.")
    return session, ref, notices


async def _asked_for(context: Context, request: ReadRequest, session: Session, span: Ref) -> list[StoredEvent]:
    db = await context.archive.reading()
    events = await stored_events(db, session, span.first, span.last, -1 if request.find else _MOST_EVENTS)
    if not events or events[0].event.seq != span.first:
        raise damaged(f"{session.handle}#{span.first} is missing")
    if request.pair and span.first != span.last:
        raise BadInputError(f"read_event: `pair` takes one event, such as {session.handle}#{span.first}.")
    if span.first != span.last:
        for found in await placed_within(db, session, span.first, events[-1].event.seq):
            before = (at for at, each in enumerate(events) if at and each.position > found.position)
            events.insert(next(before, len(events)), found)  # Never first: `offset` is of the event that was named.
        return events
    event = events[0].event
    is_command = event.kind is Kind.CALL and event.detail.act is Act.RUN
    if not (request.pair or (is_command and request.offset is None)):
        return events
    around = {each.event.seq: each for each in await events_around(db, session, span.first, PAIR_DISTANCE)}
    for step in pair_calls(in_order(list(around.values()))):
        if step.result and span.first in (step.call.seq, step.result.seq):
            return [around[step.call.seq], around[step.result.seq]]
    return events


def _start(cutter: Cutter, first: StoredEvent, offset: int | None) -> int:
    size = cutter.text.size(first)
    if offset and offset > size:
        raise BadInputError(f"The offset {offset} is past the end of {first.event.ref}, which has {size} bytes.")
    return max(0, size + offset) if offset and offset < 0 else offset or 0


async def _fit(fill: Callable[[int], Awaitable[ReadReply]], budget: int) -> ReadReply:
    """The fullest reply whose text is within the budget and a page. `fill` takes a room in bytes."""
    room = min(BODY_BYTES, budget * _MOST_BYTES_A_TOKEN)
    while True:
        reply = await fill(room)
        text = reply.render()
        size = len(text.encode())
        excess = max(size / REPLY_BYTES, count_tokens(text) / budget if budget < min(size, WHOLE_PAGE) else 0)
        if excess <= 1 or room <= _LEAST_ROOM:
            return reply
        room = int(0.97 * min(room, size) / excess)


@dataclass
class _ReplyFiller:
    """The three ways to fill a reply."""

    request: ReadRequest
    empty: ReadReply
    session: Session
    span: Ref
    events: list[StoredEvent]
    cutter: Cutter
    offset: int

    async def pages(self, room: int) -> ReadReply:
        outline = self.request.offset is None and not self.request.find
        passages = await self.cutter.in_sequence(self.events, self.offset, room, outline=outline)
        return self._reply(passages, self._next_page(passages))

    async def shares(self, room: int) -> ReadReply:
        passages = await self.cutter.sharing(self.events, room)
        if self.span.first == self.span.last and len(passages) == 2 and not self.request.pair:
            return self._reply(passages[:1], self._next_page(passages[:1]), result=passages[1])
        return self._reply(passages, self._next_page(passages, within=len(passages) == len(self.events)))

    async def matches(self, found: list[Occurrence], room: int) -> ReadReply:
        passages, left_out = await self.cutter.around(self.events, found, room)
        left_out = left_out or (found[MOST_FOUND - 1] if len(found) >= MOST_FOUND else None)
        if left_out is None:
            return self._reply(passages, None)
        seq = self.events[left_out.event].event.seq
        rest = Ref(self.session.handle, seq, max(seq, self.span.last) if seq >= self.span.first else seq)
        return self._reply(passages, NextPage(ref=str(rest), offset=left_out.start, find=self.request.find))

    def _next_page(self, passages: list[Passage], *, within: bool = True) -> NextPage | None:
        """`within` the last event if that is cut, and otherwise after it."""
        last, is_range = passages[-1], self.span.first < self.span.last
        numbered = [each.seq for each in passages if not is_range or self.span.first <= each.seq <= self.span.last]
        if within and last.end < last.size and last.seq in numbered:
            return NextPage(ref=str(Ref(self.session.handle, last.seq, max(last.seq, self.span.last))), offset=last.end)
        return _after(self.session, max(numbered, default=self.span.last), self.span.last)

    def _reply(self, passages: list[Passage], following: NextPage | None, result: Passage | None = None) -> ReadReply:
        # A later page, which starts at a seq, would not reach events that an upgrade placed before that.
        resumed = parse_ref(following.ref) if following and not following.find else None
        stop = resumed.first if resumed else self.span.last + 1
        passed = [each.event for each in self.events[len(passages) :] if not self.request.find and not result]
        missed = [f"#{event.seq}" for event in passed if event.beside and event.beside < stop]
        notices = self.empty.notices + ([f"Also here: {' '.join(missed[:_MOST_NAMED])}."] if missed else [])
        return self.empty.model_copy(
            update={"events": passages, "next": following, "result": result, "notices": notices}
        )


def _after(session: Session, seq: int, until: int) -> NextPage | None:
    return NextPage(ref=str(Ref(session.handle, seq + 1, until)), offset=0) if seq < until else None


def _private_notice(seqs: list[int]) -> str:
    named = " ".join(f"#{seq}" for seq in seqs[:_MOST_NAMED]) + (" and more" if len(seqs) > _MOST_NAMED else "")
    return f"Not shown, as the user kept it from the model: {named}."
