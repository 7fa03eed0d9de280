"""`search`: exact matches of any text, near matches for a question, or with no query, a list of events."""

import re
from functools import partial

from unabridged.archive.read.lookup import Filter, calls_of
from unabridged.events import Event, Kind, Link, Ref
from unabridged.replies import BODY_BYTES, page, read_time, when
from unabridged.search import patterns
from unabridged.search.area import SearchArea
from unabridged.search.exact import add_exact, first_occurrence
from unabridged.search.hits import Hits, Match
from unabridged.search.listing import add_listed
from unabridged.search.near import add_near
from unabridged.search.question import is_prose
from unabridged.sessions import reach
from unabridged.sessions.catching_up import STILL_IMPORTING
from unabridged.sessions.context import Context
from unabridged.sessions.listing import SessionLine, session_lines
from unabridged.sessions.summaries import quarantined_seqs
from unabridged.text.screen import screen_text, shorten
from unabridged.tools.arguments import tool
from unabridged.tools.search.reply import Hit, SearchReply
from unabridged.tools.search.request import SearchRequest
from unabridged.tools.search.scope import SearchScope, find_scope, view_session

_HITS = 10  # With no `limit`.
_HITS_FOR_A_MODEL = 4
_LISTED_PROMPTS = 50
_GROUPED_HITS, _HITS_A_SESSION = 30, 3
_MOST_REPEATS = 3  # That a hit names.
_ABOUT_LENGTH = 48  # Characters of a command or path.
_TITLE_BYTES = 300  # The most that a session's line adds to a hit.
_LEADING_CD = re.compile(r"^cd \S+ && ")


@tool(SearchRequest)
async def search(context: Context, request: SearchRequest) -> SearchReply:
    """Find exact text (flag, path, error) or a few keywords in past work. No query syntax."""
    only = Filter(
        request.kind,
        request.tool and screen_text(request.tool),
        read_time("since", request.since),
        read_time("until", request.until, whole_day=True),
        private_too=reach.is_owner(context),
    )
    scope = await find_scope(context, request, only)
    db, limit = await context.archive.reading(), request.limit or _usual_limit(context, request)
    view = partial(view_session, context, request, scope)
    area = SearchArea(context.archive, db, context.texts, scope.extents, only, view)
    matches = await _find(area, request, scope, limit)
    # Judging a summary is slow, so it is done only once one has reached the page.
    has_summary = any(match.event.kind is Kind.SUMMARY for match in matches[: request.offset + limit])
    quarantined = await _quarantined(context, matches) if has_summary else set()
    matches.sort(key=lambda match: (match.taken_back, match.event.ref in quarantined))
    hits = await _hits(area, matches[request.offset : request.offset + limit], quarantined)
    margin = " " * _TITLE_BYTES if request.by_session else ""
    hits = page(hits, lambda hit: hit.line() + margin, BODY_BYTES - len(scope.label.encode()))
    following = request.offset + len(hits)
    return SearchReply(
        scope=scope.label,
        sessions=await _group(context, hits) if request.by_session else [],
        hits=hits,
        complete=STILL_IMPORTING not in scope.notices,
        next_offset=following if following < len(matches) else None,
        notices=scope.notices,
        is_listing=_is_listing(request),
        own=scope.session.handle if scope.session and not request.session else None,
        dated=not (context.caller.is_model and scope.session) or bool(request.since or request.until),
    )


def _is_listing(request: SearchRequest) -> bool:
    return not (request.query or request.anchor)


def _usual_limit(context: Context, request: SearchRequest) -> int:
    if request.by_session:
        return _GROUPED_HITS
    if _is_listing(request) and request.kind is Kind.PROMPT:
        return _LISTED_PROMPTS
    is_history_of_file = _is_listing(request) and request.file
    return _HITS_FOR_A_MODEL if context.caller.is_model and not is_history_of_file else _HITS


