"""How each command of a line ended, as far as the line's exit code and output show."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from unabridged.caching import cached
from unabridged.facts.command_lines import CHANGES_FOLDER
from unabridged.facts.shell import Command
from unabridged.text.sentences import word_set


class CommandEnding(StrEnum):
    WORKED = "worked"
    FAILED = "failed"
    RAN = "ran"  # Well or badly.
    DOUBTFUL = "doubtful"  # It may not have run.
    SKIPPED = "skipped"  # Something that it waited for failed.


# These do not fail without saying so under their own names.
_PLAIN_SPOKEN = CHANGES_FOLDER | word_set(
    ": cat chmod cp echo export head ls mkdir mv printf pwd rm sed set sleep sort tail tee touch true wc"
)
_SHELL = r"(?:\(eval\)|(?:/\S+/)?(?:ba|z|da)?sh):(?: line)? ?(?:\d+: ?)?"
_COMPLAINT = re.compile(
    rf"^(?:{_SHELL})?(?P<program>[\w./-]+):(?:\d+:)? (?P<words>.*)|^{_SHELL}(?P<shell>.*)", re.MULTILINE
)
_FAULT = re.compile(
    r"(?i)no such|not found|cannot|can't|denied|not permitted|read-only|not a |is a dir|invalid|illegal|unknown"
    r"|expression|unterminated|\d+: \""
)
_NOTHING_RAN = re.compile(rf"^{_SHELL}(?:-c: )?.{{0,20}}(?:syntax error|parse error|unexpected EOF|unmatched)", re.M)
_GIT_ERROR = re.compile(r"^(?:fatal|error): (?:pathspec '([^']+)'|(?:cannot|failed to) (\w+))", re.MULTILINE)
_HIDES_ERRORS = re.compile(r"[2&]> ?/dev/null|> ?/dev/null 2>&1")
_MATCH_BYTES = 200  # In memory.
_LINE_REFUSED = ("no matches found", "No such file or directory", "no such file or directory", "ermission denied")


def find_endings(
    commands: Sequence[Command], output: str, *, failed: bool, exit_code: int | None
) -> list[CommandEnding]:
    """For a line that ran to its end."""
    if failed and exit_code is None and len(commands) > 1:  # The client may have refused to run any of it.
        return [CommandEnding.DOUBTFUL] * len(commands)
    if failed and _NOTHING_RAN.search(output):
        return [CommandEnding.SKIPPED] * len(commands)
    named = _complained_of(commands, output)
    if failed:
        suspects = [
            at
            for at, command in enumerate(commands)
            if command.may_fail_line and (at in named or command.program not in _PLAIN_SPOKEN or len(commands) == 1)
        ]
        culprits = named.intersection(suspects) or _singled_out(commands, suspects, output)
        worked = {need for at in sorted(culprits or suspects)[:1] for need in commands[at].needs}
        named |= culprits
        if not suspects:
            return [CommandEnding.FAILED if at in named else CommandEnding.DOUBTFUL for at in range(len(commands))]
    else:
        proved = [at for at, command in enumerate(commands) if command.success_proves]
        worked = {*proved, *(need for at in proved for need in commands[at].needs)}
    endings: list[CommandEnding] = []
    for at, command in enumerate(commands):
        if at in worked or at in named:
            endings.append(CommandEnding.WORKED if at in worked else CommandEnding.FAILED)
        else:
            doubts = [need for need in command.needs if endings[need] is not CommandEnding.WORKED]
            if any(endings[need] in (CommandEnding.FAILED, CommandEnding.SKIPPED) for need in doubts):
                endings.append(CommandEnding.SKIPPED)
            elif command.is_optional or _is_hushed(command) or not all(_speaks_up(commands[need]) for need in doubts):
                endings.append(CommandEnding.DOUBTFUL)
            else:
                endings.append(CommandEnding.RAN)
    return endings


def _speaks_up(command: Command) -> bool:
    """The output would show it if this had failed."""
    return command.program in _PLAIN_SPOKEN and not _is_hushed(command)


def _is_hushed(command: Command) -> bool:
    return command.program in _PLAIN_SPOKEN and _HIDES_ERRORS.search(command.text[-80:]) is not None


def _singled_out(commands: Sequence[Command], suspects: list[int], output: str) -> set[int]:
    """The only suspect or, among git commands, the only one whose own words git's error repeats."""
    if len(suspects) > 1 and all(commands[at].program == "git" for at in suspects):
        counts = Counter(word for at in suspects for word in set(commands[at].operands))
        said = {path or deed for path, deed in _GIT_ERROR.findall(output)}
        suspects = [
            at for at in suspects if any(counts[word] == 1 for word in said.intersection(commands[at].operands))
        ]
    return set(suspects) if len(suspects) == 1 else set()


def _complained_of(commands: Sequence[Command], output: str) -> set[int]:
    """The commands that the shell says it could not run, or that report a fault under their own names."""
    named: set[int] = set()
    if len(commands) == 1 and commands[0].success_proves:
        return named
    for match in _complaints(output):
        name = (match["program"] or "").rpartition("/")[2]
        found = [
            at
            for at, command in enumerate(commands)
            if (command.program == name and (name in _PLAIN_SPOKEN or "not found" in match[0]))
            or match[0].endswith(f"command not found: {command.program}")
            or _was_refused(command, match[0])
        ]
        # Of several commands with one name, it is the one whose operand the complaint repeats.
        exact = [at for at in found if any(word in match[0] for word in commands[at].operands if len(word) > 1)]
        named.update((exact or found)[:1])
    return named


@cached(_MATCH_BYTES)
def _complaints(output: str) -> tuple[re.Match[str], ...]:
    return tuple(each for each in _COMPLAINT.finditer(output) if _FAULT.search(each[0]) or "no matches" in each[0])


def _was_refused(command: Command, complaint: str) -> bool:
    """The shell could not expand one of its words, or open the file for its output."""
    if not any(words in complaint for words in _LINE_REFUSED) or not re.match(_SHELL, complaint):
        return False
    return any(path in complaint for path in (*command.outputs, *(word for word in command.words if "*" in word)))
