"""What is left to do, and what the agent asked to have kept."""

from collections.abc import Iterator

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section, listing, quote, statement
from unabridged.compaction.card.passages import split_passages
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Kind, TodoStatus
from unabridged.facts.todos import todo_lists

_TODO_WORTH = {TodoStatus.ACTIVE: 26, TodoStatus.PENDING: 18, TodoStatus.DONE: 7}


def next_lines(story: Story) -> Iterator[Line]:
    yield from _notes(story)
    yield from _todos(story)
    if story.goes_on:
        yield statement(Section.NEXT, -1, "The turns below are newer than this card.", ESSENTIAL)
    elif story.prompts:
        yield statement(Section.NEXT, -1, _turn(story), 10)


def _turn(story: Story) -> str:
    prompt = story.events[story.prompts[-1]]
    steps = (Kind.PROMPT, Kind.REPLY, Kind.CALL)
    last = next(event for event in reversed(story.events) if event.kind in steps and not event.detail.echo)
    if last.kind is Kind.REPLY:
        return f"The log ends on the reply {story.pointer(last)}."
    return f"The work on {story.pointer(prompt)} {'was under way' if last.kind is Kind.CALL else 'had not begun'}."


def _notes(story: Story) -> Iterator[Line]:
    pins: dict[str, int] = {}
    hand_offs = []
    for at in story.where(Kind.NOTE):
        note = story.events[at]
        if note.detail.act is Act.PIN:
            pins[note.text] = at
        elif note.detail.act is Act.UNPIN:
            pins.pop(note.text, None)
        else:
            hand_offs.append(at)
    for at in pins.values():
        yield _note(story, at, Section.DECISIONS, "agent's pin")
    for at in hand_offs[-1:]:
        stale = any(prompt > at for prompt in story.prompts)
        yield _note(story, at, Section.NEXT, "agent's note, from before the latest prompt" if stale else "agent's note")


def _note(story: Story, at: int, section: Section, label: str) -> Line:
    parts = [passage.text for passage in split_passages(story.events[at].text)]
    # Every offer is a start of the note, so that a long one is cut only at its end.
    ends = {min(2**power, len(parts)) for power in range(len(parts).bit_length() + 1)}
    offers = [Offer(2 * ESSENTIAL, range(end)) for end in sorted(ends)]
    return Line(section, -2, story.lead(story.events[at], label), parts, offers)


def _todos(story: Story) -> Iterator[Line]:
    for todos in list(todo_lists(story.actions))[-1:]:
        at = todos.action.at
        later = sum(prompt > at for prompt in story.prompts)
        age = f", {later} prompt{'s' * (later > 1)} ago" if later else ""
        for order, (status, worth) in enumerate(_TODO_WORTH.items()):
            texts = todos.having(status)[:: -1 if status is TodoStatus.DONE else 1]
            fresh = worth * (0.5 + 0.5 * story.recency(at, 60))
            items = [(quote(text, 160), fresh / (1 + rank / 8)) for rank, text in enumerate(texts)]
            lead = story.lead(todos.action.call, f"to-dos {status}{age}")
            yield listing(Section.NEXT, len(story.events) + order, lead, items)
