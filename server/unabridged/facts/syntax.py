"""A command line's grammar, read with tree-sitter: its lists, pipelines and words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_CALL_OPERATOR = re.compile(r"""(?:^|(?<=[;\n]))( *)&(?= +["'.$\w])""")  # PowerShell's, before a program.
_BACKTICK_ESCAPE = re.compile(rb'`[0nrt"$`]')  # PowerShell's. To bash it opens a command that never closes.
_ESCAPE = re.compile(r"\\([^\w.])")  # Before a letter or a dot, a backslash is taken for part of a Windows path.
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\])')
_SIMPLE = frozenset({"command", "declaration_command", "unset_command", "test_command", "variable_assignment"})
_GROUPS = frozenset({"subshell", "compound_statement", "do_group"})
_BRANCHING = frozenset({"if_statement", "case_statement", "while_statement", "for_statement", "c_style_for_statement"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&"})
_SKIPPED = frozenset({"comment", "function_definition"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})


class ShellUnit(Struct):
    """A simple command, or a group of statements."""

    start: int
    end: int
    kind: str  # tree-sitter's name for it.
    words: list[str] = []
    body: "list[ShellUnit]" = []  # A group's statements, or the commands substituted into the words.
    then: str = ";"  # The operator that follows it.
    is_negated: bool = False
    stdin: str = ""
    outputs: list[str] = []
    is_captured: bool = False

    @property
    def is_simple(self) -> bool:
        return self.kind in _SIMPLE

    @property
    def is_branching(self) -> bool:
        return self.kind in _BRANCHING


class ShellScript(Struct):
    units: list[ShellUnit]
    is_garbled: bool  # The grammar could not read all of it.
    heredocs: list[tuple[int, int]]  # Where their bodies stand.


def read_script(line: str) -> ShellScript:
    # One byte for each character keeps tree-sitter's offsets the same as the line's.
    source = _CALL_OPERATOR.sub(r"\1 ", _NOT_ASCII.sub("x", line)).encode()
    root = _parse(source)
    if root.has_error and b"`" in source:
        masked = _BACKTICK_ESCAPE.sub(b"xx", source)
        if not (again := _parse(masked)).has_error:
            source, root = masked, again
    reader = _SyntaxReader(line)
    if b"<<" in source and (plain := reader.lift_heredocs(root, source)) != source:
        root = _parse(plain)
    return ShellScript(reader.statements(root), root.has_error, reader.bodies)


@cache
def _language() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _parse(source: bytes) -> "Node":
    from tree_sitter import Parser

    return Parser(_language()).parse(source).root_node  # A parser cannot be shared between threads.


def _descendants(node: "Node", stop: frozenset[str] = frozenset()) -> Iterator["Node"]:
    """In order, without looking inside the types in `stop`."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if node.type not in stop:
            stack += reversed(node.children)


class _SyntaxReader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.bodies: list[tuple[int, int]] = []
        self.stdins: dict[int, str] = {}  # By the place of their `<<`.

    def lift_heredocs(self, root: "Node", source: bytes) -> bytes:
        """Turn each into a plain redirection, since the grammar often misreads the rest of the line that opens one."""
        plain, arrow = bytearray(source), 0
        for node in _descendants(root, frozenset({"heredoc_body"})):
            start, end = node.start_byte, node.end_byte
            if node.type in ("<<", "<<-"):
                arrow = start
            elif node.type == "heredoc_start":
                plain[arrow:end] = b"<".ljust(end - arrow, b"_")
            elif node.type in ("heredoc_body", "heredoc_end"):
                plain[start:end] = b" " * (end - start)
                if node.type == "heredoc_body":
                    self.stdins[arrow] = self.line[start:end]
                    self.bodies.append((start, end))
        return bytes(plain)

    def statements(self, parent: "Node") -> list[ShellUnit]:
        """Flat and in order: the grammar's own nesting of lists and redirections is not the shell's."""
        units: list[ShellUnit] = []
        negated = False
        stack = parent.children[::-1]
        while stack:
            node = stack.pop()
            kind = node.type
            if kind in _SIMPLE or kind in _GROUPS or kind in _BRANCHING:
                units.append(self._unit(node))
                units[-1].is_negated, negated = negated, False
            elif kind in _OPERATORS and units:
                units[-1].then = kind.replace("|&", "|")
            elif kind.endswith("_redirect"):
                if not units or self.line[units[-1].end : node.start_byte].strip(" \t\\\n"):
                    units.append(ShellUnit(node.start_byte, node.end_byte, "command", [":"]))
                self._redirect(node, units[-1])
            elif kind not in _SKIPPED:
                negated |= kind == "!"
                stack += node.children[::-1]
        return units

    def _unit(self, node: "Node") -> ShellUnit:
        unit = ShellUnit(node.start_byte, node.end_byte, node.type)
        if not unit.is_simple:
            unit.body = self.statements(node)
            return unit
        for child in [node] if node.type == "variable_assignment" else node.children:
            if child.type.endswith("_redirect"):
                self._redirect(child, unit)
            else:
                unit.words.append(self._word(child))
        if "(" in (text := self.line[unit.start : unit.end]) or "`" in text:
            for child in _descendants(node, _SUBSTITUTIONS):
                unit.body += self.statements(child) if child.type in _SUBSTITUTIONS else []
            unit.body = [each for each in unit.body if each.words != ["cat"] or not each.stdin]  # That only quotes.
        return unit

    def _redirect(self, node: "Node", unit: ShellUnit) -> None:
        unit.end = max(unit.end, node.end_byte)
        arrow = next((child.type for child in node.children if not child.is_named), "")
        words = [self._word(child) for child in node.named_children if child.type != "file_descriptor"]
        unit.words += words[1:]
        if arrow == "<<<" and words:
            unit.stdin = words[0]
        elif arrow == "<":
            unit.stdin = self.stdins.get(node.start_byte, "")
        elif ">" in arrow and words and not (arrow == ">&" and words[0].isdigit()):
            unit.outputs.append(words[0])
            unit.is_captured |= self.line[node.start_byte] != "2"

    def _word(self, node: "Node") -> str:
        kind, text = node.type, self.line[node.start_byte : node.end_byte]
        if kind == "word":
            return _ESCAPE.sub(r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind in ("command_name", "concatenation", "variable_assignment"):
            return "".join(map(self._word, node.children))
        if kind == "string":
            if text.startswith('"$(cat <<') and (body := self.stdins.get(node.start_byte + len('"$(cat '))):
                return body.rstrip()
            return _QUOTED_ESCAPE.sub(r"\1", text[1:-1])
        return text
