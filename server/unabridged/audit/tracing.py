"""Trace what a summary says back to the history."""

import re
from collections.abc import Mapping
from itertools import islice

from unabridged.audit.mentions import HistoryText, mentions, pointers_in
from unabridged.audit.required import whole_anchors
from unabridged.audit.sections import split_sections
from unabridged.compaction.card.lines import Section
from unabridged.events import AnchorKind, Event, Kind, Ref
from unabridged.text.words import key_words

_MOST_SOURCES = 6
_MOST_TRACED = 1000  # Literals or pointers of one summary; each costs a scan of the history.
_LEAST_SHARED_WORDS = 2


def invented_literals(summary: str, session: str, recorded: HistoryText) -> list[str]:
    """What the summary states exactly, though the history never held it."""
    pointers = pointers_in(summary, session) if Section.ANCHORS in split_sections(summary) else {}
    stated = islice(whole_anchors(summary).items(), _MOST_TRACED)
    return [value for value, kind in stated if value not in pointers and not _is_held(value, kind, recorded.text)]


def unresolved_pointers(summary: str, session: str, sizes: Mapping[str, int], recorded: HistoryText) -> list[str]:
    """Pointers to no event, and those under Anchors whose event holds nothing that their line names."""
    anchors = split_sections(summary).get(Section.ANCHORS)
    wrong = [
        written
        for written, ref in pointers_in(summary, session).items()
        # Without our headings, #42 is an issue and project#42 is one too.
        if (anchors is not None or written.partition("#")[0] in sizes)
        and not 1 <= ref.first <= ref.last <= sizes.get(ref.session, 0)
    ]
    for line in (anchors or "").splitlines()[:_MOST_TRACED]:
        wrong += _misdirected(line, session, recorded)
    return [written for written in islice(dict.fromkeys(wrong), _MOST_TRACED) if not mentions(recorded.text, written)]


def section_sources(text: str, session: str, recorded: HistoryText) -> list[str]:
    """The events that a section points to or takes literals from; failing those, the turn closest in wording."""
    pointed = [ref for ref in islice(pointers_in(text, session).values(), _MOST_SOURCES) if _events(ref, recorded)]
    holders = map(recorded.first_holder, islice(whole_anchors(text), _MOST_TRACED))
    refs = dict.fromkeys([*pointed, *(event.ref for event in holders if event)]) or _closest(text, recorded)
    return list(map(str, islice(refs, _MOST_SOURCES)))


def _is_held(value: str, kind: AnchorKind, text: str) -> bool:
    if value in text:
        return True
    if kind in (AnchorKind.TICKET, AnchorKind.VERSION):  # pull/112 is #112, and 0.27.4 is v0.27.4.
        return mentions(text, value.lstrip("#v"))
    if kind is AnchorKind.PATH:  # A folder and a path inside it may have been put together.
        path = value.strip("/\\").removeprefix("./")
        cuts = [(path[: slash.start()], path[slash.end() :]) for slash in re.finditer(r"[/\\]", path)]
        return path in text or any(
            folder in text and rest in text for folder, rest in cuts if re.search(r"[/\\]", folder)
        )
    # Code in backticks is often shortened or restyled, so only its names can be invented.
    return kind in (AnchorKind.LITERAL, AnchorKind.CONFIG) and all(word in text for word in re.findall(r"\w+", value))


def _misdirected(line: str, session: str, recorded: HistoryText) -> list[str]:
    pointers = pointers_in(line, session)
    values = [value for value in whole_anchors(line) if value not in pointers] if pointers else []
    events = [event for ref in pointers.values() for event in _events(ref, recorded)] if values else []
    holds = any(_is_held(value, AnchorKind.PATH, event.text) for event in events for value in values)
    return list(pointers) if events and not holds else []


def _events(ref: Ref, recorded: HistoryText) -> list[Event]:
    return [event for event in recorded.events if ref.first <= event.place <= ref.last and event.session == ref.session]


def _closest(text: str, recorded: HistoryText) -> list[Ref]:
    words = key_words(text)
    turns = (event for event in recorded.events if event.kind in (Kind.PROMPT, Kind.REPLY))
    shared, ref = max(((len(words & key_words(turn.text[:4000])), turn.ref) for turn in turns), default=(0, None))
    return [ref] if ref and shared >= _LEAST_SHARED_WORDS else []
