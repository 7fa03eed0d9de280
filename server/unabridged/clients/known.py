"""The clients that can be set up: where each keeps its configuration, and which hooks it has."""

from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from unabridged.errors import BadInputError
from unabridged.logs.folders import application_folder, moved


class Duty(Enum):
    """What our hook does at a client's event."""

    ARCHIVE = auto()
    BEFORE = auto()  # A compaction is coming: archive, and note that a reminder is due.
    AFTER = auto()  # One has happened: remind.
    IF_DUE = auto()  # A frequent event, and the only kind at which this client takes text: remind if that is due.
    IF_SUMMARISED = auto()  # The same, where only the log tells of a compaction.
    SALVAGE = auto()  # The event brings a summary that the log does not hold yet.


class Hook(NamedTuple):
    event: str
    duty: Duty
    matcher: str = ""
    options: Mapping[str, Any] = {}


class Client(NamedTuple):
    name: str
    servers_file: Path
    servers_key: str = "mcpServers"
    server_options: Mapping[str, Any] = {}
    hooks_file: Path | None = None
    hooks: tuple[Hook, ...] = ()
    hooks_header: Mapping[str, Any] = {}  # What a hooks file must hold beside its hooks.
    grouped: bool = True  # Hooks stand in groups, under a matcher.
    advice: str = "Restart it."

    @property
    def summary_comes_late(self) -> bool:
        """When it first takes text after a compaction, its summary is nowhere to be read yet."""
        return any(hook.duty is Duty.SALVAGE for hook in self.hooks)


# Without it Claude Code allows 1.5 seconds at a session's end.
_PATIENT = {"timeout": 30}


def clients() -> dict[str, Client]:
    home = Path.home()
    claude, codex = moved("CLAUDE_CONFIG_DIR", home / ".claude"), moved("CODEX_HOME", home / ".codex")
    gemini = moved("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json"
    known = [
        Client(
            "claude-code",
            moved("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            server_options={"type": "stdio"},
            hooks_file=claude / "settings.json",
            hooks=(
                Hook("PreCompact", Duty.BEFORE, options=_PATIENT),
                Hook("SessionStart", Duty.AFTER, "compact", _PATIENT),
                # Only in the background may this event add context. It arrives with a later request.
                Hook("PostCompact", Duty.SALVAGE, options={"async": True}),
                Hook("SessionEnd", Duty.ARCHIVE, options=_PATIENT),
            ),
        ),
        Client(
            "codex",
            codex / "config.toml",
            "mcp_servers",
            # Codex leaves a server that is not required out of its first requests, unless it starts in a second.
            {"required": True, "startup_timeout_sec": 60},
            codex / "hooks.json",
            (
                Hook("PreCompact", Duty.BEFORE, options=_PATIENT),
                Hook("SessionStart", Duty.AFTER, "compact", _PATIENT),
                Hook("SessionEnd", Duty.ARCHIVE, options={"timeout": 3}),  # The most that it allows.
            ),
            advice="Restart it, and trust the hooks with /hooks.",
        ),
        Client(
            "gemini",
            gemini,
            hooks_file=gemini,
            hooks=(
                # An automatic PreCompress fires before every request, so always just after one of the next two.
                Hook("PreCompress", Duty.ARCHIVE, "manual"),
                Hook("BeforeAgent", Duty.IF_SUMMARISED),
                Hook("AfterTool", Duty.IF_SUMMARISED),
                Hook("SessionEnd", Duty.ARCHIVE),
            ),
        ),
        Client(
            "cursor",
            home / ".cursor" / "mcp.json",
            hooks_file=home / ".cursor" / "hooks.json",
            hooks=(Hook("preCompact", Duty.BEFORE), Hook("postToolUse", Duty.IF_DUE), Hook("sessionEnd", Duty.ARCHIVE)),
            hooks_header={"version": 1},
            grouped=False,
        ),
        Client(
            "vscode",
            application_folder("Code") / "User" / "mcp.json",
            "servers",
            {"type": "stdio"},
            home / ".copilot" / "hooks" / "unabridged.json",
            (Hook("PreCompact", Duty.BEFORE), Hook("PostToolUse", Duty.IF_DUE), Hook("Stop", Duty.ARCHIVE)),
            grouped=False,
        ),
        Client("claude-desktop", application_folder("Claude") / "claude_desktop_config.json"),
        # Not every release bundles its hook bridge, and a row that names a missing plugin stops it from starting.
        Client("dsh", moved("DSH_HOME", home / ".dsh") / "cordis.patch.yml"),
    ]
    return {client.name: client for client in known}


def get_client(name: str) -> Client:
    known = clients()
    if name not in known:
        raise BadInputError(f"There is no client {name[:80]!r}. Choose one of {', '.join(known)}.")
    return known[name]
