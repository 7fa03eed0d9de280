"""Write a card within a budget."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from unabridged.compaction.card.anchors import AnchorList
from unabridged.compaction.card.choose import Selection
from unabridged.compaction.card.contents import contents_lines
from unabridged.compaction.card.goal import goal_lines, unquoted_prompts
from unabridged.compaction.card.lines import ESSENTIAL, Line, Section, listing
from unabridged.compaction.card.next_steps import next_lines
from unabridged.compaction.card.ranking import Name, rank_anchors
from unabridged.compaction.card.replies import reply_lines
from unabridged.compaction.card.requirement import requirement_lines
from unabridged.compaction.card.state import state_lines
from unabridged.compaction.card.story import Story
from unabridged.compaction.card.tickets import ticket_lines
from unabridged.errors import BadInputError
from unabridged.events import MARK, Anchor, Event, Ref
from unabridged.text.tokens import count_tokens

_CONTENTS_SHARE = 0.04
_ONE_CHAPTER = 30  # Tokens.
_ANCHORS_SHARE = 0.25
_CHAT_ANCHORS_SHARE = 0.06
_ROOM_FOR_OMISSIONS = 400


class Card(Struct, frozen=True):
    text: str
    tokens: int
    anchors: list[tuple[str, Ref]]  # Every literal under Anchors, with the pointer shown for it.


def write_card(
    history: Sequence[Event],
    anchors: Sequence[Anchor],
    *,
    session: str,
    budget: int,
    requirement: str = "",
    trimmed: Sequence[Ref] = (),
    goes_on: bool = False,
) -> Card:
    """The card for `history`: the events of the session's ancestors, then its own, as shown and masked."""
    story = Story(history, session, goes_on=goes_on)
    head = _head(story)
    least = count_tokens(_assemble(head, {}))
    if budget < least:
        raise BadInputError(f"A budget of {budget} tokens cannot hold a card's head. Give at least {least}.")
    lines = list(_candidates(story, budget, requirement))
    if trimmed:
        pointers = [(ref.seen_from(session), ESSENTIAL / number) for number, ref in enumerate(trimmed, 1)]
        lines.append(listing(Section.DECISIONS, -1, "Trimmed, so not quoted:", pointers))
    names = rank_anchors(story, anchors)
    room = budget - least
    # Lines are counted one by one, and can come to a little more once joined.
    while (card := _fill(story, head, lines, names, room)).tokens > budget:
        room = max(0, room - 2 * (card.tokens - budget))
    return card


def _head(story: Story) -> str:
    seqs = [event.seq for event in story.events if event.session == story.session]
    covered = str(Ref(story.session, min(seqs), max(seqs))) if seqs else story.session
    parents = [event for event in story.events if event.session != story.session]
    after = f", after {parents[-1].ref}" if parents else ""
    return f'{MARK}card {covered}{after}\nQuotes from the log. In full: read_event("{story.session}#N"), search, toc.'


def _candidates(story: Story, budget: int, requirement: str) -> Iterator[Line]:
    yield from requirement_lines(story, requirement, most=1 + budget // 200)
    yield from goal_lines(story)
    yield from ticket_lines(story)
    yield from reply_lines(story, most=6 + budget // 160)
    yield from state_lines(story)
    yield from next_lines(story)


def _fill(story: Story, head: str, lines: list[Line], names: list[Name], room: int) -> Card:
    contents = contents_lines(story, int(max(room * _CONTENTS_SHARE, min(room / 8, _ONE_CHAPTER))))
    anchor_room = _anchor_room(story, room)
    room -= _cost(contents)
    selection = Selection(lines)
    selection.fill(room - anchor_room - _cost(_omissions(story, selection, room)))
    anchors = AnchorList(story)
    anchors.fill(names, "\n".join(selection.texts.values()), anchor_room)
    sections = {Section.CONTENTS: contents, Section.ANCHORS: anchors.lines()}
    # What the anchors left unspent goes back to the quotes.
    selection.fill(room - _cost(sections[Section.ANCHORS] + _omissions(story, selection, room)))
    for line in sorted(selection.texts, key=lambda line: line.place):
        sections.setdefault(line.section, []).append(selection.texts[line])
    sections.setdefault(Section.GOAL, []).extend(_omissions(story, selection, room))
    text = _assemble(head, sections)
    return Card(text, count_tokens(text), anchors.shown())


def _anchor_room(story: Story, room: int) -> int:
    """Names serve the next calls, so a chat needs few. On a small card the story comes first."""
    return int(room * min(_ANCHORS_SHARE if story.actions else _CHAT_ANCHORS_SHARE, 0.05 + room / 4000))


def _omissions(story: Story, selection: Selection, room: int) -> list[str]:
    line = unquoted_prompts(story, selection.texts) if room >= _ROOM_FOR_OMISSIONS else ""
    return [line] if line else []


def _cost(lines: list[str]) -> int:
    return count_tokens("".join(f"{line}\n" for line in lines))


def _assemble(head: str, sections: Mapping[Section, list[str]]) -> str:
    return "\n".join([head, *(line for section in Section for line in (f"## {section}", *sections.get(section, ())))])
