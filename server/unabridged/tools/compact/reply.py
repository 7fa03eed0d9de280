"""What `compact` answers."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

from unabridged.audit.verdict import GuardStatus, Reason
from unabridged.compaction.messages.prune import Candidate, PruneVerdict, Scores
from unabridged.replies import Reply, ReplyPart, page

_VERDICT_BYTES = 1500


class VerdictLine(ReplyPart):
    call: str
    result: str
    tool: str
    call_score: float
    result_score: float
    verdict: PruneVerdict
    reason: str

    @classmethod
    def of(cls, candidate: Candidate, scores: Scores) -> Self:
        return cls(
            call=str(candidate.call.ref),
            result=str(candidate.result.ref),
            tool=candidate.call.events[0].name,
            call_score=scores.call,
            result_score=scores.result,
            verdict=scores.verdict,
            reason=scores.reason,
        )

    def line(self) -> str:
        return f"{self.call} {self.verdict} ({self.call_score:.2f}, {self.result_score:.2f}): {self.reason}"


class CompactReply(Reply):
    session: str
    mode: str  # The one that was used.
    text: str  # The card or summary; for an archived session, all that replaces it.
    messages: list[dict[str, Any]] | None = None  # What replaces the list that was sent.
    refs: list[str | None] | None = None  # Of each message that was sent.
    returned_refs: list[str | None] | None = None  # Of each message in `messages`.
    origins: list[int | None] | None = None  # For each in `messages`, the index of the sent one that it is or was.
    moved: str | None  # The events that the result stands for.
    tokens_before: int
    tokens_after: int
    model_tokens: int = 0
    compaction: int | None = None  # Its number; none for a preview, or where nothing changed.
    reason: str | None = None  # Why the input came back, a card stands in for the mode, or it is over the budget.
    verdicts: list[VerdictLine] = []
    status: GuardStatus | None = None  # The guard's, on a summary.
    reasons: list[Reason] = []
    explanation: str | None = None  # Of a session's card, where `explain` asks for it.

    def is_over(self, trigger: int) -> bool:
        """Whether a list missed its trigger or its budget. Then `reason` says why."""
        return self.tokens_after > trigger or bool(self.moved and self.reason)

    def receipt(self) -> str:
        record = f"Compaction {self.compaction}" if self.compaction else "Preview" if self.moved else "Unchanged"
        lines = [
            f"{record} ({self.mode}): {self.tokens_before:,} → {self.tokens_after:,} tokens; "
            f"{self.moved or self.session} archived; {self.model_tokens:,} model tokens.",
            self.reason,
            self.status and f"Guard: {', '.join([self.status, *self.reasons])}.",
        ]
        if self.verdicts:
            counts = ", ".join(f"{name} {count}" for name, count in Counter(v.verdict for v in self.verdicts).items())
            listed = page(reversed(self.verdicts), VerdictLine.line, _VERDICT_BYTES)
            rest = "; the JSON has them all" if len(listed) < len(self.verdicts) else ""
            lines += [f"Verdicts, newest first ({counts}{rest}):", *map(VerdictLine.line, listed)]
        return "\n".join(filter(None, [*lines, self.explanation]))

    def lines(self) -> Iterator[str]:
        yield from (self.text, "", self.receipt()) if self.text else (self.receipt(),)
