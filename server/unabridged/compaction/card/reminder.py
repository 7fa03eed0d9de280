"""What a client's summary dropped that matters: rules, open failures, the working mode and running jobs."""

from unabridged.compaction.card.draft import Draft
from unabridged.compaction.card.next_steps import add_notes
from unabridged.compaction.card.prompts import add_answers, add_prompts, add_rules
from unabridged.compaction.card.state import add_state
from unabridged.compaction.select import Selection
from unabridged.facts.types import Facts
from unabridged.text.sentences import byte_length

_RESERVED = {
    "pin": 0.3,
    "open failure": 0.3,
    "older failure": 0.1,
    "working mode": 0.2,
    "running": 0.2,
    "rule": 1.0,
}  # Shares of the room.
_JOINING_BYTES = 8  # That a piece may take beside its own: quotation marks, a cut's mark, a line break.


def write_reminder(facts: Facts, summary: str, most_bytes: int) -> list[str]:
    """Lines as a card has them, without what `summary` holds word for word. It counts no tokens, so it is quick."""
    draft = Draft(facts, most_bytes, goes_on=True)
    for add in (add_prompts, add_answers, add_notes, add_state, add_rules):
        add(draft)
    selection = Selection(lambda _: 0, lambda piece: byte_length(piece.text) + piece.text.count('"') + _JOINING_BYTES)
    held = " ".join(summary.split())
    for name, share in _RESERVED.items():
        offers = (claim.offer() for claim in draft.reserved[name])
        lacking = [o for o in offers if not o.pieces[1:] or any(p.text.strip() not in held for p in o.pieces[1:])]
        selection.reserve(lacking, min(most_bytes, selection.spent + share * most_bytes))
    return [line.show(selection) for line in draft.lines_kept(selection)]
