"""Works out from a script's text which tools it calls and what it prints. The script is never run.

Only constants are followed. A call whose running depends on anything else is left out.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from unabridged.logs.formats.codex.outline import UNKNOWN, WHOLE, Outline, PrintedBlock, ReturnedField, ToolCall

_LANGUAGE = Language(tree_sitter_javascript.language())
_MAX_STEPS = 20_000
_MAX_CHARS = 4 << 20  # Of all the strings that a script builds.
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_TRANSPARENT = ("program", "expression_statement", "await_expression", "parenthesized_expression", "else_clause")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
_JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement")
_BRANCHES = ("if_statement", "ternary_expression")
_RESULT_FIELDS = ("output", "exit_code", "session_id")


class _Text(NamedTuple):
    """A string of which some pieces are known only when the script runs."""

    pieces: tuple[str | ReturnedField, ...]


class _Stringified(NamedTuple):
    """What `JSON.stringify` makes of a value."""

    value: Any


def outline(script: str) -> Outline:
    """The outline of a script. It is empty where the script is malformed, or too intricate to follow."""
    root = Parser(_LANGUAGE).parse(script.encode(errors="replace")).root_node
    walk = _ScriptWalk()
    try:
        if not root.has_error:
            walk.value(root)
    except (OverflowError, RecursionError, ValueError):
        return Outline()
    return walk.found


class _ScriptWalk:
    def __init__(self) -> None:
        self.found = Outline()
        self.scopes: list[dict[str, Any]] = [{}]
        self.steps = self.chars = 0
        self.doubts = 0  # How many conditions stand between the start and here.
        self.repeats = 0  # How many of those may also run their code more than once.
        self.catchers = 0
        self.jumped = False  # An earlier statement may have left, so nothing later is sure to run.

    @property
    def certain(self) -> bool:
        return not (self.doubts or self.jumped)

    def value(self, node: Node | None) -> Any:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise OverflowError
        if node is None:
            return UNKNOWN
        if method := getattr(self, f"_{node.type}", None):
            return method(node)
        if node.type in _TRANSPARENT or node.type in _DECLARATIONS:
            return [UNKNOWN, *map(self.value, _children(node))][-1]
        if node.type in _FUNCTIONS:
            if name := node.child_by_field_name("name"):
                self.scopes[-1][_source(name)] = node
            return node
        if node.type in ("true", "false", "null") or (node.type == "number" and _source(node).isdecimal()):
            return json.loads(_source(node))
        self._unsure(node)
        return UNKNOWN

    def _field(self, node: Node, name: str) -> Any:
        return self.value(node.child_by_field_name(name))

    def _unsure(self, node: Node) -> None:
        """Look through code that may run any number of times, for what it could print or change."""
        children = _children(node)
        if node.type in _BRANCHES or node.type in _JUMPS:
            for first in children[:1]:
                self.value(first)
            children = children[1:]
        with self._doubting(repeats=node.type not in _BRANCHES):
            for child in children:
                self.value(child)
        self.jumped |= node.type in _JUMPS

    @contextmanager
    def _doubting(self, *, repeats: bool = False) -> Iterator[None]:
        self.doubts, self.repeats = self.doubts + 1, self.repeats + repeats
        yield
        self.doubts, self.repeats = self.doubts - 1, self.repeats - repeats

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self.scopes.append({})
        yield
        self.scopes.pop()

    # Statements and names.

    def _statement_block(self, node: Node) -> Any:
        with self._scope():
            return [UNKNOWN, *map(self.value, _children(node))][-1]

    def _try_statement(self, node: Node) -> Any:
        self.catchers += 1
        self._field(node, "body")
        self.catchers -= 1
        with self._doubting():
            self._field(node, "handler")
            self._field(node, "finalizer")
        return UNKNOWN

    def _for_in_statement(self, node: Node) -> Any:
        items = self._field(node, "right")
        known = isinstance(items, list) and _source(node.child_by_field_name("operator")) == "of"
        with self._scope():
            if known:
                for item in list(items):
                    self._bind(node.child_by_field_name("left"), item)
                    self._field(node, "body")
            else:
                self._bind(node.child_by_field_name("left"), UNKNOWN)
                with self._doubting(repeats=True):
                    self._field(node, "body")
        return UNKNOWN

    def _variable_declarator(self, node: Node) -> Any:
        self._bind(node.child_by_field_name("name"), self._field(node, "value"))
        return UNKNOWN

    def _bind(self, pattern: Node | None, value: Any) -> None:
        if pattern is None:
            return
        if pattern.type == "array_pattern":
            at = 0
            for child in pattern.children:
                at += child.type == ","
                if child.is_named:
                    self._bind(child, _member(value, at))
        elif pattern.type == "object_pattern":
            for child in _children(pattern):
                key = child.child_by_field_name("key") or child
                self._bind(child.child_by_field_name("value") or child, _member(value, _source(key)))
        elif pattern.named_child_count:  # It has a default, or takes the rest.
            self._bind(pattern.named_children[0], UNKNOWN)
        else:
            self.scopes[-1][_source(pattern)] = value

    def _assign(self, target: Node | None, value: Any) -> Any:
        """A change to part of a value makes all of it unknown."""
        while target and target.named_child_count:
            for other in target.named_children[1:] if target.type.endswith("_pattern") else ():
                self._assign(other, UNKNOWN)
            target, value = target.named_children[0], UNKNOWN
        name = _source(target)
        scope = next((each for each in reversed(self.scopes) if name in each), self.scopes[0])
        scope[name] = value if self.certain else UNKNOWN
        return value

    def _assignment_expression(self, node: Node) -> Any:
        return self._assign(node.child_by_field_name("left"), self._field(node, "right"))

    def _augmented_assignment_expression(self, node: Node) -> Any:
        return self._assign(node.child_by_field_name("left"), self._binary_expression(node))

    def _update_expression(self, node: Node) -> Any:
        return self._assign(node.child_by_field_name("argument"), UNKNOWN)

    def _identifier(self, node: Node) -> Any:
        name = _source(node)
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), UNKNOWN)

    # Values.

    def _string(self, node: Node) -> str:
        return _unescaped(_source(node)[1:-1])

    def _template_string(self, node: Node, *, raw: bool = False) -> Any:
        pieces = []
        for child in node.named_children:
            if child.type == "template_substitution":
                pieces.append(self.value(_children(child)[0]))
            else:
                pieces.append(_source(child) if raw else _unescaped(_source(child)))
        return self._joined(pieces)

    def _joined(self, values: list[Any]) -> Any:
        pieces = [piece for value in values for piece in _pieces(value)]
        self.chars += sum(len(piece) if isinstance(piece, str) else 1 for piece in pieces) + len(pieces)
        if self.chars > _MAX_CHARS:
            raise OverflowError
        texts = [piece for piece in pieces if isinstance(piece, str)]
        return "".join(texts) if len(texts) == len(pieces) else _Text(tuple(pieces))

    def _binary_expression(self, node: Node) -> Any:
        operator, left = _source(node.child_by_field_name("operator")), self._field(node, "left")
        if operator.startswith(("&&", "||", "??")):
            with self._doubting():
                right = self._field(node, "right")
            return left if isinstance(left, ReturnedField) and right == "" and operator != "&&" else UNKNOWN
        sides = [left, self._field(node, "right")]
        is_text = operator in ("+", "+=") and any(isinstance(side, str | _Text) for side in sides)
        return self._joined(sides) if is_text else UNKNOWN

    def _array(self, node: Node) -> Any:
        items = [self.value(child) for child in _children(node)]
        return UNKNOWN if any(child.type == "spread_element" for child in node.named_children) else items

    def _object(self, node: Node) -> Any:
        fields: dict[str, Any] = {}
        for child in _children(node):
            key = child.child_by_field_name("key")
            if child.type == "shorthand_property_identifier":
                fields[_source(child)] = self._identifier(child)
            elif key and key.type != "computed_property_name":
                fields[self._string(key) if key.type == "string" else _source(key)] = self._field(child, "value")
            else:
                spread = self.value(_children(child)[0]) if child.type == "spread_element" else UNKNOWN
                fields = fields | _fields(spread) if _fields(spread) else {}  # It may replace any earlier one.
        return fields

    def _member_expression(self, node: Node) -> Any:
        return _member(self._field(node, "object"), _source(node.child_by_field_name("property")))

    def _subscript_expression(self, node: Node) -> Any:
        return _member(self._field(node, "object"), self._field(node, "index"))

    # Calls.

    def _call_expression(self, node: Node) -> Any:
        function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or given is None:
            return UNKNOWN
        name = _source(function)
        if given.type == "template_string":
            return self._template_string(given, raw=True) if name == "String.raw" else UNKNOWN
        if name in ("Promise.all", "Promise.allSettled"):
            return self._together(given, settled=name != "Promise.all")
        is_method = function.type == "member_expression"
        owner = self._field(function, "object") if is_method else self.value(function)
        arguments = [self.value(child) for child in _children(given)]
        first = arguments[0] if arguments else None
        if tool := re.fullmatch(r"""tools(?:\.(\w+)|\[["']([\w.-]+)["']\])""", name):
            return self._tool(tool[1] or tool[2], first)
        if name == "text":
            self._print(first)
        elif name == "JSON.stringify":
            return _Stringified(first)
        elif name == "exit":
            self.jumped = True
        elif is_method:
            return self._method(function, owner, arguments)
        elif isinstance(owner, Node):
            return self._apply(owner, arguments)
        return UNKNOWN

    def _together(self, given: Node, *, settled: bool) -> Any:
        self.catchers += settled
        results = self.value(next(iter(_children(given)), None))
        self.catchers -= settled
        return [{"value": each} for each in results] if settled and isinstance(results, list) else results

    def _method(self, function: Node, owner: Any, arguments: list[Any]) -> Any:
        name = _source(function.child_by_field_name("property"))
        first = arguments[0] if arguments else None
        if isinstance(owner, list):
            if name in ("map", "forEach") and isinstance(first, Node):
                return [self._apply(first, [item, at]) for at, item in enumerate(list(owner))]
            if name == "join" and isinstance(first, str):
                return self._joined([piece for item in owner for piece in (first, item)][1:])
            self._assign(function.child_by_field_name("object"), [*owner, *arguments] if name == "push" else UNKNOWN)
        elif name in ("trim", "trimEnd") and isinstance(owner, ReturnedField):
            return owner
        elif name == "replace" and [type(each) for each in (owner, *arguments)] == [str] * 3:
            return UNKNOWN if "$" in arguments[1] else self._joined([owner.replace(first, arguments[1], 1)])
        for callback in (each for each in arguments if isinstance(each, Node)):
            with self._doubting(repeats=True):
                self._apply(callback, [])
        return UNKNOWN

    def _apply(self, function: Node, arguments: list[Any]) -> Any:
        listed, body = function.child_by_field_name("parameters"), function.child_by_field_name("body")
        jumped = self.jumped
        with self._scope():
            for at, parameter in enumerate(
                _children(listed) if listed else [function.child_by_field_name("parameter")]
            ):
                self._bind(parameter, _member(arguments, at))
            if body is None or body.type != "statement_block":
                return self.value(body)
            result = UNKNOWN
            for statement in _children(body):
                if statement.type == "return_statement":
                    returned = self.value(next(iter(_children(statement)), None))
                    result = returned if self.jumped == jumped else UNKNOWN
                    break
                self.value(statement)
        return result

    def _tool(self, name: str, given: Any) -> Any:
        if not self.certain:
            self.found.incomplete = True
            return UNKNOWN
        self.found.calls.append(ToolCall(name, self._constant(given), caught=bool(self.catchers)))
        return ReturnedField(len(self.found.calls) - 1, WHOLE)

    def _constant(self, value: Any) -> Any:
        """As much of a value as is known."""
        self.steps += 1
        self.chars += len(value) if isinstance(value, str) else 0
        if self.steps > _MAX_STEPS or self.chars > _MAX_CHARS:
            raise OverflowError
        if isinstance(value, dict):
            return {key: known for key, item in value.items() if (known := self._constant(item)) is not None}
        if isinstance(value, list):
            return [self._constant(item) for item in value]
        return value if isinstance(value, str | int) else None

    def _print(self, value: Any) -> None:
        self.found.unordered |= bool(self.repeats)
        value = value.value if isinstance(value, _Stringified) and _fields(value.value) else value
        is_opaque = (
            isinstance(value, ReturnedField) and value.field == WHOLE and not self.found.calls[value.call].runs_process
        )
        shown = {} if is_opaque else _fields(value)
        keys = {
            key: slot for key, slot in shown.items() if isinstance(slot, ReturnedField) and slot.field in _RESULT_FIELDS
        }
        pieces = [] if keys else _pieces(value)
        self.found.prints.append(PrintedBlock(pieces, keys, optional=not self.certain))


def _source(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:].strip("{}"), 16)) if code[0] in "ux" and code[1:] else _ESCAPED.get(code, code)

    # Through UTF-16, to join the halves of a character that was written as two escapes.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _pieces(value: Any) -> list[str | ReturnedField]:
    if isinstance(value, _Text):
        return list(value.pieces)
    if isinstance(value, str | ReturnedField):
        return [value]
    return [str(value)] if type(value) is int else [UNKNOWN]


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, ReturnedField) and value.field == WHOLE:
        return {name: ReturnedField(value.call, name) for name in _RESULT_FIELDS}
    return value if isinstance(value, dict) else {}


def _member(value: Any, key: Any) -> Any:
    if isinstance(value, list):
        return value[key] if type(key) is int and key < len(value) else UNKNOWN
    return _fields(value).get(key, UNKNOWN) if isinstance(key, str) else UNKNOWN
