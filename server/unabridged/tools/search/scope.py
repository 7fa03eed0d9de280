"""Where a search looks."""

from typing import Literal, NamedTuple

from unabridged.archive.read.lookup import Filter
from unabridged.archive.read.scopes import Extent, wide_scope
from unabridged.errors import BadInputError
from unabridged.events import Ref, Session
from unabridged.sessions import reach
from unabridged.sessions.caller import Found, find_session, need_session
from unabridged.sessions.context import Context
from unabridged.sessions.summaries import compactions_of, numbered
from unabridged.tools.toc import get_chapter

ScopeName = Literal["session", "project", "all"]


class Scope(NamedTuple):
    label: str
    extents: list[Extent]
    is_wide: bool
    notices: list[str]


async def find_scope(
    context: Context,
    name: str | None,
    asked: ScopeName | None,
    only: Filter,
    chapter: int | None,
    compaction: int | None,
) -> Scope:
    if (chapter or compaction) and asked in ("project", "all"):
        raise BadInputError("search: a `chapter` or `compaction` belongs to one session. Leave out `scope`.")
    found = await (need_session if asked == "session" or chapter or compaction else find_session)(context, name)
    if found and asked in (None, "session"):
        span = await _span(context, found.session, chapter, compaction)
        extents = await reach.readable_family(context, found.session)
        if span:
            extents = [extent._replace(first=span.first, last=span.last) for extent in extents[:1]]
        kin = f" and {len(extents) - 1} related session(s)" if len(extents) > 1 else ""
        return Scope(f"{span or found.session.handle}{kin}", extents, False, found.notices)
    return await _wide_scope(context, asked, found, only, is_named=bool(name))


async def _wide_scope(
    context: Context, asked: ScopeName | None, found: Found | None, only: Filter, *, is_named: bool
) -> Scope:
    notices = list(found.notices) if found else []
    if asked == "all":
        sessions = await reach.listable(context)
        if reach.is_kept_to_project(context):
            notices.append(f"Only this project was searched. {reach.HOW_TO_WIDEN}")
    else:
        sessions = await (reach.beside(context, found.session) if found and is_named else reach.of_project(context))
    if not asked:
        notices.append("No session is known, so this is the project. To search one, pass `session`.")
    extents = await wide_scope(await context.archive.reading(), sessions, only.since, only.until)
    return Scope(f"the {len(extents)} session(s) {reach.describe(sessions)}", extents, True, notices)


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
