"""The agent's to-do list, replayed from its changes."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from unabridged.events import Act, Outcome, Todo, TodoStatus
from unabridged.facts.actions import Action


class TodoList(Struct, frozen=True):
    action: Action  # The change that left it so.
    todos: tuple[Todo, ...]

    def having(self, status: TodoStatus) -> list[str]:
        return [todo.text for todo in self.todos if todo.status is status and todo.text]


def todo_lists(actions: Iterable[Action]) -> Iterator[TodoList]:
    """The whole list after each change to it."""
    todos: dict[str, Todo] = {}
    for action in actions:
        if action.act not in (Act.SET_TODOS, Act.CHANGE_TODOS) or action.outcome in (Outcome.FAILED, Outcome.REJECTED):
            continue
        if action.act is Act.SET_TODOS:
            todos = {}
        # Some clients give a new item its id only in the result.
        for change in (action.result and action.result.detail.todos) or action.call.detail.todos:
            key = change.id or str(len(todos) + 1)
            old = todos.get(key, Todo("", TodoStatus.PENDING))
            todos[key] = Todo(change.text or old.text, change.status or old.status, key)
        yield TodoList(action, tuple(todos.values()))
