"""The project's words, as types."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

# Opens every card and note that we write, so that one found in a log is known for our own.
MARK = "# unabridged "
# The whole of such an opening. A person may well begin a prompt with the mark alone.
OPENING = re.compile(
    rf"{MARK}(?:(?:card|prune|trim|contents|summary of|salvage note for) (?P<session>[a-z][0-9][0-9a-z]{{4,30}})\b"
    r'|removed\n|trim\n|trim for the requirement ")'
)


class Kind(StrEnum):
    PROMPT = "prompt"
    REPLY = "reply"
    REASONING = "reasoning"
    CALL = "call"
    RESULT = "result"
    INJECTED = "injected"  # System prompts, reminders, notices: whatever the client put there.
    SUMMARY = "summary"  # A client's compaction. Its text is empty where it cannot be read.
    NOTE = "note"  # What the agent left with `compact`.


class Act(StrEnum):
    """What a call or a note does, whatever the client names its tool."""

    RUN = "run"  # `command`
    READ = "read"  # `paths`
    EDIT = "edit"  # `paths`: written, changed or deleted
    SEARCH = "search"  # files or the web
    FETCH = "fetch"  # a page, ticket or other outside text
    POST = "post"  # a comment, ticket or pull request, sent by a tool other than the shell
    PLAN = "plan"  # the text is a plan put to the user
    SET_TODOS = "set-todos"  # `todos` is the whole list
    CHANGE_TODOS = "change-todos"  # `todos` are added, or changed by id
    ASK = "ask"  # the text is a question put to the user
    DELEGATE = "delegate"  # the text is a subagent's task
    POLL = "poll"  # looks at, feeds or stops the background `job`
    PIN = "pin"  # a note that stays on every later card
    UNPIN = "unpin"  # a note whose text is that of the pin it withdraws


class Outcome(StrEnum):
    """How a result, or a notice about a job, says that things went. None means no sign of trouble."""

    FAILED = "failed"
    REJECTED = "rejected"  # The person refused the call, so it never ran.
    INTERRUPTED = "interrupted"
    RUNNING = "running"  # It goes on in the background as `job`.


class Voice(StrEnum):
    """Who really wrote a prompt, when it is not the person."""

    AGENT = "agent"  # A parent agent, briefing a subagent.
    RELAYED = "relayed"  # Retyped by the agent in a tool call. Any kind of event can be relayed.


class TodoStatus(StrEnum):
    PENDING = "pending"
    ACTIVE = "in progress"
    DONE = "done"
    DROPPED = "dropped"


class Todo(Struct, frozen=True, array_like=True):
    text: str  # Empty in a change that leaves the text alone.
    status: TodoStatus | None = None
    id: str = ""


class Rewind(Struct, frozen=True, omit_defaults=True):
    """How the conversation turns back, just before the event that carries this. One field is set.

    A node is a record or a turn that the log can point at. `Detail.node` names it.
    """

    before: str = ""  # It goes on from just before this node.
    after: str = ""  # It goes on from the end of this node, which may lie on a branch that was left.
    turns: int = 0  # It goes on from just before this many of the newest prompts.
    withdraws: tuple[str, ...] = ()  # Only the events of these nodes go. Later ones stay.


class ModeChange(Struct, frozen=True, omit_defaults=True):
    """What the log says of the working mode from this event on. None means no news."""

    planning: bool | None = None  # The agent may only read and plan.
    goal: str | None = None  # A standing goal that the client keeps the agent at. Empty once it has ended.
    folder: str | None = None
    branch: str | None = None


class Detail(Struct, frozen=True, omit_defaults=True):
    """The meaning that a reader found in an event, beyond its text."""

    act: Act | None = None
    command: str = ""
    paths: tuple[str, ...] = ()
    todos: tuple[Todo, ...] = ()
    outcome: Outcome | None = None  # A call has one only if the model was cut off while writing it.
    job: str = ""  # A result or notice that names a job, and is not RUNNING, ends it.
    other_jobs: tuple[str, ...] = ()  # Those that it ends besides, as a wait for several subagents may.
    said: str = ""  # The person's own words inside a result: an answer, or why they refused.
    voice: Voice | None = None
    echo: bool = False  # A call of our own tools, its result, or one of our cards.
    # For a summary: how many events back its range starts and ends. None means all before it.
    replaced: tuple[int, int] | None = None
    folder: str = ""  # Where a call ran, if its arguments say.
    exit_code: int | None = None  # Of the whole command line, if the log states it.
    answers: tuple[tuple[str, str], ...] = ()  # Each question that a call put, with the person's answer.
    agent: str = ""  # The id of the subagent that a result or notice comes from.
    instructs: bool = False  # Injected text that holds the instructions of a command or skill.
    mid_turn: bool = False  # A prompt that was typed while the agent worked.
    by_person: bool = False  # A call that the person made, and not the agent.
    private: bool = False  # The person kept it from the model, so it is for the archive's owner alone.
    prints_secret: bool = False  # A result whose call asked for a secret, so a bare value in it is one.
    node: str = ""
    sends: str = ""  # The node of a prompt that was queued earlier, and joins the conversation only here.
    rewind: Rewind | None = None
    mode: ModeChange | None = None


PLAIN = Detail()


class Ref(NamedTuple):
    """A pointer to one event, or to a range of them."""

    session: str
    first: int
    last: int

    def __str__(self) -> str:
        return self.seen_from("")

    def seen_from(self, session: str) -> str:
        """The ref as a reply that names `session` prints it."""
        handle = "" if self.session == session else self.session
        return f"{handle}#{self.first}" if self.first == self.last else f"{handle}#{self.first}-{self.last}"


REF = re.compile(r"(?P<session>[a-z][0-9a-z]{5,31})?#(?P<first>[0-9]{1,9})(?:[-–]#?(?P<last>[0-9]{1,9}))?")


def parse_ref(text: str, session: str = "") -> Ref | None:
    """Read `k3f9a2#42` or `k3f9a2#40-48`. A bare `#42` belongs to `session`."""
    match = REF.fullmatch(text.strip())
    if match is None:
        return None
    return Ref(match["session"] or session, int(match["first"]), int(match["last"] or match["first"]))


def as_ranges(refs: list[Ref]) -> list[Ref]:
    """The same events, with neighbours joined."""
    ranges: list[Ref] = []
    for ref in sorted(refs):
        if ranges and ranges[-1].session == ref.session and ref.first <= ranges[-1].last + 1:
            ranges[-1] = ranges[-1]._replace(last=max(ref.last, ranges[-1].last))
        else:
            ranges.append(ref)
    return ranges


class Event(Struct, gc=False):
    """One step of a conversation. A reader gives the log's own text; the archive gives it as shown, masked."""

    kind: Kind
    text: str
    time: float | None = None  # Seconds since 1970, UTC.
    name: str = ""  # The tool of a call or result; otherwise the speaker, where the log names one.
    call_id: str = ""  # Shared by a call and its result. Logs reuse them.
    detail: Detail = PLAIN
    session: str = ""  # The handle and `seq` are given by the archive.
    seq: int = 0
    beside: int = 0  # For one that an upgrade found or moved among older events: the seq next to which it stands.

    @property
    def place(self) -> int:
        """The number under which a range counts it. Unlike `seq`, it never falls along a conversation."""
        return self.beside or self.seq

    @property
    def ref(self) -> Ref:
        return tuple.__new__(Ref, (self.session, self.seq, self.seq))  # Twice as fast as `Ref(…)`.

    @property
    def user_words(self) -> str:
        """What the person wrote here, if anything. Nothing else may be shown as the user's."""
        if self.detail.voice:
            return ""
        return self.text if self.kind is Kind.PROMPT else self.detail.said

    @property
    def who(self) -> str:
        """The label under which the event is shown."""
        label = "parent agent" if self.detail.voice is Voice.AGENT else _LABELS[self.kind]
        if self.name:
            label += " " + re.sub(r"[^\w.:-]+", "_", self.name[:64])  # A name from a log must stay one word.
        return f"{label} (supplied by the agent)" if self.detail.voice is Voice.RELAYED else label


