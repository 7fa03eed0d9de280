"""Reads and edits a host's JSON or TOML file, leaving the owner's comments and layout as they are."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import tomlkit
from ruamel.yaml.error import YAMLError
from tomlkit.exceptions import TOMLKitError

from unabridged.clients import jsonc
from unabridged.clients.parts import NAME, Config
from unabridged.errors import BadInputError
from unabridged.text.masking import mask_secrets


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turns any failure to read or understand the file into an error that names it."""
    try:
        yield
    except (OSError, ValueError, TypeError, RecursionError, TOMLKitError, YAMLError) as error:
        cause = mask_secrets(" ".join(str(error).split()))[:200]
        raise BadInputError(f"Cannot read {path} ({cause}), so nothing was changed. Mend it and try again.") from error


def read_bytes(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def read_config(path: Path) -> Config:
    with parsing(path):
        text = read_bytes(path).decode("utf-8-sig")
        return tomllib.loads(text) if path.suffix == ".toml" else _load_json(path, text)


def edit_config(path: Path, text: str, change: Callable[[Config], None]) -> str:
    return _edit_toml(text, change) if path.suffix == ".toml" else _edit_json(path, text, change)


def _load_json(path: Path, text: str) -> Config:
    config = jsonc.load(text, json5=path.suffix == ".json5" or path.name == "openclaw.json") if text.strip() else {}
    if not isinstance(config, dict):
        raise ValueError("it is not a JSON object")
    return config


def _edit_json(path: Path, text: str, change: Callable[[Config], None]) -> str:
    config = _load_json(path, text)
    change(config)
    if config == _load_json(path, text):
        return text
    text = jsonc.rewrite(text if text.strip() else "{}\n", config)
    return "" if text.strip() == "{}" else text


def _edit_toml(text: str, change: Callable[[Config], None]) -> str:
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
