"""The MCP server: each request, handed to the library as its caller's."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from unabridged import __version__
from unabridged.errors import ArchiveError, UnabridgedError
from unabridged.library import Library
from unabridged.mcp import prompts, resources, tools
from unabridged.sessions.caller import locate_caller
from unabridged.sessions.context import Caller

logger = logging.getLogger(__name__)

# Some clients show only the first line.
INSTRUCTIONS = """\
Use when context is filling up, after a compaction, or to carry on from an earlier session: \
it keeps the conversation verbatim and gets any detail back.
`compact` gives a card of quotes and refs. `search` and `read_event` return exact text: look it up, never guess. \
To carry on from k3f9a2, call toc(session="k3f9a2", resume=true). `session` defaults to this conversation."""

TOKEN_KEY = "unabridged.token"  # Where the ASGI scope of a request holds its token.
_MOST_COMPLETIONS = 100  # The protocol's limit.

RequestContext = ServerRequestContext[Any, Any]
Page = types.PaginatedRequestParams | None


def build_server(library: Library | Callable[[], Library], *, remote: bool = False) -> Server[Any]:
    """Where `library` is a function, each request that needs the library calls it, and answers with its error."""
    handlers = _Handlers(library if callable(library) else lambda: library, remote)
    return Server(
        "unabridged",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_completion=handlers.complete,
    )


class _Handlers:
    def __init__(self, open_library: Callable[[], Library], remote: bool) -> None:
        self.open_library, self.remote = open_library, remote

    async def answering(self, request: RequestContext, structured: bool = False) -> Library:
        client, library = request.session.client_params, self.open_library()
        token = request.request.scope[TOKEN_KEY] if request.request else None
        if self.remote and not token:
            raise MCPError(types.INVALID_REQUEST, "The request bears no token.")
        caller = Caller(client.client_info.name if client else "", request.meta or {}, token, structured=structured)
        return library.for_caller(await locate_caller(library.for_caller(caller)))

    async def list_tools(self, _: RequestContext, page: Page) -> types.ListToolsResult:
        _refuse_cursor(page)
        return types.ListToolsResult(tools=tools.list_tools())

    async def call_tool(self, request: RequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = params.arguments or {}
        with _as_protocol_errors():
            tools.check_name(params.name)
        try:
            with _logging_faults():
                library = await self.answering(request, structured=arguments.get("format") == "json")
                return await tools.call_tool(library, params.name, arguments)
        except UnabridgedError as error:  # As a result, it reaches the model, which can act on it.
            return tools.failure(error)

    async def list_resources(self, request: RequestContext, page: Page) -> types.ListResourcesResult:
        _refuse_cursor(page)
        with _as_protocol_errors():
            return types.ListResourcesResult(resources=await resources.list_resources(await self.answering(request)))

    async def list_templates(self, _: RequestContext, page: Page) -> types.ListResourceTemplatesResult:
        _refuse_cursor(page)
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def read_resource(
        self, request: RequestContext, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        with _as_protocol_errors():
            text = await resources.read_resource(await self.answering(request), params.uri)
        contents = types.TextResourceContents(uri=params.uri, text=text, mime_type=resources.MIME_TYPE)
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, _: RequestContext, page: Page) -> types.ListPromptsResult:
        _refuse_cursor(page)
        return types.ListPromptsResult(prompts=prompts.PROMPTS)

    async def get_prompt(self, _: RequestContext, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_errors():
            content = types.TextContent(type="text", text=prompts.prompt_text(params.name, params.arguments or {}))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    async def complete(self, request: RequestContext, params: types.CompleteRequestParams) -> types.CompleteResult:
        chosen = (params.context and params.context.arguments) or {}
        with _as_protocol_errors():
            values = await resources.complete(
                await self.answering(request), params.argument.name, params.argument.value, chosen.get("session")
            )
        more = len(values) > _MOST_COMPLETIONS
        return types.CompleteResult(completion=types.Completion(values=values[:_MOST_COMPLETIONS], has_more=more))


def _refuse_cursor(page: Page) -> None:
    if page and page.cursor:
        raise MCPError(types.INVALID_PARAMS, "That cursor is not this server's: each of its lists has one page.")


@contextmanager
def _logging_faults() -> Iterator[None]:
    """A caller's own mistake is no fault."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ArchiveError):
            logger.error("%s", error)
        elif not isinstance(error, UnabridgedError):
            logger.exception("A request failed.")
        raise


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    try:
        with _logging_faults():
            yield
    except UnabridgedError as error:
        code = types.INTERNAL_ERROR if isinstance(error, ArchiveError) else types.INVALID_PARAMS
        raise MCPError(code, str(error)) from error
