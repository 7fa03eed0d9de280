"""Between a program's own message objects and the JSON that is archived."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from pydantic import BaseModel

from unabridged.errors import BadInputError
from unabridged.logs.values import Json

M = TypeVar("M")


@dataclass(frozen=True)
class Converter(Generic[M]):
    to_json: Callable[[M], Any]  # Gives an OpenAI or Anthropic message.
    # Gives the object for our card (with None), or for a message that has lost blocks (with the original).
    from_json: Callable[[Json, M | None], M]


AS_THEY_ARE: Converter[Any] = Converter(lambda message: message, lambda message, _: message)


class CompactedMessage(NamedTuple):
    """One message of a compacted list."""

    origin: int | None  # Its index in the list that was sent. A card has none.
    written: str = ""  # Its JSON, if we wrote or changed it.


def assemble(messages: Sequence[M], pieces: list[CompactedMessage] | None, converter: Converter[M]) -> list[M]:
    """With no `pieces`, the list is untouched."""
    if pieces is None:
        return messages if isinstance(messages, list) else list(messages)
    originals: dict[int | None, M] = dict(enumerate(messages))
    return [
        converter.from_json(json.loads(written), originals.get(origin)) if written else originals[origin]
        for origin, written in pieces
    ]


def encode_each(messages: Iterable[Any]) -> list[bytes]:
    """A copy that the program's later changes to its messages cannot reach."""
    encoded = []
    for at, message in enumerate(messages):
        try:
            encoded.append(_encode(message))
        except (TypeError, ValueError, RecursionError) as error:
            raise BadInputError(f"Nothing was archived: messages[{at}] is not JSON ({error}).") from None
    return encoded


def _encode(message: Any) -> bytes:
    try:
        return _encoder.encode(message)
    except UnicodeEncodeError:  # The standard library, unlike msgspec, can write a lone surrogate.
        return json.dumps(message, default=_from_sdk).encode()


def _from_sdk(value: object) -> Any:
    """Programs put the objects that an SDK gave them straight into their lists."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    raise TypeError(f"it holds a {type(value).__name__}")


_encoder = msgspec.json.Encoder(enc_hook=_from_sdk)
