"""`probe`: the status of a session's compactions, checked afresh, or the guard's verdict on one summary."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import Field

from unabridged.archive.store.compactions import list_compactions
from unabridged.audit.guard import after_failed_probe
from unabridged.audit.probes import SAMPLE, Findings, Probe, choose_anchors
from unabridged.audit.required import find_essentials
from unabridged.audit.salvage import salvage_note
from unabridged.audit.verdict import GuardMode, GuardVerdict
from unabridged.errors import BadInputError
from unabridged.events import Compaction, Event, History, Ref, Session
from unabridged.replies import BODY_BYTES, page
from unabridged.sessions.caller import need_session
from unabridged.sessions.context import Context
from unabridged.sessions.history import facts_of, load_history
from unabridged.sessions.summaries import compactions_of, judge_summary, numbered, record_checked, verdict_of
from unabridged.text.shown import shown
from unabridged.tools.arguments import tool
from unabridged.tools.probe.probing import probe_anchors, probe_range, probe_replacement
from unabridged.tools.probe.reply import AnchorLine, CheckLine, CompactionLine, ProbeLine, ProbeReply

LONGEST_SUMMARY = 200_000
_MOST_FAILURES = 2  # Of one probe, that are described.
_MOST_LISTED = 256


@dataclass(frozen=True)
class ProbeRequest:
    session: str | None = None
    _: KW_ONLY
    summary: Annotated[str | None, Field(max_length=LONGEST_SUMMARY, description="To judge")] = None
    mode: GuardMode = "enforce"
    compaction: Annotated[int | None, Field(ge=1, description="Detail this one")] = None
    all_anchors: Annotated[bool, Field(description="Not just a sample")] = False
    offset: Annotated[int, Field(ge=0)] = 0


@tool(ProbeRequest)
async def probe(context: Context, request: ProbeRequest) -> ProbeReply:
    """Verify that compactions can be read back, or find what a `summary` dropped."""
    if request.compaction and request.summary is not None:
        raise BadInputError("probe: give either `summary` or the number of a `compaction`, not both.")
    current, notices = await need_session(context, request.session)
    findings, span = Findings(), Ref(current.handle, 1, current.events)
    events = await probe_range(context, findings, current, span)
    is_whole = bool(events) or not current.events
    if request.summary is not None:
        records = [await _check(context, current, request.summary, request.mode)]
    elif is_whole:
        records = await compactions_of(context, current)
    else:  # New client summaries cannot be judged on damaged text.
        records = await list_compactions(await context.archive.reading(), current)
    if request.compaction:
        records = [numbered(records, request.compaction, current)]
        events = [event for event in events if records[0].ref.first <= event.place <= records[0].ref.last]
    for record in records:
        await probe_replacement(context, findings, current, record)
    reply = await _probe_events(context, findings, current, events, None if request.all_anchors else SAMPLE)
    reply.notices = notices
    reply.compactions = [_compaction_line(record, findings) for record in reversed(records)]
    if (request.compaction or request.summary is not None) and (verdict := _verdict(records[0], findings)):
        return _with_verdict(reply, verdict, records[0].ref, request.offset)
    shown_lines = page(reply.compactions[request.offset :], CompactionLine.line, _room(reply))
    reply.next_offset = _next(request.offset + len(shown_lines), len(reply.compactions))
    reply.compactions = shown_lines
    return reply


async def _check(context: Context, session: Session, summary: str, mode: GuardMode) -> Compaction:
    text, span = shown(summary), Ref(session.handle, 1, session.events)
    return await record_checked(context, session, text, span, await judge_summary(context, session, text, span, mode))


async def _probe_events(
    context: Context, findings: Findings, session: Session, events: list[Event], count: int | None
) -> ProbeReply:
    # Damaged text gives no events, and no history could be loaded from it.
    history = await load_history(context, session) if events else History(session.handle, [])
    essentials = find_essentials(await facts_of(context, history), events)
    every = await (await context.transcripts.of(session)).anchors() if events else []
    # Search puts what was taken back after all else, so its first hit would prove nothing about that.
    live = {event.ref for event in history.events}
    anchors = choose_anchors([event for event in events if event.ref in live], every, essentials.anchors, count)
    await probe_anchors(context, findings, [(anchor.value, anchor.ref) for anchor in anchors])
    return ProbeReply(
        session=session.handle,
        passed=not findings.failures,
        probes=[_probe_line(name, findings) for name in Probe],
        anchors=list(map(AnchorLine.of, anchors[:_MOST_LISTED])),
        checks=list(map(CheckLine.of, essentials.checks)),
    )


def _probe_line(name: Probe, findings: Findings) -> ProbeLine:
    failures = [str(failure) for failure in findings.failures if failure.probe is name]
    return ProbeLine(name=name, ran=findings.ran[name], failed=len(failures), failures=failures[:_MOST_FAILURES])


def _verdict(record: Compaction, findings: Findings) -> GuardVerdict | None:
    verdict = verdict_of(record)
    return after_failed_probe(verdict) if verdict and not findings.passed_in(record.ref) else verdict


def _compaction_line(record: Compaction, findings: Findings) -> CompactionLine:
    verdict = _verdict(record, findings)
    return CompactionLine(
        number=record.number,
        mode=record.mode,
        replaced=str(record.ref),
        tokens_before=record.tokens_before,
        tokens_after=record.tokens_after,
        passed=findings.passed_in(record.ref),
        status=verdict.status if verdict else None,
        reasons=verdict.reasons if verdict else [],
    )


def _with_verdict(reply: ProbeReply, verdict: GuardVerdict, span: Ref, offset: int) -> ProbeReply:
    reply.passed &= verdict.status != "quarantined"
    reply.status, reply.guard, reply.required = verdict.status, verdict.mode, verdict.required
    reply.reasons, reply.warnings = verdict.reasons, verdict.warnings
    reply.missing = [anchor.value for anchor in verdict.missing]
    reply.invented, reply.unresolved, reply.sections = verdict.invented, verdict.unresolved, verdict.sections
    reply.checks = list(map(CheckLine.of, verdict.checks))
    reply.salvage = salvage_note(verdict, span) or None
    reply.anchors = page(map(AnchorLine.of, verdict.missing[offset:]), AnchorLine.line, _room(reply))
    reply.next_offset = _next(offset + len(reply.anchors), len(verdict.missing))
    return reply


def _room(reply: ProbeReply) -> int:
    return BODY_BYTES - len("\n".join(reply.head()).encode())


def _next(offset: int, total: int) -> int | None:
    return offset if offset < total else None
