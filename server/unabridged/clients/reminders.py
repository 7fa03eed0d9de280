"""What a hook tells an agent after its client has compacted the conversation."""

from unabridged.audit.salvage import salvage_note
from unabridged.compaction.card.contents import contents_lines
from unabridged.compaction.card.story import Story
from unabridged.events import MARK, Ref, Session
from unabridged.library import Library
from unabridged.sessions.context import Caller
from unabridged.sessions.history import trimmed_history
from unabridged.sessions.summaries import judge_summary, latest_salvage
from unabridged.settings import Settings
from unabridged.text.shown import shown

MOST_BYTES = 9500  # Claude Code and Codex cut a hook's text at about 10,000 characters.
_CONTENTS_TOKENS = 600


async def remind(settings: Settings, session: Session, *, is_logged: bool, comes_late: bool) -> str:
    """The salvage note and the contents, or a whole card where the summary cannot be read."""
    async with Library(settings) as library:
        note = await latest_salvage(library, session) if is_logged and not comes_late else None
        if note is None and not comes_late:
            return (await library.for_caller(Caller(result_limit=MOST_BYTES)).compact(session.handle)).text
        story = Story((await trimmed_history(library, session))[0].events, session.handle)
    head = (
        f"{MARK}contents {Ref(session.handle, 1, session.events)}\n"
        f'All that the summary replaced is kept verbatim. Look it up: search, read_event("{session.handle}#N").'
    )
    text = "\n".join(filter(None, [note, head, *contents_lines(story, _CONTENTS_TOKENS)]))
    return text.encode()[:MOST_BYTES].decode(errors="ignore")


async def salvage(settings: Settings, session: Session, summary: str, last: int) -> str:
    """The salvage note for a summary of the events up to `last`, which the log does not hold yet."""
    span = Ref(session.handle, 1, min(last, session.events))
    # The client installs only the summary, and drops the model's working before it.
    installed = shown(summary.rpartition("</analysis>")[2])
    async with Library(settings) as library:
        return salvage_note(await judge_summary(library, session, installed, span, "compat"), span)
