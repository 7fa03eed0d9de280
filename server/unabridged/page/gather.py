"""Everything that a page shows, read from the archive."""

from itertools import groupby

from msgspec import Struct

from unabridged.archive.store.lineage import subagents
from unabridged.audit.verdict import Verdict
from unabridged.compaction.chapters import split_chapters
from unabridged.events import Chapter, Compaction, Event, Ref, Session
from unabridged.library import Library
from unabridged.sessions.caller import need_session
from unabridged.sessions.cards import make_card
from unabridged.sessions.history import load_history
from unabridged.sessions.summaries import CHECKED, compactions_of, judge_summary, verdict_of
from unabridged.tools.probe.reply import ProbeLine

# Each check reads the whole range back, and a program's loop may compact hundreds of times.
MOST_CHECKED = 30


class Checked(Struct, frozen=True):
    """A compaction, and what the audit finds about it."""

    record: Compaction
    verdict: Verdict | None  # What it dropped. None where that was not looked at.
    probes: list[ProbeLine]


class Overview(Struct, frozen=True):
    session: Session
    events: list[Event]  # Its ancestors' too, since its cards point to them.
    chapters: list[Chapter]
    compactions: list[Checked]  # Oldest first. One without a number is the card that `compact` would give now.
    subagents: list[Session]
    notices: list[str]


async def gather(library: Library, name: str) -> Overview:
    session, notices = await need_session(library, name)
    events = (await load_history(library, session)).events
    records = [record for record in await compactions_of(library, session) if not record.mode.startswith(CHECKED)]
    records.sort(key=lambda record: record.summary_seq or record.ref.last)
    if session.events and not any(record.mode == "card" and record.ref.last == session.events for record in records):
        records.append(await _card_now(library, session))
    older, latest = records[:-MOST_CHECKED], records[-MOST_CHECKED:]
    return Overview(
        session=session,
        events=events,
        chapters=[chapter for _, own in groupby(events, lambda e: e.session) for chapter in split_chapters(list(own))],
        compactions=[Checked(record, verdict_of(record), []) for record in older]
        + [await _check(library, session, record) for record in latest],
        subagents=await subagents(await library.archive.reading(), session),
        notices=notices,
    )


async def _card_now(library: Library, session: Session) -> Compaction:
    card = await make_card(library, session)
    before = await (await library.transcripts.of(session)).tokens()
    return Compaction(Ref(session.handle, 1, session.events), "card", card.text, before, card.tokens)


async def _check(library: Library, session: Session, record: Compaction) -> Checked:
    verdict = verdict_of(record)
    if record.mode == "card":  # Held to the same anchors as a summary, so that the two can be compared.
        verdict = await judge_summary(library, session, record.text, record.ref, "compat")
    reply = await library.probe(session.handle, compaction=record.number or None)
    return Checked(record, verdict, [probe for probe in reply.probes if probe.ran])
