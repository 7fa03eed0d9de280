"""Checks the chain from each client that is set up to the archive, and names the fix for each fault."""

import os
import subprocess
import time
from typing import Any, NamedTuple

from unabridged.clients import entries
from unabridged.clients.install import has_plugin, plan_install, read_config
from unabridged.clients.known import Client, clients
from unabridged.errors import UnabridgedError
from unabridged.logs.folders import log_folders
from unabridged.settings import load_settings

_START_LIMIT = 60
_RECENT = 7 * 86_400
_HELLO = (
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},'
    '"clientInfo":{"name":"doctor","version":"1"}}}\n'
)


class Checkup(NamedTuple):
    sound: list[str]
    faults: list[str]


def check_clients(*, with_log: bool = True) -> Checkup:
    checkup = Checkup([], [])
    for client in clients().values():
        try:
            _check(client, checkup)
        except UnabridgedError as error:
            checkup.faults.append(f"{client.name}: {error}")
    if not checkup.sound and not checkup.faults:
        checkup.sound.append("No client is set up. To set one up: unabridged install CLIENT")
    log = load_settings().beside_archive("hooks.log") if with_log else None
    if log and log.is_file() and log.stat().st_mtime > time.time() - _RECENT:
        last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        checkup.sound.append(f"Hooks log what they could not do in {log}. The last: {last}")
    return checkup


def _check(client: Client, checkup: Checkup) -> None:
    config = read_config(client.servers_file)
    entry = config if client.servers_file.suffix == ".yml" else config.get(client.servers_key, {}).get(entries.NAME)
    if not entry:
        return
    fix = f"Run: unabridged install {client.name}"
    if cause := _why_no_answer(entry):
        checkup.faults.append(f"{client.name}: the server in {client.servers_file} does not start ({cause}). {fix}")
        return
    changes = plan_install(client)
    if stale := [str(change.path) for change in changes if change.path != client.servers_file]:
        checkup.faults.append(f"{client.name}: hooks are missing or out of date in {', '.join(stale)}. {fix}")
    elif client.hooks_file == client.servers_file and changes:
        checkup.faults.append(f"{client.name}: {client.servers_file} is out of date. {fix}")
    else:
        logs = sum(len(folder.logs()) for folder in log_folders(()) if folder.client == client.name)
        parts = ["the server starts", client.hooks and "hooks are set", has_plugin(client) and "the plugin is in place"]
        checkup.sound.append(f"{client.name}: {', '.join(map(str, filter(None, parts)))}; {logs} log(s) found.")


def _why_no_answer(entry: Any) -> str:
    try:
        done = subprocess.run(
            [entry["command"], *entry.get("args", ())],
            input=_HELLO.encode(),
            env=os.environ | dict(entry.get("env", {})),
            capture_output=True,
            timeout=_START_LIMIT,
        )
    except (OSError, subprocess.TimeoutExpired, LookupError, TypeError, ValueError) as error:
        return str(error)
    errors = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return "" if b'"serverInfo"' in done.stdout else errors[:200] or "it gave no answer"
