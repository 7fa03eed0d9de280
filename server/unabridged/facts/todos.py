"""The agent's to-do list, replayed from its changes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from unabridged.events import Act, Outcome, Todo, TodoStatus
from unabridged.facts.actions import Action
from unabridged.facts.requests import is_go_ahead
from unabridged.facts.types import Request, TodoList

_MOST_LATER_REQUESTS = 2  # After more than this with no change to the list, the work is elsewhere.
_SETS_ASIDE = re.compile(
    r"(?i)\b(?:shelve|abandon|scrap|never ?mind|(?:forget|drop|cancel|skip|park) (?:it|that|this|the (?:plan|rest))"
    r"|change of plans?|start over|olvida|oublie|vergiss|esquece)\b|算了|先不做|放弃|やめ[てよ]|中止"
)


def find_todo_lists(actions: Iterable[Action], requests: Sequence[Request]) -> list[TodoList]:
    """The agent's own: a subagent's list is no next step for its parent."""
    lists = list(todo_lists(action for action in actions if not action.by_subagent))
    for last in lists[-1:]:
        later = [each.event.text for each in requests if each.at > last.action.at and not each.is_aside]
        turns = [text for text in later if not is_go_ahead(text)]
        if len(turns) > _MOST_LATER_REQUESTS or any(_SETS_ASIDE.search(text, 0, 200) for text in turns):
            lists[-1] = replace(last, is_left_behind=True)
    return lists


def todo_lists(actions: Iterable[Action]) -> Iterator[TodoList]:
    """The whole list after each change to it."""
    todos: dict[str, Todo] = {}
    for action in actions:
        if action.act not in (Act.SET_TODOS, Act.CHANGE_TODOS) or action.outcome in (Outcome.FAILED, Outcome.REJECTED):
            continue
        # Some clients give a new item its id only in the result.
        changes = (action.result and action.result.detail.todos) or action.call.detail.todos
        if action.act is Act.CHANGE_TODOS and not changes:
            continue
        if action.act is Act.SET_TODOS:
            todos = {}
        for change in changes:
            key = change.id or str(len(todos) + 1)
            old = todos.get(key, Todo("", TodoStatus.PENDING))
            todos[key] = Todo(change.text or old.text, change.status or old.status, key)
        yield TodoList(action, tuple(todos.values()))
