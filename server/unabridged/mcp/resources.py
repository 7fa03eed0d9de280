"""Tables of contents, chapters and events as resources. A page that has a sequel ends with its URI."""

import re

from mcp_types import Resource, ResourceTemplate

from unabridged.errors import NotFoundError
from unabridged.library import Library
from unabridged.sessions.caller import need_session
from unabridged.tools.read_event.tool import WHOLE_PAGE
from unabridged.tools.toc import chapters_of, get_chapter

MIME_TYPE = "text/plain"
TEMPLATES = [
    ResourceTemplate(name=name, uri_template=f"unabridged://{{session}}/{path}", description=about, mime_type=MIME_TYPE)
    for name, path, about in (
        ("toc", "toc", "A session's card and chapters"),
        ("chapter", "chapters/{n}", "A chapter's full text, paged"),
        ("event", "events/{seq}", "An event's exact text, paged"),
    )
]
_URI = re.compile(
    r"unabridged://(?P<session>[\w-]+)/(?:toc|chapters/(?P<chapter>\d{1,9})|events/(?P<events>[\d-]{1,19}))"
    r"(?:\?offset=(?P<offset>\d{1,12}))?",
    re.ASCII,
)
_LISTED_SESSIONS = 20
_LISTED_CHAPTERS = 30


async def list_resources(library: Library) -> list[Resource]:
    """Recent sessions, and the last chapters of the newest."""
    sessions = await library.sessions(_LISTED_SESSIONS)
    named = [(f"{session.id}/toc", session.title) for session in sessions]
    for session in sessions[:1]:
        chapters = await chapters_of(library, (await need_session(library, session.id)).session)
        named += [(f"{session.id}/chapters/{each.number}", each.title) for each in chapters[-_LISTED_CHAPTERS:]]
    return [
        Resource(uri=f"unabridged://{name}", name=name, title=title or None, mime_type=MIME_TYPE)
        for name, title in named
    ]


async def read_resource(library: Library, uri: str) -> str:
    match = _URI.fullmatch(uri)
    if match is None:
        forms = ", ".join(template.uri_template for template in TEMPLATES)
        raise NotFoundError(f"There is no resource {uri[:200]!r}. The forms are {forms}.")
    handle, offset = match["session"], int(match["offset"] or 0)
    if match["chapter"]:
        chapter = await get_chapter(library, (await need_session(library, handle)).session, int(match["chapter"]))
        return await _events(library, str(chapter.ref), offset)
    if match["events"]:
        return await _events(library, f"{handle}#{match['events']}", offset)
    reply = await library.toc(handle, offset=offset)
    following, reply.next_offset = reply.next_offset, None
    return reply.render() + (f"\nMore: unabridged://{handle}/toc?offset={following}" if following else "")


async def _events(library: Library, ref: str, offset: int) -> str:
    reply = await library.read_event(ref, offset=offset, budget=WHOLE_PAGE)
    following, reply.next = reply.next, None
    if following is None:
        return reply.render()
    return f"{reply.render()}\nMore: unabridged://{following.ref.replace('#', '/events/')}?offset={following.offset}"


async def complete(library: Library, argument: str, typed: str, handle: str | None) -> list[str]:
    """Values for an argument of a template or prompt. `handle` is the session already chosen."""
    if argument == "session":
        values = [session.id for session in await library.sessions(1000)]
    elif handle and argument in ("n", "seq"):
        session = (await need_session(library, handle)).session
        count = session.events if argument == "seq" else len(await chapters_of(library, session))
        values = list(map(str, range(1, count + 1)))
    else:
        values = []
    return [value for value in values if value.startswith(typed)]
