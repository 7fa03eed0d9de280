"""What a tool's result says about how the call went."""

import re

from msgspec import Struct
from msgspec.structs import replace

from unabridged.caching import cached
from unabridged.events import PLAIN, Act, Detail, Outcome, Todo, TodoStatus
from unabridged.logs.answers import AskedQuestion, describe_answers, is_refusal, refusal_reason
from unabridged.logs.echoes import is_our_reply
from unabridged.logs.statuses import ResultStatus, read_status, stated
from unabridged.logs.todos import todo
from unabridged.logs.tools import is_foreign, stops_job
from unabridged.logs.values import Json, first_string, mapping, render, string, unwrap
from unabridged.text.secrets.printers import holds_secret, prints_secret

_WITH_STATUS = (Act.RUN, Act.EDIT, Act.POLL, Act.DELEGATE)
_HELD_BACK = r"Sibling tool call errored|Cancelled: parallel tool call|PreToolUse:\S+ hook|Hook PreToolUse:|Blocked: "
# How an error opens when the call was cut short, or never ran.
_INTERRUPTION = re.compile(
    r"(?:<tool_use_error>)?(?:\[Request interrupted|Interrupted by user|(?:Command |Tool execution )?aborted"
    rf"|{_HELD_BACK}|(?:Exit code \d+\n)?(?:Command timed out after|\[Request interrupted))"
)
_FAILURES = ("apply_patch verification failed", "exec_command failed", "write_stdin failed", "failed to parse function")
_JOB_IS_GONE = re.compile(
    r"write_stdin failed: Unknown process id|(?:<tool_use_error>)?(?:No (?:task|shell) found|Task \S+ is not running)"
)
_NEW_TASK = re.compile(r"Task #(\w+) created successfully: (.*)")
_LISTED_TASK = re.compile(r"^#(\w+) \[(\w+)\] (.{1,500}?)(?: \([\w-]+\))?(?: \[blocked by [^]]*\])?$", re.MULTILINE)
_AGENT_HEAD = re.compile(r'(?:<task id="|task_id: )(ses_\w+)')
_AGENT_END = re.compile(r"(?:^|\n)agentId: (\w+) \([^\n]*\)(?:\n<usage>[^<]*</usage>)?\s*\Z")
_AGENT_END_CHARS = 600
_AGENT_NOTICE = "<subagent_notification>"
_JOB_NOTICE = re.compile(r"<(task|bash|agent)-notification>\s*<(?:task|shell|agent)-id>([^<\n]+)<")


class OpenCall(Struct, array_like=True, gc=False):
    """What must be remembered of a call until its result comes."""

    name: str
    act: Act | None = None
    job: str = ""
    echo: bool = False
    questions: tuple[AskedQuestion, ...] = ()
    prints_secret: bool = False


def asks_for_secret(call: Detail) -> bool:
    return prints_secret(call.command) or (call.act is Act.READ and any(map(holds_secret, call.paths)))


def was_held_back(result: str) -> bool:
    """A hook, or the failure of a call beside it, stopped the call. An edit so stopped has changed nothing."""
    return re.match(_HELD_BACK, result.removeprefix("<tool_use_error>")) is not None


@cached()
def program_output(text: str) -> str:
    """What a command or subagent itself wrote, without the status and tags that its client put round it."""
    if text.startswith(("{", _AGENT_NOTICE)) and (agents := _agent_statuses(text)):
        return "\n".join(status.output for status in agents.values())
    return read_status(text).output


def describe_result(call: OpenCall, text: str, failed: bool) -> Detail:
    """The meaning of a result. `failed` is the log's own flag."""
    detail = _meaning(call, text, failed)
    return replace(detail, prints_secret=True) if call.prints_secret else detail


def _meaning(call: OpenCall, text: str, failed: bool) -> Detail:
    if call.echo or is_our_reply(call.name, text):
        return Detail(outcome=Outcome.FAILED if failed else None, echo=True)
    if is_refusal(text) and (failed or text.endswith("rejected by user")):
        # A server words its own errors, so there the wording alone cannot show that the person spoke.
        return Detail(outcome=Outcome.REJECTED, said="" if is_foreign(call.name) else refusal_reason(text))
    if failed and _INTERRUPTION.match(text):
        return Detail(outcome=Outcome.INTERRUPTED)
    if call.act in _WITH_STATUS or call.name == "exec":
        return _ending(call, text, failed)
    if failed:
        return Detail(outcome=Outcome.FAILED)
    if call.act is Act.ASK:
        return describe_answers(call.questions, text)
    if call.act is Act.CHANGE_TODOS and (task := _NEW_TASK.match(text)):
        return Detail(Act.CHANGE_TODOS, todos=(Todo(task[2], TodoStatus.PENDING, task[1]),))
    if call.act is Act.CHANGE_TODOS and (listed := _LISTED_TASK.findall(text)):  # Other agents change the list too.
        todos = (todo({"id": key, "status": status, "subject": subject}) for key, status, subject in listed)
        return Detail(Act.CHANGE_TODOS, todos=tuple(todos))
    return PLAIN


