"""What reading a log hands to the archive."""

from msgspec import Struct

from unabridged.events import Event, Link


class HistoryBase(Struct, frozen=True):
    """The part of another of Codex's rollout files that a revert or fork goes on from, without repeating it."""

    rollout_id: str
    end_offset: int  # The records that start before this place in the decoded file are the history.


class Thread(Struct):
    """One conversation in a file, as the log identifies it."""

    client: str
    native_id: str  # The client's id, or the file's path and the thread's number where it has none.
    agent_id: str = ""
    project: str = ""  # The recorded working folder, never a folder's slug.
    title: str = ""
    link: Link | None = None  # SUBAGENT or FORK, where the log says so.
    parent_id: str = ""  # The parent's native id.
    last_folder: str = ""  # The working folder that the log recorded last. It shows where a renamed project went.
    rollout_id: str = ""  # Names a Codex file. A revert opens a new file and keeps `native_id`.
    base: HistoryBase | None = None
    rewritten: bool = False  # Its client takes turns back by saving the file again without them.


class LogEntry(Struct, gc=False):
    """An event and its place. `start` and `part` identify it in its source for ever."""

    event: Event
    thread: str = ""  # Its key in `Batch.threads`.
    start: int = 0  # Where its record starts in the decoded file.
    part: int = 0  # Its number among the events that share `start`.
    native_id: str = ""  # Set only where the log has a true id for it: the same id and text again is a repeat.
    spill: str = ""  # The side file that holds its whole text, always inside the session's own folder.


class Bookmark(Struct, frozen=True):
    """Where a later import takes up reading. Every entry before it has been handed over, and none after it."""

    offset: int = 0  # In the file's own bytes. With 0 and no state, the file is read anew.
    state: bytes = b""


class Batch(Struct):
    """What one more block of a file yielded."""

    format: str  # Empty until the format is recognised.
    entries: list[LogEntry]
    threads: dict[str, Thread]  # Every thread that `entries` names, and any whose title or project changed.
    bookmark: Bookmark
    unknown: dict[str, int]  # Records that were not understood, counted by their type.
    problems: list[str]  # Bad records, each with its line and the cause.
