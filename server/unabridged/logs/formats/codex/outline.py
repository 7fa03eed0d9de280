"""What a script calls and prints, and which call each block of its output then belongs to."""

import re
from typing import Any

from msgspec import Struct, field

from unabridged.logs.values import Json, mapping, unwrap

WHOLE = "*"
_NUMBERS = ("exit_code", "session_id")
_NUMBER = r"(-?\d{1,12}|undefined|null)"
_CUT = "Warning: truncated output"  # Codex joins the blocks of an output that it cuts.


class ReturnedField(Struct, frozen=True):
    """A field of what the script's call with this index returns."""

    call: int
    field: str


UNKNOWN = ReturnedField(-1, "")


class ToolCall(Struct):
    name: str
    arguments: Any
    caught: bool = False  # The script goes on if it fails, so the script's success says nothing of it.

    @property
    def runs_process(self) -> bool:
        """Such a tool returns `output`, with an `exit_code` or, while the process lives, a `session_id`."""
        return self.name in ("exec_command", "write_stdin")


class PrintedBlock(Struct):
    """One use of `text`, which makes one block of output: a string in `pieces`, or a JSON object with `keys`."""

    pieces: list[str | ReturnedField]
    keys: dict[str, ReturnedField]
    optional: bool = False

    @property
    def slots(self) -> list[ReturnedField]:
        return [*self.keys.values(), *(piece for piece in self.pieces if isinstance(piece, ReturnedField))]

    def values_in(self, block: str) -> dict[ReturnedField, Any] | None:
        """What stands in each slot, or None if this cannot have printed the block."""
        if self.keys:
            shown = mapping(unwrap(block))
            return {slot: shown.get(key) for key, slot in self.keys.items()} if shown or not self.optional else None
        if sum(slot.field not in _NUMBERS for slot in self.slots) > 1:  # Nothing says where one text ends.
            return {}
        match = re.fullmatch("".join(map(_pattern, self.pieces)), block, re.DOTALL)
        return dict(zip(self.slots, map(_value, self.slots, match.groups()), strict=True)) if match else None


class Outline(Struct):
    calls: list[ToolCall] = field(default_factory=list)  # Those that run unless an earlier one throws.
    prints: list[PrintedBlock] = field(default_factory=list)
    incomplete: bool = False  # It may make other calls too.
    unordered: bool = False  # It prints an unknown number of blocks.

    def returned(self, blocks: list[str], *, completed: bool) -> list[Json]:
        """For each call, the fields of its result that these blocks of output show.

        A `session_id` of None means that the script would have printed one, had the process not ended.
        """
        fields: list[Json] = [{} for _ in self.calls]
        for slot, value in self._values(blocks, completed).items():
            if slot != UNKNOWN:
                fields[slot.call][slot.field] = value
        return fields

    def _values(self, blocks: list[str], completed: bool) -> dict[ReturnedField, Any]:
        if self.unordered or (len(self.prints) > len(blocks) and any(each.startswith(_CUT) for each in blocks)):
            return {}
        values: dict[ReturnedField, Any] = {}
        at, required = 0, sum(not printed.optional for printed in self.prints)
        for printed in self.prints:
            required -= not printed.optional
            has_room = len(blocks) - at > (required if printed.optional and completed else 0)
            found = printed.values_in(blocks[at]) if has_room else None
            if found is not None:
                is_distinct = not printed.optional or printed.keys or any(type(p) is str for p in printed.pieces)
                if not is_distinct and len(blocks) != len(self.prints):
                    return {}
                values, at = values | found, at + 1
            elif not printed.optional:
                return {} if completed or has_room else values
            elif completed:
                values = {slot: None for slot in printed.slots if slot.field == "session_id"} | values
        return values if at == len(blocks) else {}


def _pattern(piece: str | ReturnedField) -> str:
    if isinstance(piece, str):
        return re.escape(piece)
    return _NUMBER if piece.field in _NUMBERS else "(.*)"


def _value(slot: ReturnedField, text: str) -> Any:
    if slot.field not in _NUMBERS:
        return text
    return int(text) if text[-1].isdigit() else None
