"""`toc`: a session's card and chapters, one chapter's events, or recent sessions."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from pydantic import Field

from unabridged.archive.store.compactions import list_compactions
from unabridged.archive.store.event_rows import last_summary
from unabridged.compaction.chapters import split_chapters
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Chapter, Event, Kind, Session
from unabridged.replies import BODY_BYTES, REPLY_BYTES, Reply, ReplyPart, page
from unabridged.sessions import reach
from unabridged.sessions.caller import find_session, need_session, result_limit
from unabridged.sessions.cards import make_card
from unabridged.sessions.catching_up import catch_up
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.sessions.listing import SessionLine, list_sessions
from unabridged.sessions.resume import resume_from
from unabridged.sessions.summaries import quarantined_seqs
from unabridged.sessions.taken_back import LABEL, taken_back_seqs
from unabridged.text.screen import shorten
from unabridged.tools.arguments import tool

_SESSIONS_A_PAGE = 20
_LEAST_BESIDE_CARD = 2000
_LONG_EVENT = 1000  # Characters, from which its size is worth telling.
_BRIEF_LISTING, _FULL_LISTING = (60, 2000), (100, BODY_BYTES)  # Characters of each event, and bytes of a page.


class ChapterLine(ReplyPart):
    number: int
    first: int
    last: int
    label: str
    title: str
    taken_back: Literal["all", "part"] | None = None  # Of its events.

    @property
    def heading(self) -> str:
        mark = f" [{'partly ' * (self.taken_back == 'part')}{LABEL}]" if self.taken_back else ""
        return f"{self.label}{mark}: «{self.title}»"

    def line(self) -> str:
        return f"{self.number}. #{self.first}-{self.last} {self.heading}"


class EventLine(ReplyPart):
    seq: int
    who: str
    characters: int
    start: str
    taken_back: bool = False

    def line(self) -> str:
        size = f" ({self.characters:,} chars)" if self.characters >= _LONG_EVENT else ""
        return f"#{self.seq} {self.who}{f' [{LABEL}]' * self.taken_back}: «{self.start}»{size}"


class TocReply(Reply):
    session: str | None = None
    heading: str
    card: str | None = None
    chapters: list[ChapterLine] = []
    events: list[EventLine] = []
    sessions: list[SessionLine] = []  # Recent ones, or the session's subagents.
    next_offset: int | None = None
    resumed_as: str | None = None

    def lines(self) -> Iterator[str]:
        if self.card:
            yield from (self.card, "")
        yield self.heading
        yield from map(ChapterLine.line, self.chapters)
        yield from map(EventLine.line, self.events)
        yield from (("subagent " if self.session else "") + item.line() for item in self.sessions)
        if self.chapters or (self.sessions and not self.session):
            call = f'toc(session="{self.session}", chapter=1)' if self.session else 'toc(session="ID", resume=true)'
            yield f"Next: {'open a chapter' if self.session else 'carry on from one'} with {call}"
        if self.next_offset is not None:
            yield f"More: offset={self.next_offset}"
        if self.resumed_as:
            yield f'This conversation continues it as session="{self.resumed_as}".'


@dataclass(frozen=True)
class TocRequest:
    session: str | None = None
    chapter: Annotated[int | None, Field(ge=1, description="List its events")] = None
    _: KW_ONLY
    resume: Annotated[bool, Field(description="Continue that session in this chat")] = False
    recent: Annotated[bool, Field(description="List sessions")] = False
    offset: Annotated[int, Field(ge=0, lt=2**31, description="Lines to skip")] = 0


@tool(TocRequest)
async def toc(context: Context, request: TocRequest) -> TocReply:
    """A session's whole card and its chapters, or one chapter's events. Lists sessions if none is known."""
    if request.resume and not request.session:
        raise BadInputError("`resume` needs the `session` to carry on from; toc(recent=true) lists them.")
    found = (
        None if request.recent else await (need_session if request.chapter else find_session)(context, request.session)
    )
    if found is None:
        return await _recent(context, request.offset)
    if request.chapter:
        reply = await _chapter(context, found.session, request.chapter, request.offset)
    else:
        reply = await _contents(context, found.session, request.offset)
    if request.resume:
        reply.resumed_as = (await resume_from(context, found.session)).handle
    reply.notices += found.notices
    return reply


async def chapters_of(context: Context, session: Session) -> list[Chapter]:
    """The same for every caller, so no private event gives one its title."""

    async def work_out() -> list[Chapter]:
        events = (await context.transcripts.of(session)).events
        return split_chapters([event for event in events if not event.detail.private])

    return await context.memo.get(("chapters", session.id), session, work_out)


async def get_chapter(context: Context, session: Session, number: int) -> Chapter:
    chapters = await chapters_of(context, session)
    if not 1 <= number <= len(chapters):
        raise NotFoundError(f"Session {session.handle} has {len(chapters)} chapters, so no chapter {number}. See toc.")
    return chapters[number - 1]


async def _recent(context: Context, offset: int) -> TocReply:
    notices = await catch_up(context)
    listed = await list_sessions(context, _SESSIONS_A_PAGE + 1, offset)
    shown = page(listed[:_SESSIONS_A_PAGE], SessionLine.line)
    heading = "Recent sessions:" if shown else "No sessions found."
    is_narrow = reach.is_kept_to_project(context) and not offset
    return TocReply(
        heading=heading,
        sessions=shown,
        next_offset=_next(offset, len(shown), len(listed)),
        notices=notices + ([f"Other projects' sessions are not listed. {reach.HOW_TO_WIDEN}"] if is_narrow else []),
    )


async def _contents(context: Context, session: Session, offset: int) -> TocReply:
    card = None if offset else await _latest_card(context, session)
    chapters = await _chapter_lines(context, session)
    children = map(SessionLine.of, await reach.readable_subagents(context, session))
    items: list[ChapterLine | SessionLine] = [*chapters, *children]
    shown = page(items[offset:], lambda item: "subagent " + item.line(), _room(context, card or ""))
    return TocReply(
        notices=[] if offset else await _quarantine_notice(context, session),
        session=session.handle,
        heading=f"{session.handle} has {session.events} events in {len(chapters)} chapters:",
        card=card,
        chapters=[item for item in shown if isinstance(item, ChapterLine)],
        sessions=[item for item in shown if isinstance(item, SessionLine)],
        next_offset=_next(offset, len(shown), len(items) - offset),
    )


async def _latest_card(context: Context, session: Session) -> str:
    """The last card issued, unless the session has moved on since: a successor needs today's state."""
    compactions = await list_compactions(await context.archive.reading(), session)
    last = compactions[-1] if compactions else None
    limit = result_limit(context)
    is_current = last and last.mode == "card" and last.ref.last == session.events and not last.outdated
    # A subagent or a revert moves a session on without adding an event to it.
    stands_alone = not (session.has_subagents or session.hides)
    fits = is_current and stands_alone and last and not (limit and _bytes(last.text) > limit)
    if last and fits and await reach.reads_all_before(context, session):
        return last.text
    if session.has_subagents or session.client == "codex":  # Catches up with subagents' logs that lie elsewhere.
        await load_history(context, session)

    async def work_out() -> str:
        return (await make_card(context, session)).text

    state = session, await reach.readable_family(context, session), len(compactions), limit
    return await context.memo.get(("card", session.id), state, work_out)


