"""A session's compactions: the list, and for one of them what the agent kept and lost."""

from collections.abc import Sequence
from itertools import groupby, takewhile

import anyio.to_thread
from msgspec import Struct
from msgspec.structs import replace

from unabridged.archive.store.compactions import list_compactions
from unabridged.audit.client_summaries import client_summaries
from unabridged.audit.mentions import mentions
from unabridged.audit.probes import Findings
from unabridged.audit.required import Evidence
from unabridged.audit.verdict import GuardVerdict
from unabridged.compaction.card.write import Card, write_card
from unabridged.events import Chapter, Compaction, Event, Kind, Ref, Session
from unabridged.facts.branches import history_until
from unabridged.facts.gather import find_facts
from unabridged.page.links import element_id
from unabridged.page.timeline import Timeline
from unabridged.sessions import reach
from unabridged.sessions.cards import DEFAULT_BUDGET
from unabridged.sessions.history import load_history
from unabridged.sessions.summaries import CHECKED, CLIENT, judge_event
from unabridged.tools.probe.probing import probe_range, probe_replacement


class ListedCompaction(Struct):
    key: str  # Names it in the page's address.
    record: Compaction
    event: Event  # The client's summary, or else the last event that ours covers.
    number: int = 0  # Among those that are known to have changed the context. The others have none.

    @property
    def is_clients(self) -> bool:
        return self.record.mode == CLIENT


class CompactionAccount(Struct, frozen=True):
    """What came of one compaction."""

    listed: ListedCompaction
    replaced: int  # Events.
    chapters: list[Chapter]  # Those of the replaced events.
    stayed: list[Event]  # Newer than what it replaced, and older than the summary.
    added: list[Event]  # What the client put in just after the summary.
    faults: list[str]  # Why the replaced events cannot be read back, if they cannot.
    verdict: GuardVerdict | None = None
    left_out: list[Evidence] = []  # What the verdict misses, and the events beside the summary do not hold either.
    card: Card | None = None  # Ours for the same events.
    card_verdict: GuardVerdict | None = None


async def list_all(timeline: Timeline) -> list[ListedCompaction]:
    """Oldest first. Nothing is judged here: that reads the whole history for each."""
    listed = []
    for handle, own in groupby(timeline.events, lambda event: event.session):
        events = list(own)
        if any(event.kind is Kind.SUMMARY for event in events):
            # A summary counts its range back over all the events, private ones too.
            session = await reach.named_session(timeline.library, handle)
            for event, span in client_summaries((await timeline.library.transcripts.of(session)).events):
                record = Compaction(span, CLIENT, event.text, 0, 0, event.time, event.seq)
                listed.append(ListedCompaction(element_id(event.ref), record, event))
    listed = [each for each in listed if each.key in timeline.by_id] + await _ours(timeline)
    order = {event_id: at for at, event_id in enumerate(timeline.ids)}
    listed.sort(key=lambda each: order[element_id(each.event.ref)])
    changed = (e for e in listed if (e.is_clients or e.record.detail) and e.event.ref not in timeline.taken_back)
    for number, each in enumerate(changed, 1):
        each.number = number
    return listed


async def _ours(timeline: Timeline) -> list[ListedCompaction]:
    listed = []
    for record in await list_compactions(await timeline.library.archive.reading(), timeline.session):
        if record.mode != CLIENT and not record.mode.startswith(CHECKED):
            last = next((event for event in reversed(timeline.events) if _is_in(record.ref, event)), None)
            listed += [ListedCompaction(str(record.number), record, last)] if last else []
    return listed


async def account_for(timeline: Timeline, listed: ListedCompaction) -> CompactionAccount:
    library, record, span = timeline.library, listed.record, listed.record.ref
    session, findings = await reach.named_session(library, span.session), Findings()
    await probe_range(library, findings, session, span)
    await probe_replacement(library, findings, session, record)
    chapters = [chapter for chapter, first in (await timeline.highlights()).chapters if _is_in(span, first)]
    stayed, added = _beside_summary(timeline.live, listed) if listed.is_clients and listed.number else ([], [])
    replaced = sum(_is_in(span, event) for event in timeline.events)
    account = CompactionAccount(
        listed, replaced, chapters, stayed, added, [str(failure) for failure in findings.failures]
    )
    if listed.event.ref in timeline.taken_back:
        return account
    summary = listed.event if listed.is_clients else replace(listed.event, text=record.text, beside=span.last + 1)
    if summary.text and (listed.is_clients or record.mode in ("card", "summary")):
        verdict = await judge_event(library, session, summary, span)
        beside = "\n".join(event.text for event in stayed + added)
        left_out = [name for name in verdict.missing if not mentions(beside, name.short or name.value)]
        account = replace(account, verdict=verdict, left_out=left_out)
    if listed.is_clients and not summary.detail.echo:
        card = await _card_instead(timeline, session, span, goes_on=bool(stayed))
        verdict = await judge_event(library, session, replace(summary, text=card.text), span)
        account = replace(account, card=card, card_verdict=verdict)
    return account


def _is_in(span: Ref, event: Event) -> bool:
    return event.session == span.session and span.first <= event.place <= span.last


def _beside_summary(live: Sequence[Event], listed: ListedCompaction) -> tuple[list[Event], list[Event]]:
    at, span = live.index(listed.event), listed.record.ref
    stayed = [event for event in live[:at] if event.session == span.session and event.place > span.last]
    added = takewhile(lambda event: event.kind is Kind.INJECTED, live[at + 1 :])
    return [e for e in stayed if not e.detail.private], [e for e in added if not e.detail.private]


async def _card_instead(timeline: Timeline, session: Session, span: Ref, *, goes_on: bool) -> Card:
    """Written from the history as it then stood, so that it knows no more than the summary's writer did."""
    history = history_until(await load_history(timeline.library, session), span.last)
    budget = timeline.library.settings.budget or DEFAULT_BUDGET
    return await anyio.to_thread.run_sync(lambda: write_card(find_facts(history), budget=budget, goes_on=goes_on))
