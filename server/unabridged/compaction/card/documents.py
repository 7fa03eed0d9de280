"""Longer texts that set or report on the work: plans, tickets, instructions, reports and the agent's own documents."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unabridged.caching import cached_by_arguments
from unabridged.compaction import weights
from unabridged.compaction.card.draft import Draft, passages_of
from unabridged.compaction.card.lines import Section, quote
from unabridged.compaction.features import doublings
from unabridged.events import Act, Event, Kind, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.paths import file_name
from unabridged.logs.edits import added_text
from unabridged.logs.outcomes import program_output

_MOST = 8  # Of each kind of text, the newest.
_LONGEST_NAME = 100
_LEAST_TICKET = 80  # Characters.
_READ_FOR_NAMES = 2000
_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*+(?:\.[A-Za-z0-9]++)*+")
_DOCUMENT = re.compile(r"\.(?:md|txt|rst|adoc|org|pdf)$", re.IGNORECASE)
_PLAN = re.compile(r"plan|spec|design|todo|memory|progress", re.IGNORECASE)
_PROJECT_NOTES = re.compile(r"(?:AGENTS|CLAUDE|GEMINI|CONTRIBUTING)\.md$")
_LINE_NUMBER = re.compile(r"^ *(\d{1,9})(?:→|\t|: ?|\| ?)", re.MULTILINE)
_JSON_FIELD = re.compile(r'"(title|body|description|acceptance_criteria)": ?"((?:[^"\\]++|\\.)*+)')


def add_documents(draft: Draft) -> None:
    _add_plan(draft)
    _add_instructions(draft)
    _add_tickets(draft)
    _add_reports(draft)
    _add_written(draft)
    _add_inherited_summary(draft)


def is_document(path: str) -> bool:
    return _DOCUMENT.search(path) is not None


def readable(draft: Draft, event: Event, *, keep_json: bool = False) -> str:
    """A result without its client's wrapping, a file viewer's line numbers, or a tracker's JSON."""
    action = draft.action_of.get(event.ref)
    text = _readable(event.text, keep_json)
    return _without_line_numbers(text) if action and action.act is Act.READ else text


@cached_by_arguments()
def _readable(result: str, keep_json: bool) -> str:
    text = program_output(result)
    if fields := _JSON_FIELD.findall(text) if not keep_json and text.lstrip().startswith(("{", "[")) else None:
        fields.sort(key=lambda field: field[0] != "title")
        return " …\n".join(value.replace("\\r", "").replace("\\n", "\n").replace('\\"', '"') for _, value in fields)
    return text


@cached_by_arguments()
def _without_line_numbers(text: str) -> str:
    """A number that opens a line may as well be data, unless they count up by one."""
    numbers = [int(number) for number in _LINE_NUMBER.findall(text)] if _LINE_NUMBER.match(text) else []
    counts_up = numbers and all(later == number + 1 for number, later in pairwise(numbers))
    return _LINE_NUMBER.sub("", text) if counts_up else text


def _own_actions(draft: Draft, act: Act) -> list[Action]:
    return [action for action in draft.facts.actions if action.act is act and not action.by_subagent]


def _add_plan(draft: Draft) -> None:
    plans = [action for action in _own_actions(draft, Act.PLAN) if action.outcome is not Outcome.REJECTED]
    for rank, action in enumerate(reversed(plans[-_MOST:])):
        label = "agent's plan, approved" if action.succeeded else "agent's plan, no approval seen"
        line = draft.quotation(action.call, Section.DECISIONS, label)
        draft.offer_passages(line, {"plan": 1, "rank": 2 * doublings(rank), **draft.age(action.at)})


def _add_instructions(draft: Draft) -> None:
    injected = [event for event in draft.events if event.kind is Kind.INJECTED and not event.detail.echo]
    instructions = {event.text: event for event in injected if event.detail.instructs}
    for event in list(instructions.values())[-_MOST:]:
        at = draft.index(event)
        in_hand = {"instructions in hand": 1} if draft.is_under_way and draft.in_current_turn(at) else {}
        line = draft.quotation(event, Section.GOAL, "instructions given to the agent")
        # What stands before the first prompt holds for the whole session.
        age = draft.age(at) if any(request.at < at for request in draft.facts.requests[:1]) else {}
        draft.offer_passages(line, {"instructions": 1, **in_hand, **age})
    read = {path: each for each in _own_actions(draft, Act.READ) if each.succeeded for path in each.call.detail.paths}
    for path, action in read.items():
        if action.result and _PROJECT_NOTES.search(path):
            label, passages = f"text of {quote(file_name(path))}", passages_of(readable(draft, action.result))
            draft.offer_passages(draft.quotation(action.result, Section.GOAL, label, passages), {"project notes": 1})


def _add_tickets(draft: Draft) -> None:
    """The ticket or file that holds the task, when a prompt only names it."""
    tickets = list(_tickets(draft).items())
    for rank, (name, action) in enumerate(reversed(tickets[:1] + tickets[1:][-_MOST:])):
        if action.result and not (text := readable(draft, action.result)).lstrip().startswith('{"'):
            label = f"text of {quote(draft.brief(name), _LONGEST_NAME)}"
            line = draft.quotation(action.result, Section.GOAL, label, passages_of(text))
            # The last one read is in hand, and the first is often the whole task. Those between may be finished.
            rank = 0 if name == tickets[0][0] else rank
            draft.offer_passages(line, {"task text": 1, "rank": doublings(rank), **draft.age(action.at)})


