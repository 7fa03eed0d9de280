"""What the guard finds about a summary. It is stored with the compaction, as JSON."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from unabridged.audit.required import CheckResult, Evidence

GuardMode = Literal["enforce", "compat", "observe"]
GuardStatus = Literal["admitted", "quarantined", "unreadable"]


class Reason(StrEnum):
    EMPTY = "summary-empty"
    NO_RANGE = "shadowed-seqs-missing"
    NO_EVENTS = "source-events-missing"
    SCAN_TRUNCATED = "source-scan-truncated"
    ANCHORS_TRUNCATED = "anchor-extraction-truncated"
    NOT_IN_SUMMARY = "anchor-not-in-summary"
    NOT_IN_SECTION = "anchor-not-in-anchors-section"
    BAD_POINTER = "anchor-pointer-unresolvable"
    NO_SECTION = "five-section-incomplete"
    PROBE_FAILED = "probe-failed"


class GuardVerdict(Struct, frozen=True, omit_defaults=True):
    status: GuardStatus
    mode: GuardMode
    reasons: list[Reason] = []
    warnings: list[Reason] = []  # What `compat` lets pass.
    required: int = 0
    missing: list[Evidence] = []  # Required anchors that are not where the mode wants them.
    invented: list[str] = []  # Literals that the history never held.
    unresolved: list[str] = []  # Pointers that lead nowhere.
    sections: dict[str, list[str]] = {}  # Each section found, with the refs of its source events.
    checks: list[CheckResult] = []
