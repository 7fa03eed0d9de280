"""Sets a client up, or undoes that. Every file is planned before any is written."""

import codecs
import difflib
import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from ruamel.yaml.error import YAMLError
from tomlkit.exceptions import TOMLKitError

from unabridged.clients import cordis, entries, jsonc
from unabridged.clients.entries import NAME, Config
from unabridged.clients.known import Client
from unabridged.errors import BadInputError
from unabridged.text.masking import mask_secrets

_PLUGIN = Path(__file__).with_name("claude_plugin")
_PLUGIN_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/compact.js")

Edit = Callable[[str], str]


class Change(NamedTuple):
    """A file's bytes before and after. No bytes means no file."""

    path: Path
    old: bytes
    new: bytes

    def diff(self) -> str:
        old, new = (data.decode("utf-8-sig").splitlines() for data in (self.old, self.new))
        before, after = (str(self.path) if data else os.devnull for data in (self.old, self.new))
        return mask_secrets("\n".join(difflib.unified_diff(old, new, before, after, n=1, lineterm="")))


def plan_install(client: Client, *, replace_summary: bool = False) -> list[Change]:
    edits = [(client.servers_file, _server_edit(client, adding=True))]
    if client.hooks_file:
        edits.append((client.hooks_file, partial(_edit_json, partial(entries.add_hooks, client=client))))
    if replace_summary or has_plugin(client):
        edits += _plugin_edits(client, adding=True)
    return _plan(edits)


def plan_removal(client: Client, *, only_plugin: bool = False) -> list[Change]:
    edits = list(_plugin_edits(client, adding=False)) if only_plugin or has_plugin(client) else []
    if not only_plugin:
        edits.append((client.servers_file, _server_edit(client, adding=False)))
    if client.hooks_file and not only_plugin:
        edits.append((client.hooks_file, partial(_edit_json, partial(entries.remove_hooks, client=client))))
    return _plan(edits)


def apply(change: Change) -> None:
    path = change.path.resolve()  # A linked file, as in a dotfiles repository, stays linked.
    try:
        if _read(path) != change.old:
            raise BadInputError(f"{change.path} changed meanwhile, and was left alone. Run the command again.")
        if change.new or change.path.is_symlink():
            _replace(path, change.new or (b"{}\n" if path.suffix == ".json" else b""))
        else:
            _delete(change.path)
    except OSError as error:
        raise BadInputError(f"Cannot write {change.path}: {error.strerror}. Check its permissions.") from error


def has_plugin(client: Client) -> bool:
    return client.name == "claude-code" and (_plugin_folder(client) / _PLUGIN_FILES[-1]).exists()


def read_config(path: Path) -> Any:
    """What a configuration file says. Of DeepSeek Harness's, only our server's entry."""
    loaders: dict[str, Callable[[str], Any]]
    loaders = {".json": _load_json, ".toml": tomlkit.parse, ".yml": partial(cordis.server_of, name=NAME)}
    return _parsing(path, lambda: loaders[path.suffix](_read(path).decode("utf-8-sig")))


def _plan(edits: list[tuple[Path, Edit]]) -> list[Change]:
    changes: dict[Path, Change] = {}
    for path, edit in edits:
        if path not in changes:
            old = _parsing(path, partial(_read, path))
            changes[path] = Change(path, old, old)
        changes[path] = changes[path]._replace(new=_parsing(path, partial(_edit_bytes, changes[path].new, edit)))
    return [change for change in changes.values() if change.new != change.old]


def _parsing(path: Path, work: Callable[[], Any]) -> Any:
    try:
        return work()
    except (OSError, ValueError, TypeError, RecursionError, TOMLKitError, YAMLError) as error:
        cause = mask_secrets(" ".join(str(error).split()))[:200]
        raise BadInputError(f"Cannot read {path} ({cause}), so nothing was changed. Mend it and try again.") from error


def _edit_bytes(data: bytes, edit: Edit) -> bytes:
    """Edit the text, keeping its line ends and byte order mark."""
    newline = "\r\n" if data.count(b"\r\n") == data.count(b"\n") > 0 else "\n"
    text = edit(data.decode("utf-8-sig").replace(newline, "\n")).replace("\n", newline)
    return text.encode("utf-8-sig" if text and data.startswith(codecs.BOM_UTF8) else "utf-8")


def _server_edit(client: Client, *, adding: bool) -> Edit:
    if client.servers_file.suffix == ".yml":
        entry = entries.server_entry(client)
        return partial(cordis.with_row, name=NAME, server=entry) if adding else partial(cordis.without_row, name=NAME)
    change = partial(entries.add_server if adding else entries.remove_server, client=client)
    return partial(_edit_toml if client.servers_file.suffix == ".toml" else _edit_json, change)


def _load_json(text: str) -> Config:
    config = jsonc.load(text) if text.strip() else {}
    if not isinstance(config, dict):
        raise ValueError("it is not a JSON object")
    return config


def _edit_json(change: Callable[[Config], None], text: str) -> str:
    config = _load_json(text)
    change(config)
    if config == _load_json(text):
        return text
    text = jsonc.rewrite(text if text.strip() else "{}\n", config)
    return "" if text.strip() == "{}" else text


def _edit_toml(change: Callable[[Config], None], text: str) -> str:
    old, wanted, document = tomllib.loads(text), tomllib.loads(text), tomlkit.parse(text)
    change(wanted)
    change(document)
    if wanted == old:
        return text
    # tomlkit puts a new table straight after its siblings. After dotted keys, that would swallow the keys below.
    added = {key: {NAME: part[NAME]} for key, part in wanted.items() if part != old.get(key) and NAME in part}
    for edited in (document.as_string(), f"{text.rstrip()}\n\n{tomlkit.dumps(added)}"):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == wanted:
                return edited.rstrip("\n") + "\n" * bool(edited.strip())
    raise ValueError("its layout cannot be edited without changing other settings")


def _plugin_folder(client: Client) -> Path:
    if client.name != "claude-code" or client.hooks_file is None:
        raise BadInputError(f"Only claude-code lets a card replace its summary. Set {client.name} up without it.")
    return client.hooks_file.parent / "skills" / NAME  # It loads plugins from there with no marketplace.


def _plugin_edits(client: Client, *, adding: bool) -> Iterator[tuple[Path, Edit]]:
    files = {name: (_PLUGIN / name).read_text(encoding="utf-8") for name in _PLUGIN_FILES}
    files["hooks/command.js"] = f"export const HOOK = {json.dumps(entries.command('hook', client.name))};\n"
    for name, text in files.items():
        yield _plugin_folder(client) / name, partial(_overwrite, text if adding else "")


def _overwrite(text: str, _: str) -> str:
    return text


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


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
    path.unlink()
    with suppress(OSError):  # The plugin's folders go too, once they are empty.
        for folder in path.parents[:2] if path.parent.parent.name == NAME else ():
            folder.rmdir()
