"""The ticket or file that holds the task, when a prompt only names it."""

import re
from collections.abc import Iterator

from unabridged.compaction.card.lines import Line, Offer, Section, quote
from unabridged.compaction.card.passages import Passage, split_passages
from unabridged.compaction.card.story import Story
from unabridged.compaction.work.actions import Action
from unabridged.compaction.work.rules import is_rule
from unabridged.events import Act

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
_FIELD = re.compile(r"[\w -]{2,20}:\s\S*\s?\S*\s?$")


def ticket_lines(story: Story) -> Iterator[Line]:
    # With few prompts, the ticket is nearly all that there is of the goal.
    reliance = 0.5 + 1 / max(2, len(story.prompts)) ** 0.5
    tickets = list(_tickets(story).items())
    for rank, (name, action) in enumerate(reversed(tickets[-_MOST:])):
        first = action.at == min(other.at for _, other in tickets)
        worth = reliance * max(12 / (1 + 1.5 * rank), 8 if first else 0) * (0.5 + story.recency(action.at, 150))
        yield from _lines(story, name, action, worth)


def _tickets(story: Story) -> dict[str, Action]:
    """The last reading of each, oldest first."""
    named = {word for at in story.prompts for word in _REFERENCE.findall(story.events[at].text[:2000])}
    named = {word for word in named if not word.isalpha()}
    tickets: dict[str, Action] = {}
    for action in story.actions:
        for name in _shown(action) if action.succeeded and named else ():
            words = _REFERENCE.findall(name)[-1:] if action.act is Act.READ else _REFERENCE.findall(name)
            # A ticket's children bear its id and a suffix.
            if any(word in named or word.rpartition(".")[0] in named for word in words):
                if len(action.output) > (len(tickets[name].output) // 2 if name in tickets else 80):
                    tickets.pop(name, None)
                    tickets[name] = action
                break
    return tickets


def _shown(action: Action) -> list[str]:
    """The documents and tickets that an action looked at."""
    if action.act is Act.READ:
        return [path.rpartition("/")[2] for path in action.call.detail.paths if _DOCUMENT.search(path)]
    if action.act is Act.FETCH:
        return [action.call.text[:200]]
    names = []
    for command in action.commands:
        operands = command.operands
        if command.program in ("cat", "sed", "head"):
            names += [word.rpartition("/")[2] for word in operands if _DOCUMENT.search(word)]
        elif command.program != "git" and not command.only_looks:
            names += [" ".join([command.program, *operands[: n + 2]]) for n in (0, 1) if _views(operands[n : n + 2])]
    return names


def _views(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in ("show", "view")


def _lines(story: Story, name: str, action: Action, worth: float) -> Iterator[Line]:
    if action.result is None:
        return
    passages = split_passages(_body(action.result.text[:12_000]))
    parts = [passage.text for passage in passages]
    task = Line(Section.GOAL, action.at, story.lead(action.result, f"text of {quote(name, 60)}"), parts)
    done = Line(Section.NEXT, action.at, story.lead(action.result, f"asked for in {quote(name, 60)}"), parts)
    heading, since = "", 0
    for number, passage in enumerate(passages):
        heading, since = (passage.text, 0) if passage.heading else (heading, since + 1)
        if number == 0:
            task.offers.append(Offer(2 * worth, (0,)))
        elif _ACCEPTANCE.search(heading):
            done.offers.append(Offer(0.8 * worth / (1 + since / 12), (number,)))
        elif not passage.heading:
            task.offers.append(Offer(worth * _share(passage, heading, since) / (1 + number / 80), (number,)))
    yield from (task, done)


def _share(passage: Passage, heading: str, since: int) -> float:
    if _FIELD.match(passage.text):
        return 0.05
    share = 0.3 * passage.weight * (1.6 if is_rule(passage.text) else 1)
    return share * (1.5 if _ASKED_FOR.search(heading) else 1) * (1.3 if since <= 2 else 1)


def _body(text: str) -> str:
    """The text without a file viewer's line numbers, or a tracker's JSON."""
    if fields := _JSON_FIELD.findall(text) if text.lstrip().startswith(("{", "[")) else None:
        fields.sort(key=lambda field: field[0] != "title")
        return "\n…\n".join(value.replace("\\r", "").replace("\\n", "\n").replace('\\"', '"') for _, value in fields)
    return _LINE_NUMBER.sub("", text) if _LINE_NUMBER.match(text) else text
