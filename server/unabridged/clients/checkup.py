"""Checks the chain from each host that is set up to the archive, and names the fix for each fault."""

import os
import subprocess
import time
from typing import Any, NamedTuple

from unabridged.clients.host import Host, InstallMode
from unabridged.clients.hosts import all_hosts
from unabridged.clients.install import InstallPlan, installed_mode, plan_install
from unabridged.clients.parts import OwnFile
from unabridged.diagnostics import diagnostics_file
from unabridged.errors import UnabridgedError
from unabridged.logs.folders import log_folders

_START_LIMIT = 60
_RECENT = 7 * 86_400
_HELLO = (
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},'
    '"clientInfo":{"name":"doctor","version":"1"}}}\n'
)


class Checkup(NamedTuple):
    sound: list[str]
    faults: list[str]


def check_clients() -> Checkup:
    checkup = Checkup([], [])
    for host in all_hosts():
        try:
            _check(host, checkup)
        except UnabridgedError as error:
            checkup.faults.append(f"{host.name}: {error}")
    if not checkup.sound and not checkup.faults:
        checkup.sound.append("No host is set up. To set up those on this machine: unabridged install")
    log = diagnostics_file()
    if log.is_file() and log.stat().st_mtime > time.time() - _RECENT:
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
        last = next((line for line in reversed(lines) if not line.startswith(" ")), "")
        checkup.sound.append(f"What hooks and servers could not do is logged in {log}. The last: {last}")
    return checkup


def _check(host: Host, checkup: Checkup) -> None:
    if (mode := installed_mode(host)) is None:
        return
    server, plan = host.server(), plan_install(host, mode)
    fix = f"Run: unabridged install {host.name}"
    if cause := _why_no_answer(server.installed()):
        faults = [f"the server in {server.path} does not start ({cause}). {fix}"]
    else:
        faults = [plan.obstacle] if plan.obstacle else [f"{fault}. {fix}" for fault in _out_of_date(plan)]
    checkup.faults.extend(f"{host.name}: {fault}" for fault in faults)
    if not faults:
        logs = sum(len(folder.logs()) for folder in log_folders(()) if folder.client == host.name)
        parts = [
            "the server starts",
            host.hooks and "hooks are set",
            mode is InstallMode.REPLACE and mode.meaning,
        ]
        checkup.sound.append(f"{host.name}: {', '.join(map(str, filter(None, parts)))}; {logs} log(s) found.")


def _out_of_date(plan: InstallPlan) -> list[str]:
    """A server entry that starts is no fault, though it is not the one that `install` would write."""
    changed, parts = {change.path for change in plan.changes}, plan.host.other_parts()
    stale = {part.path: part for part in reversed(parts) if part.path in changed}
    plugin = [str(path) for path, part in stale.items() if isinstance(part, OwnFile) and part.replaces]
    others = [str(path) for path in stale if str(path) not in plugin]
    faults = []
    if plugin:
        faults.append(f"the plugin in {os.path.commonpath(plugin)} is from an older release, or was changed")
    if others:
        faults.append(f"hooks are missing or out of date in {', '.join(others)}")
    return faults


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
