"""`search`: exact matches of any text, and near matches for a question."""

import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from unabridged.archive.read.lookup import Filter
from unabridged.errors import BadInputError
from unabridged.events import AnchorKind, Kind, Ref
from unabridged.replies import BODY_BYTES, Part, Reply, page, read_time, when
from unabridged.search import patterns
from unabridged.search.exact import look_up, scan
from unabridged.search.ground import Ground
from unabridged.search.hits import Hits, Match
from unabridged.search.near import add_near
from unabridged.search.question import is_prose
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.summaries import quarantined_seqs
from unabridged.text.screen import screen_text
from unabridged.text.shown import shown
from unabridged.tools.arguments import tool
from unabridged.tools.search.scope import ScopeName, find_scope

LONGEST_QUERY = 4000
_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGE_BYTES = 32 << 20  # Less text than this is scanned in about the time that a word query may take.
_MOST_REPEATS = 3  # That a hit names.
_CUT_SHORT = (
    "Older text was only looked up by words, which can miss an exact match. To scan it all, pass thorough=true."
)
# A lone surrogate stands in the archive as a replacement character, so it must in a query too.
Query = Annotated[
    str, Field(max_length=LONGEST_QUERY), BeforeValidator(lambda text: _SURROGATE.sub("\ufffd", str(text)))
]


class Hit(Part):
    session: str
    seq: int
    who: str
    time: str | None
    match: Literal["exact", "near"]
    snippet: str
    offset: int  # Of the snippet in its event, as `read_event` counts.
    count: int  # How many events show this snippet. It may be more where the reply has a next page.
    repeats: list[str]  # The first few others.
    quarantined: bool

    def line(self) -> str:
        label = "QUARANTINED" if self.quarantined else None
        count = f"({self.count} times, also {' '.join(self.repeats)})" if self.repeats else None
        head = " ".join(filter(None, (f"{self.session}#{self.seq}", self.who, label, self.time, count)))
        # Indented, a line of the log cannot pass for a hit.
        return "\n  ".join([head, *filter(str.strip, self.snippet.splitlines())])


class SearchReply(Reply):
    scope: str
    hits: list[Hit]
    complete: bool  # False if some text was not scanned.
    next_offset: int | None

    def lines(self) -> Iterator[str]:
        exact = [hit.line() for hit in self.hits if hit.match == "exact"]
        near = [hit.line() for hit in self.hits if hit.match == "near"]
        yield from [f"Exact matches in {self.scope}:", *exact] if exact else [f"No exact match in {self.scope}."]
        yield from ["Near matches, by words:", *near] if near else []
        if self.next_offset is not None:
            yield f"More: call again with offset={self.next_offset}."


@dataclass(frozen=True)
class SearchRequest:
    query: Query
    session: str | None = None
    limit: Annotated[int, Field(ge=1, le=100)] = 10
    _: KW_ONLY
    scope: ScopeName | None = None
    regex: bool = False
    kind: Kind | None = None
    tool: Annotated[str | None, Field(max_length=200)] = None
    chapter: Annotated[int | None, Field(ge=1)] = None
    compaction: Annotated[int | None, Field(ge=1)] = None
    since: Annotated[str | None, Field(description="ISO date")] = None
    until: str | None = None
    anchor: AnchorKind | None = None
    thorough: bool = False
    offset: Annotated[int, Field(ge=0, le=10_000)] = 0


@tool(SearchRequest)
async def search(context: Context, request: SearchRequest) -> SearchReply:
    """Find any exact text (flag, path, error), or ask a plain question. No query syntax."""
    if not request.query and not request.anchor:
        raise BadInputError("search: the `query` is empty. Give some text, or a question.")
    only = Filter(
        request.kind,
        request.tool and screen_text(request.tool),
        read_time("since", request.since),
        read_time("until", request.until, whole_day=True),
        private_too=reach.is_owner(context),
    )
    where = await find_scope(
        context, request.session, request.scope, only, chapter=request.chapter, compaction=request.compaction
    )
    ground = Ground(await context.archive.reading(), context.texts, where.extents, only)
    hits = Hits(request.offset + request.limit + 1)
    is_large = where.is_wide and ground.size > _LARGE_BYTES and not request.thorough
    complete = await _find(
        ground,
        screen_text(request.query) or request.query,
        hits,
        regex=request.regex,
        anchor=request.anchor,
        is_large=is_large,
    )
    found = await _with_quarantined_last(context, hits.ranked())
    listed = page(
        found[request.offset : request.offset + request.limit], Hit.line, BODY_BYTES - len(where.label.encode())
    )
    return SearchReply(
        scope=where.label,
        hits=listed,
        complete=complete,
        next_offset=request.offset + len(listed) if request.offset + len(listed) < len(found) else None,
        notices=where.notices + ([] if complete else [_CUT_SHORT]),
    )


async def _find(
    ground: Ground, query: str, hits: Hits, *, regex: bool, anchor: AnchorKind | None, is_large: bool
) -> bool:
    if regex or anchor:
        pattern = patterns.Regex(query) if regex else patterns.Literal(screen_text(query))
        return await scan(ground, patterns.InAnchor(pattern, anchor) if anchor else pattern, hits)
    complete = True
    # A query may quote a secret that the archive shows masked.
    for text in dict.fromkeys([query, shown(query) or query]):
        literal = patterns.Literal(text)
        complete &= await (look_up(ground, text, literal, hits) if is_large else scan(ground, literal, hits))
    if ground.extents and (not hits or (not hits.enough and is_prose(query))):
        await add_near(ground, query, hits)
    return complete


async def _with_quarantined_last(context: Context, matches: list[Match]) -> list[Hit]:
    failed: set[Ref] = set()
    summaries = [match.event for match in matches if match.event.kind is Kind.SUMMARY]
    for handle in {event.session for event in summaries}:
        session = await reach.named_session(context, handle)
        seqs = {event.seq for event in summaries if event.session == handle}
        failed.update(Ref(handle, seq, seq) for seq in await quarantined_seqs(context, session, seqs))
    return sorted((_hit(match, match.event.ref in failed) for match in matches), key=lambda hit: hit.quarantined)


def _hit(match: Match, quarantined: bool) -> Hit:
    event = match.event
    return Hit(
        session=event.session,
        seq=event.seq,
        who=event.who,
        time=when(event.time),
        match="exact" if match.exact else "near",
        snippet=match.snippet,
        offset=match.offset,
        count=1 + len(match.repeats),
        repeats=[ref.seen_from(event.session) for ref in match.repeats[:_MOST_REPEATS]],
        quarantined=quarantined,
    )
