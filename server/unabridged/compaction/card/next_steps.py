"""What the model has not yet seen, what is left to do, and what the agent asked to have kept."""

from unabridged.compaction import weights
from unabridged.compaction.card.documents import readable
from unabridged.compaction.card.draft import Draft, passages_of
from unabridged.compaction.card.lines import Listing, Section, estimate_tokens, quote
from unabridged.compaction.card.steps import offer_lines
from unabridged.compaction.features import doublings
from unabridged.compaction.passages import split_output, split_passages
from unabridged.events import Act, Event, Kind, Outcome, TodoStatus
from unabridged.facts.actions import Action

_LONGEST_TODO = 160  # Characters.
_LONGEST_UNSEEN = 200_000  # More than any budget has room for.
_ONLY_CONFIRMS = (Act.EDIT, Act.SET_TODOS, Act.CHANGE_TODOS, Act.PLAN)


def add_unseen(draft: Draft) -> None:
    """Call it first, so that these events stand under Next steps whatever else they are."""
    for event in [] if draft.goes_on else reversed(draft.facts.unseen):
        action = draft.action_of.get(event.ref)
        if event.detail.instructs:
            _add_unseen(draft, event, "instructions given to the agent", is_prose=True)
        elif event.detail.agent or (action and action.act is Act.DELEGATE and action.succeeded):
            if event.detail.outcome is not Outcome.RUNNING:
                _add_unseen(draft, event, "from a subagent", is_prose=True)
        elif action and _is_news(action, event):
            _add_unseen(draft, event, f"result of {draft.describe(action)}", is_prose=False)
        elif event.kind is Kind.RESULT and not action:
            _add_unseen(draft, event, event.who, is_prose=False)


def _is_news(action: Action, result: Event) -> bool:
    """The other lines tell all there is to tell of an edit that worked, a job's start or the person's answer."""
    if result.detail.said or result.detail.outcome in (Outcome.RUNNING, Outcome.REJECTED):
        return False
    return not (action.succeeded and action.act in _ONLY_CONFIRMS)


def _add_unseen(draft: Draft, event: Event, label: str, *, is_prose: bool) -> None:
    text = readable(draft, event, keep_json=True)
    most = (weights.RESERVED["unanswered"] if is_prose else weights.UNSEEN_RESULT) * draft.budget
    fits = estimate_tokens(text) <= most
    passages = (split_passages if fits else passages_of)(text) if is_prose else split_output(text[:_LONGEST_UNSEEN])
    label += ", not yet seen" if fits else ", not yet seen and too long to quote: read it"
    line = draft.quotation(event, Section.NEXT, label, passages)
    pointer = f"{draft.pointer(event)} (not yet seen: read it)"
    draft.reserve("unanswered", line, line.whole if fits else (), pointer)
    draft.reserve("unanswered", line)
    if is_prose:
        draft.offer_passages(line, {"unseen": 1, "instructions" if event.detail.instructs else "report": 1})
    else:
        offer_lines(draft, line, {"unseen": 1, "output": 1, "last steps": 1}, draft.recent_names)


def add_next_steps(draft: Draft) -> None:
    add_notes(draft)
    _add_todos(draft)
    if text := _turn(draft):
        draft.reserve("open request", draft.statement(Section.NEXT, -1, text))


def _turn(draft: Draft) -> str:
    task = draft.task
    if draft.goes_on:
        return "The turns below are newer than this card."
    if task is None:
        return ""
    # A reply at the log's end may close the turn, or only announce the next call.
    request = draft.pointer(task.event)
    if task.ending:
        return f"Since {request}, the agent's last step seen is its reply {draft.pointer(task.ending)}."
    for last in draft.facts.unseen[-1:]:
        if last.kind is Kind.INJECTED and last.detail.outcome is Outcome.INTERRUPTED and not last.detail.job:
            return f"The turn on {request} was broken off at {draft.pointer(last)}."
    if task.event in draft.facts.unseen:
        return f"No work on {request} seen yet."
    return f"The turn on {request} is open: no closing reply seen since its last step."


def add_notes(draft: Draft) -> None:
    for pin in reversed(draft.facts.pins):
        _add_note(draft, pin, Section.DECISIONS, "agent's pin")
    if note := draft.facts.note:
        is_older = draft.task is not None and draft.task.at > draft.index(note)
        _add_note(draft, note, Section.NEXT, "agent's note" + (", from before the latest request" if is_older else ""))


def _add_note(draft: Draft, note: Event, section: Section, label: str) -> None:
    line = draft.quotation(note, section, label, split_passages(note.text))
    draft.reserve("pin", line, line.whole, f"{draft.pointer(note)} ({label})")
    draft.offer_passages(line, {"answer": 1}, ignoring=("narration", "guess", "pasted"))


def _add_todos(draft: Draft) -> None:
    for todos in draft.facts.todo_lists[-1:]:
        if todos.is_left_behind:
            return
        later = sum(request.at > todos.action.at for request in draft.facts.requests)
        age = f", {later} prompt{'s' * (later > 1)} ago" if later else ""
        for order, status in enumerate((TodoStatus.ACTIVE, TodoStatus.PENDING, TodoStatus.DONE)):
            items = [
                ("", quote(each.text, _LONGEST_TODO)) for each in todos.todos if each.status is status and each.text
            ]
            lead = f"{draft.pointer(todos.action.call)} to-dos {status}{age}"
            line = draft.add(Listing(Section.NEXT, len(draft.events) + order, lead, items))
            features = {"fact": 1, "done" if status is TodoStatus.DONE else "latest": 1, **draft.age(todos.action.at)}
            for number in range(len(items)):
                rank = len(items) - 1 - number if status is TodoStatus.DONE else number
                draft.offer(line, features | {"rank": doublings(rank, weights.LAST_STEPS)}, (number,))