_LABELS = {
    Kind.PROMPT: "user",
    Kind.REPLY: "agent",
    Kind.REASONING: "reasoning",
    Kind.CALL: "call",
    Kind.RESULT: "result",
    Kind.INJECTED: "injected",
    Kind.SUMMARY: "model-written summary",
    Kind.NOTE: "agent's note",
}


class Step(Struct, gc=False):
    """A call, and its result if one came."""

    call: Event
    result: Event | None = None


def pair_calls(events: Iterable[Event]) -> list[Step]:
    """Give each result to the oldest open call with its id. The next prompt closes unanswered calls.

    A prompt typed while a tool ran may stand before that tool's result, so a closed call still
    takes a result that no newer call can. Some clients write a quick result just before its call.
    """
    steps: list[Step] = []
    waiting: dict[str, list[Step]] = {}
    closed: dict[str, list[Step]] = {}
    early: dict[str, Event] = {}
    for event in events:
        if event.kind is Kind.CALL:
            steps.append(Step(event, early.pop(event.call_id, None)))  # A later result takes its place.
            waiting.setdefault(event.call_id, []).append(steps[-1])
        elif event.kind is Kind.RESULT and (calls := waiting.get(event.call_id) or closed.get(event.call_id)):
            calls.pop(0).result = event
        elif event.kind is Kind.RESULT and event.call_id:
            early[event.call_id] = event
        elif event.kind is Kind.PROMPT:
            closed.update(waiting)
            waiting, early = {}, {}
    return steps


