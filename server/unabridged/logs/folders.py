"""Where clients keep their logs, and which files a person means by the paths they give."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj", ".txt", ".md", ".zstd", ".zst", ".zip")
_NEVER_LOGS = (".git", "node_modules")
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor")
_CLINE_TASK = "tasks/*/api_conversation_history.json"
_ROLLOUTS = ("**/rollout-*.jsonl", "**/rollout-*.jsonl.zst")
_ROLLOUT_NAME = re.compile(r"rollout-[\dT-]{19}-(?:[^_]+_)?(?P<rollout>[^_.]+)\.jsonl(?:\.zst)?")
_OPENCLAW_LOGS = tuple(f"*/sessions/*.jsonl{ending}" for ending in ("", ".zst", ".reset.*", ".deleted.*"))
_OPENCLAW_STORE = "it is OpenClaw's own database, which is not read. Only its transcripts in JSON Lines are."
_OPENCODE_STORE = "it is OpenCode's own database. Save a session with `opencode export ID > FILE`, and import that."


class LogFolder(NamedTuple):
    client: str  # As `Session.client` has it. Empty for a folder of the owner's.
    path: Path
    patterns: tuple[str, ...]  # Globs for the logs, among whatever else the client keeps there.

    def logs(self) -> list[Path]:
        return sorted(path for pattern in self.patterns for path in self.path.glob(pattern) if path.is_file())

    def named(self, name: str) -> Iterator[Path]:
        """What matches this glob, at the depth where the client keeps its sessions."""
        return self.path.glob(str(Path(self.patterns[0]).with_name(name)))


class FoundLogs(NamedTuple):
    files: list[Path]
    skipped: dict[Path, str]  # With the reason.


def moved(variable: str, default: Path) -> Path:
    """A client's folder, which this environment variable moves."""
    return Path(os.environ.get(variable) or default).expanduser()


def application_folder(name: str) -> Path:
    """Where a desktop application keeps its settings on this system."""
    if sys.platform == "darwin":  # platformdirs follows XDG_CONFIG_HOME there, and applications do not.
        return Path.home() / "Library" / "Application Support" / name
    return platformdirs.user_config_path(name, appauthor=False, roaming=True)


def client_folders() -> list[LogFolder]:
    """Every place where a client keeps logs, installed or not."""
    home = Path.home()
    pi, cline = moved("PI_CODING_AGENT_DIR", home / ".pi" / "agent"), moved("CLINE_DIR", home / ".cline")
    folders = [
        LogFolder("claude-code", moved("CLAUDE_CONFIG_DIR", home / ".claude") / "projects", ("*/**/*.jsonl",)),
        *_codex_folders(_codex_home()),
        LogFolder("dsh", moved("DSH_HOME", home / ".dsh") / "sessions", ("*/*/session*.jsonl", "*/*/session*.zstd")),
        LogFolder(
            "gemini",
            moved("GEMINI_CLI_HOME", home) / ".gemini" / "tmp",
            ("*/chats/**/*.jsonl", "*/chats/**/*.json"),
        ),
        LogFolder(
            "cursor",
            home / ".cursor" / "projects",
            ("*/agent-transcripts/**/*.jsonl", "*/agent-transcripts/**/*.txt"),
        ),
        LogFolder("pi", moved("PI_CODING_AGENT_SESSION_DIR", pi / "sessions"), ("**/*.jsonl",)),
        LogFolder("openclaw", _openclaw_agents(), _OPENCLAW_LOGS),
        LogFolder("copilot", moved("COPILOT_HOME", home / ".copilot") / "session-state", ("*/events.jsonl", "*.jsonl")),
        LogFolder("cline", moved("CLINE_DATA_DIR", cline / "data"), ("sessions/*/*.messages.json", _CLINE_TASK)),
    ]
    for user in _editor_folders():
        folders += [
            LogFolder("vscode", user / "workspaceStorage", ("*/chatSessions/*.json", "*/chatSessions/*.jsonl")),
            LogFolder("vscode", user / "globalStorage" / "emptyWindowChatSessions", ("*.json", "*.jsonl")),
            LogFolder("cline", user / "globalStorage" / "saoudrizwan.claude-dev", (_CLINE_TASK,)),
        ]
    return folders


def log_folders(owners: Sequence[Path]) -> list[LogFolder]:
    """The folders that exist here: the installed clients', then those of the owner's `log_folders` setting."""
    patterns = tuple(f"**/*{suffix}" for suffix in _SUFFIXES)
    folders = [*client_folders(), *(LogFolder("", path, patterns) for path in owners)]
    return [folder for folder in folders if folder.path.is_dir()]


