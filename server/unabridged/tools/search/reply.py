"""What `search` answers, and how that reads."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pydantic import Field

from unabridged.replies import Reply, ReplyPart, size_of
from unabridged.sessions.listing import SessionLine
from unabridged.sessions.taken_back import LABEL


class Hit(ReplyPart):
    session: str
    seq: int
    who: str
    time: str | None
    match: Literal["exact", "near"]
    snippet: str
    offset: int  # Of the snippet in its event, as `read_event` counts.
    size: int  # Of the event, in bytes.
    about: str  # The file or command of its call.
    remark: str  # What `file` or `failed` found, or "first" for the first occurrence.
    count: int  # How many events show this snippet. It may be more where the reply has a next page.
    repeats: list[str]  # The first few others.
    quarantined: bool
    taken_back: bool
    group: str | None = None  # With `by_session`, the session that it is listed under.

    def line(self, own: str | None = None, *, dated: bool = True) -> str:
        """A ref of the caller's `own` session is bare, as on its card."""
        labels = (
            self.remark,
            LABEL if self.taken_back else "",
        )
        is_whole = len(self.snippet.encode()) >= self.size
        parts = (
            f"{'' if self.session == own else self.session}#{self.seq}",
            self.who,
            "QUARANTINED" if self.quarantined else "",
            "" if not self.about or self.about.strip("…") in self.snippet else f"«{self.about}»",
            "" if is_whole else size_of(self.size),
            *(f"[{label}]" for label in labels if label),
            self.time if dated else "",
            f"({self.count} times, also {' '.join(self.repeats)})" if self.repeats else "",
        )
        # Indented, a line of the log cannot pass for a hit.
        lines = (" ".join(line.split()) for line in self.snippet.splitlines())
        return "\n ".join([" ".join(filter(None, parts)), *filter(None, lines)])


class SearchReply(Reply):
    scope: str
    hits: list[Hit]
    sessions: list[SessionLine] = []  # With `by_session`, those that the hits are grouped under.
    complete: bool  # False if some logs have yet to be imported.
    next_offset: int | None
    # How the text is laid out.
    is_listing: bool = Field(default=False, exclude=True)
    own: str | None = Field(default=None, exclude=True)
    dated: bool = Field(default=True, exclude=True)

    def lines(self) -> Iterator[str]:
        where = "" if self.own else f" in {self.scope}"
        if self.is_listing and not self.hits:
            yield f"No such event{where}."
        elif not self.is_listing and not any(hit.match == "exact" for hit in self.hits):
            yield f"No exact match{where}."
        elif where:
            yield f"{'Events' if self.is_listing else 'Exact matches'}{where}:"
        titles = {session.id: session for session in self.sessions}
        for group, members in groupby(self.hits, lambda hit: hit.group):
            yield from [titles[group].line()] if group else []
            yield from self._hit_lines(list(members))
        if self.next_offset is not None:
            yield f"More: offset={self.next_offset}"

    def _hit_lines(self, hits: list[Hit]) -> Iterator[str]:
        for at, (match, members) in enumerate(groupby(hits, lambda hit: hit.match)):
            if match == "near" or at:
                yield "Near, by words:" if match == "near" else "Exact:"
            for hit in members:
                line = hit.line(self.own, dated=self.dated)
                yield "  " + line.replace("\n", "\n  ") if hit.group else line
