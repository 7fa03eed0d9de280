"""The owner's settings: `UNABRIDGED_*` variables, over the keys of one TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from unabridged.errors import BadInputError

PREFIX = "UNABRIDGED_"


def _default_archive() -> Path:
    return platformdirs.user_data_path("unabridged", appauthor=False) / "archive.db"


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    archive: Path = field(default_factory=_default_archive)
    budget: Annotated[int, Meta(gt=0)] = 3000
    unmask: bool = False
    log_folders: tuple[Path, ...] = ()
    lock_wait: Annotated[float, Meta(ge=0)] = 30.0
    token: str = ""
    judge: Literal["code", "jev"] = "code"
    judge_url: str = ""
    model: str = ""
    model_url: str = ""
    model_key: str = ""
    model_timeout: Annotated[float, Meta(gt=0)] = 120.0

    def beside_archive(self, name: str) -> Path:
        return self.archive.with_name(f"{self.archive.name}-{name}")

    def page_of(self, handle: str) -> Path:
        """Where `view` writes a session's page unless it is told another place."""
        return self.beside_archive("pages") / f"{handle}.html"


def settings_file() -> Path:
    default = platformdirs.user_config_path("unabridged", appauthor=False) / "config.toml"
    return Path(os.environ.get(PREFIX + "CONFIG") or default)


def load_settings() -> Settings:
    path = settings_file()
    try:
        values = _read_file(path) if path.exists() or os.environ.get(PREFIX + "CONFIG") else {}
        return msgspec.convert(values | _read_environment(), Settings, strict=False, dec_hook=_to_path)
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInputError(f"Bad setting: {error}. Correct it in {path} or in the {PREFIX}* variable.") from error


def _read_file(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _read_environment() -> dict[str, Any]:
    given = {name: os.environ.get(PREFIX + name.upper()) for name in Settings.__struct_fields__}
    return {name: text.split(os.pathsep) if name == "log_folders" else text for name, text in given.items() if text}


def _to_path(_: type, value: str) -> Path:
    return Path(value).expanduser().resolve()
