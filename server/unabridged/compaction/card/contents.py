"""Contents: the newest chapters by title, and the older ones folded into ranges."""

from collections.abc import Container, Sequence

from unabridged.compaction.card.lines import quote
from unabridged.compaction.chapters import chapters_of
from unabridged.events import Chapter, Event, Ref
from unabridged.facts.types import Facts
from unabridged.text.tokens import count_tokens

_LINE = 18  # Tokens, about.
_TITLE = 44  # Characters.


def contents_lines(facts: Facts, budget: int) -> list[str]:
    """Lines that cover the whole history, as finely as the budget allows."""
    chapters = chapters_of(facts)
    revoked = [rule.event for rule in facts.rules if rule.revoked_by]
    # A title is too short to hold the words that revoke its rule.
    untitled = {each.ref for each in chapters if any(_holds(each.ref, event) for event in revoked)}
    for count in range(min(len(chapters), budget // _LINE + 1), 0, -1):
        lines = [_line(group, facts.history.session, untitled) for group in _fold(chapters, count)]
        if count_tokens("\n".join(lines)) < budget:
            return lines
    return []


def _holds(span: Ref, event: Event) -> bool:
    return span.session == event.session and span.first <= event.place <= span.last


def _fold(chapters: Sequence[Chapter], count: int) -> list[Sequence[Chapter]]:
    """`count` runs of chapters that grow longer with age."""
    groups: list[Sequence[Chapter]] = []
    end = len(chapters)
    for left in range(count, 0, -1):
        size = end if left == 1 else max(1, min(end - left + 1, round(end / left**1.5)))
        groups.append(chapters[end - size : end])
        end -= size
    return groups[::-1]


def _line(group: Sequence[Chapter], session: str, untitled: Container[Ref]) -> str:
    first, last = group[0].ref, group[-1].ref
    if first.session == last.session:
        where = Ref(first.session, first.first, last.last).seen_from(session)
    else:
        where = f"{first.seen_from(session)} to {last.seen_from(session)}"
    # The person's words are under Goal already, so a range is named by its work where it can be.
    named = next((chapter for chapter in reversed(group) if chapter.label == "commit"), group[0])
    parts = [f"{len(group)} chapters"] if len(group) > 1 else []
    parts += [] if named.ref in untitled or not named.title else [f"{named.label} {quote(named.title, _TITLE)}"]
    return f"{where} {', '.join(parts)}".rstrip()
