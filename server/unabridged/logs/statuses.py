"""The status that a client writes round a command's or a subagent's output.

Only wording at the very head or end of a result counts, so that output which quotes it cannot pass for it.
"""

import re

from msgspec import Struct

from unabridged.events import Outcome

_END_CHARS = 1500
_CODE = r"(?P<code>-?\d{1,12})"
_JOB = r"(?P<job>[\w-]{1,100})"


class _Wordings:
    """Patterns with the same group names. Most output fits none, which one joined pattern finds out quickly."""

    def __init__(self, frame: str, patterns: tuple[str, ...]) -> None:
        self._patterns = [frame.format(pattern) for pattern in patterns]
        self.any = re.compile(frame.format("(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(patterns)) + ")"))

    def fields(self, found: re.Match[str]) -> dict[str, str]:
        """The groups of the pattern that `any` found."""
        matches = (re.compile(pattern).match(found.string, found.start()) for pattern in self._patterns)
        return next(filter(None, matches)).groupdict()


# Codex may repeat the command, over many lines, above the status.
_REPEATED_COMMAND = re.compile(r"Command: .*?\n(?=(?:Chunk ID: \w+\n)?Wall time: )", re.DOTALL)
_TIMING = r"(?:Chunk ID: \w+\n)?(?:Wall time:? .{1,30}(?:\n|$))?"
_TO_OUTPUT = rf"\n?{_TIMING}(?:(?:Original token count|Total output lines): \d+\n)?(?:Output:\n?)?"
_HEADS = _Wordings(
    "{}",
    (
        rf"{_TIMING}(?:Process exited with code|(?:Error: )?Exit code:?) ?{_CODE}{_TO_OUTPUT}",  # Codex, Claude Code
        rf"{_TIMING}(?:Process running with session|Script running with cell) ID {_JOB}{_TO_OUTPUT}",
        rf"Script (?P<state>completed|failed|terminated)(?=\nWall time){_TO_OUTPUT}",
        rf"{_TIMING}(?P<state>aborted) by user.*",
        rf"Wall time:? .{{1,30}}\n{_TO_OUTPUT}",
        rf"<returncode>{_CODE}(?:</returncode>)?\s*",  # mini-swe-agent
        # Claude Code
        rf"Command (?:running in|was manually|did not complete|exceeded|was moved)[^\n]{{0,160}}?background"
        rf"[^\n]{{0,60}}?\bID: {_JOB}.*",
        rf"Monitor started \(task {_JOB}.*",
        rf"Async agent launched successfully\b.*\nagentId: {_JOB}(?s:.*)",
        rf"Prompt queued for running agent {_JOB}.*",
        # Copilot
        rf"Agent started in background with agent_id: {_JOB}.*",
        r"Agent [^\n]{1,80}? agent_id: [\w-]+, agent_type: [^,\n]*, status: (?P<state>\w+).*\s*",
        r"Note: The tool simplified the command to `(?s:.*?)`, and this is the output of running that command.*\n?",
        rf"Command is running in terminal with ID={_JOB}.*",
        r"The user (?P<state>cancelled) the tool call\.",
        # Gemini
        rf"Command (?:is running in background\. |moved to background \()PID: {_JOB}.*\n?",
        r"Command was (?:automatically )?(?P<state>cancelled)\b.*\n?",
        # Cline
        rf"Command (?:executed successfully \(|failed with )exit code {_CODE}\)?\.?(?:\nOutput:\n?)?",
        r"Command is still (?P<state>running) in the user's terminal\.(?:\nHere's the output so far:\n)?",
        r"Command executed\.(?:\nOutput:\n?)?",
        r'<task id="[^"\n]*" state="(?P<state>\w+)">\n',  # OpenCode
    ),
)
_ENDS = _Wordings(
    r"\n{}\s*\Z",
    (
        rf"<(?:exited|shellId: \S+ completed) with exit code {_CODE}>",  # Copilot
        rf"<command with (?:shellId|id): {_JOB} is (?:still )?running[^\n]*>",
        rf"<command started in (?:detached )?background with (?:shellId|id): {_JOB}>",
        r"<command with (?:shellId|id): \S+ (?P<state>stopped)>",
        rf"\[exit code: {_CODE}\]",  # DeepSeek Harness
        rf"\[?Command exited with code {_CODE}\]?",  # pi, VS Code, Cline
        r"Command (?P<state>aborted)",
        r"agentId: \w+ \([^\n]*\)(?:\n<usage>[^<]*</usage>)?",  # Claude Code
        r"Shell cwd was reset to [^\n]*",
        r"\((?:no output|Bash completed with no output)\)",
    ),
)
_GEMINI_HEAD = re.compile(r"(?:Command: (?s:.*?)\nDirectory: .*\n)?(?:Output|Stdout): (?:\(empty\))?")
_GEMINI_END = re.compile(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): [^\n]*)+\s*\Z")
_GEMINI_CODE = re.compile(rf"\nExit Code: {_CODE}")
_ENVELOPE = re.compile(r"<(untrusted_context|tool_use_error|persisted-output)(?: [^<>\n]*)?>\n?")
_REMINDER = "<system-reminder>"

