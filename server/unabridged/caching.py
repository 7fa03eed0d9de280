"""Caches for pure functions of text, which share one limit in bytes.

Each card reads much the same history as the one before it, so what was worked out from a text is kept by that text.
"""

from collections.abc import Callable, Hashable
from sys import getsizeof
from typing import Any, ParamSpec, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

CACHE_BYTES = 128 << 20  # For all of them together.
_LARGEST = CACHE_BYTES // 8
WORD_BYTES = 120  # A short string, with its place in a set.
_ENTRY_BYTES = 320  # An entry's place in its table, and an empty result.

P = ParamSpec("P")
K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class _Cache(dict[Any, Any]):
    """The results used lately. Those used before them wait in `older`, until the next turnover drops them."""

    def __init__(self, work_out: Callable[[Any], Any], item_bytes: int) -> None:
        self.older: dict[Any, Any] = {}
        self._work_out, self._item_bytes = work_out, item_bytes

    def __missing__(self, key: Any) -> Any:
        if (result := self.older.pop(key, self)) is self:
            result = self._work_out(key)
        size = getsizeof(key) if type(key) is str else _size(key)
        # The result may quote all of the text, unless it is that very text.
        size += _ENTRY_BYTES + (0 if result is key else size) + (self._item_bytes and self._item_bytes * len(result))
        if size <= _LARGEST:
            _room.used += size
            if _room.used > CACHE_BYTES // 2:
                _room.turn_over(size)
            self[key] = result
        return result


class _Room:
    """Half of the limit is for the results used lately, and half for the older ones."""

    def __init__(self) -> None:
        self.caches: list[_Cache] = []
        self.used = 0

    def turn_over(self, used: int) -> None:
        """It needs no lock: at worst, another thread works a result out again."""
        self.used = used
        for cache in self.caches:
            cache.older = cache.copy()
            cache.clear()


_room = _Room()


def cached(item_bytes: int = 0) -> Callable[[Callable[[K], V]], Callable[[K], V]]:
    """For a function of one argument. Its result is shared, so it must be immutable.

    If that is a collection, `item_bytes` is the memory that each item takes, besides any text that it quotes.
    """

    def decorate(function: Callable[[K], V]) -> Callable[[K], V]:
        _room.caches.append(cache := _Cache(function, item_bytes))
        return cache.__getitem__  # A hit runs no Python code.

    return decorate


def cached_by_arguments(item_bytes: int = 0) -> Callable[[Callable[P, V]], Callable[P, V]]:
    """As `cached`, for a function of several positional arguments."""

    def decorate(function: Callable[..., V]) -> Callable[P, V]:
        def unpack(arguments: tuple[Any, ...]) -> V:
            return function(*arguments)

        look_up = cached(item_bytes)(unpack)
        return cast("Callable[P, V]", lambda *arguments: look_up(arguments))

    return decorate


def _size(value: object) -> int:
    parts = astuple(value) if isinstance(value, Struct) else value if isinstance(value, tuple) else ()
    return getsizeof(value) + sum([getsizeof(part) if type(part) is str else _size(part) for part in parts if part])
