"""To-do lists, as the clients' tools spell them."""

import re

from unabridged.events import Todo, TodoStatus
from unabridged.logs.values import Json, first_string, objects, string

_STATUSES = {
    **dict.fromkeys(("pending", "not_started", "todo", "blocked"), TodoStatus.PENDING),
    **dict.fromkeys(("in_progress", "active"), TodoStatus.ACTIVE),
    **dict.fromkeys(("completed", "done"), TodoStatus.DONE),
    **dict.fromkeys(("cancelled", "canceled", "deleted"), TodoStatus.DROPPED),
}
_CHECKBOX = re.compile(r"^[ \t]{0,16}(?:[-*] )?\[([ xX-])\] (.+)", re.MULTILINE)
_TICKS = {" ": TodoStatus.PENDING, "-": TodoStatus.ACTIVE}


def todo(item: Json) -> Todo:
    return Todo(
        first_string(item, "content", "subject", "step", "title", "text")
        or ("" if "taskId" in item else string(item.get("description"))),
        _STATUSES.get(string(item.get("status")).lower().replace("-", "_")),
        first_string(item, "id", "taskId"),
    )


def todo_list(arguments: Json) -> tuple[Todo, ...] | None:
    """The list among a call's arguments, or None if the call only reads it."""
    listed = next((arguments[key] for key in ("todos", "plan", "todoList") if key in arguments), None)
    if listed is None:
        return None
    return checklist(listed) if isinstance(listed, str) else tuple(map(todo, objects(listed)))


def checklist(markdown: str) -> tuple[Todo, ...]:
    return tuple(Todo(text.strip(), _TICKS.get(tick, TodoStatus.DONE)) for tick, text in _CHECKBOX.findall(markdown))
