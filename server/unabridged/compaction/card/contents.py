"""Contents: the newest chapters by title, and the older ones folded into ranges."""

from collections.abc import Sequence
from itertools import groupby

from unabridged.compaction.card.lines import quote
from unabridged.compaction.card.story import Story
from unabridged.compaction.chapters import chapters_of, split_chapters
from unabridged.events import Chapter, Ref
from unabridged.text.tokens import count_tokens

_LINE = 18  # Tokens, about.
_TITLE = 44


def contents_lines(story: Story, budget: int) -> list[str]:
    """Lines that cover the whole history, as finely as the budget allows."""
    sessions = [list(events) for _, events in groupby(story.events, lambda event: event.session)]
    if len(sessions) == 1:
        chapters = chapters_of(story.events, story.actions)
    else:
        chapters = [chapter for events in sessions for chapter in split_chapters(events)]
    for count in range(min(len(chapters), budget // _LINE + 1), 0, -1):
        lines = [_line(group, story.session) for group in _fold(chapters, count)]
        if count_tokens("\n".join(lines)) < budget:
            return lines
    return []


def _fold(chapters: Sequence[Chapter], count: int) -> list[Sequence[Chapter]]:
    """`count` runs of chapters that grow longer with age."""
    groups: list[Sequence[Chapter]] = []
    end = len(chapters)
    for left in range(count, 0, -1):
        size = end if left == 1 else max(1, min(end - left + 1, round(end / left**1.5)))
        groups.append(chapters[end - size : end])
        end -= size
    return groups[::-1]


def _line(group: Sequence[Chapter], session: str) -> str:
    first, last = group[0].ref, group[-1].ref
    if first.session == last.session:
        where = Ref(first.session, first.first, last.last).seen_from(session)
    else:
        where = f"{first.seen_from(session)} to {last.seen_from(session)}"
    # The person's words are under Goal already, so a range is named by its work where it can be.
    named = next((chapter for chapter in reversed(group) if chapter.label == "commit"), group[0])
    folded = f"{len(group)} chapters, " if len(group) > 1 else ""
    return f"{where} {folded}{named.label} {quote(named.title, _TITLE)}"
