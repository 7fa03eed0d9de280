"""Judge a summary that a model wrote by what can be recovered from it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unabridged.audit.mentions import HistoryText, mentions
from unabridged.audit.required import Evidence, find_essentials
from unabridged.audit.sections import FIVE, split_sections
from unabridged.audit.tracing import invented_literals, section_sources, unresolved_pointers
from unabridged.audit.verdict import GuardMode, GuardStatus, GuardVerdict, Reason
from unabridged.compaction.card.lines import Section
from unabridged.events import Event, History, Ref
from unabridged.facts.gather import find_facts
from unabridged.text.anchors import SCAN_LIMIT

MOST_REQUIRED = 256


class JudgedSummary(Struct, frozen=True):
    text: str
    span: Ref  # What it replaces.
    history: History  # All that came before it, ancestors' events included.
    sizes: Mapping[str, int]  # How many events each session has that it may point to.
    places: Sequence[str] = ()  # The project and the log's own path, which its writer knew without being told.
    held: frozenset[int] = frozenset()  # The seqs in the archive. Some, such as private ones, are in no history.

    def replaced(self) -> list[Event]:
        """A range from the session's start also stands for what the session inherited."""
        session, first, last = self.span
        events = self.history.events
        return [e for e in events if (first <= e.place <= last if e.session == session else first <= 1)]


def guard(
    summary: JudgedSummary, mode: GuardMode, *, most_required: int = MOST_REQUIRED, trace: bool = True
) -> GuardVerdict:
    """Without `trace` the status is the same, and comes much sooner: nothing is followed back to its source."""
    history, replaced, sections = summary.history, summary.replaced(), split_sections(summary.text)
    recorded_events = [*history.events, *history.taken_back]  # What was taken back was still not invented.
    recorded = HistoryText(recorded_events)
    essentials = find_essentials(find_facts(history), replaced)
    required = essentials.anchors[:most_required]
    dropped = _lacking(summary.text, required)
    missing = dropped if mode == "compat" else _lacking(sections.get(Section.ANCHORS, ""), required)
    unresolved = unresolved_pointers(summary.text, summary.span.session, summary.sizes, recorded)
    session, first, last = summary.span
    held = summary.held | {event.seq for event in recorded_events if event.session == session}
    faults = {
        Reason.EMPTY: not summary.text.strip(),
        Reason.NO_RANGE: first > last,
        Reason.NO_EVENTS: not held.issuperset(range(first, last + 1)),
        Reason.SCAN_TRUNCATED: any(len(event.text) > SCAN_LIMIT for event in replaced),
        Reason.ANCHORS_TRUNCATED: len(essentials.anchors) > most_required,
        Reason.NOT_IN_SUMMARY: bool(dropped),
        Reason.NOT_IN_SECTION: len(missing) > len(dropped),
        Reason.BAD_POINTER: bool(unresolved),
        Reason.NO_SECTION: len(sections) < len(FIVE),
    }
    warnings = [Reason.NO_SECTION] if faults[Reason.NO_SECTION] and mode == "compat" else []
    reasons = [reason for reason, holds in faults.items() if holds and reason not in warnings]
    if not trace:
        return GuardVerdict(_status(reasons, mode), mode, reasons)
    return GuardVerdict(
        status=_status(reasons, mode),
        mode=mode,
        reasons=reasons,
        warnings=warnings,
        required=len(required),
        missing=missing,
        invented=[v for v in invented_literals(summary.text, session, recorded) if v not in summary.places],
        unresolved=unresolved,
        sections={name.value: section_sources(text, session, recorded) for name, text in sections.items()},
        checks=essentials.checks,
    )


def after_failed_probe(verdict: GuardVerdict) -> GuardVerdict:
    """A summary is only as good as the way back to what it replaced."""
    if verdict.status == "unreadable" or Reason.PROBE_FAILED in verdict.reasons:
        return verdict
    reasons = [*verdict.reasons, Reason.PROBE_FAILED]
    return replace(verdict, reasons=reasons, status=_status(reasons, verdict.mode))


def _status(reasons: list[Reason], mode: GuardMode) -> GuardStatus:
    return "quarantined" if reasons and mode != "observe" else "admitted"


def _lacking(text: str, required: Sequence[Evidence]) -> list[Evidence]:
    return [anchor for anchor in required if not mentions(text, anchor.short or anchor.value)]
