"""Write a card within a budget: draft every line that could go on it, choose among them, and set them out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct

from unabridged.compaction import weights
from unabridged.compaction.card.anchors import AnchorClaim, anchor_claims
from unabridged.compaction.card.contents import contents_lines
from unabridged.compaction.card.documents import add_documents
from unabridged.compaction.card.draft import Claim, Draft
from unabridged.compaction.card.explain import explain
from unabridged.compaction.card.lines import Listing, Section
from unabridged.compaction.card.next_steps import add_next_steps, add_unseen
from unabridged.compaction.card.prompts import add_answers, add_prompts, add_rules
from unabridged.compaction.card.replies import add_replies
from unabridged.compaction.card.requirement import add_requirement
from unabridged.compaction.card.state import add_state
from unabridged.compaction.card.steps import add_steps
from unabridged.compaction.features import term_values
from unabridged.compaction.select import Piece, Selection
from unabridged.errors import BadInputError
from unabridged.events import MARK, History, Ref
from unabridged.facts.types import Facts
from unabridged.text.tokens import count_tokens

_ONE_CHAPTER = 24  # Tokens.
_LEAST_FOR_CONTENTS = 250  # Tokens of room. With less, the head's own range has to do.
_TOKENS_A_POINTER = 150  # Of the room. So many buy one pointer to what was left out.
_LEAST_POINTERS = 2


class Card(Struct, frozen=True):
    text: str
    tokens: int
    anchors: list[tuple[str, Ref]]  # Every literal under Anchors, with the pointer shown for it.
    explanation: Callable[[], str]


def write_card(
    facts: Facts, *, budget: int, requirement: str = "", trimmed: Sequence[Ref] = (), goes_on: bool = False
) -> Card:
    """With `goes_on`, newer turns follow the card. `trimmed` is what earlier trims removed."""
    head = _head(facts.history)
    room = budget - count_tokens(_set_out(head, {}))
    if room < 0:
        raise BadInputError(f"A budget of {budget} tokens cannot hold a card's head. Give at least {budget - room}.")
    draft = draft_card(facts, budget, requirement, trimmed, goes_on)
    contents = []
    if room >= _LEAST_FOR_CONTENTS:
        contents = contents_lines(facts, max(int(room * weights.CONTENTS), _ONE_CHAPTER))
    selection = Selection(term_values(draft.events), piece_tokens)
    anchors = _choose(draft, selection, room - count_tokens("\n".join([*contents, ""])))
    # Pieces are counted one by one, and can come to a little more once joined.
    while (tokens := count_tokens(text := _text(head, draft, selection, contents, room))) > budget:
        if not selection.give_back(tokens - budget):
            contents, room = [], 0
    shown = [(each.value, each.ref) for each in anchors if each.claim.line.lead in selection]
    return Card(text, tokens, shown, partial(explain, selection))


def piece_tokens(piece: Piece) -> int:
    return count_tokens(piece.text) + 1  # For what joins it to its neighbour.


def _head(history: History) -> str:
    session = history.session
    seqs = [event.place for event in (*history.events, *history.taken_back) if event.session == session]
    covered = str(Ref(session, 1, max(seqs))) if seqs else session
    parents = [event for event in history.events if event.session != session]
    after = f", after {parents[-1].ref}" if parents else ""
    return f'{MARK}card {covered}{after}\nQuotes from the log. In full: read_event("{session}#N"), search, toc.'


def draft_card(
    facts: Facts, budget: int, requirement: str = "", trimmed: Sequence[Ref] = (), goes_on: bool = False
) -> Draft:
    draft = Draft(facts, budget, goes_on=goes_on)
    for add in (add_unseen, add_prompts, add_answers, add_next_steps, add_replies, add_documents, add_state, add_steps):
        add(draft)
    add_requirement(draft, requirement)
    add_rules(draft)
    if trimmed:
        items = [("", ref.seen_from(facts.history.session)) for ref in trimmed]
        line = draft.add(Listing(Section.DECISIONS, -1, "Trimmed, so not quoted", items))
        for number in range(len(items)):
            draft.reserve("pin", line, (number,))
    return draft


def reserve(draft: Draft, selection: Selection, room: int) -> None:
    for name, share in weights.RESERVED.items():
        limit = min(selection.spent + share * room, weights.ALL_RESERVED * room)
        selection.reserve(map(Claim.offer, draft.reserved[name]), limit)


def _choose(draft: Draft, selection: Selection, room: int) -> list[AnchorClaim]:
    reserve(draft, selection, room)
    room -= count_tokens("\n".join(line for lines in _left_out(draft, selection, room).values() for line in lines))
    anchor_room = room * weights.ANCHORS
    selection.compete([claim.offer() for claim in draft.competing], room - anchor_room)
    # Only now is it known which names the card lacks. They compete with all else for the last of the room.
    anchors = anchor_claims(draft, "\n".join(piece.text for each in selection.chosen for piece in each.offer.pieces))
    draft.lines += [each.claim.line for each in anchors]
    waiting, selection.passed_over = [each.offer for each in selection.passed_over], []
    selection.compete([*waiting, *(each.claim.offer() for each in anchors)], min(room, selection.spent + anchor_room))
    return anchors


def _left_out(draft: Draft, selection: Selection, room: int) -> dict[Section, list[str]]:
    """Pointers to what was reserved and did not fit, and to prompts that are not quoted at all."""
    most = _LEAST_POINTERS + room // _TOKENS_A_POINTER if room else 0
    prompts = [(claim.line, claim.pointer) for claim in draft.reserved["short prompt"]] + draft.long_prompts
    unquoted = [
        pointer for line, pointer in sorted(prompts, key=lambda each: -each[0].place) if line.lead not in selection
    ]
    pressing = [
        claim.pointer
        for name, claims in draft.reserved.items()
        for claim in claims
        if name != "short prompt" and claim.pointer and not selection.holds(claim.offer())
    ]
    return {
        Section.GOAL: _pointer_line("Prompts not quoted", unquoted, most, " "),
        Section.NEXT: _pointer_line("No room for all of", pressing, most, ", "),
    }


def _pointer_line(lead: str, pointers: list[str], most: int, separator: str) -> list[str]:
    more = f" and {len(pointers) - most} more" if len(pointers) > most else ""
    return [f"{lead}: {separator.join(pointers[:most])}{more}"] if pointers and most else []


def _text(head: str, draft: Draft, selection: Selection, contents: list[str], room: int) -> str:
    sections = {Section.CONTENTS: contents}
    for line in draft.lines_kept(selection):
        sections.setdefault(line.section, []).append(line.show(selection))
    for section, lines in _left_out(draft, selection, room).items():
        sections.setdefault(section, []).extend(lines)
    return _set_out(head, sections)


def _set_out(head: str, sections: Mapping[Section, list[str]]) -> str:
    return "\n".join([head, *(line for section in Section for line in (f"## {section}", *sections.get(section, ())))])
