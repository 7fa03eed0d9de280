"""The page's server. Its documents are empty frames: all that comes from the archive is under /api/."""

from collections.abc import Awaitable, Callable

import anyio.to_thread
import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from unabridged import web
from unabridged.errors import ArchiveError, BadInputError, NotFoundError, UnabridgedError
from unabridged.library import Library
from unabridged.page.access import HOST, Access
from unabridged.page.catalogue import load_catalogue
from unabridged.page.compactions import account_for, list_all
from unabridged.page.excerpts import STRETCH, first_stretches, row_of, stretch_of
from unabridged.page.overview import load_overview
from unabridged.page.render import render, render_document, render_overview
from unabridged.page.timeline import Timeline, Timelines
from unabridged.search.patterns import Literal, literals_for
from unabridged.sessions.caller import need_session
from unabridged.sessions.cards import make_card
from unabridged.text.screen import screen_text
from unabridged.tools.arguments import LONGEST_QUERY

_HITS_AT_ONCE = 25


async def serve_page(library: Library, port: int, announce: Callable[[Access], None]) -> None:
    """`announce` is called once the port is open."""
    await library.archive.reading()  # A bad archive should stop the server now.
    with web.listen(HOST, port) as listener:
        access = Access(listener.getsockname()[1])
        announce(access)
        await web.serve(access.guard(_app(Answers(library, access.token))), listener)


class Answers:
    """One method for each address under /api/."""

    def __init__(self, library: Library, token: str) -> None:
        self._library, self._token = library, token
        self._timelines = Timelines(library)

    async def token(self, _: Request) -> object:
        return self._token

    async def projects(self, _: Request) -> object:
        notices = await self._library.catch_up()
        return render("projects", notices=notices, catalogue=await load_catalogue(self._library))

    async def search(self, request: Request) -> object:
        query, session = request.query_params.get("q", ""), request.query_params.get("session")
        reply = await self._library.search(
            query,
            session,
            _HITS_AT_ONCE,
            scope="session" if session else "all",
            by_session=not session,
            offset=_number(request, "offset"),
        )
        return render("hits", reply=reply, query=query, session=session, catalogue=await load_catalogue(self._library))

    async def opening(self, request: Request) -> object:
        """Asked for once as the page loads, so this is where the session catches up with its log."""
        session, notices = await need_session(self._library, request.path_params["session"])
        timeline, catalogue = await self._timeline(request), await load_catalogue(self._library)
        return {
            "handle": session.handle,
            "header": render("header", timeline=timeline, notices=notices, catalogue=catalogue, left_out=None),
            "ids": timeline.ids,
        }

    async def overview(self, request: Request) -> object:
        timeline = await self._timeline(request)
        return render_overview(timeline, await load_overview(timeline))

    async def part(self, request: Request) -> object:
        timeline, key = await self._timeline(request), request.query_params.get("key")
        if key == "preview":
            return render("preview", timeline=timeline, card=await make_card(self._library, timeline.session))
        listed = next((each for each in await list_all(timeline) if each.key == key), None)
        if listed is None:
            raise NotFoundError("The session has no such compaction. Load the page again.")
        if not (listed.is_clients and listed.key in timeline.accounts):
            account = await account_for(timeline, listed)
            timeline.accounts[listed.key] = render("compaction", timeline=timeline, account=account)
        return timeline.accounts[listed.key]

    async def matches(self, request: Request) -> object:
        timeline, phrase = await self._timeline(request), _phrase(request)
        ids = await anyio.to_thread.run_sync(timeline.holding, phrase) if phrase else timeline.ids
        kind = request.query_params.get("kind")
        return [each for each in ids if timeline.by_id[each].kind == kind] if kind else ids

    async def rows(self, request: Request) -> object:
        timeline, phrase = await self._timeline(request), _phrase(request)
        return [row_of(timeline, timeline.event(each), phrase) for each in request.query_params.get("ids", "").split()]

    async def text(self, request: Request) -> object:
        timeline = await self._timeline(request)
        event = timeline.event(request.query_params.get("id", ""))
        if "start" not in request.query_params:
            return first_stretches(timeline, event, _phrase(request))
        start = _number(request, "start")
        return [stretch_of(timeline, event, start, min(_number(request, "end"), start + STRETCH))]

    async def _timeline(self, request: Request) -> Timeline:
        return await self._timelines.of(request.path_params["session"])


def _app(answers: Answers) -> Starlette:
    of_archive = answers.token, answers.projects, answers.search
    of_session = answers.opening, answers.overview, answers.part, answers.matches, answers.rows, answers.text
    routes = [
        Route("/", _document("archive")),
        Route("/sessions/{session}", _document("session")),
        *(Route(f"/api/{each.__name__}", _as_json(each)) for each in of_archive),
        *(Route(f"/api/sessions/{{session}}/{each.__name__}", _as_json(each)) for each in of_session),
    ]
    return Starlette(routes=routes, exception_handlers={UnabridgedError: _error})


def _document(template: str) -> Callable[[Request], Response]:
    return lambda _: HTMLResponse(render_document(template, served=True))


def _as_json(answer: Callable[[Request], Awaitable[object]]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return Response(msgspec.json.encode(await answer(request)), media_type="application/json")

    return endpoint


def _error(_: Request, error: Exception) -> Response:
    status = 404 if isinstance(error, NotFoundError) else 503 if isinstance(error, ArchiveError) else 400
    return PlainTextResponse(str(error), status)


def _phrase(request: Request) -> list[Literal]:
    text = request.query_params.get("q", "")
    if len(text) > LONGEST_QUERY:
        raise BadInputError(f"The text to find is longer than {LONGEST_QUERY:,} characters. Give a part of it.")
    return literals_for(text) if (text := screen_text(text)) else []


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "0")
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise BadInputError(f"`{name}` must be a whole number, not {text[:20]!r}.")
    return int(text)
