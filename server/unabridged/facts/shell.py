"""One simple command of a command line."""

from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct

from unabridged.text.sentences import word_set

# They change how output looks or where programs are found, and not what a command is asked to do.
_NEUTRAL_VARIABLES = word_set("""
    CI COLUMNS DEBUG FORCE_COLOR GIT_EDITOR GIT_PAGER GOCACHE JAVA_HOME NO_COLOR PAGER PATH PYTHONDONTWRITEBYTECODE
    PYTHONPATH PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TERM UV_CACHE_DIR
""")


class Effect(StrEnum):
    READS = "reads"
    WRITES = "writes"
    UNKNOWN = "unknown"


class Command(Struct, frozen=True, gc=False, cache_hash=True):
    words: tuple[str, ...]  # Unquoted, from the program's own name on: wrappers such as `sudo` and `npx` are gone.
    text: str  # As typed.
    effect: Effect = Effect.UNKNOWN
    folder: str = ""  # Where `cd` has led, from where the line began.
    settings: tuple[str, ...] = ()  # Its variables as NAME=value, and what its wrappers were told.
    stdin: str = ""  # Its here-document.
    outputs: tuple[str, ...] = ()  # The files that its output was redirected to.
    span: tuple[int, int] = (0, 0)  # Of its whole pipeline in the line.
    filters: "tuple[Command, ...]" = ()  # The commands that its output was piped through.
    is_piped_to: bool = False
    is_captured: bool = False  # Its output went to a file or a variable, and not to the log.
    in_background: bool = False
    is_remote: bool = False  # It ran in a container, so its paths are not this machine's.
    needs: tuple[int, ...] = ()  # The places of the commands that `&&` made it wait for.
    is_optional: bool = False  # It stands after `||` or in a branch, so it may not have run even if all went well.
    success_proves: bool = False  # If the line exits with 0, then so did this.
    may_fail_line: bool = False  # If the line exits with an error, it may be this command's.

    @property
    def program(self) -> str:
        return self.words[0]

    @property
    def operands(self) -> list[str]:
        """The words after the program, flags aside."""
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def verb(self) -> str:
        """The program and its first operand, such as `git push`."""
        for word in self.words[1:]:
            if not word.startswith("-"):
                return f"{self.words[0]} {word}"
        return self.words[0]

    @property
    def telling_settings(self) -> frozenset[str]:
        """Those that may change what it does."""
        return frozenset(each for each in self.settings if each.partition("=")[0] not in _NEUTRAL_VARIABLES)

    def has(self, *flags: str) -> bool:
        """Whether one of `flags` is given. A short one may stand in a cluster, as `-a` does in `-am`."""
        return has_flag(self.words, *flags)

    def option(self, *flags: str) -> str:
        """The value of the first of `flags` that is given."""
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            flag, equals, value = word.partition("=")
            if flag in flags:
                return value if equals else following
        return ""


def has_flag(words: tuple[str, ...], *flags: str) -> bool:
    for word in words[1:]:
        if word.startswith("-"):
            if word.partition("=")[0] in flags:
                return True
            if word[1:].isalnum() and any(len(flag) == 2 and flag[1] in word for flag in flags):
                return True
    return False


def positionals(words: tuple[str, ...], valued: Collection[str]) -> list[str]:
    """The words that are neither flags nor the values of the `valued` flags."""
    found: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            found += rest
        elif word in valued or (word[:1] == "-" and word[1:].isalpha() and f"-{word[-1]}" in valued):
            next(rest, None)
        elif not word.startswith("-"):
            found.append(word)
    return found
