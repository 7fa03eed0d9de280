"""Which log belongs to the conversation that is calling, as far as its client lets on."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from unabridged.logs.databases import SUFFIXES, is_in_database, session_time, subagent_sessions
from unabridged.logs.folders import LogFolder, newest_rollout
from unabridged.logs.values import string

_RECENT = 30 * 60  # Seconds. A log that has been quiet for longer is not that of the caller.
_TAIL = 1 << 20
_SAFE_ID = re.compile(r"[\w-]{6,200}", re.ASCII)


class Agent(NamedTuple):
    """An MCP client with a model behind it."""

    client: str  # As `Session.client` has it.
    result_limit: int | None = None  # The most bytes of a result that reach its model.
    id_key: str = ""  # The key of `_meta` that identifies the conversation.
    log_name: str = ""  # A glob with that id. Without one, the id stands inside the log.


_VSCODE_NAMES = ("visual studio code", "visual studio code - insiders", "code - oss", "vscodium")
# By the `clientInfo.name` that each sends, in lower case.
_AGENTS = {
    "claude-code": Agent("claude-code", 48_000, "claudecode/toolUseId"),
    "claude-ai": Agent("claude-desktop"),
    "codex-mcp-client": Agent("codex", 11_000, "threadId", "rollout-*-{}*.jsonl"),
    "gemini-cli-mcp-client": Agent("gemini", 40_000),
    "dsh-mcp-client": Agent("dsh", 50_000),
    "pi": Agent("pi", 20_000),
    "opencode": Agent("opencode", 50_000),
    "openclaw-bundle-mcp": Agent("openclaw", 16_000, "openclaw/sessionId"),  # Our plugin adds the id.
    **dict.fromkeys(("cursor-vscode", "cursor"), Agent("cursor")),
    **dict.fromkeys(("cline", "@cline/core"), Agent("cline")),
    **dict.fromkeys(("copilot-cli", "github-copilot-developer"), Agent("copilot", 20_000)),
    **dict.fromkeys(_VSCODE_NAMES, Agent("vscode", 8_000, "vscode.conversationId", "{}.json*")),
}


def known_agent(name: str | None) -> Agent | None:
    """By its whole name: a program called `spreadsheet-agent` is not `dsh`. A proxy adds its own name after it."""
    return _AGENTS.get((name or "").partition(" (via mcp-remote ")[0].lower())


def conversation_id(agent: Agent, meta: Mapping[str, Any]) -> str:
    """It goes into a glob, so anything but a plain id counts as none."""
    stated = string(meta.get(agent.id_key))
    return stated if _SAFE_ID.fullmatch(stated) else ""


def identified_log(agent: Agent, identity: str, folders: Sequence[LogFolder], likely: Path | None) -> Path | None:
    """The log that has this id. `likely` is tried first."""
    if agent.client == "codex":
        return newest_rollout(identity, folders, likely)
    if agent.client == "openclaw":
        return next(filter(None, (folder.session(identity) for folder in folders if folder.client)), None)
    if agent.log_name:
        if likely and identity in likely.name and likely.exists():
            return likely
        name = agent.log_name.format(identity)
        found = [log for each in folders for log in each.named(name)]
        return max(found, key=modified, default=None)
    if likely and _ends_with(likely, identity):
        return likely
    return next((log for log in recent_logs(folders) if _ends_with(log, identity)), None)


def recent_logs(folders: Iterable[LogFolder]) -> list[Path]:
    """Newest first."""
    times = {log: changed for folder in folders for log, changed in folder.times().items()}
    return sorted((log for log in times if times[log] > time.time() - _RECENT), key=lambda log: -times[log])


def is_filed_under(log: Path, project: str) -> bool:
    """For logs that record no working folder: whether the client keeps this one with the project's."""
    slug = re.sub(r"[\W_]+", "-", project).strip("-")
    for folder in log.parents[:4]:
        if folder.name in (slug, hashlib.sha256(os.fsencode(project)).hexdigest()):
            return True
        with suppress(OSError):
            return (folder / ".project_root").read_bytes().strip() == os.fsencode(project)
    return False


def subagent_logs(log: str) -> list[str]:
    """Those that Claude Code keeps in a folder named after their parent's log, or OpenCode in its database."""
    if log.rpartition(os.sep)[0].endswith(SUFFIXES) and is_in_database(Path(log)):
        return list(map(str, subagent_sessions(Path(log))))
    folder = f"{log.removesuffix('.jsonl')}{os.sep}subagents"
    walked = os.walk(folder) if os.path.isdir(folder) else ()  # noqa: PTH112 - on every call, where pathlib is slow.
    return [f"{parent}{os.sep}{name}" for parent, _, names in walked for name in names if name.endswith(".jsonl")]


def modified(log: Path) -> float:
    try:
        return log.stat().st_mtime
    except OSError:  # It is no file, or the client has cleared it away.
        return session_time(log) if is_in_database(log) else 0


def _ends_with(log: Path, identity: str) -> bool:
    try:
        with log.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
            return f'"id":"{identity}"'.encode() in file.read().replace(b'"id": "', b'"id":"')
    except OSError:
        return False
