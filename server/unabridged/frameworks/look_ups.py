"""The look-up tools, for a framework that says only at each call which thread it is in."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from unabridged.compactor import Compactor

# Many agents have a `search` of their own.
_NAMES = {"search": "search_history", "read_event": "read_event"}


def look_ups(find: Callable[[Any], tuple[Compactor, str]], parameter: str, annotation: Any) -> list[Callable[..., str]]:
    """Functions whose first `parameter` is the framework's context, from which `find` gets the thread."""
    first = inspect.Parameter(parameter, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=annotation)

    def with_context(pattern: Callable[..., str]) -> Callable[..., str]:
        name, own = pattern.__name__, inspect.signature(pattern)
        signature = own.replace(parameters=[first, *own.parameters.values()])

        @wraps(pattern)
        def look_up(*args: Any, **kwargs: Any) -> str:
            arguments = signature.bind(*args, **kwargs).arguments
            compactor, thread = find(arguments.pop(parameter))
            return str(getattr(compactor.tools(thread), name)(**arguments))

        look_up.__name__ = look_up.__qualname__ = _NAMES[name]
        look_up.__annotations__ = {parameter: annotation} | pattern.__annotations__
        vars(look_up)["__signature__"] = signature
        return look_up

    return [with_context(pattern) for pattern in Compactor().tools("pattern")]
