"""What a hook tells an agent whose host has written its own summary, or has cleared the conversation."""

from pathlib import Path

from unabridged.audit.salvage import salvage_note
from unabridged.clients.archiving import WITHOUT_ARCHIVE, archive_log, catch_up, in_any_archive
from unabridged.clients.hand_over import with_notice
from unabridged.clients.host import HOOK_TEXT_BYTES
from unabridged.compaction.card.contents import contents_lines
from unabridged.compaction.card.reminder import write_reminder
from unabridged.events import MARK, Ref, Session
from unabridged.facts.gather import find_facts
from unabridged.sessions.cards import make_card
from unabridged.sessions.context import Caller, Context
from unabridged.sessions.history import trimmed_history
from unabridged.sessions.summaries import judge_summary, latest_salvage
from unabridged.text.shown import shown

# With a salvage note, these fit in a hook's text.
_CONTENTS_TOKENS = 600
_REMINDER_BYTES = 4500


def remind(log: Path, last: int | None, *, comes_late: bool) -> str:
    """What the summary of the events up to `last` dropped, or a whole card where that summary cannot be read."""

    async def work(context: Context) -> str:
        session, summary = await catch_up(context, log)
        is_logged = not comes_late and summary > (last or 0)
        note = await latest_salvage(context, session) if is_logged else None
        if note is None and not comes_late:
            context.caller = Caller(result_limit=HOOK_TEXT_BYTES)
            return (await make_card(context, session)).text
        events = (await context.transcripts.of(session)).events
        # A summary that comes late cannot be compared yet, so all that matters is given.
        written = next((event.text for event in events if is_logged and event.seq == summary), "")
        return "\n".join(filter(None, [note, await _what_stands(context, session, written)]))

    text, trouble = in_any_archive(work)
    text = with_notice(text, WITHOUT_ARCHIVE) if trouble else text
    return _whole_lines(text, HOOK_TEXT_BYTES)


def salvage(log: Path, summary: str, last: int | None) -> str:
    """The salvage note for a summary of the events up to `last`, which the log may not hold yet."""
    # The host installs only the summary, and drops the model's working before it.
    installed = shown(summary.rpartition("</analysis>")[2])

    async def work(context: Context) -> str:
        session = (await catch_up(context, log)).session
        span = Ref(session.handle, 1, min(last or session.events, session.events))
        return salvage_note(await judge_summary(context, session, installed, span, "compat"), span)

    text, trouble = in_any_archive(work)
    return with_notice(text, WITHOUT_ARCHIVE) if text and trouble else text


def name_previous(log: str) -> str:
    """One line, and none of that conversation's words: the person cleared it to be rid of them."""
    handle = archive_log(Path(log)).session.handle
    return f'The conversation before /clear is archived. If asked about it, give search or toc session="{handle}".'


async def _what_stands(context: Context, session: Session, summary: str) -> str:
    """The rules, open failures, running jobs and working mode that `summary` lacks, and the contents."""
    facts = find_facts((await trimmed_history(context, session))[0])
    head = (
        f"{MARK}contents {Ref(session.handle, 1, session.events)}\n"
        f'All that the summary replaced is kept verbatim. Look it up: search, read_event("{session.handle}#N").'
    )
    dropped = write_reminder(facts, summary, _REMINDER_BYTES)
    dropped = ["## From the log, beside the summary", *dropped] if dropped else []
    return "\n".join([head, *dropped, "## Contents", *contents_lines(facts, _CONTENTS_TOKENS)])


def _whole_lines(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else data[:most_bytes].rpartition(b"\n")[0].decode()