class Link(StrEnum):
    """How a session descends from its parent."""

    SUBAGENT = "subagent"
    FORK = "fork"  # The client copied the parent's history into the child's log.
    BRANCH = "branch"  # The child holds only what came after it parted from the parent.
    REVERT = "revert"  # A branch that replaces the conversation's earlier sessions: what it left out was taken back.
    RESUME = "resume"  # The child carries on from the parent's card.


class Session(Struct, frozen=True):
    id: int  # Its row in the archive. Callers see only the handle.
    handle: str
    client: str
    project: str  # The recorded working folder; empty where the log has none.
    title: str
    events: int  # The highest seq.
    started: float | None
    updated: float | None
    parent: str | None
    parent_seq: int  # The last of the parent's events that came before this session.
    revision: int  # Rises when its derived text changes, so that caches know.
    size: int  # Of its shown text, in bytes.
    has_subagents: bool
    link: Link | None = None
    forgotten: bool = False
    hides: bool = False  # Some of its events may be private or taken back.


class Chapter(Struct, frozen=True):
    number: int  # Counts from 1 within its session.
    ref: Ref
    title: str  # Quoted from the log, on one line.
    label: str  # Whose words the title is, such as "user" or "commit".


class AnchorKind(StrEnum):
    UUID = "uuid"
    EMAIL = "email"
    COMMIT = "commit"
    TICKET = "ticket"
    URL = "url"
    ADDRESS = "address"  # IPv4, IPv6 or host:port
    PATH = "path"
    FILE = "file"
    ERROR = "error"
    FLAG = "flag"
    ENV = "env"
    CONFIG = "config"
    VERSION = "version"
    SYMBOL = "symbol"
    LITERAL = "literal"  # Anything else in backticks.


class Anchor(Struct, gc=False):
    value: str
    kind: AnchorKind
    session: str
    seqs: list[int]  # The events that hold it, rising.


class History(Struct, frozen=True):
    """All that led up to a session's present, ancestors first. Nothing private is in it."""

    session: str
    events: list[Event]  # The live branch: the conversation as it now stands.
    taken_back: list[Event] = []  # Rewound, edited away or withdrawn.
    subagents: "dict[Ref, History]" = {}  # By the call that briefed each, whether live or taken back.


class Compaction(Struct):
    """The stored record of one card, prune, trim or summary."""

    ref: Ref  # What it replaced.
    mode: str  # card, prune, trim, summary, or client for a client's own summary.
    text: str
    tokens_before: int
    tokens_after: int
    time: float | None = None
    summary_seq: int | None = None  # The event that holds a client's summary.
    verdict: bytes | None = None  # The audit's findings, as JSON.
    detail: bytes | None = None  # What its mode needs to remember, as JSON.
    number: int = 0  # Counts from 1 within its session; given by the archive.
    outdated: bool = False  # It was made from an older reading of the log, so its text and verdict may mislead.
