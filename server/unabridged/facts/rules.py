"""Standing rules: the person's own, and those of the skills that they call and the plans that they approve."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from unabridged.caching import WORD_BYTES, cached
from unabridged.events import Act, Event
from unabridged.facts.actions import Action
from unabridged.facts.asides import find_asides
from unabridged.facts.revocations import Revoker, UserSentence
from unabridged.facts.rule_forms import RuleForm, form_of
from unabridged.facts.types import Rule
from unabridged.text.sentences import read_lines, split_sentences

_SCANNED = 200_000  # Characters of one text.
_MOST_ITEMS = 12  # Of a list that completes a rule.
_ITEM = re.compile(r"(?:[-*•]|\d{1,3}[.)]) ")
# `split_sentences` goes on after a number or a word of one letter, but "We're on Java 8." ends so.
_SHORT_END = re.compile(r"(?<=\.) (?:(?<=\d\. )(?<=.{8})(?=[A-ZÀ-ÞА-Я])|(?<=[\uac00-\ud7af]\. ))")
_HEADING = re.compile(
    r"(?i)[#* ]*(?:[\w-]+ ){0,3}(?:rules|constraints|conventions|guidelines|restrictions|preferences|reglas"
    r"|regras|règles"
    r"|regeln|правила|规则|規則|约束|ルール|制約|규칙)[*:： ]*"
)
_APPROVED = re.compile(r"(?i)(?<!not )\bapproved\b")


def is_rule(sentence: str) -> bool:
    """Whether a sentence forbids, demands or prefers something in so many words."""
    return form_of(sentence, RuleForm.EXPLICIT) is RuleForm.EXPLICIT


def find_rules(events: Sequence[Event], actions: Sequence[Action] = ()) -> list[Rule]:
    """One that was laid down more than once is given at its latest place."""
    plans = {action.at for action in actions if _is_approved_plan(action)}
    found: dict[str, tuple[int, RuleForm]] = {}
    said: list[UserSentence] = []
    for at, event in enumerate(events):
        words = event.user_words
        if event.detail.echo or not (words or event.detail.instructs or at in plans):
            continue
        for text, form in _users_sentences(words) if words else _other_sentences(event.text):
            said += [UserSentence(at, event, text)] if words else []
            if form is RuleForm.EXPLICIT or (form and words):
                found.pop(text, None)
                found[text] = at, form
    revoker = Revoker(said if found else [])
    return [
        Rule(at, events[at], text, form is RuleForm.EXPLICIT, revoker.revocations(at, text))
        for text, (at, form) in found.items()
    ]


def _is_approved_plan(action: Action) -> bool:
    is_put = action.act is Act.PLAN and action.succeeded and not action.by_subagent
    return is_put and _APPROVED.search(action.output, 0, 200) is not None


@cached(WORD_BYTES)
def _users_sentences(words: str) -> tuple[tuple[str, RuleForm], ...]:
    sentences = list(_sentences(words))
    asides = find_asides([text for text, _ in sentences])
    return tuple((text, max(form, RuleForm.SUGGESTS) if text in asides else form) for text, form in sentences)


@cached(WORD_BYTES)
def _other_sentences(text: str) -> tuple[tuple[str, RuleForm], ...]:
    """A skill or a plan is full of orders for the task in hand, so only explicit rules count."""
    return tuple(_sentences(text, RuleForm.EXPLICIT))


def _sentences(text: str, least: RuleForm = RuleForm.SUGGESTS) -> Iterator[tuple[str, RuleForm]]:
    """Those of its prose. A rule that announces a list, as "Never:" does, comes with its items."""
    lines = [line.strip() for line, prose in read_lines(text, _SCANNED) if prose]
    at, under_heading = 0, False
    while at < len(lines):
        line = lines[at]
        at += 1
        is_item = _ITEM.match(line) is not None
        if not is_item and (under_heading := _HEADING.fullmatch(line) is not None):
            continue
        for sentence in (part.strip() for whole in split_sentences(line) for part in _SHORT_END.split(whole)):
            form = RuleForm.EXPLICIT if under_heading and line.startswith(sentence) else form_of(sentence, least)
            if form and sentence.rstrip("*").endswith((":", "：")):
                items = _items(lines[at : at + _MOST_ITEMS], line)
                at += len(items)
                sentence = "\n".join([sentence, *items])
                form = max(form, *(form_of(item, least) for item in items)) if items else RuleForm.NONE
            yield sentence, form


def _items(lines: list[str], heading: str) -> list[str]:
    """The list that the lines begin with. That under an item is marked in another way than the item is."""
    mark = heading[0] if _ITEM.match(heading) else ""
    marks = "0123456789" if mark.isdigit() else mark
    return list(takewhile(lambda line: _ITEM.match(line) and line[0] not in marks, lines))
