"""What a tool's result says about how the call went.

Only the wording that a client puts at the head of a result counts, so that a file or page which
quotes such wording cannot pass for it.
"""

import re

from msgspec import Struct

from unabridged.events import OPENING, PLAIN, Act, Detail, Outcome, Todo, TodoStatus
from unabridged.logs.values import mapping, objects, string, unwrap

_HEAD_CHARS = 400
_REFUSALS = (
    "The user doesn't want to",
    "The user rejected",
    "The user denied",
    "The user chose to skip",
    "User rejected",
    "User denied",
    "Error: The user rejected",
    "[Operation Cancelled] Reason: User",
)
_UNFLAGGED_REFUSALS = ("exec command rejected by user", "patch rejected by user", "rejected by user")
_INTERRUPTIONS = ("[Request interrupted", "Interrupted by user", "aborted", "Command aborted", "Tool execution aborted")
_FEEDBACK = re.compile(r"(?:the user said|following reason for the rejection|with the following feedback):\s*")
_FAILURES = ("apply_patch verification failed", "exec_command failed", "write_stdin failed", "failed to parse function")
_STATUS = re.compile(
    r"(?:Chunk ID: \w+\n)?(?:Wall time: .{1,30}\n)?"
    r"(?:(?:Process exited with code|Exit code:?|<returncode>) ?(?P<code>-?\d{1,12})"
    r"|(?:Process running with session ID|Command running in background with ID:"
    r"|Command was manually backgrounded by user with ID:|Async agent launched successfully\.\nagentId:)"
    r" (?P<job>[\w-]+)|Monitor started \(task (?P<monitor>[\w-]+))"
)
_STILL_RUNNING = re.compile(r"<status>(?:running|pending)</status>")
_JOB_FAILED = re.compile(r"<status>failed</status>|<exit_code>-?[1-9]")
_NEW_TASK = re.compile(r"Task #(\w+) created successfully: (.*)")
_ANSWER = re.compile(r'"="(.{0,4000}?)"(?=, "|\. You can now| user notes: | selected preview|\.?$)', re.DOTALL)
_ANSWER_NOTES = re.compile(r'" user notes: (.{1,4000}?)(?=, "|\. You can now|$)', re.DOTALL)
_ANSWERS_CHARS = 20_000


class OpenCall(Struct, array_like=True, gc=False):
    """What must be remembered of a call until its result comes."""

    name: str
    act: Act | None = None
    job: str = ""
    echo: bool = False


def describe_result(call: OpenCall, text: str, failed: bool) -> Detail:
    """The meaning of a result. `failed` is the log's own flag."""
    if call.echo or OPENING.match(text):
        return Detail(outcome=Outcome.FAILED if failed else None, echo=True)
    if failed:
        return _failure(text)
    if call.act is Act.RUN or call.act is Act.EDIT or call.act is Act.POLL or call.act is Act.DELEGATE:
        return _status(call, text[:_HEAD_CHARS])
    if call.act is Act.ASK:
        return Detail(said=_answers(text[:_ANSWERS_CHARS]))
    if call.act is Act.CHANGE_TODOS and (task := _NEW_TASK.match(text)):
        return Detail(Act.CHANGE_TODOS, todos=(Todo(task[2], TodoStatus.PENDING, task[1]),))
    return PLAIN


def _failure(text: str) -> Detail:
    if text.startswith(_REFUSALS):
        feedback = _FEEDBACK.search(text, 0, _HEAD_CHARS)
        said = text[feedback.end() :] if feedback else ""
        for addition in ("\n\nNote: The user's next message", "<system-reminder>"):
            said = said.partition(addition)[0]
        return Detail(outcome=Outcome.REJECTED, said=said.strip())
    stopped = text.startswith(_INTERRUPTIONS) or text.endswith("Command aborted")
    return Detail(outcome=Outcome.INTERRUPTED if stopped else Outcome.FAILED)


def _status(call: OpenCall, head: str) -> Detail:
    if status := _STATUS.match(head):
        if job := status["job"] or status["monitor"]:
            return Detail(outcome=Outcome.RUNNING, job=job)
        return Detail(outcome=Outcome.FAILED if int(status["code"]) else None, job=call.job)
    if head.startswith(_UNFLAGGED_REFUSALS):
        return Detail(outcome=Outcome.REJECTED)
    if head.startswith("aborted by user") or (head.startswith("Wall time: ") and "\naborted by user" in head[:50]):
        return Detail(outcome=Outcome.INTERRUPTED)
    if head.startswith(_FAILURES):
        return Detail(outcome=Outcome.FAILED, job=call.job)
    if not call.job:
        return PLAIN
    if _STILL_RUNNING.search(head):
        return Detail(outcome=Outcome.RUNNING, job=call.job)
    return Detail(outcome=Outcome.FAILED if _JOB_FAILED.search(head) else None, job=call.job)


def _answers(text: str) -> str:
    """The person's answers, without the agent's questions that the result repeats."""
    if text.startswith(("User has answered your question", "Your questions have been answered")):
        return "\n".join(dict.fromkeys(_ANSWER.findall(text) + _ANSWER_NOTES.findall(text)))
    answers = mapping(unwrap(text)).get("answers")
    found = []
    for answer in objects(answers) or mapping(answers).values():
        chosen = mapping(answer).get("answers") or mapping(answer).get("selected") or [answer]
        found += [*(chosen if isinstance(chosen, list) else [chosen]), mapping(answer).get("custom")]
    return "\n".join(filter(None, map(string, found)))
