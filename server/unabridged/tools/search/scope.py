"""Where a search looks."""

from typing import NamedTuple

import anyio.to_thread

from unabridged.archive.read.lookup import Filter, all_of, sessions_holding, term
from unabridged.archive.read.scopes import Extent, part_of, wide_scope
from unabridged.archive.store.sessions import session_by_id
from unabridged.errors import BadInputError
from unabridged.events import History, Ref, Session
from unabridged.facts.gather import find_facts
from unabridged.facts.paths import file_name, resolve
from unabridged.search.area import SessionView
from unabridged.search.calls import CallRecord, choose_calls, record_calls
from unabridged.search.narrowing import inner_words
from unabridged.sessions import reach
from unabridged.sessions.caller import FoundSession, find_session, need_session
from unabridged.sessions.catching_up import catch_up
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.sessions.listing import project_sessions
from unabridged.sessions.summaries import compactions_of, numbered
from unabridged.sessions.taken_back import taken_back_seqs
from unabridged.tools.search.request import SearchRequest
from unabridged.tools.toc import get_chapter


class SearchScope(NamedTuple):
    label: str
    extents: list[Extent]
    session: Session | None  # None for a project or the archive.
    notices: list[str]


async def find_scope(context: Context, request: SearchRequest, only: Filter) -> SearchScope:
    is_part = bool(request.chapter or request.compaction)
    is_wide = request.scope in ("project", "all") or bool(request.project)
    if (is_part and is_wide) or (request.project and request.scope in ("session", "all")):
        raise BadInputError(
            "search: a `chapter` or `compaction` belongs to one session, and a `project` is a scope. Leave out `scope`."
        )
    needs_session = request.scope == "session" or is_part
    if not (needs_session or request.session) and (is_wide or request.by_session):
        return await _wide_scope(context, request, None, only)
    found = await (need_session if needs_session else find_session)(context, request.session)
    if found and not is_wide:
        return await _session_scope(context, request, found)
    scope = await _wide_scope(context, request, found, only)
    if not is_wide and not reach.is_owner(context):
        scope.notices.append("No session is known, so this is the project. To search one, pass `session`.")
    return scope


async def _session_scope(context: Context, request: SearchRequest, found: FoundSession) -> SearchScope:
    session = found.session
    span = await _span(context, session, request.chapter, request.compaction)
    if request.file or request.failed:  # It catches up with subagents whose logs lie apart from their parent's.
        await load_history(context, session)
        session = await session_by_id(await context.archive.reading(), session.id)
    extents = await reach.readable_family(context, session)
    if span:
        extents = [
            await part_of(await context.archive.reading(), extent, span.first, span.last) for extent in extents[:1]
        ]
    kin = f" and {len(extents) - 1} related session(s)" if len(extents) > 1 else ""
    return SearchScope(f"{span or session.handle}{kin}", extents, session, found.notices)


async def _wide_scope(
    context: Context, request: SearchRequest, named: FoundSession | None, only: Filter
) -> SearchScope:
    notices = [*(named.notices if named else []), *await catch_up(context)]
    if request.scope == "all":
        sessions = await reach.listable(context)
        if reach.is_kept_to_project(context):
            notices.append(f"Only this project was searched. {reach.HOW_TO_WIDEN}")
    elif request.project:
        sessions = await project_sessions(context, request.project)
    else:
        sessions = await (reach.beside(context, named.session) if named else reach.of_project(context))
    db = await context.archive.reading()
    extents = await wide_scope(db, sessions, only.since, only.until)
    label = f"the {len(extents)} session(s) {reach.describe(sessions)}"
    # Facts are slow to work out, and only a session that names the file can have touched it.
    if words := inner_words(f"/{file_name(resolve('', request.file))}/"):
        naming = await sessions_holding(db, all_of(map(term, words)), extents)
        extents = [extent for extent in extents if extent.session_id in naming]
    return SearchScope(label, extents, None, notices)


async def _span(context: Context, session: Session, chapter: int | None, compaction: int | None) -> Ref | None:
    spans = [(await get_chapter(context, session, chapter)).ref] if chapter else []
    if compaction:
        spans.append(numbered(await compactions_of(context, session), compaction, session).ref)
    if not spans:
        return None
    first, last = max(span.first for span in spans), min(span.last for span in spans)
    if first > last:
        raise BadInputError(f"search: chapter {chapter} and compaction {compaction} share no event. Give one of them.")
    return Ref(session.handle, first, last)


async def view_session(context: Context, request: SearchRequest, scope: SearchScope, extent: Extent) -> SessionView:
    chooses = bool(request.file or request.failed)
    if not (chooses or extent.may_hide):
        return SessionView()
    session = await session_by_id(await context.archive.reading(), extent.session_id)
    taken_back = await taken_back_seqs(context, session, scope.session)
    if not chooses:
        return SessionView(taken_back)

    async def work_out() -> list[CallRecord]:
        events = [event for event in (await context.transcripts.of(session)).events if not event.detail.private]
        # Apart, so that a pass which was taken back settles no live failure.
        branches = [[event for event in events if (event.seq in taken_back) is gone] for gone in (False, True)]
        histories = [History(session.handle, branch) for branch in branches if branch]
        return await anyio.to_thread.run_sync(lambda: [r for each in histories for r in record_calls(find_facts(each))])

    records = await context.memo.get(("calls", session.id), (session, taken_back), work_out)
    return SessionView(taken_back, choose_calls(records, request.file, failed=request.failed))