def describe_notice(text: str) -> Detail:
    """The meaning of a client's notice that a job has ended. PLAIN for any other text."""
    if text.startswith(_AGENT_NOTICE):
        return _agents_heard(_agent_statuses(text))
    notice = _JOB_NOTICE.match(text)
    if notice is None or not (status := read_status(text)).is_stated:
        return PLAIN
    job = notice[2].strip()
    is_agent = notice[1] == "agent" or "\n<summary>Agent " in text
    return Detail(outcome=status.outcome, job=job, exit_code=status.exit_code, agent=job if is_agent else "")


def _ending(call: OpenCall, text: str, failed: bool) -> Detail:
    if call.act is Act.POLL:
        return _poll(call, text, failed or text.startswith(_FAILURES))
    if call.act is Act.DELEGATE and (agent := first_string(mapping(unwrap(text)), "agent_id", "task_name")):
        return Detail(outcome=Outcome.RUNNING, job=agent, agent=agent)
    status = read_status(text)
    outcome = status.outcome or (Outcome.FAILED if failed or text.startswith(_FAILURES) else None)
    agent = (status.job or _agent_id(text)) if call.act is Act.DELEGATE else ""
    if outcome is None and status.exit_code is None and not agent:
        return PLAIN
    return Detail(outcome=outcome, job=status.job, exit_code=status.exit_code, agent=agent)


def _poll(call: OpenCall, text: str, failed: bool) -> Detail:
    """A job is taken to run on unless the result says otherwise."""
    if agents := _agent_statuses(text, call.job):
        if stops_job(call.name):  # The status is the one from before it was closed.
            agents = {key: stated("", "stopped") if s.outcome is Outcome.RUNNING else s for key, s in agents.items()}
        return _agents_heard(agents)
    if _JOB_IS_GONE.match(text):
        return Detail(outcome=Outcome.INTERRUPTED, job=call.job)
    status = read_status(text)
    if status.is_stated:
        agent = call.job if text.startswith("Agent ") or "<task_type>local_agent<" in text[:200] else ""
        return Detail(outcome=status.outcome, job=status.job or call.job, exit_code=status.exit_code, agent=agent)
    if failed:
        return Detail(outcome=Outcome.FAILED)
    if not call.job:
        return PLAIN
    return Detail(outcome=Outcome.INTERRUPTED if stops_job(call.name) else Outcome.RUNNING, job=call.job)


def _agent_id(report: str) -> str:
    found = _AGENT_HEAD.match(report) or _AGENT_END.search(report[-_AGENT_END_CHARS:])
    return found[1] if found else ""


def _agent_statuses(text: str, asked_about: str = "") -> dict[str, ResultStatus]:
    """How Codex's subagents stand, by their ids: from a notice, or the result of waiting for or closing them."""
    report: Json = mapping(unwrap(text.removeprefix(_AGENT_NOTICE).rstrip().removesuffix("</subagent_notification>")))
    state = report.get("previous_status") or report.get("status")
    if "timed_out" in report:
        states = mapping(state)
    else:
        states = {first_string(report, "agent_id", "agent_path") or asked_about: state}
    statuses = {agent: _agent_status(state) for agent, state in states.items() if agent}
    return {agent: status for agent, status in statuses.items() if status.is_stated}


def _agent_status(state: object) -> ResultStatus:
    """Codex gives a bare word, or the word as the key of the subagent's last message."""
    word, message = next(iter(mapping(state).items()), (string(state), None))
    return stated(render(message), word)


def _agents_heard(agents: dict[str, ResultStatus]) -> Detail:
    ended = [agent for agent, status in agents.items() if status.outcome is not Outcome.RUNNING]
    if not agents:
        return PLAIN
    first = (ended or list(agents))[0]
    return Detail(outcome=agents[first].outcome, job=first, agent=first, other_jobs=tuple(ended[1:]))
