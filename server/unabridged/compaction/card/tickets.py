"""The ticket or file that holds the task, when a prompt only names it."""

import re
from collections.abc import Iterator

from unabridged.compaction.card.lines import Line, Offer, Section, quote
from unabridged.compaction.card.passages import Passage, split_passages
from unabridged.compaction.card.paths import file_name
from unabridged.compaction.card.story import Story
from unabridged.events import Act
from unabridged.facts.actions import Action, changed_files
from unabridged.facts.checks import without_status
from unabridged.facts.rules import is_rule

_MOST = 5
_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*+(?:\.[A-Za-z0-9]++)*+")
_DOCUMENT = re.compile(r"\.(?:md|txt|rst|adoc|org|pdf)$", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"^ *\d+(?:→|\t|: ?|\| ?)", re.MULTILINE)
_JSON_FIELD = re.compile(r'"(title|body|description|acceptance_criteria)": ?"((?:[^"\\]++|\\.)*+)')
_ACCEPTANCE = re.compile(
    r"(?i)acceptance|definition of done|done when|success criteria|deliverables?|expected behaviou?r"
    r"|验收|驗收|完成标准|完了条件|受け入れ"
)
_ASKED_FOR = re.compile(
    r"(?i)task|goal|objective|assignment|requirement|spec|summary|problem|任务|任務|目标|目的|要件|概要"
)
_AMOUNT = re.compile(r"\w \d+ ?[%\w]")
_FIELD = re.compile(r"[\w -]{2,20}:\s\S*\s?\S*\s?$")


def ticket_lines(story: Story) -> Iterator[Line]:
    # With few prompts, the ticket is nearly all that there is of the goal.
    reliance = 0.5 + 1 / max(2, len(story.prompts)) ** 0.5
    edited = set(map(file_name, changed_files(story.actions)))
    tickets = _tickets(story)
    names = list(tickets)
    for name in dict.fromkeys(names[:1] + names[-_MOST:]):
        action = tickets[name]
        # The last one read is in hand, and the first is often the whole task. Those between may well be finished.
        standing = 12 if name == names[-1] else 8 if name == names[0] else 3.5
        # A file that the agent goes on to edit is more likely the work than its description.
        worth = reliance * standing * (0.5 + story.recency(action.at, 150)) * (0.3 if name in edited else 1)
        task, done = _lines(story, name, action, worth)
        if not names[-1].startswith(name):
            task.offers += [Offer(offer.worth / 2, offer.parts) for offer in done.offers]
            done.offers = []
        yield from (task, done)


def _tickets(story: Story) -> dict[str, Action]:
    """The last full reading of each, in the order of their first."""
    named = {word for at in story.prompts for word in _REFERENCE.findall(story.events[at].text[:2000])}
    named = {word for word in named if not word.isalpha()}
    tickets: dict[str, Action] = {}
    for action in story.actions:
        for name in _shown(action) if action.succeeded and named else ():
            words = _REFERENCE.findall(name)[-1:] if action.act is Act.READ else _REFERENCE.findall(name)
            # A ticket's children bear its id and a suffix.
            if any(word in named or word.rpartition(".")[0] in named for word in words):
                if len(action.output) > (len(tickets[name].output) // 2 if name in tickets else 80):
                    tickets[name] = action
                break
    return tickets


def _shown(action: Action) -> list[str]:
    """The documents and tickets that an action looked at."""
    if action.act is Act.READ:
        return [file_name(path) for path in action.call.detail.paths if _DOCUMENT.search(path)]
    if action.act is Act.FETCH:
        return [action.call.text[:200]]
    names = []
    for command in action.commands:
        operands = command.operands
        if command.program in ("cat", "sed", "head"):
            names += [file_name(word) for word in operands if _DOCUMENT.search(word)]
        elif command.program != "git" and not command.only_looks:
            names += [" ".join([command.program, *operands[: n + 2]]) for n in (0, 1) if _views(operands[n : n + 2])]
    return names


def _views(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in ("show", "view")


def _lines(story: Story, name: str, action: Action, worth: float) -> tuple[Line, Line]:
    """What it asks for, and what it counts as done."""
    result = action.result or action.call
    body = _body(result.text[:50_000])[:9000]
    passages = [] if body.lstrip().startswith('{"') else split_passages(body)  # JSON with no prose sets no task.
    parts = [passage.text for passage in passages]
    task = Line(Section.GOAL, action.at, story.lead(result, f"text of {quote(name, 60)}"), parts)
    done = Line(Section.NEXT, action.at, story.lead(result, f"asked for in {quote(name, 60)}"), parts)
    heading, since = "", 0
    for number, passage in enumerate(passages):
        heading, since = (passage.text, 0) if passage.opens and len(passage.text) < 50 else (heading, since + 1)
        if number == 0:
            task.offers.append(Offer(2 * worth, (0,)))
        elif _ACCEPTANCE.search(heading):
            done.offers += [Offer(0.9 * worth / (1 + since / 12), passage.parts)] if since else []
        elif not passage.opens:
            task.offers.append(Offer(worth * _share(passage, heading, since) / (1 + number / 80), passage.parts))
    return task, done


def _share(passage: Passage, heading: str, since: int) -> float:
    if _FIELD.match(passage.text):
        return 0.05
    share = 0.3 * passage.weight * (1.6 if is_rule(passage.text) else 1) * (1.2 if _AMOUNT.search(passage.text) else 1)
    return share * (1.5 if _ASKED_FOR.search(heading) else 1) * (1.3 if since <= 2 else 1)


def _body(text: str) -> str:
    """The text without a file viewer's line numbers, or a tracker's JSON."""
    text = without_status(text)
    if fields := _JSON_FIELD.findall(text) if text.lstrip().startswith(("{", "[")) else None:
        fields.sort(key=lambda field: field[0] != "title")
        return "\n…\n".join(value.replace("\\r", "").replace("\\n", "\n").replace('\\"', '"') for _, value in fields)
    return _LINE_NUMBER.sub("", text) if _LINE_NUMBER.match(text) else text
