"""What `read_event` answers, and how that reads."""

from collections.abc import Iterator

from pydantic import Field

from unabridged.replies import Reply, ReplyPart, fenced, size_of
from unabridged.sessions.taken_back import LABEL


class Excerpt(ReplyPart):
    offset: int  # In bytes of UTF-8.
    text: str

    @property
    def end(self) -> int:
        return self.offset + len(self.text.encode())


class Passage(Excerpt):
    """An event, from `offset` on."""

    seq: int
    who: str
    time: str | None
    size: int  # Of the whole event, in bytes.
    later: list[Excerpt] = []  # After a gap: its tail, or the lines around further matches.
    diff: str | None = None  # For an edit. The text form shows it in place of `text`.
    taken_back: bool = False

    def render(self, session: str, *, dated: bool = True) -> str:
        is_whole = self.diff is not None or self.end - self.offset == self.size
        part = f"bytes {self.offset}-{self.end} of {self.size}" if self.offset else f"cut from {size_of(self.size)}"
        labels = (f"[{LABEL}]" if self.taken_back else "", self.time if dated else "", "" if is_whole else part)
        head = " ".join(filter(None, (f"{session}#{self.seq}", self.who, *labels)))
        return f"{head}\n{fenced(self.body())}"

    def body(self) -> str:
        if self.diff is not None:
            return self.diff
        body, end = self.text, self.end
        for excerpt in self.later:
            gap = f"[… {size_of(excerpt.offset - end)} from offset={end} …]"
            body, end = body.removesuffix("\n") + f"\n{gap}\n{excerpt.text}", excerpt.end
        return body


class NextPage(ReplyPart):
    ref: str
    offset: int
    find: str | None = Field(default=None, exclude=True)


class ReadReply(Reply):
    session: str
    events: list[Passage]
    result: Passage | None = None  # Of the command that was asked for.
    next: NextPage | None
    is_own: bool = Field(default=False, exclude=True)  # The ref was bare, and so are those of the text form.

    def lines(self) -> Iterator[str]:
        handle, minute = "" if self.is_own else self.session, None
        passages = [*self.events, *filter(None, [self.result])]
        for passage in passages:
            yield passage.render(handle, dated=not self.is_own and passage.time != minute)
            minute = passage.time
        if self.next and not any(self._is_shown_by(passage, self.next) for passage in self.events):
            ref = self.next.ref.removeprefix(self.session) if self.is_own else self.next.ref
            offset = f", offset={self.next.offset}" if self.next.offset else ""
            again = ", with the same `find`" if self.next.find else ""
            yield f'More: read_event(ref="{ref}"{offset}){again}'

    def _is_shown_by(self, passage: Passage, following: NextPage) -> bool:
        """A gap's mark, or a diff, already says how to read on."""
        is_rest = not following.find and following.ref == f"{self.session}#{passage.seq}"
        return is_rest and bool(passage.later or passage.diff)