# Claude Code reports on a job in tags.
_REPORT = re.compile(r"<(?:retrieval_status|task_id|status|(?:task|bash|agent)-notification)>")
_REPORT_BODY = re.compile(r"<(output|stdout|stderr|result|task_result|event)>\n?")
_REPORT_STATE = re.compile(r"<status>(\w+)</status>")
_REPORT_CODE = re.compile(rf"(?:<exit_code>|(?:completed \(|failed with )exit code ){_CODE}")

_STATES = {
    **dict.fromkeys(("completed", "idle")),
    **dict.fromkeys(("running", "pending", "pending_init"), Outcome.RUNNING),
    **dict.fromkeys(("failed", "error", "errored"), Outcome.FAILED),
    **dict.fromkeys(
        ("killed", "stopped", "cancelled", "aborted", "terminated", "interrupted", "shutdown", "not_found"),
        Outcome.INTERRUPTED,
    ),
}


class ResultStatus(Struct, gc=False):
    output: str  # What the program itself printed.
    is_stated: bool = False  # The client says how things stand. Only then does an `outcome` of None mean success.
    outcome: Outcome | None = None
    exit_code: int | None = None
    job: str = ""


def read_status(text: str) -> ResultStatus:
    """Take a result or a job's notice apart."""
    text = _unwrapped(text)
    if _REPORT.match(text):
        return _report(text)
    if (head := _GEMINI_HEAD.match(text)) and (end := _GEMINI_END.search(text, max(0, len(text) - _END_CHARS))):
        code = _GEMINI_CODE.search(end[0])
        state = "killed" if re.search(r"\nSignal: (?!\(none\))", end[0]) else ""
        return stated(text[head.end() : end.start()], state, code["code"] if code else "")
    start = repeated.end() if (repeated := _REPEATED_COMMAND.match(text)) else 0
    found: dict[str, str] = {}
    if head := _HEADS.any.match(text, start):
        found, text = _HEADS.fields(head), text[head.end() :]
    is_stated = "code" in found or "job" in found  # A client states it once, so a second status is the program's.
    if not is_stated and (end := _ENDS.any.search(("\n" + text)[-_END_CHARS:])):
        found, text = _ENDS.fields(end) | found, text[: -len(end[0])]
    return stated(_body(text) if text.startswith(("<output>", "<task_result>")) else text, **found)


def stated(output: str, state: str = "", code: str = "", job: str = "") -> ResultStatus:
    """The status for a client's word, exit code or id of a running job. Any may be missing."""
    exit_code = int(code) if code else None
    outcome = Outcome.RUNNING if job else _STATES.get(state) or (Outcome.FAILED if exit_code else None)
    return ResultStatus(output, bool(job or code) or state in _STATES, outcome, exit_code, job)


def _unwrapped(text: str) -> str:
    if text[-30:].rstrip().endswith("</system-reminder>"):
        text = text.partition(f"\n{_REMINDER}")[0].rstrip("\n")
    if envelope := _ENVELOPE.match(text):
        return text[envelope.end() :].rstrip().removesuffix(f"</{envelope[1]}>").rstrip("\n")
    return text


def _report(text: str) -> ResultStatus:
    body = _REPORT_BODY.search(text)
    head = text[: body.start()] if body else text
    state, codes = _REPORT_STATE.search(head), _REPORT_CODE.findall(head)
    return stated(_body(text[len(head) :]), state[1] if state else "", codes[-1] if codes else "")


def _body(text: str) -> str:
    """What stands in a row of tags. Each runs to its last closing, since output may hold one."""
    parts = []
    while opening := _REPORT_BODY.match(text):
        inside, closing, rest = text[opening.end() :].rpartition(f"</{opening[1]}>")
        parts.append((inside if closing else rest).rstrip("\n"))
        text = rest.lstrip() if closing else ""
    return "\n".join(parts)
