"""A tool's request is the only definition of its arguments: Python calls and tool calls are checked against it."""

import inspect
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from difflib import get_close_matches
from functools import cache, wraps
from typing import Annotated, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from unabridged.archive.ingest.backlog import clear_backlog
from unabridged.errors import BadInputError
from unabridged.sessions.context import Context

P = ParamSpec("P")
Q = TypeVar("Q")
R = TypeVar("R")
ToolFunction = Callable[..., Awaitable[Any]]

LONGEST_QUERY = 4000
_SURROGATE = re.compile("[\ud800-\udfff]")
# A lone surrogate stands in the archive as a replacement character, so it must in a query too.
Query = Annotated[
    str, Field(max_length=LONGEST_QUERY), BeforeValidator(lambda text: _SURROGATE.sub("\ufffd", str(text)))
]


def tool(
    request_type: Callable[P, Q],
) -> Callable[[Callable[[Context, Q], Awaitable[R]]], Callable[Concatenate[Context, P], Coroutine[Any, Any, R]]]:
    """Turn `run(context, request)` into a function that takes the request's fields as its arguments, and checks them.

    Its docstring describes the tool.
    """
    fields = inspect.signature(request_type).parameters

    def decorate(run: Callable[[Context, Q], Awaitable[R]]) -> Any:
        @wraps(run)
        async def checked(context: Context, /, *args: Any, **kwargs: Any) -> R:
            build: Callable[..., Q] = request_type
            request = build(**_validate(checked, dict(zip(fields, args, strict=False)) | kwargs))
            if not context.caller.remote:
                await clear_backlog(context.archive)
            return await run(context, request)

        signature = inspect.signature(run)
        vars(checked)["__signature__"] = signature.replace(
            parameters=[signature.parameters["context"], *fields.values()]
        )
        return checked

    return decorate


@cache
def arguments_model(function: ToolFunction) -> type[BaseModel]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    return create_model(function.__name__, __config__=config, **fields)


class Argument(NamedTuple):
    name: str
    type: str  # As JSON Schema names it.
    choices: list[str]
    default: Any
    description: str


def arguments_of(function: ToolFunction) -> list[Argument]:
    """All of them, even those that `tools/list` leaves out."""
    found = []
    for name, field in arguments_model(function).model_fields.items():
        schema = TypeAdapter[Any](field.annotation or Any).json_schema()
        plain = next(iter(schema.get("$defs", {}).values()), None) or schema.get("anyOf", [schema])[0]
        default = None if field.is_required() else field.default
        found.append(Argument(name, plain["type"], plain.get("enum", []), default, field.description or ""))
    return found


def _validate(function: ToolFunction, given: Mapping[str, Any]) -> dict[str, Any]:
    model = arguments_model(function)
    # Some clients send null for every argument that the model left out.
    stated = {name: value for name, value in given.items() if value is not None or name not in model.model_fields}
    try:
        return vars(model.model_validate(stated))
    except ValidationError as error:
        faults = [_explain(fault, list(model.model_fields)) for fault in error.errors(include_url=False)[:3]]
        raise BadInputError(f"{function.__name__}: {' '.join(faults)}") from None


def _explain(fault: Mapping[str, Any], names: list[str]) -> str:
    name = ".".join(map(str, fault["loc"]))[:80]
    if fault["type"] == "extra_forbidden":
        close = get_close_matches(name, names, n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"It takes {', '.join(names)}."
        return f"there is no argument `{name}`. {advice}"
    if fault["type"] == "missing":
        return f"the argument `{name}` is required."
    return f"bad `{name}`: {fault['msg']}."
