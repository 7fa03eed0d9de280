"""Sets a host up, or undoes that. Every file is planned before any is written."""

import codecs
import difflib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unabridged.clients.config_files import parsing, read_bytes
from unabridged.clients.host import Host, InstallMode
from unabridged.clients.hosts import NAMES, all_hosts, get_host
from unabridged.clients.parts import NAME, InstallPart, OwnFile
from unabridged.errors import BadInputError
from unabridged.text.masking import mask_secrets


class ConfigChange(NamedTuple):
    """A file's bytes before and after. No bytes means no file."""

    path: Path
    old: bytes
    new: bytes

    def diff(self) -> str:
        old, new = (data.decode("utf-8-sig").splitlines() for data in (self.old, self.new))
        before, after = (str(self.path) if data else os.devnull for data in (self.old, self.new))
        return mask_secrets("\n".join(difflib.unified_diff(old, new, before, after, n=1, lineterm="")))


class InstallPlan(NamedTuple):
    host: Host
    mode: InstallMode | None  # None for a removal.
    changes: list[ConfigChange]
    obstacle: str = ""  # What stands in the way of the mode that was asked for.


def installed_mode(host: Host) -> InstallMode | None:
    """None for a host that is not set up."""
    if not host.server().installed():
        return None
    return InstallMode.REPLACE if host.is_replacing() else InstallMode.KEEP


def plan_hosts(name: str, replacing: bool | None, *, remove: bool = False) -> list[InstallPlan]:
    """For the host of that name, or with none, for every host on this machine."""
    hosts = [get_host(name)] if name else [host for host in all_hosts() if host.folder.is_dir()]
    if not hosts:
        raise BadInputError(f"No host was found on this machine. Name one of {', '.join(NAMES)}.")
    if remove and not replacing:
        return [plan_removal(host) for host in hosts]
    if remove:  # Only the replacing is undone.
        return [
            plan_install(host, InstallMode.KEEP) if installed_mode(host) else InstallPlan(host, None, [])
            for host in hosts
        ]
    mode = None if replacing is None else InstallMode.REPLACE if replacing else InstallMode.KEEP
    return [plan_install(host, mode if name or host.can_replace else None) for host in hosts]


def plan_install(host: Host, mode: InstallMode | None = None) -> InstallPlan:
    """With no `mode`, the one that was chosen before, or else the host's default."""
    if mode is InstallMode.REPLACE and not host.can_replace:
        raise BadInputError(f"{host.name} does not let a card replace its summary. Set it up without that option.")
    _adopt_python(host)
    choice = _choice_to_keep(host)
    if mode is None:
        usual = InstallMode.KEEP if choice.is_present() else host.default_mode
        mode = InstallMode.REPLACE if installed_mode(host) is InstallMode.REPLACE else usual
    if obstacle := host.why_not_replace() if mode is InstallMode.REPLACE else "":
        mode = InstallMode.KEEP
    steps = [(part, mode is InstallMode.REPLACE or not part.replaces) for part in _parts(host)]
    steps.append((choice, mode is InstallMode.KEEP and host.default_mode is InstallMode.REPLACE and not obstacle))
    changes = _changes(steps)
    if mode is InstallMode.KEEP and (path := _left_replacing(host, changes)):
        own = f"A setting of your own in {path} turns {host.name}'s summary off. To keep the summary, take that out."
        return InstallPlan(host, InstallMode.REPLACE, changes, f"{own} {obstacle}".strip())
    return InstallPlan(host, mode, changes, obstacle)


def plan_removal(host: Host) -> InstallPlan:
    return InstallPlan(host, None, _changes((part, False) for part in (*_parts(host), _choice_to_keep(host))))


def apply(change: ConfigChange) -> None:
    path = change.path.resolve()  # A linked file, as in a dotfiles repository, stays linked.
    try:
        if read_bytes(path) != change.old:
            raise BadInputError(f"{change.path} changed meanwhile, and was left alone. Run the command again.")
        if change.new or change.path.is_symlink():
            _replace(path, change.new or (b"{}\n" if path.suffix == ".json" else b""))
        else:
            _delete(change.path)
    except OSError as error:
        raise BadInputError(f"Cannot write {change.path}: {error.strerror}. Check its permissions.") from error


def _parts(host: Host) -> list[InstallPart]:
    return [host.server(), *host.other_parts()]


def _left_replacing(host: Host, changes: list[ConfigChange]) -> Path | None:
    """The file that would go on replacing the summary after these changes."""
    planned = {change.path: change.new.decode("utf-8-sig") for change in changes}
    for part in host.other_parts():
        if part.replaces and (part.is_in(planned[part.path]) if part.path in planned else part.is_present()):
            return part.path
    return None


def _choice_to_keep(host: Host) -> OwnFile:
    text = f"While this file is here, `unabridged install {host.name}` keeps the host's own summary.\n"
    return OwnFile(host.folder / f"{NAME}-keep-summary", text)


def _adopt_python(host: Host) -> None:
    """`python` and `python3` in one environment are one program, so the name that is installed stays."""
    with suppress(LookupError, TypeError, OSError, ValueError):
        installed, running = Path(host.server().installed()["command"]), Path(host.python)
        if installed.is_absolute() and installed.parent.samefile(running.parent) and installed.samefile(running):
            host.python = str(installed)


def _changes(steps: Iterable[tuple[InstallPart, bool]]) -> list[ConfigChange]:
    """Each step is a part, and whether it is to be there."""
    changes: dict[Path, ConfigChange] = {}
    for part, is_wanted in steps:
        with parsing(part.path):
            if part.path not in changes:
                old = read_bytes(part.path)
                changes[part.path] = ConfigChange(part.path, old, old)
            change = changes[part.path]
            changes[part.path] = change._replace(new=_edited(change.new, part, is_wanted))
    return [change for change in changes.values() if change.new != change.old]


def _edited(data: bytes, part: InstallPart, is_wanted: bool) -> bytes:
    """The file keeps its line ends and byte order mark."""
    newline = "\r\n" if data.count(b"\r\n") == data.count(b"\n") > 0 else "\n"
    edit = part.added_to if is_wanted else part.removed_from
    text = edit(data.decode("utf-8-sig").replace(newline, "\n")).replace("\n", newline)
    return text.encode("utf-8-sig" if text and data.startswith(codecs.BOM_UTF8) else "utf-8")


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if path.exists():
            shutil.copymode(path, temporary)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _delete(path: Path) -> None:
    """A plugin's folder, which bears our name, goes too once it is empty."""
    path.unlink()
    folders = path.parents[:2]
    depth = max((at + 1 for at, folder in enumerate(folders) if folder.name == NAME), default=0)
    with suppress(OSError):
        for folder in folders[:depth]:
            folder.rmdir()
