"""Other calls worth knowing of, with the lines of their output or their edits that say most."""

import re
from bisect import bisect_right

from unabridged.compaction import weights
from unabridged.compaction.card.documents import is_document, readable
from unabridged.compaction.card.draft import Draft, why_unfinished
from unabridged.compaction.card.lines import Quotation, Section, quote
from unabridged.compaction.features import doublings, names_in
from unabridged.compaction.passages import split_output
from unabridged.events import Act, Kind, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.shell import Effect
from unabridged.logs.edits import added_text

_UNDOING = re.compile(r"git (?:reset|revert|restore|stash|rebase|clean|checkout --)")
_LOOKING_TOOL = re.compile(r"(?i)get|list|search|read|find|query|fetch|look|view|show|select|snapshot|think")
_SETS_MODE = re.compile(r"(?i)plan_?mode|switch_?mode|worktree")  # The working mode says how that stands now.
_SAYS_FAILED = re.compile(r"^.{0,40}\b(?:FAIL(?:ED|URE)?|ERROR)\b.*", re.MULTILINE)
_WITH_EFFECT = (Act.RUN, Act.POST, Act.EDIT, Act.ASK, None)
_READ_FOR_LINES = 6000  # Characters of one output or edit.
_MOST_LINES = 4  # Of a long output, or of an edit, that compete.
_FIRST_LINES = 2
_LONGEST_PATH = 160


def add_steps(draft: Draft) -> None:
    facts = draft.facts
    told = {
        *(each.action for each in facts.checks),
        *(each.action for each in facts.failures),
        *(each.action for each in facts.posts),
        *(each.action for each in facts.commits),
        *(each.action for each in facts.pushes),
        *(each.action for each in facts.jobs),
    }
    cures = {failure.settled_by or failure.retried_by for failure in facts.failures}
    replies = [at for at, event in enumerate(draft.events) if event.kind is Kind.REPLY]
    own = [action for action in facts.actions if not action.by_subagent]
    last = set(own[-weights.LAST_STEPS :]) if draft.is_under_way else set()
    seen: set[tuple[str, str]] = set()
    for action in reversed(own[-2 * draft.most_texts :]):
        if action in told or _SETS_MODE.search(action.call.name) or (action.call.name, action.call.text) in seen:
            continue
        seen.add((action.call.name, action.call.text))
        features = dict(draft.age(action.at))
        features |= {"last steps": 1} if action in last else {}
        if not action.result or action.outcome is Outcome.INTERRUPTED:
            _add_unanswered(draft, action, features)
        elif action.succeeded and action.act in (Act.RUN, Act.READ, Act.SEARCH, Act.FETCH, None):
            following = replies[bisect_right(replies, action.at) :][:1]
            said_next = names_in(draft.events[following[0]].text) if following else frozenset()
            _add_step(
                draft, action, features | _effect(action) | ({"recovery": 1} if action in cures else {}), said_next
            )
    _add_edits(draft)


def _effect(action: Action) -> dict[str, float]:
    if "ask" in action.call.name.lower().replace("task", ""):  # Another server's way to put a question.
        return {"answer": 1}
    if action.only_reads or (action.act is None and _LOOKING_TOOL.search(action.call.name.rpartition("__")[2])):
        return {"look-up": 1}
    if _UNDOING.search(action.call.detail.command):
        return {"change": 1, "undoing": 1}
    writes = action.act is None or any(command.effect is Effect.WRITES for command in action.commands)
    return {"change": 1} if writes else {"unknown effect": 1}


def _add_unanswered(draft: Draft, action: Action, features: dict[str, float]) -> None:
    """A call that may or may not have taken effect."""
    if (
        action.act in _WITH_EFFECT
        and not action.only_reads
        and (action.act is not Act.EDIT or "last steps" in features)
    ):
        text = f"{draft.pointer(action.call)} {draft.describe(action)}, {why_unfinished(action)}"
        draft.offer(draft.statement(Section.STATE, action.at, text), features | {"no result": 1})


def _add_step(draft: Draft, action: Action, features: dict[str, float], said_next: frozenset[str]) -> None:
    result = action.result or action.call
    if result.ref in draft.quotations:
        return
    text = readable(draft, result)
    passages = split_output(text if len(text) <= _READ_FOR_LINES else f"{text[:_READ_FOR_LINES]} …")
    section = Section.DECISIONS if "look-up" in features else Section.STATE
    label = f"ran {draft.describe(action)}" if action.act is Act.RUN else draft.describe(action)
    # A bare "ran" reads as a success.
    if "unknown effect" in features and (failed := _SAYS_FAILED.findall(action.output)):
        label += f", which printed {quote(failed[-1].strip(), _LONGEST_PATH)}"
    line = draft.quotation(result, section, label, passages)
    if action.call.text and (features.keys().isdisjoint(("look-up", "answer")) or "last steps" in features):
        draft.offer(line, features)
    features = features | {"output": 1}
    if len(text) <= weights.SHORT_OUTPUT:
        picked_up = {"picked up": 1} if said_next & names_in(text) else {}
        draft.offer(line, features | picked_up, line.whole)
    else:
        offer_lines(draft, line, features, said_next - names_in(action.call.text))


def offer_lines(draft: Draft, line: Quotation, features: dict[str, float], said_next: frozenset[str]) -> None:
    """The lines of a long output that the agent went on to speak of, and its last."""
    shared = {n: len(said_next & names_in(each.text)) for n, each in enumerate(line.passages)} if said_next else {}
    for rank, number in enumerate(sorted(filter(shared.__getitem__, shared), key=lambda n: -shared[n])[:_MOST_LINES]):
        draft.offer(line, features | {"picked up": 1, "rank": doublings(rank + 1)}, (number,))
    if "last steps" in features:
        draft.offer(line, features, line.whole[:_FIRST_LINES])
    if "unknown effect" in features or "change" in features:
        draft.offer(line, features, line.whole[-1:])


def _add_edits(draft: Draft) -> None:
    """A file's last edit. An earlier one may since have been changed."""
    for rank, change in enumerate(reversed(draft.facts.changes[-draft.most_texts :])):
        action = change.action
        if action.act is not Act.EDIT or is_document(change.path) or len(action.call.detail.paths) != 1:
            continue
        if action.by_subagent or change.undone_by or not action.result:
            continue
        if len(text := added_text(action.call.text)) < weights.LEAST_EDIT:
            continue
        label = f"agent wrote in {quote(draft.brief(change.path), _LONGEST_PATH)}"
        line = draft.quotation(action.call, Section.STATE, label, split_output(text[:_READ_FOR_LINES]))
        features = {"edit": 1, **draft.age(action.at)} | ({"last steps": 1} if not rank else {})
        if len(text) <= weights.SHORT_OUTPUT:
            draft.offer(line, features, line.whole)
        else:
            offer_lines(draft, line, features, draft.spoken_names)
        if draft.is_under_way and action is draft.facts.actions[-1]:  # Its opening says what the step in hand is.
            draft.offer(line, features | {"latest": 1}, line.whole[:_FIRST_LINES])
