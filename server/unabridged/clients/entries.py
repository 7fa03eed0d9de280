"""Our entries in a client's configuration, as plain data."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from unabridged.clients.known import Client, Hook

NAME = "unabridged"
# These decide where the archive and the logs are. Several clients hide them from the servers that they start.
PLACE_VARIABLES = (
    *("UNABRIDGED_ARCHIVE", "UNABRIDGED_CONFIG", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "DSH_HOME"),
)
_OUR_HOOK = re.compile(rf"""\b{NAME}(?:\.exe)?["']? hook [\w-]+$""")

Config = dict[str, Any]


def command(*arguments: str) -> list[str]:
    # -P keeps the project, which is the working folder, off the import path.
    return [sys.executable, "-P", "-m", NAME, *arguments]


def server_entry(client: Client) -> Config:
    program, *arguments = command("serve")
    places = {name: str(Path(path).expanduser().absolute()) for name in PLACE_VARIABLES if (path := os.getenv(name))}
    return {"command": program, "args": arguments, **client.server_options} | ({"env": places} if places else {})


def add_server(config: Config, client: Client) -> None:
    """Keys and variables that the owner added to the entry stay."""
    entry = _part(_part(config, client.servers_key, {}), NAME, {})
    wanted = server_entry(client)
    if "env" in wanted:
        wanted["env"] = {**_part(entry, "env", {}), **wanted["env"]}
    entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def remove_server(config: Config, client: Client) -> None:
    if NAME in (config.get(client.servers_key) or ()):
        del _part(config, client.servers_key, {})[NAME]
        if not config[client.servers_key]:
            del config[client.servers_key]


def add_hooks(config: Config, client: Client) -> None:
    for key, value in client.hooks_header.items():
        config.setdefault(key, value)
    for hook in client.hooks:
        entries = _part(_part(config, "hooks", {}), hook.event, [])
        ours = our_hooks(entries)
        for handler in ours:
            handler["command"] = _hook_command(client)
        if not ours:
            entries.append(_hook_entry(client, hook))


def remove_hooks(config: Config, client: Client) -> None:
    events = config.get("hooks")
    if not isinstance(events, dict) or not our_hooks(list(events.values())):
        return
    config["hooks"] = {event: left for event, entries in events.items() if (left := _without_ours(entries)) is not None}
    if not config["hooks"]:
        del config["hooks"]
    if config == client.hooks_header:
        config.clear()


def our_hooks(node: Any) -> list[Config]:
    """Our handlers in an entry or a list of entries, grouped or not."""
    if isinstance(node, list):
        return [handler for entry in node for handler in our_hooks(entry)]
    if not isinstance(node, dict):
        return []
    return [node] if _OUR_HOOK.search(str(node.get("command"))) else our_hooks(node.get("hooks"))


def _without_ours(node: Any) -> Any:
    """None where nothing else was there."""
    if not our_hooks(node):
        return node
    if isinstance(node, list):
        return [left for entry in node if (left := _without_ours(entry)) is not None] or None
    others = _without_ours(node.get("hooks"))
    return others and {**node, "hooks": others}


def _hook_entry(client: Client, hook: Hook) -> Config:
    handler = {"type": "command", "command": _hook_command(client), **hook.options}
    if not client.grouped:
        return handler
    return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [handler]}


def _hook_command(client: Client) -> str:
    program, *arguments = command("hook", client.name)
    # Forward slashes suit every shell that a client may use on Windows.
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([Path(program).as_posix(), *arguments])


def _part(config: Config, key: str, empty: Any) -> Any:
    if key not in config:
        config[key] = empty
    if not isinstance(config[key], type(empty)):
        raise ValueError(f"`{key}` is not {'a list' if empty == [] else 'an object'}")
    return config[key]
