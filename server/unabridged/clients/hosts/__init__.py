"""The hosts that can be set up. Each has a module here, named after it, whose `HOST` is its class."""

from importlib import import_module

from unabridged.clients.host import Host
from unabridged.errors import BadInputError

NAMES = (
    "claude-code",
    "codex",
    "pi",
    "openclaw",
    "opencode",
    "copilot",
    "gemini",
    "cursor",
    "vscode",
    "claude-desktop",
    "dsh",
)


def get_host(name: str) -> Host:
    if name not in NAMES:
        raise BadInputError(f"There is no host {name[:80]!r}. Choose one of {', '.join(NAMES)}.")
    host: Host = import_module(f"{__name__}.{name.replace('-', '_')}").HOST(name)
    return host


def all_hosts() -> list[Host]:
    return [get_host(name) for name in NAMES]
