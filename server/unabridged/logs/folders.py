"""Where clients keep their logs, and which files a person means by the paths they give."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from unabridged.errors import BadInputError
from unabridged.logs import databases

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj", ".txt", ".md", ".zstd", ".zst", ".zip")
_NEVER_LOGS = (".git", "node_modules")
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor")
_CLINE_TASK = "tasks/*/api_conversation_history.json"
_ROLLOUTS = ("**/rollout-*.jsonl", "**/rollout-*.jsonl.zst")
_ROLLOUT_NAME = re.compile(r"rollout-[\dT-]{19}-(?:[^_]+_)?(?P<rollout>[^_.]+)\.jsonl(?:\.zst)?")
_OPENCLAW_LOGS = tuple(f"*/sessions/*.jsonl{ending}" for ending in ("", ".zst", ".reset.*", ".deleted.*"))
_OPENCLAW_DATABASE = "*/agent/openclaw-agent.sqlite"
_OPENCODE_STORAGE = "it is an older OpenCode's store. Save a session with `opencode export ID > FILE`, and import that."


class LogFolder(NamedTuple):
    client: str  # As `Session.client` has it. Empty for a folder of the owner's.
    path: Path
    patterns: tuple[str, ...]  # Globs for the logs, among whatever else the client keeps there.

    def files(self) -> list[Path]:
        return sorted(path for pattern in self.patterns for path in self.path.glob(pattern) if path.is_file())

    def logs(self) -> list[Path]:
        return [log for file in self.files() for log in _logs_in(file)]

    def times(self) -> dict[Path, float]:
        """When each log last changed."""
        times: dict[Path, float] = {}
        for file in self.files():
            with suppress(OSError, BadInputError):  # The client has cleared it away, or is moving it to a new layout.
                is_database = file.suffix in databases.SUFFIXES
                times |= databases.session_times(file) if is_database else {file: file.stat().st_mtime}
        return times

    def session(self, native_id: str) -> Path | None:
        """The log of this session in one of its databases, or the file named after it."""
        for file in self.files():
            log = file / Path(native_id).name
            if file.name == f"{native_id}.jsonl":
                return file
            if databases.is_in_database(log) and databases.session_stamp(log):
                return log
        return None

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


def pi_folder() -> Path:
    return moved("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent")


def copilot_folder() -> Path:
    return moved("COPILOT_HOME", Path.home() / ".copilot")


def openclaw_folder() -> Path:
    return moved("OPENCLAW_STATE_DIR", moved("OPENCLAW_HOME", Path.home()) / ".openclaw")


def opencode_folder() -> LogFolder:
    folder = moved("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"  # The same on every system.
    if chosen := os.environ.get("OPENCODE_DB"):
        return LogFolder("opencode", (folder / chosen).parent, (glob.escape(Path(chosen).name),))
    return LogFolder("opencode", folder, ("opencode*.db",))  # Each release channel has its own.


def client_folders() -> list[LogFolder]:
    """Every place where a client keeps logs, installed or not."""
    home = Path.home()
    cline = moved("CLINE_DIR", home / ".cline")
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
        LogFolder("pi", moved("PI_CODING_AGENT_SESSION_DIR", pi_folder() / "sessions"), ("**/*.jsonl",)),
        LogFolder("openclaw", openclaw_folder() / "agents", (*_OPENCLAW_LOGS, _OPENCLAW_DATABASE)),
        opencode_folder(),
        LogFolder("copilot", copilot_folder() / "session-state", ("*/events.jsonl", "*.jsonl")),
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
        if (storage := opencode_folder().path / "storage").is_dir() and not opencode_folder().files():
            found.skipped[storage] = _OPENCODE_STORAGE
    for path in paths or owners:
        if os.path.isdir(path):  # noqa: PTH112 - never raises, so that the import reports a bad path.
            _walk(path, found)
        else:  # A file that was asked for is tried whatever its name.
            found.files.extend(_logs_in(path))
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


def _logs_in(file: Path) -> list[Path]:
    """A database holds many. One that cannot be read stands for itself, so that its import reports why."""
    with suppress(BadInputError):
        if file.suffix in databases.SUFFIXES and file.is_file():
            return list(databases.session_times(file))
    return [file]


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
            elif name.endswith(databases.SUFFIXES) and (logs := _logs_in(here / name)) != [here / name]:
                found.files.extend(logs)
            else:
                found.skipped[here / name] = "its name is not that of a log. If it is one, give its own path."


def _why_not_folder(folder: Path) -> str:
    if folder.is_symlink():
        return "it is a link to a folder. To follow it, give its own path."
    if folder.name == "tool-results":
        return "it holds side files, which are archived with the log that names them."
    return "such a folder holds no logs. If this one does, give its own path." if folder.name in _NEVER_LOGS else ""
