"""Small results that are slow to work out, kept while the sessions behind them stay the same."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import TypeVar, cast

_KEPT = 64

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[object, object]] = OrderedDict()

    async def get(self, name: Hashable, state: object, work_out: Callable[[], Awaitable[T]]) -> T:
        """`state` is all that the result depends on. The result is shared between calls: do not change it."""
        kept = self._kept.get(name)
        if kept is None or kept[0] != state:
            kept = state, await work_out()
        self._kept[name] = kept
        self._kept.move_to_end(name)
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        return cast("T", kept[1])
