"""A command line, cut to what gives it its meaning. Each cut is marked with "…"."""

import re
from collections.abc import Sequence

from unabridged.facts.actions import Action
from unabridged.facts.command_lines import CHANGES_FOLDER, read_command_line
from unabridged.facts.paths import is_absolute
from unabridged.facts.shell import Command, Effect

CUT = "…"
_SHORT_LINE = 120  # Characters. Cutting a line of this length gains too little.
_QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]++|\\.)*+\"""", re.DOTALL)
_LONGEST_QUOTED = 160
_KEPT_OF_QUOTED = 80
_SETS_THE_SCENE = CHANGES_FOLDER | {"export", "set", "source", ".", "unset"}


def quoted_command(action: Action, about: Sequence[Command] = ()) -> str:
    """As typed, with its `cd`, variables and filter, after the folder if that is not the session's own.

    Given `about`, only those commands of the line are wanted.
    """
    line, commands = action.call.detail.command, action.commands
    if not commands:
        return line.strip()
    if not about and len(line) > _SHORT_LINE:
        about = [command for command in commands if command.effect is not Effect.READS]
    spans = _kept_spans(commands, about) if about else [(0, len(line))]
    text = _QUOTED.sub(_shortened, _join(line, spans)).replace("\\\n", " ").strip()
    is_placed = all(is_absolute(command.folder) for command in about or commands[-1:])
    return f"(in {action.folder}) {text}" if action.is_elsewhere and action.folder and not is_placed else text


def _kept_spans(commands: Sequence[Command], about: Sequence[Command]) -> list[tuple[int, int]]:
    end = max(command.span[1] for command in about)
    scene = [each for each in commands if is_stash(each) or (each.span[0] < end and each.program in _SETS_THE_SCENE)]
    spans: list[tuple[int, int]] = []
    for start, stop in sorted({command.span for command in (*scene, *about)}):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(stop, spans[-1][1]))
        else:
            spans.append((start, stop))
    return spans


def is_stash(command: Command) -> bool:
    """What follows it on the line runs on other code."""
    return command.verb == "git stash" and command.effect is Effect.WRITES


def _join(line: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in [*spans, (len(line), len(line))]:
        between = line[position:start]
        is_joint = not between.strip(" \t\n\\;&|()")
        pieces += [between if is_joint else f" {CUT} ", _without_heredocs(line, start, end)]
        position = end
    return "".join(pieces)


def _without_heredocs(line: str, start: int, end: int) -> str:
    pieces = []
    for first, last in read_command_line(line).heredocs:
        if start <= first and last <= end:
            pieces += [line[start:first], f"{CUT}\n"]
            start = last
    return "".join(pieces) + line[start:end]


def _shortened(quoted: re.Match[str]) -> str:
    text = quoted[0]
    return text if len(text) <= _LONGEST_QUOTED else f"{text[:_KEPT_OF_QUOTED]}{CUT}{text[-1]}"
