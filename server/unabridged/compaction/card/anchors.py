"""Anchors: exact things that the work ahead may need and the card does not yet hold, each with what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unabridged.caching import WORD_BYTES, cached
from unabridged.compaction import weights
from unabridged.compaction.card.draft import Claim, Draft
from unabridged.compaction.card.lines import Line, Section, quote
from unabridged.compaction.features import doublings, names_in
from unabridged.events import Act, AnchorKind, Event, Kind, Ref
from unabridged.facts.paths import file_name
from unabridged.text.anchors import anchors_in

_EXACT = {
    *(AnchorKind.UUID, AnchorKind.URL, AnchorKind.ADDRESS),
    *(AnchorKind.ERROR, AnchorKind.ENV, AnchorKind.VERSION, AnchorKind.PATH),
}
_DOCUMENT_PATH = re.compile(r"(?<![\w./-])[\w.-]{1,60}(?:/[\w.-]{1,80}){1,8}\.md\b")
_SCANNED = 600  # Characters of one event. A longer result is a file or a listing.
_BESIDE = 30  # Characters on each side of an anchor.
_LONGEST = 160


class AnchorClaim(NamedTuple):
    claim: Claim
    value: str
    ref: Ref


def anchor_claims(draft: Draft, card: str) -> list[AnchorClaim]:
    """`card` is all that has been chosen so far."""
    found = {}
    for event, value, text, features in (*_documents_named(draft), *_in_texts(draft), *_files_read(draft)):
        if value not in found and draft.brief(value) not in card and value in event.text and len(value) <= _LONGEST:
            found[value] = event, text, features
    anchored = []
    for value, (event, text, features) in found.items():
        at = draft.index(event)
        line = Line(Section.ANCHORS, at, f"{draft.pointer(event)} {text}")
        anchored.append(AnchorClaim(Claim(line, (), {"anchor": 1, **draft.age(at), **features}), value, event.ref))
    return anchored


def _files_read(draft: Draft) -> Iterator[tuple[Event, str, str, dict[str, float]]]:
    reads = [each for each in draft.facts.actions if each.act is Act.READ and each.succeeded and not each.by_subagent]
    changed = {change.path for change in draft.facts.changes}
    for rank, action in enumerate(reversed(reads[-draft.most_texts :])):
        for path in (path for path in action.call.detail.paths if path not in changed):
            features = {"rank": doublings(rank, weights.LENGTH_UNIT)}
            features |= {"picked up": 1} if names_in(file_name(path)) & draft.spoken_names else {}
            yield action.call, path, f"read {quote(draft.brief(path), _LONGEST)}", features


def _documents_named(draft: Draft) -> Iterator[tuple[Event, str, str, dict[str, float]]]:
    """Plans and specifications that the agent keeps referring to, in briefs too."""
    uses: dict[str, list[Event]] = {}
    for event in draft.events:
        if event.kind in (Kind.REPLY, Kind.CALL) and not event.detail.echo and ".md" in event.text:
            for path in _document_paths(event.text[: 8 * _SCANNED]):
                uses.setdefault(path, []).append(event)
    for path, events in sorted(uses.items()):
        if len(events) > 1:
            said = f"{events[-1].who}: {quote(draft.brief(_in_context(events[-1].text, path)))}"
            yield events[-1], path, said, {"uses": doublings(len(events)), "age": 0}


def _in_texts(draft: Draft) -> Iterator[tuple[Event, str, str, dict[str, float]]]:
    barred = {rule.event.ref for rule in draft.facts.rules if rule.revoked_by}
    for event in draft.events[-4 * draft.most_texts :]:
        is_said = event.kind in (Kind.PROMPT, Kind.REPLY) and event.ref not in barred
        is_short = event.kind is Kind.RESULT and len(event.text) <= _SCANNED
        if event.detail.echo or event.detail.outcome or not (is_said or is_short or event.detail.command):
            continue
        text = (event.detail.command or event.text)[: 4 * _SCANNED]
        for value, kind in _exact_anchors(text):
            if kind is not (AnchorKind.ENV if is_said else AnchorKind.PATH):
                said = f"{event.who}: {quote(draft.brief(_in_context(text, value)))}"
                yield event, value, said, {} if is_said else {"output": 1}


@cached(WORD_BYTES)
def _document_paths(text: str) -> frozenset[str]:
    return frozenset(_DOCUMENT_PATH.findall(text))


@cached(WORD_BYTES)
def _exact_anchors(text: str) -> tuple[tuple[str, AnchorKind], ...]:
    return tuple((value, kind) for value, kind in anchors_in(text).items() if kind in _EXACT)


def _in_context(text: str, value: str) -> str:
    """The anchor with a few whole words of its line."""
    before, _, after = text.partition(value)
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    if len(before) > _BESIDE:
        before = "…" + before[-_BESIDE:].partition(" ")[2]
    if len(after) > _BESIDE:
        after = after[:_BESIDE].rpartition(" ")[0] + "…"
    return before + value + after
