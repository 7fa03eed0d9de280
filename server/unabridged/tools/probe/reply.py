"""What `probe` answers."""

from collections.abc import Iterator
from typing import Self

from unabridged.audit.probes import Probe
from unabridged.audit.required import CheckResult, Evidence
from unabridged.audit.verdict import GuardMode, GuardStatus, Reason
from unabridged.compaction.card.lines import literal, quote
from unabridged.events import AnchorKind, Kind
from unabridged.replies import Reply, ReplyPart

_MOST_NAMED = 10


class AnchorLine(ReplyPart):
    value: str
    kind: AnchorKind
    ref: str
    source: Kind
    required: bool

    @classmethod
    def of(cls, anchor: Evidence) -> Self:
        return cls(
            value=anchor.value, kind=anchor.kind, ref=str(anchor.ref), source=anchor.source, required=bool(anchor.need)
        )

    def line(self) -> str:
        return f"missing {self.kind} {literal(self.value[:300])} {self.ref}"


class CheckLine(ReplyPart):
    ref: str
    command: str
    passed: bool | None
    diagnostic: str

    @classmethod
    def of(cls, check: CheckResult) -> Self:
        return cls(ref=str(check.ref), command=check.command, passed=check.passed, diagnostic=check.diagnostic)


class ProbeLine(ReplyPart):
    name: Probe
    ran: int
    failed: int
    failures: list[str]  # The first few.

    def lines(self) -> Iterator[str]:
        yield from (failure[:300] for failure in self.failures)


class CompactionLine(ReplyPart):
    number: int
    mode: str
    replaced: str
    tokens_before: int
    tokens_after: int
    passed: bool  # Its probes.
    status: GuardStatus | None  # The guard's verdict, where a model wrote it.
    reasons: list[Reason]

    def line(self) -> str:
        outcome = ", ".join(filter(None, (self.status, *self.reasons, "" if self.passed else "probes failed")))
        sizes = f"{self.tokens_before:,} → {self.tokens_after:,} tokens"
        return f"{self.number}. {self.mode} {self.replaced}, {sizes}: {outcome or 'passed'}"


class ProbeReply(Reply):
    session: str
    passed: bool
    probes: list[ProbeLine]
    compactions: list[CompactionLine] = []  # Newest first.
    anchors: list[AnchorLine] = []  # Those that were probed, or a summary's missing ones.
    checks: list[CheckLine] = []
    next_offset: int | None = None

    # The guard's findings, when one summary was asked about.
    status: GuardStatus | None = None
    guard: GuardMode | None = None
    reasons: list[Reason] = []
    warnings: list[Reason] = []
    required: int = 0
    missing: list[str] = []
    invented: list[str] = []
    unresolved: list[str] = []
    sections: dict[str, list[str]] = {}
    salvage: str | None = None

    def lines(self) -> Iterator[str]:
        yield from self.head()
        if self.status:
            yield from map(AnchorLine.line, self.anchors)
        else:
            yield from map(CompactionLine.line, self.compactions)
        if self.next_offset is not None:
            yield f"More: call again with offset={self.next_offset}."

    def head(self) -> Iterator[str]:
        counts = ", ".join(f"{probe.name} {probe.ran - probe.failed}/{probe.ran}" for probe in self.probes if probe.ran)
        yield f"{self.session} {'passed' if self.passed else 'FAILED'}. Probes: {counts}."
        yield from (line for probe in self.probes for line in probe.lines())
        if self.status:
            yield from self._verdict()
        elif any(each.status for each in self.compactions):
            yield "Compactions; `compaction` gives one's details:"

    def _verdict(self) -> Iterator[str]:
        yield from map(CompactionLine.line, self.compactions)
        if self.status != "unreadable":
            yield f"Guard ({self.guard}): {self.required - len(self.missing)} of {self.required} required anchors kept."
        if self.warnings:
            yield f"Warnings: {', '.join(self.warnings)}"
        for label, values in (("Never in the history", self.invented), ("Pointers that fail", self.unresolved)):
            if values:
                more = f" and {len(values) - _MOST_NAMED} more" if len(values) > _MOST_NAMED else ""
                yield f"{label}: {', '.join(quote(value, 60) for value in values[:_MOST_NAMED])}{more}"
        yield from (f"{name} draws on {' '.join(refs) or 'no event found'}" for name, refs in self.sections.items())
