"""The MCP server: each request, handed to the library as its caller's."""

from collections.abc import Iterator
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
from unabridged.sessions.context import Caller

# Some clients show only the first line.
INSTRUCTIONS = """\
Use when context is filling up, after a compaction, or to carry on from an earlier session: \
it keeps the conversation verbatim and gets any detail back.
`compact` gives a card of quotes and refs. `search` and `read_event` return exact text: look it up, never guess. \
To carry on from k3f9a2, call toc(session="k3f9a2", resume=true). `session` defaults to this conversation."""

_MOST_COMPLETIONS = 100  # The protocol's limit.

Request = ServerRequestContext[Any, Any]


def build_server(library: Library, *, remote: bool = False) -> Server[Any]:
    handlers = _Handlers(library, remote)
    server: Server[Any] = Server(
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
    server.middleware.clear()  # The SDK's tracing would only cost time: nothing about a call is to leave the machine.
    return server


class _Handlers:
    def __init__(self, library: Library, remote: bool) -> None:
        self.library, self.remote = library, remote

    def answering(self, request: Request, structured: bool = False) -> Library:
        client = request.session.client_params
        name = client.client_info.name if client else ""
        return self.library.for_caller(Caller(name, request.meta or {}, self.remote, structured=structured))

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools.list_tools())

    async def call_tool(self, request: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = params.arguments or {}
        library = self.answering(request, structured=arguments.get("format") == "json")
        return await tools.call_tool(library, params.name, arguments)

    async def list_resources(self, request: Request, _: object) -> types.ListResourcesResult:
        with _as_protocol_errors():
            return types.ListResourcesResult(resources=await resources.list_resources(self.answering(request)))

    async def list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def read_resource(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        with _as_protocol_errors():
            text = await resources.read_resource(self.answering(request), params.uri)
        contents = types.TextResourceContents(uri=params.uri, text=text, mime_type=resources.MIME_TYPE)
        return types.ReadResourceResult(contents=[contents])

    async def list_prompts(self, *_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=prompts.PROMPTS)

    async def get_prompt(self, _: Request, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_errors():
            content = types.TextContent(type="text", text=prompts.prompt_text(params.name, params.arguments or {}))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    async def complete(self, request: Request, params: types.CompleteRequestParams) -> types.CompleteResult:
        chosen = (params.context and params.context.arguments) or {}
        with _as_protocol_errors():
            values = await resources.complete(
                self.answering(request), params.argument.name, params.argument.value, chosen.get("session")
            )
        more = len(values) > _MOST_COMPLETIONS
        return types.CompleteResult(completion=types.Completion(values=values[:_MOST_COMPLETIONS], has_more=more))


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    try:
        yield
    except UnabridgedError as error:
        code = types.INTERNAL_ERROR if isinstance(error, ArchiveError) else types.INVALID_PARAMS
        raise MCPError(code, str(error)) from error