def find_logs(paths: Sequence[Path], owners: Sequence[Path] = ()) -> FoundLogs:
    """The files to import for these paths or, with none, for every client and the owner's folders."""
    found = FoundLogs([], {})
    if not paths:
        found.files.extend(log for folder in log_folders(()) for log in folder.logs())
        found.skipped.update(dict.fromkeys(_opencode_stores(), _OPENCODE_STORE))
        found.skipped.update(dict.fromkeys(_openclaw_agents().glob("*/agent/openclaw-agent.sqlite"), _OPENCLAW_STORE))
    for path in paths or owners:
        if os.path.isdir(path):  # noqa: PTH112 - never raises, so that the import reports a bad path.
            _walk(path, found)
        else:  # A file that was asked for is tried whatever its name.
            found.files.append(path)
    return found


def rollout_id(log: Path) -> str:
    """The id in the name of a Codex file: `rollout-TIME-THREAD.jsonl`, with `_ROLLOUT` added after a revert."""
    named = _ROLLOUT_NAME.fullmatch(log.name)
    return named["rollout"] if named else ""


def find_rollout(wanted: str, near: Path) -> Path | None:
    """The Codex file with this rollout id: beside the log `near`, in its Codex home, or in this user's."""
    homes = [folder.parent for folder in near.parents[:4] if folder.name in ("sessions", "archived_sessions")]
    folders = [LogFolder("codex", near.parent, ("rollout-*",))]
    folders += [folder for home in dict.fromkeys([*homes, _codex_home()]) for folder in _codex_folders(home)]
    logs = (log for folder in folders for log in folder.logs())
    return next((log for log in logs if wanted and rollout_id(log) == wanted and not log.is_symlink()), None)


def newest_rollout(thread: str, folders: Sequence[LogFolder], known: Path | None) -> Path | None:
    """The file that Codex now writes for a thread. Each revert opens a new one, and leaves the last one dead."""
    name = f"rollout-*-{thread}*.jsonl"
    if known and thread in known.name and known.match("sessions/*/*/*/*") and known.exists():
        days = (day for day in known.parents[3].glob("*/*/*") if day >= known.parent)  # Spares listing older days.
        logs = [log for day in days for log in day.glob(name)]
    else:
        logs = [log for folder in folders for log in folder.named(name)]
    reverts = [log for log in logs if f"-{thread}_" in log.name]
    return max(reverts or (log for log in logs if log.stem.endswith(thread)), key=lambda log: log.name, default=None)


def _codex_home() -> Path:
    return moved("CODEX_HOME", Path.home() / ".codex")


def _codex_folders(home: Path) -> list[LogFolder]:
    return [LogFolder("codex", home / name, _ROLLOUTS) for name in ("sessions", "archived_sessions")]


def _editor_folders() -> list[Path]:
    remote = Path.home() / ".vscode-server" / "data" / "User"
    return [*(application_folder(editor) / "User" for editor in _EDITORS), remote]


def _openclaw_agents() -> Path:
    return moved("OPENCLAW_STATE_DIR", moved("OPENCLAW_HOME", Path.home()) / ".openclaw") / "agents"


def _opencode_stores() -> Iterator[Path]:
    folder = moved("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"  # The same on every system.
    return (path for path in (folder / "opencode.db", folder / "storage") if path.exists())


def _walk(top: Path, found: FoundLogs) -> None:
    def unreadable(error: OSError) -> None:
        found.skipped[Path(error.filename)] = f"it cannot be listed ({error.strerror}). Check its permissions."

    for parent, folders, files in os.walk(top, onerror=unreadable):
        here = Path(parent)
        reasons = {name: _why_not_folder(here / name) for name in sorted(folders)}
        folders[:] = [name for name, reason in reasons.items() if not reason]
        found.skipped.update({here / name: reason for name, reason in reasons.items() if reason})
        for name in sorted(files):
            if name.lower().endswith(_SUFFIXES):
                found.files.append(here / name)
            else:
                found.skipped[here / name] = "its name is not that of a log. If it is one, give its own path."


def _why_not_folder(folder: Path) -> str:
    if folder.is_symlink():
        return "it is a link to a folder. To follow it, give its own path."
    if folder.name == "tool-results":
        return "it holds side files, which are archived with the log that names them."
    return "such a folder holds no logs. If this one does, give its own path." if folder.name in _NEVER_LOGS else ""
