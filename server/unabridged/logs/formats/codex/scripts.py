"""The calls that Codex makes from JavaScript, through its `exec` tool.

A script that only wraps one call takes that call's name and meaning. Any other is followed by an
event for each call in it, and its output by each result that can be told apart.
"""

import re

from msgspec import Struct, field
from msgspec.structs import replace

from unabridged.events import PLAIN, Act, Detail, Event, Kind, Outcome
from unabridged.logs.dialogue import Dialogue
from unabridged.logs.formats.codex.outline import WHOLE, Outline, ToolCall
from unabridged.logs.formats.marks import mark, with_exit_code
from unabridged.logs.outcomes import OpenCall, describe_result
from unabridged.logs.values import Json, block_text, first_string, mapping, objects, string

_HEADER = re.compile(r"Script (completed|failed|terminated|running with cell ID (\S+))\nWall time [^\n]*\nOutput:\n")
_ERROR = "Script error:\n"
_OWN_ERROR = re.compile(r"(?:Type|Syntax|Reference|Range)?Error\b")  # Thrown by the script, not by a tool.
_NOT_SHOWN = "[the script does not show this call's own output]"
_REMEMBERED = 32
_REPORTED_ENDINGS = {"declined": Outcome.REJECTED, "failed": Outcome.FAILED}


class OpenScriptCall(Struct):
    """A call in a script, until its result is known."""

    call_id: str
    open: OpenCall
    subjects: tuple[str, ...]  # Its command, or the files that it patches.
    report: Json | None = None  # What Codex itself logged when it ended.


class CodexScript(Struct):
    outline: Outline
    calls: list[OpenScriptCall]
    wraps: bool  # Its own events stand for its one call.
    cell: str = ""  # By this id the agent waits for a script that outlasts its first result.
    blocks: list[str] = field(default_factory=list)  # Of output, so far.


class Scripts(Struct):
    running: dict[str, CodexScript] = field(default_factory=dict)  # By the id of the call that gets their next output.
    processes: list[str] = field(default_factory=list)  # Those that a script was seen to leave running.

    def call(self, event: Event, item: Json, dialogue: Dialogue) -> list[Event]:
        """The events of any call."""
        if event.name == "exec" and isinstance(item.get("input"), str):
            return self._start(event, item["input"], dialogue)
        for key, script in self.running.items():
            if event.name == "wait" and script.cell and script.cell == event.detail.job:
                self.running[event.call_id] = self.running.pop(key)
                return mark([event], job=(script.wraps and script.calls[0].open.job) or script.cell)
        return [event]

    def _start(self, event: Event, code: str, dialogue: Dialogue) -> list[Event]:
        from unabridged.logs.formats.codex.javascript import outline  # Most logs never need the parser.

        found, own = outline(code), Dialogue()
        inner = [own.call(call.name, call.arguments, f"{event.call_id}.{n}") for n, call in enumerate(found.calls, 1)]
        calls = [OpenScriptCall(e.call_id, own.waiting.get(e.call_id) or OpenCall(e.name), _subjects(e)) for e in inner]
        wraps = _only_wraps(found)
        found.calls = [replace(call, arguments=None) for call in found.calls]
        self.running[event.call_id] = CodexScript(found, calls, wraps)
        if len(self.running) > _REMEMBERED:
            del self.running[next(iter(self.running))]
        if not wraps:
            return [event, *inner]
        event.name, event.detail = inner[0].name, inner[0].detail
        dialogue.waiting[event.call_id] = calls[0].open
        return [event]

    def result(self, event: Event, output: object) -> list[Event]:
        """The events of any result."""
        script, header = self.running.get(event.call_id), _HEADER.match(event.text)
        if script is None:
            return [event]
        if header:
            blocks = [block_text(block) for block in objects(output)] or [event.text]
            first = blocks[0][header.end() :]
            script.blocks += [first, *blocks[1:]] if first else blocks[1:]
        if header and header[2]:
            script.cell = header[2]
            polled = script.calls[0].open.job if script.wraps else ""
            return mark([event], outcome=Outcome.RUNNING, job=polled or script.cell)
        if not header and script.cell:  # Only the wait was cut short.
            return [event]
        del self.running[event.call_id]
        results = _results(script, header[1] if header else "")
        self.processes += [each.detail.job for each in results if each and each.detail.outcome is Outcome.RUNNING]
        del self.processes[:-_REMEMBERED]
        if not script.wraps:
            return [event, *filter(None, results)]
        if results[0] is None and header and header[1] == "failed" and script.outline.calls[0].runs_process:
            results[0] = _result(script.calls[0], {})  # The script's own fault is no verdict on the command.
        if results[0]:
            event.detail = _as_wrapped(results[0].detail, script)
        return [event]

    def report(self, item: Json) -> list[Event]:
        """Take in Codex's own record of a command or patch that a script made. It may be of one that we missed."""
        call, own = _reported_call(item), Dialogue()
        event = own.call(call.name, call.arguments, first_string(item, "id", "call_id"))
        text = first_string(item, "aggregated_output", "formatted_output", "stdout", "stderr")
        result = _with_report(own.result(text, event.call_id), item)
        if (process := string(item.get("process_id"))) in self.processes:
            return mark([Event(Kind.INJECTED, text or f"[process {process} ended]", detail=result.detail)], job=process)
        for inner in (inner for script in self.running.values() for inner in script.calls):
            if inner.report is None and _are_same(inner.subjects, _subjects(event)):
                inner.report = {key: item.get(key) for key in ("exit_code", "status", "success")}
                return []
        return [event, result]


