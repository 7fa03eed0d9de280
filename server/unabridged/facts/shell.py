"""Enough of the shell's grammar to tell what a command line ran from what it merely mentions."""

import re
from functools import lru_cache

from msgspec import Struct

_LONGEST_LINE = 20_000
_PIECE = re.compile(
    r"""
      "?\$\(cat\ <<-?\ ?['"]?(?P<tag>\w+)['"]?\n(?P<body>.*?)(?:\n[ \t]*(?P=tag)\s*\)"?|\Z)
    | <<-?\ ?['"]?(?P<end>[A-Za-z_]\w*)['"]?[^\n]*\n.*?(?:^[ \t]*(?P=end)$|\Z)
    | (?P<aside>(?<!\S)\#[^\n]*|\d?>>?\ ?&?[^\s;|&()]+|\\\n|[ \t]+)
    | (?P<stop>\|\||&&|[;|&()\n])
    | "(?P<double>(?:[^"\\]++|\\.)*+)"
    | '(?P<single>[^']*+)'
    | (?P<bare>[^\s;|&()<>"'\\$]+|\\?.)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PREFIX = re.compile(r"\w+=.*|\d+[smh]?|sudo|time|timeout|env|nohup|exec|do|then|else|if|!|\{", re.DOTALL)
_SHELLS = frozenset({"sh", "bash", "zsh"})
_VIEWERS = frozenset(
    "[ awk cat cd command cut date diff done du echo export fd fi file find for grep head jq less ls nl pgrep printf "  # noqa: SIM905
    "ps pwd rg sed sleep sort source stat tail tee test tr tree true type uniq wc which xargs".split()
)


class Command(Struct, frozen=True, gc=False):
    """One simple command of a line."""

    words: tuple[str, ...]  # Unquoted, from the program's own name on.
    text: str  # As typed.
    piped: bool  # Its exit status was lost to a pipe.

    @property
    def program(self) -> str:
        return self.words[0]

    @property
    def operands(self) -> list[str]:
        """The words after the program, flags aside."""
        skipped = 3 if self.words[:2] in (("git", "-C"), ("git", "-c")) else 1
        return [word for word in self.words[skipped:] if not word.startswith("-")]

    @property
    def verb(self) -> str:
        """The program and its first operand, such as `git push`."""
        return " ".join([self.program, *self.operands[:1]])

    @property
    def only_looks(self) -> bool:
        return self.program in _VIEWERS

    def option(self, *flags: str) -> str:
        """The value of the first of `flags` that is given."""
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            flag, equals, value = word.partition("=")
            if flag in flags:
                return value if equals else following
        return ""


@lru_cache(maxsize=4096)
def split_commands(line: str) -> list[Command]:
    """The simple commands of a line, without comments, redirections and here-documents."""
    line = line[:_LONGEST_LINE] + "\n"
    commands: list[Command] = []
    words: list[str] = []
    start = end = 0
    for piece in _PIECE.finditer(line):
        kind = piece.lastgroup or ""
        if kind == "stop":
            commands += _finish(words, line[start:end], piped=piece[0] == "|")
            words = []
        elif kind not in ("aside", "end"):
            if words and piece.start() == end:
                words[-1] += piece[kind]
            else:
                start = start if words else piece.start()
                words.append(piece[kind])
            end = piece.end()
    return commands + _finish(words, line[start:end], piped=False)


def _finish(words: list[str], text: str, *, piped: bool) -> list[Command]:
    first = next((n for n, word in enumerate(words) if not _PREFIX.fullmatch(word)), None)
    if first is None:
        return []
    program, *rest = words[first:]
    program = program.rpartition("/")[2]
    if program in _SHELLS and len(rest) == 2 and rest[0] in ("-c", "-lc"):
        return split_commands(rest[1])
    return [Command((program, *rest), text, piped)]