def _tickets(draft: Draft) -> dict[str, Action]:
    """The last full reading of each, in the order of their first."""
    asking = [event for event in draft.events if event.kind is Kind.PROMPT or event.detail.instructs]
    named = {
        word for event in asking for word in _REFERENCE.findall(event.text[:_READ_FOR_NAMES]) if not word.isalpha()
    }
    tickets: dict[str, Action] = {}
    for action in draft.facts.actions if named else ():
        for name, words in _looked_at(action) if action.succeeded and not action.by_subagent else ():
            # A ticket's children bear its id and a suffix.
            if any(word in named or word.rpartition(".")[0] in named for word in words):
                if len(action.output) > (len(tickets[name].output) // 2 if name in tickets else _LEAST_TICKET):
                    tickets[name] = action
                break
    return tickets


def _looked_at(action: Action) -> Iterator[tuple[str, list[str]]]:
    """The documents and tickets that an action showed, each with the words by which a prompt could name it."""
    paths = list(action.call.detail.paths) if action.act is Act.READ else []
    if action.act is Act.FETCH:
        yield action.call.text[:_LONGEST_NAME], _REFERENCE.findall(action.call.text[: 2 * _LONGEST_NAME])
    for command in action.commands:
        operands = list(command.operands)
        if command.program in ("cat", "sed", "head"):
            paths += operands if len(action.commands) == 1 else []
        elif command.program != "git":
            for end in (2, 3):
                if len(operands) >= end and operands[end - 2] in ("show", "view"):
                    yield " ".join([command.program, *operands[:end]]), _REFERENCE.findall(operands[end - 1])
    for path in paths if len(paths) == 1 else ():
        if is_document(path) and not _PROJECT_NOTES.search(path):
            yield path, _REFERENCE.findall(file_name(path))[-1:]


def _add_reports(draft: Draft) -> None:
    delegated = _own_actions(draft, Act.DELEGATE)
    reports = [action.result for action in delegated if action.succeeded and action.result]
    reports += [event for event in draft.events if event.kind is Kind.INJECTED and event.detail.agent]
    by_place = {draft.index(event): event for event in reports if len(event.text) > 3 * _LEAST_TICKET}
    for rank, at in enumerate(sorted(by_place, reverse=True)[:_MOST]):
        section = Section.STATE if draft.in_current_turn(at) else Section.DECISIONS
        line = draft.quotation(by_place[at], section, "from a subagent", passages_of(readable(draft, by_place[at])))
        current = {"current turn": 1} if draft.in_current_turn(at) else {}
        draft.offer_passages(line, {"report": 1, "rank": doublings(rank), **current, **draft.age(at)})
    unseen = {event.ref for event in draft.facts.unseen}
    waiting = [each for each in delegated if not each.result or each.result.ref in unseen or not each.finished]
    for action in delegated[-2 * _MOST :]:
        section = Section.STATE if draft.in_current_turn(action.at) else Section.DECISIONS
        went_wrong = action.outcome in (Outcome.FAILED, Outcome.REJECTED, Outcome.INTERRUPTED)
        label = "brief to a subagent" + ", in a call that did not succeed" * went_wrong
        line = draft.quotation(action.call, section, label)
        draft.offer_passages(line, {"brief" if action in waiting else "earlier brief": 1, **draft.age(action.at)})


def _add_written(draft: Draft) -> None:
    """What the agent put into plans, notes and other documents, where no later edit can have changed it."""
    last = {change.path: change.action for change in draft.facts.changes if is_document(change.path)}
    tried = [action for action in _own_actions(draft, Act.EDIT)[-1:] if not action.succeeded and draft.is_under_way]
    last |= {path: action for action in tried for path in action.call.detail.paths if is_document(path)}
    for rank, (path, action) in enumerate(reversed(list(last.items())[-_MOST:])):
        if action.act is Act.EDIT and len(action.call.detail.paths) == 1 and not action.by_subagent:
            verb = "wrote in" if action.succeeded else "tried, with no success seen, to write in"
            label = f"agent {verb} {quote(draft.brief(path), 2 * _LONGEST_NAME)}"
            text = added_text(action.call.text)
            line = draft.quotation(
                action.call, Section.DECISIONS, label, passages_of(text if len(text) >= weights.LEAST_EDIT else "")
            )
            kind = "plan" if _PLAN.search(path.removeprefix(draft.folder)) else "document"
            draft.offer_passages(line, {kind: 1, "rank": doublings(rank), **draft.age(action.at)})


def _add_inherited_summary(draft: Draft) -> None:
    """A log that starts with a client's summary has no other record of what came before."""
    for event in draft.events:
        if event.kind is Kind.SUMMARY and not event.detail.echo:
            draft.offer_passages(draft.quotation(event, Section.GOAL), {"inherited summary": 1})
        if event.kind is not Kind.INJECTED:
            return