def _only_wraps(script: Outline) -> bool:
    """Whether the script's outcome and output are those of its one call. Printed as JSON, output has no line ends."""
    if len(script.calls) != 1 or script.incomplete or script.calls[0].caught:
        return False
    return not any(printed.keys for printed in script.prints)


def _subjects(call: Event) -> tuple[str, ...]:
    return (call.detail.command,) if call.detail.command else call.detail.paths


def _are_same(written: tuple[str, ...], reported: tuple[str, ...]) -> bool:
    """A script may give a relative path, where the report has the whole."""
    whole = ["/" + each.replace("\\", "/") for each in reported]
    endings = tuple("/" + each.replace("\\", "/").removeprefix("./") for each in written)
    return bool(whole) and all(each.endswith(endings) for each in whole)


def _reported_call(item: Json) -> ToolCall:
    if "changes" in item:
        return ToolCall("apply_patch", {"paths": list(mapping(item["changes"]))})
    return ToolCall("exec_command", {"command": item.get("command"), "workdir": _folder(string(item.get("cwd")))})


def _folder(place: str) -> str:
    from urllib.parse import unquote

    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(place.removeprefix("file://"))) if "://" in place else place


def _with_report(result: Event, report: Json) -> Event:
    ending = _REPORTED_ENDINGS.get(
        string(report.get("status")), Outcome.FAILED if report.get("success") is False else None
    )
    if ending is Outcome.REJECTED or type(report.get("exit_code")) is not int:
        return mark([result], outcome=ending)[0]
    return with_exit_code(mark([result], outcome=None)[0], report["exit_code"])


def _results(script: CodexScript, ending: str) -> list[Event | None]:
    """For each call of a script that has ended, its result, if the log shows that it had one."""
    blocks, error = script.blocks, ""
    if ending == "failed" and blocks and blocks[-1].startswith(_ERROR):
        blocks, error = blocks[:-1], blocks[-1].removeprefix(_ERROR)
    shown = script.outline.returned(blocks, completed=ending == "completed")
    results = [
        _result(inner, fields) if fields or inner.report or (ending == "completed" and not call.caught) else None
        for inner, call, fields in zip(script.calls, script.outline.calls, shown, strict=True)
    ]
    suspects = [at for at, result in enumerate(results) if result is None]
    if len(suspects) > 1:
        suspects = [at for at in suspects if error.startswith(script.calls[at].open.name)]
    if error and len(suspects) == 1 and not script.outline.incomplete and not _OWN_ERROR.match(error):
        inner = script.calls[at := suspects[0]]
        detail = describe_result(inner.open, error, failed=True)
        results[at] = Event(Kind.RESULT, error, None, inner.open.name, inner.call_id, detail)
    return results


def _result(inner: OpenScriptCall, fields: Json) -> Event:
    call, text = inner.open, first_string(fields, "output", WHOLE)
    if call.echo or not ToolCall(call.name, None).runs_process:
        detail = describe_result(call, text, failed=False)
    elif job := string(fields.get("session_id")):
        detail = Detail(outcome=Outcome.RUNNING, job=job)
    elif call.act is Act.POLL:
        has_ended = "session_id" in fields or type(fields.get("exit_code")) is int
        detail = Detail(outcome=None if has_ended else Outcome.RUNNING, job=call.job)
    else:
        detail = PLAIN
    if call.prints_secret:
        detail = replace(detail, prints_secret=True)
    is_shown = "output" in fields or WHOLE in fields
    result = Event(Kind.RESULT, text if is_shown else _NOT_SHOWN, None, call.name, inner.call_id, detail)
    return _with_report(result, inner.report) if inner.report else with_exit_code(result, fields.get("exit_code"))


def _as_wrapped(detail: Detail, script: CodexScript) -> Detail:
    """While its script ran on, the call was known by the cell's id."""
    if not script.cell or script.calls[0].open.job:
        return detail
    return replace(detail, other_jobs=(script.cell,)) if detail.job else replace(detail, job=script.cell)
