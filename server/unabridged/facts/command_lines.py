"""The commands that a line runs, each with its folder, its variables, and what the line's exit code says of it."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from unabridged.caching import cached
from unabridged.facts.effects import effect_of, is_file
from unabridged.facts.paths import resolve
from unabridged.facts.shell import Command, Effect
from unabridged.facts.syntax import ShellUnit, read_script
from unabridged.facts.wrappers import unwrap

CHANGES_FOLDER = frozenset({"cd", "pushd", "popd", "set-location", "chdir"})
UNNAMED = "$…"  # Stands for operands or a folder that the line does not show.
_LONGEST_LINE = 200_000
_MOST_NEEDS = 50
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_ASSIGNMENT = re.compile(r"(\$env:)?([A-Za-z_]\w*)=(.*)", re.DOTALL)
_COMMAND_BYTES = 800  # In memory, with its words.
_ERREXIT = re.compile(r"[-+][a-z]*e[a-z]*")


class CommandLine(Struct, frozen=True):
    commands: tuple[Command, ...] = ()
    heredocs: tuple[tuple[int, int], ...] = ()  # Where their bodies stand.

    def __len__(self) -> int:
        return len(self.commands)


@cached(_COMMAND_BYTES)
def read_command_line(line: str) -> CommandLine:
    """A line that is too long or too deeply nested to read is one unknown command."""
    unread = CommandLine((Command((UNNAMED,), line, span=(0, len(line)), may_fail_line=True),))
    if len(line) > _LONGEST_LINE:
        return unread
    try:
        script, walk = read_script(line), _ShellWalk()
        walk.statements(script.units, _StatementContext(line, success_proves=not script.is_garbled), _Shell())
    except RecursionError:
        return unread
    # What the grammar could not read may have done anything.
    if script.is_garbled and all(command.effect is Effect.READS for command in walk.commands):
        walk.commands += unread.commands
    return CommandLine(tuple(walk.commands), tuple(script.heredocs))


class _Shell(Struct):
    """What earlier commands have changed for later ones."""

    folder: str = ""
    earlier_folder: str = UNNAMED
    variables: dict[str, str] = {}
    exported: dict[str, str] = {}
    errexit: bool = False
    pipefail: bool = False

    def copy(self) -> "_Shell":
        return replace(self, variables=dict(self.variables), exported=dict(self.exported))

    def expand(self, word: str) -> str:
        if not self.variables or "$" not in word:
            return word
        return _VARIABLE.sub(lambda name: self.variables.get(name[1] or name[2], name[0]), word)[:_LONGEST_LINE]

    def assign(self, words: list[str], *, exports: bool) -> None:
        for match in filter(None, map(_ASSIGNMENT.fullmatch, words)):
            self.variables[match[2]] = match[3]
            if exports or match[1]:
                self.exported[match[2]] = match[3]

    def follow(self, command: Command) -> None:
        if command.program in CHANGES_FOLDER:
            goes_back = command.program == "popd" or "-" in command.words
            target = self.earlier_folder if goes_back else resolve(self.folder, (command.operands or ["~"])[-1])
            self.folder, self.earlier_folder = target, self.folder
        elif command.program == "set":
            for word in command.words[1:]:
                self.errexit = word[0] == "-" if _ERREXIT.fullmatch(word) else self.errexit
            if "pipefail" in command.words:
                self.pipefail = "+o" not in command.words
        elif command.program in ("source", ".") and "activate" not in command.words[-1]:
            self.exported[f"source {command.words[-1]}"] = ""


class _StatementContext(Struct, frozen=True):
    """How a statement stands in the whole line. The fields are those of `Command`."""

    line: str
    success_proves: bool = True
    may_fail_line: bool = True
    is_optional: bool = False
    in_background: bool = False
    is_captured: bool = False
    is_piped_to: bool = False
    needs: tuple[int, ...] = ()
    span: tuple[int, int] | None = None  # Set inside `bash -c`, whose offsets are not the line's.
    is_remote: bool = False


def _split(units: list[ShellUnit], joints: tuple[str, ...]) -> Iterator[list[ShellUnit]]:
    """The runs of units that `joints` hold together."""
    start = 0
    for end, unit in enumerate(units, 1):
        if unit.then not in joints or end == len(units):
            yield units[start:end]
            start = end


class _ShellWalk:
    def __init__(self) -> None:
        self.commands: list[Command] = []

    def statements(self, units: list[ShellUnit], place: _StatementContext, shell: _Shell) -> None:
        for chain in _split(units, ("&&", "||", "|")):
            pipelines, is_last, detached = list(_split(chain, ("|",))), chain[-1] is units[-1], chain[-1].then == "&"
            # `set -e` stops at a failure, but not at one before the last `&&`.
            proves = not detached and (is_last or (shell.errexit and len(pipelines) == 1))
            here = replace(
                place,
                success_proves=place.success_proves and proves,
                may_fail_line=place.may_fail_line and not detached and (is_last or shell.errexit),
                in_background=place.in_background or detached,
            )
            first = len(self.commands)
            self._chain(pipelines, here, shell.copy() if detached else shell)
            added = list(enumerate(self.commands[first:], first))
            if shell.errexit:
                place = replace(place, needs=(*place.needs, *(at for at, each in added if each.success_proves)))
            if any(each.program in ("exit", "return") for _, each in added):  # The line may have ended here.
                place = replace(place, success_proves=False, is_optional=True)

    def _chain(self, pipelines: list[list[ShellUnit]], place: _StatementContext, shell: _Shell) -> None:
        last_or = max((at for at, each in enumerate(pipelines) if each[-1].then == "||"), default=-1)
        needs = place.needs
        for at, pipeline in enumerate(pipelines):
            is_fallback, first = at > 0 and pipelines[at - 1][-1].then == "||", len(self.commands)
            counts = at > last_or and not pipeline[0].is_negated
            needs = place.needs if is_fallback else needs
            here = replace(
                place,
                success_proves=place.success_proves and counts and not is_fallback,
                may_fail_line=place.may_fail_line and counts,
                is_optional=place.is_optional or is_fallback or (at > 0 and pipelines[at - 1][0].is_negated),
                needs=needs,
            )
            self._pipeline(pipeline, here, shell)
            if len(self.commands) > first and not is_fallback and not pipeline[0].is_negated:
                needs = (*needs, len(self.commands) - 1)[-_MOST_NEEDS:]

    def _pipeline(self, units: list[ShellUnit], place: _StatementContext, shell: _Shell) -> None:
        span = place.span or (units[0].start, units[-1].end)
        if len(units) == 1:
            self._unit(units[0], place, shell, span)
            return
        starts = []
        for unit in units:
            counts = shell.pipefail or unit is units[-1]
            here = replace(
                place,
                success_proves=place.success_proves and counts,
                may_fail_line=place.may_fail_line and counts,
                is_piped_to=place.is_piped_to or unit is not units[0],
            )
            starts.append(len(self.commands))
            self._unit(unit, here, shell.copy(), span)
        ends = [*starts[1:], len(self.commands)]
        stages = [self.commands[end - 1] for end in ends if end]
        for stage, (start, end) in enumerate(zip(starts, ends, strict=True), 1):
            for at in range(start, end):
                self.commands[at] = replace(self.commands[at], filters=(*self.commands[at].filters, *stages[stage:]))

    def _unit(self, unit: ShellUnit, place: _StatementContext, shell: _Shell, span: tuple[int, int]) -> None:
        place = replace(place, is_captured=True) if unit.is_captured else place
        if unit.is_simple:
            if unit.body:
                inner = replace(place, success_proves=False, may_fail_line=False, is_captured=True, span=span)
                self.statements(unit.body, inner, shell.copy())
            self._simple(unit, place, shell, span)
            return
        if unit.is_branching:
            is_optional = place.is_optional or unit.kind != "for_statement"
            place = replace(place, success_proves=False, is_optional=is_optional)
        inner = replace(place, span=span) if unit.is_branching or span != (unit.start, unit.end) else place
        self.statements(unit.body, inner, shell.copy() if unit.kind == "subshell" else shell)
        self._redirection(unit, place, shell, span)

    def _redirection(self, unit: ShellUnit, place: _StatementContext, shell: _Shell, span: tuple[int, int]) -> None:
        """That of a whole group stands as a command of its own."""
        if unit.outputs:
            alone = replace(unit, kind="command", words=[":"])
            self._simple(alone, replace(place, success_proves=False, may_fail_line=False), shell, span)

    def _simple(self, unit: ShellUnit, place: _StatementContext, shell: _Shell, span: tuple[int, int]) -> None:
        words = [shell.expand(word) for word in unit.words] or [":"]
        if unit.kind == "declaration_command" or all(map(_ASSIGNMENT.fullmatch, words)):
            shell.assign(words, exports=words[0] == "export")
            words = ["export" if words[0] == "export" or words[0].startswith("$env:") else "set", *words]
        found = unwrap(words)
        place = replace(place, is_remote=True) if found.is_remote else place
        if script := found.script:
            inner, read = replace(shell.copy(), errexit=False, pipefail=False), read_script(script)
            inner.exported |= dict.fromkeys(found.settings, "")
            proves = place.success_proves and not read.is_garbled
            self.statements(read.units, replace(place, line=script, span=span, success_proves=proves), inner)
            self._redirection(unit, place, shell, span)
            return
        spoken = (*found.words, UNNAMED) if found.is_fed else tuple(found.words)
        outputs = tuple(filter(is_file, map(shell.expand, unit.outputs)))
        exported = (f"{name}={value}" if value else name for name, value in shell.exported.items())
        command = Command(
            spoken,
            place.line[unit.start : unit.end],
            effect=Effect.WRITES if outputs else effect_of(spoken),
            folder=resolve(shell.folder, found.folder) if found.folder else shell.folder,
            settings=(*exported, *found.settings),
            stdin=unit.stdin,
            outputs=outputs,
            span=span,
            is_piped_to=place.is_piped_to,
            is_captured=place.is_captured,
            in_background=place.in_background,
            is_remote=place.is_remote,
            needs=place.needs[-_MOST_NEEDS:],
            is_optional=place.is_optional,
            success_proves=place.success_proves,
            may_fail_line=place.may_fail_line,
        )
        self.commands.append(command)
        shell.follow(command)
