"""The facts of a conversation. Each has its evidence, and says how it stands now.

Every list is in order of time. `at` is an index into the live events: where the fact took its place in the
conversation. A subagent's facts have the index that its parent had reached at the time.
"""

from enum import StrEnum

from msgspec import Struct

from unabridged.events import Event, History, Todo
from unabridged.facts.actions import Action


class RequestStatus(StrEnum):
    OPEN = "open"  # No reply has ended its turn yet.
    ANSWERED = "answered"  # One has. That does not show that the work is done.
    SUPERSEDED = "superseded"  # Its turn was broken off, and another request followed.


class Request(Struct, frozen=True):
    """A prompt, or a command or skill that carries instructions."""

    at: int
    event: Event
    status: RequestStatus
    is_aside: bool = False  # Typed in mid-turn, so the request before it stays the task.
    instructions: tuple[Event, ...] = ()  # Of the command or skill that it calls.
    answers: Event | None = None  # The reply that it plainly answers, as "yes" does a question.
    ending: Event | None = None  # The reply after which its turn has no step. At the log's end, more may follow.


class Revocation(Struct, frozen=True):
    event: Event
    text: str  # A sentence of it, word for word.


class Rule(Struct, frozen=True):
    """A sentence that binds later work: the person's, or from a skill or an approved plan."""

    at: int
    event: Event
    text: str
    is_explicit: bool = True  # It says "never", "always" or the like. Otherwise only its form suggests a rule.
    revoked_by: tuple[Revocation, ...] = ()  # Later words of the person's that lift or change it, or may.


class CheckKind(StrEnum):
    TEST = "test"
    LINT = "lint"
    BUILD = "build"


class Check(Struct, frozen=True):
    """One run of tests, a linter or a build."""

    action: Action
    kind: CheckKind
    command: str  # As typed, with its `cd`, variables and filter. Each cut is marked with "…".
    passed: bool | None  # None where no verdict was seen.
    evidence: tuple[str, ...]  # The lines of output that say so.
    covered_by: "Check | None" = None  # A later run, with a verdict, that ran all that this one did.
    folder: str = ""  # Where it ran.


class Failure(Struct, frozen=True):
    """A command, edit, post or other call that failed. Checks have their own type."""

    action: Action
    command: str  # As for a check. Empty for a tool other than the shell.
    evidence: tuple[str, ...]
    settled_by: Action | None = None  # The later call that did the same thing and worked.
    retried_by: Action | None = None  # A later call much like it that gave no error. A guess: it only ranks.


class Commit(Struct, frozen=True):
    action: Action
    sha: str  # Empty when it was not shown.
    subject: str
    branch: str
    pushed_by: Action | None = None  # A later push of that branch.
    undone_by: Action | None = None  # A later reset, amend or rebase, which may have replaced it.
    is_undone: bool = False  # The log shows that it did.
    pushed_with: str = ""  # The branch that was pushed, if that was a later one made from its own.
    outdated_at: Action | None = None  # A later `git log` that lists, above it, commits not seen being made.


class Push(Struct, frozen=True):
    action: Action
    line: str  # Git's own line on what moved, if it was shown.


class FileChange(Struct, frozen=True):
    """The last change of one file, by a tool or by the shell."""

    action: Action
    path: str
    is_removal: bool = False
    committed_by: Commit | None = None  # Only where the log shows that the commit took this file.
    undone_by: Action | None = None  # A later checkout, restore, reset or stash, which may have put it back.
    spelled: str = ""  # The path as the call has it.
    is_undone: bool = False  # The log shows that `undone_by` did put it back.
    clean_at: Action | None = None  # A later `git status` that shows no change left in it.
    others_commit_at: Action | None = None  # A later look at a commit that the agent did not make, which may hold it.
    is_scratch: bool = False  # A temporary file, or one of the client's own, such as a plan.


class Post(Struct, frozen=True):
    """A comment, ticket or pull request that was sent."""

    action: Action
    target: str  # How it was sent, such as `gh pr comment 12`; empty for a tool other than the shell.
    text: str  # Its title, or else its body.
    url: str


class Job(Struct, frozen=True):
    """A command or subagent that was started in the background, with no end seen."""

    action: Action
    id: str  # Empty for one that the shell's `&` started.
    last_heard: Event
    command: str = ""  # As for a check. Empty for a subagent.
    perhaps_ended_by: Action | None = None  # A later `kill` that does not show what it stopped, or a Ctrl-C.


class TodoList(Struct, frozen=True):
    action: Action  # The change that left it so.
    todos: tuple[Todo, ...]
    is_left_behind: bool = False  # The work has since turned to other things.


class StatedValue(Struct, frozen=True):
    """A value, and the event from which it is known."""

    value: str
    event: Event


class WorkingMode(Struct, frozen=True):
    planning: Event | None = None  # Where plan mode began, if it is still on.
    goal: StatedValue | None = None
    folder: StatedValue | None = None
    worktree: StatedValue | None = None  # One that the work has moved into.
    branch: StatedValue | None = None


class Leftovers(Struct, frozen=True):
    """What turns that were taken back did to the world."""

    commits: list[Commit] = []
    pushes: list[Push] = []
    posts: list[Post] = []
    changes: list[FileChange] = []  # The rewind may have restored them.
    jobs: list[Job] = []
    writes: list[Action] = []  # Calls that may have changed files which they do not name.


class Facts(Struct, frozen=True):
    history: History
    actions: list[Action]  # Every live call, subagents' included, with how it ended.
    requests: list[Request]
    rules: list[Rule]
    checks: list[Check]
    failures: list[Failure]
    changes: list[FileChange]
    writes: list[Action]  # Commands that wrote, or may have, to files that the log does not name.
    commits: list[Commit]
    pushes: list[Push]
    posts: list[Post]
    jobs: list[Job]
    todo_lists: list[TodoList]  # The whole list after each change.
    pins: list[Event]
    note: Event | None  # The agent's latest hand-off.
    mode: WorkingMode
    leftovers: Leftovers
    unseen: list[Event]  # What has come since the model last wrote.
