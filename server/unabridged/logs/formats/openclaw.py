"""What OpenClaw adds to pi's format: an envelope round each prompt, and notices in the user's role."""

import re
from pathlib import Path

from unabridged.events import Event, Outcome
from unabridged.logs.dialogue import spoken
from unabridged.logs.formats.marks import mark, with_exit_code
from unabridged.logs.values import Json, mapping, string

CLIENT = "openclaw"
_MARK = "\u27e6openclaw:ctx\u27e7"  # Ends the heading of each block. Older versions call the block untrusted.
_HEADING = rf"[^\n]{{0,200}}(?:{_MARK}|\(untrusted[^()\n]{{0,60}}\):)\n"
_TIME = r"\[(?:[A-Z][a-z]{2} )?[^\]\n]{0,200}?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] *"
_BLOCK = re.compile(
    rf"(?:{_TIME})?(?:{_HEADING}(?:```json\n.*?\n```|.*?(?=\n\n|\Z))"
    r"|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    r"|Context:\n<active_memory_plugin>.*?</active_memory_plugin>"
    r"|System(?: \(untrusted\))?: \[\d{4}-[^\n]*(?:\nSystem(?: \(untrusted\))?:[^\n]*)*)\s*",
    re.DOTALL,
)
_STAMP = re.compile(_TIME)
_TRAILER = re.compile(
    rf"^(?:{_HEADING}|Untrusted context \(metadata|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>|\[message_id: )", re.MULTILINE
)
_NOTICES = (
    *("Read HEARTBEAT.md", "[OpenClaw heartbeat poll]", "[cron:", "A new session was started via /new"),
    *("Pre-compaction memory flush", "OpenClaw runtime context (internal):", "[Inter-session message]"),
    *("[System Message]", "[Subagent Context]"),
)


def is_its_log(path: Path) -> bool:
    return path.match("agents/*/sessions/*") or path.parent.name == "openclaw-agent.sqlite"


def has_envelope(text: str) -> bool:
    return _BLOCK.match(text) is not None


def prompt_events(text: str, message: Json) -> list[Event]:
    """A text in the user's role, without what OpenClaw wrote round it."""
    start = 0
    while block := _BLOCK.match(text, start):
        start = block.end()
    if stamp := _STAMP.match(text, start):
        start = stamp.end()
    origin = mapping(message.get("provenance")).get("kind", "external_user")
    if origin != "external_user" or text.startswith(_NOTICES) or text.startswith(_NOTICES, start):
        return spoken("system", text)
    end = trailer.start() if (trailer := _TRAILER.search(text, start)) else len(text)
    before, words, after = text[:start].strip(), text[start:end].strip(), text[end:]
    return spoken("system", before) + spoken("user", words) + spoken("system", after)


def with_process(result: Event, details: Json) -> Event:
    """Add what its `exec` and `process` tools record of a command."""
    job = string(details.get("sessionId"))
    if result.name not in ("exec", "process"):
        return result
    if details.get("status") == "running" and job:
        return mark([result], outcome=Outcome.RUNNING, job=job)[0]
    if type(details.get("exitCode")) is int:
        mark([result], outcome=None, job=job or result.detail.job)
    elif details.get("status") in ("killed", "failed") and result.detail.outcome is Outcome.RUNNING:
        mark([result], outcome=Outcome.INTERRUPTED)
    return with_exit_code(result, details.get("exitCode"))
