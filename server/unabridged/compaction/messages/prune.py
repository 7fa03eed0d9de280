"""Prune: each old tool call is kept, has its result truncated, or is dropped. Nothing is rewritten."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from unabridged.compaction.card.lines import quote
from unabridged.compaction.messages.conversation import Conversation, ListEntry, PlacedPart
from unabridged.compaction.messages.editing import Edit, apply_edits, inline_marker
from unabridged.events import Kind, Outcome
from unabridged.facts.output import telling_lines

PINNED_MESSAGES = 6
THRESHOLD = 0.5
TRUNCATED_CHARACTERS = 300
LEAST_SAVING = 0.25

PruneVerdict = Literal["keep", "truncate", "drop"]


class Candidate(NamedTuple):
    call: PlacedPart
    result: PlacedPart


class Scores(NamedTuple):
    call: float  # Whether it still matters that the call was made.
    result: float  # Whether its result is still needed.
    reason: str
    favoured: tuple[str, ...] = ()  # Names that a truncated result should still show.

    @property
    def verdict(self) -> PruneVerdict:
        return "keep" if self.result >= THRESHOLD else "truncate" if self.call >= THRESHOLD else "drop"


def pinned_messages(conversation: Conversation) -> set[int]:
    entries = conversation.entries
    system = {at for at, entry in enumerate(entries) if entry.slot.system}
    first = next((at for at in range(len(entries)) if at not in system), 0)
    newest = min(max(0, len(entries) - PINNED_MESSAGES), conversation.unseen)
    return system | conversation.held | {first, *range(newest, len(entries))}


def find_candidates(conversation: Conversation, *, again: bool) -> list[Candidate]:
    """The calls to judge. Those that an earlier prune kept come up `again` only when nothing else will do."""
    pinned, entries = pinned_messages(conversation), conversation.entries
    return [
        Candidate(call, result)
        for call, result in conversation.partners.items()
        if call.part.kind is Kind.CALL and call.events and result.events and not pinned & {call.at, result.at}
        if result.ref.first not in entries[result.at].slot.shortened and (again or not entries[result.at].slot.judged)
    ]


def prune(conversation: Conversation, scores: Mapping[Candidate, Scores]) -> Conversation:
    edits: dict[PlacedPart, Edit] = {}
    for (call, result), score in scores.items():
        if score.verdict == "drop":
            edits[call] = edits[result] = Edit(None, dropped_note(Candidate(call, result)))
        elif score.verdict == "truncate" and result.part.editable and (short := truncated(result, score.favoured)):
            edits[result] = Edit(short)
    pruned = apply_edits(conversation, edits)
    judged = {conversation.entries[result.at].slot.ref for _, result in scores}
    return pruned.with_entries(
        [
            ListEntry(message, replace(slot, judged=slot.judged or slot.ref in judged))
            for message, slot in pruned.entries
        ]
    )


def dropped_note(candidate: Candidate) -> str:
    """Without a trace of the call, a model takes its own later words about it for invention, or invents more."""
    call, outcome = candidate.call.events[0], candidate.result.events[0].detail.outcome
    ending = f" {outcome}" if outcome and outcome is not Outcome.RUNNING else ""
    first_line = call.text.strip().partition("\n")[0]
    shown = first_line if len(first_line) <= 60 or not call.detail.paths else "…" + first_line[-59:]
    return f"{call.who} {quote(shown, 60)}{ending}"


def truncated(result: PlacedPart, favoured: Sequence[str] = ()) -> str | None:
    """The result's most telling lines and a marker, or None if it is short already."""
    text = result.part.text
    marker = inline_marker(f"cut from {len(text):,} characters", result.ref)
    if len(text) <= TRUNCATED_CHARACTERS + 2 * len(marker):
        return None
    return f"{telling_lines(text, TRUNCATED_CHARACTERS, favoured)}\n{marker}"