async def _quarantine_notice(context: Context, session: Session) -> list[str]:
    last = await last_summary(await context.archive.reading(), session)
    if last and await quarantined_seqs(context, session, {last}):
        return [f"The client's own summary, #{last}, is quarantined; `probe` says what it lost."]
    return []


def _room(context: Context, card: str) -> int:
    room = max(BODY_BYTES - _bytes(card), _LEAST_BESIDE_CARD)
    limit = result_limit(context)
    return min(room, limit - _bytes(card) - (REPLY_BYTES - BODY_BYTES)) if limit else room


async def _chapter(context: Context, session: Session, number: int, offset: int) -> TocReply:
    chapter = await get_chapter(context, session, number)
    visible = await reach.visible_events(context, session)
    events = [event for event in visible if chapter.ref.first <= event.place <= chapter.ref.last][offset:]
    taken_back = await taken_back_seqs(context, session)
    length, room = _BRIEF_LISTING if context.caller.is_model else _FULL_LISTING
    shown = page((_event_line(event, length, event.seq in taken_back) for event in events), EventLine.line, room)
    return TocReply(
        session=session.handle,
        heading=f"Chapter {number}, {chapter.ref}, {(await _chapter_lines(context, session))[number - 1].heading}",
        events=shown,
        next_offset=_next(offset, len(shown), len(events)),
    )


async def _chapter_lines(context: Context, session: Session) -> list[ChapterLine]:
    taken_back = await taken_back_seqs(context, session)

    async def work_out() -> list[ChapterLine]:
        events = (await context.transcripts.of(session)).events if taken_back else []
        shown = [event for event in events if not event.detail.private]
        return [_chapter_line(chapter, shown, taken_back) for chapter in await chapters_of(context, session)]

    return await context.memo.get(("chapter lines", session.id), (session, taken_back), work_out)


def _chapter_line(chapter: Chapter, events: list[Event], taken_back: frozenset[int]) -> ChapterLine:
    _, first, last = chapter.ref
    line = ChapterLine(number=chapter.number, first=first, last=last, label=chapter.label, title=chapter.title)
    own = [event for event in events if first <= event.place <= last]
    if any(event.seq in taken_back for event in own):
        live = [event for event in own if event.seq not in taken_back and event.kind is not Kind.INJECTED]
        line.taken_back = "part" if live else "all"
        for standing in split_chapters(live)[:1]:  # Its title must not be of the part that is gone.
            line.label, line.title = standing.label, standing.title
    return line


def _event_line(event: Event, length: int, taken_back: bool) -> EventLine:
    start = shorten(event.text, length)
    return EventLine(seq=event.seq, who=event.who, characters=len(event.text), start=start, taken_back=taken_back)


def _next(offset: int, shown: int, available: int) -> int | None:
    return offset + shown if shown < available else None


def _bytes(text: str) -> int:
    return len(text.encode())