async def _find(area: SearchArea, request: SearchRequest, scope: SearchScope, limit: int) -> list[Match]:
    """In their final order, up to at least one past the page."""
    hits = Hits(request.offset + limit + 1, _HITS_A_SESSION if request.by_session else None)
    if _is_listing(request):
        await add_listed(area, hits, is_wide=scope.session is None)
        return hits.ranked()
    query = screen_text(request.query) or request.query
    sought = _patterns(query, request)
    for pattern in sought:
        if not hits.enough:
            await add_exact(area, pattern, hits)
    is_crowded = hits.live > limit
    # Where one word is found, near matches would only add its other forms.
    is_phrase = is_prose(query) and (" " in query.strip() or not query.isascii())
    if area.extents and not (request.regex or request.anchor) and (not hits.live or (is_phrase and not hits.enough)):
        await add_near(area, query, hits)
    matches = hits.ranked()
    if is_crowded and scope.session and limit > 1 and (first := await first_occurrence(area, sought[0])):
        _bring_forward(matches, first, min(limit, _HITS) - 1)
    return matches


def _patterns(query: str, request: SearchRequest) -> list[patterns.Pattern]:
    if not (request.regex or request.anchor):
        return [*patterns.literals_for(query)]
    pattern = patterns.Regex(query) if request.regex else patterns.Literal(screen_text(query))
    return [patterns.InAnchor(pattern, request.anchor) if request.anchor else pattern]


def _bring_forward(matches: list[Match], first: Match, place: int) -> None:
    """Where a thing first came up often explains it, so that match ends the first page."""
    if all(match.id != first.id for match in matches[: place + 1]):
        first.remark = ", ".join(filter(None, (first.remark, "first")))
        matches[place:] = [first, *(match for match in matches[place:] if match.id != first.id)]


async def _quarantined(context: Context, matches: list[Match]) -> set[Ref]:
    failed: set[Ref] = set()
    summaries = [match.event for match in matches if match.event.kind is Kind.SUMMARY]
    for handle in {event.session for event in summaries}:
        session = await reach.named_session(context, handle)
        seqs = {event.seq for event in summaries if event.session == handle}
        failed.update(Ref(handle, seq, seq) for seq in await quarantined_seqs(context, session, seqs))
    return failed


async def _hits(area: SearchArea, matches: list[Match], quarantined: set[Ref]) -> list[Hit]:
    results = [match.id for match in matches if match.event.kind is Kind.RESULT]
    calls = await calls_of(area.db, results) if results else {}
    return [
        Hit(
            session=match.event.session,
            seq=match.event.seq,
            who=match.event.who,
            time=when(match.event.time),
            match="exact" if match.exact else "near",
            snippet=match.snippet,
            offset=match.offset,
            size=match.size,
            about=_about(calls.get(match.id, match.event)),
            remark=match.remark,
            count=1 + len(match.repeats),
            repeats=[ref.seen_from(match.event.session) for ref in match.repeats[:_MOST_REPEATS]],
            quarantined=match.event.ref in quarantined,
            taken_back=match.taken_back,
        )
        for match in matches
    ]


def _about(call: Event) -> str:
    """The start of a command, or the end of a path."""
    if call.detail.command or not call.detail.paths:
        return shorten(_LEADING_CD.sub("…", call.detail.command), _ABOUT_LENGTH)
    path, *others = call.detail.paths
    parts = " ".join(path.split()).replace("\\", "/").split("/")
    end = "/".join(parts[-3:]) if len("/".join(parts[-3:])) <= _ABOUT_LENGTH else parts[-1][-2 * _ABOUT_LENGTH :]
    return end + (f" and {len(others)} more" if others else "")


async def _group(context: Context, hits: list[Hit]) -> list[SessionLine]:
    """Sort the hits under their sessions, a subagent's under its parent's."""
    heads = {}
    for handle, session in (await reach.readable_handles(context, (hit.session for hit in hits))).items():
        while session.link is Link.SUBAGENT and session.parent:
            if not (parents := await reach.readable_handles(context, [session.parent])):
                break
            session = parents[session.parent]
        heads[handle] = session
    sessions = list({session.handle: session for session in heads.values()}.values())
    order = [session.handle for session in sessions]
    for hit in hits:
        hit.group = heads[hit.session].handle
    hits.sort(key=lambda hit: order.index(heads[hit.session].handle))
    return await session_lines(context, sessions)
