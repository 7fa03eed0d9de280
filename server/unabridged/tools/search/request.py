"""What `search` is asked."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from unabridged.events import AnchorKind, Kind
from unabridged.tools.arguments import Query


@dataclass(frozen=True)
class SearchRequest:
    query: Annotated[Query, Field(description="Omit to list, newest first")] = ""
    session: Annotated[str | None, Field(description="Default: this one")] = None
    limit: Annotated[int | None, Field(ge=1, le=100, description="Most hits")] = None
    _: KW_ONLY
    scope: Literal["session", "project", "all"] | None = None
    regex: Annotated[bool, Field(description="Query is RE2")] = False
    kind: Annotated[Kind | None, Field(description="prompt: the user's words")] = None
    file: Annotated[Query, Field(description="Only this file's reads and changes")] = ""
    failed: Annotated[bool, Field(description="Only failed tests and calls")] = False
    tool: Annotated[str | None, Field(max_length=200, description="Only this tool's calls")] = None
    chapter: Annotated[int | None, Field(ge=1, description="Only this chapter")] = None
    compaction: Annotated[int | None, Field(ge=1, description="Only what it replaced")] = None
    since: Annotated[str | None, Field(description="ISO date, or 7d")] = None
    until: Annotated[str | None, Field(description="Inclusive")] = None
    anchor: Annotated[AnchorKind | None, Field(description="Only within such literals")] = None
    by_session: Annotated[bool, Field(description="Group the project's hits")] = False
    offset: Annotated[int, Field(ge=0, le=10_000, description="Hits to skip")] = 0
    # The rest are accepted, and left out of `tools/list`.
    project: Annotated[Query, SkipJsonSchema(), Field(description="Search this project, by name or path")] = ""
    thorough: Annotated[bool, SkipJsonSchema(), Field(description="No effect: every search is complete")] = False
