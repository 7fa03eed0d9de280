"""The six tools, as the protocol lists and calls them."""

import inspect
from typing import Any

from mcp_types import CallToolResult, TextContent, Tool, ToolAnnotations

from unabridged.errors import BadInputError, UnabridgedError
from unabridged.library import Library
from unabridged.replies import Reply
from unabridged.tools.arguments import ToolFunction, arguments_model

TOOLS: dict[str, ToolFunction] = {
    "compact": Library.compact,
    "toc": Library.toc,
    "read_event": Library.read_event,
    "search": Library.search,
    "probe": Library.probe,
    "questions": Library.questions,
}
_WRITERS = {"compact", "toc", "probe"}  # `toc` links a session that it resumes; `probe` records a summary.
# Claude Code defers other tools until they are asked for. These are what a card tells the model to call.
_ALWAYS_LOADED = {"search", "read_event"}
_FORMATS = ("text", "json")
# The tools enforce bounds and explain them when they are broken; in every prompt they would only cost tokens.
_UNPUBLISHED = {"title", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"}


def list_tools() -> list[Tool]:
    return [
        Tool(
            name=name,
            description=inspect.getdoc(function),
            input_schema=input_schema(function),
            annotations=_annotations(name),
            _meta={"anthropic/alwaysLoad": True} if name in _ALWAYS_LOADED else None,
        )
        for name, function in TOOLS.items()
    ]


def input_schema(function: ToolFunction) -> dict[str, Any]:
    full = arguments_model(function).model_json_schema()
    properties = {name: _lean(schema, full.get("$defs", {})) for name, schema in full["properties"].items()}
    properties["format"] = {"type": "string", "enum": list(_FORMATS)}
    return {"type": "object", "properties": properties} | ({"required": full["required"]} if "required" in full else {})


def _lean(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """A property without its title, bounds, null union or empty default."""
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        schema = options[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    if "$ref" in schema:  # Not every client follows references.
        schema = {"type": "string", "enum": definitions[schema["$ref"].rpartition("/")[2]]["enum"]}
    return {key: value for key, value in schema.items() if key not in _UNPUBLISHED and (value or key != "default")}


def _annotations(name: str) -> ToolAnnotations:
    # Codex runs a tool unasked only if it is read-only, or neither destructive nor open-world.
    if name in _WRITERS:
        return ToolAnnotations(destructive_hint=False, open_world_hint=False)
    return ToolAnnotations(read_only_hint=True, open_world_hint=False)


def check_name(name: str) -> None:
    if name not in TOOLS:
        raise BadInputError(f"There is no tool {name[:80]!r}. The tools are {', '.join(TOOLS)}.")


async def call_tool(library: Library, name: str, arguments: dict[str, Any]) -> CallToolResult:
    form = arguments.get("format") or "text"
    if form not in _FORMATS:
        raise BadInputError(f'{name}: bad `format`: it is "text" or "json".')
    reply: Reply = await TOOLS[name](library, **{k: v for k, v in arguments.items() if k != "format"})
    if form == "json":
        return CallToolResult(
            content=[_text(reply.model_dump_json())], structured_content=reply.model_dump(mode="json")
        )
    return CallToolResult(content=[_text(reply.render())])


def failure(error: UnabridgedError) -> CallToolResult:
    return CallToolResult(content=[_text(str(error))], is_error=True)


def _text(text: str) -> TextContent:
    return TextContent(type="text", text=text)
