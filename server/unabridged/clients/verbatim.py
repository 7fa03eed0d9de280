"""What a hand-over gives in full after its card, since the host would have kept it.

Every line is marked as quoted, so that none can pass for the host's words or ours.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from unabridged.clients.kept import MOST_UNSEEN_CHARACTERS
from unabridged.events import Event, Kind
from unabridged.text.shown import shown

# In characters, about what Claude Code restates.
_LONGEST_SKILL = 20_000
_ALL_SKILLS = 100_000
_LONGEST_PLAN = 100_000


def last_step_lines(step: Sequence[Event], session: str) -> list[str]:
    """Calls whose results the model has not seen, and all else that has come for it since."""
    wanted = [event for event in step if _is_for_the_model(event)]
    return ["## The last step, in full", *_events(wanted, session, MOST_UNSEEN_CHARACTERS, MOST_UNSEEN_CHARACTERS)]


def skill_lines(events: Sequence[Event], session: str) -> list[str]:
    """Newest first. A skill that was used twice, perhaps with other arguments, is known by its first line."""
    latest = {event.text.partition("\n")[0]: event for event in events if event.detail.instructs}
    skills = [event for event in reversed(events) if latest.get(event.text.partition("\n")[0]) is event]
    head = "## Skills and commands used earlier\nWhere they still apply, follow them. Do not repeat their steps."
    return [head, *_events(skills, session, _LONGEST_SKILL, _ALL_SKILLS)] if skills else []


def plan_lines(file: Path | None) -> list[str]:
    if not file or not file.is_file():
        return []
    text = shown(file.read_text(encoding="utf-8", errors="replace"))
    label = f"{json.dumps(str(file), ensure_ascii=False)}, as it is now"
    return ["## The plan file", *_quoted(label, text, _LONGEST_PLAN)]


def _is_for_the_model(event: Event) -> bool:
    if event.kind is Kind.INJECTED:
        return bool(event.detail.job or event.detail.agent or event.detail.instructs)
    return event.kind in (Kind.PROMPT, Kind.REPLY, Kind.CALL, Kind.RESULT)


def _events(events: Sequence[Event], session: str, longest: int, room: int) -> Iterator[str]:
    for event in events:
        yield from _quoted(f"{event.ref.seen_from(session)} {event.who}", event.text, min(longest, room))
        room -= min(longest, room, len(event.text))


def _quoted(label: str, text: str, most: int) -> list[str]:
    cut = f" (cut after {most:,} of {len(text):,} characters)" if len(text) > most else ""
    return [f"{label}{cut}:", *(f"> {line}" for line in text[:most].splitlines())]
