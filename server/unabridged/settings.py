"""The owner's settings: `UNABRIDGED_*` variables, over the keys of one TOML file."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from unabridged.errors import BadInputError

PREFIX = "UNABRIDGED_"
_UNUSABLE = (OSError, ValueError, TypeError, RuntimeError)


def _default_archive() -> Path:
    return platformdirs.user_data_path("unabridged", appauthor=False) / "archive.db"


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    archive: Path = field(default_factory=_default_archive)
    budget: Annotated[int, Meta(gt=0)] | None = None
    unmask: bool = False
    log_folders: tuple[Path, ...] = ()
    lock_wait: Annotated[float, Meta(ge=0)] = 30.0
    reach: Literal["project", "all"] = "project"
    token: str = ""
    judge: Literal["code", "jev"] = "code"
    judge_url: str = ""
    model: str = ""
    model_url: str = ""
    model_key: str = ""
    model_timeout: Annotated[float, Meta(gt=0)] = 120.0

    def beside_archive(self, name: str) -> Path:
        return self.archive.with_name(f"{self.archive.name}-{name}")

    @property
    def diagnostics(self) -> Path:
        return self.beside_archive("diagnostics.log")

    def page_of(self, handle: str) -> Path:
        """Where `view` writes a session's page unless it is told another place."""
        return self.beside_archive("pages") / f"{handle}.html"


def settings_file() -> Path:
    default = platformdirs.user_config_path("unabridged", appauthor=False) / "config.toml"
    return Path(os.environ.get(PREFIX + "CONFIG") or default)


def load_settings() -> Settings:
    try:
        return _convert(_read_file() | _read_environment())
    except _UNUSABLE as error:
        raise BadInputError(
            f"Bad setting: {error}. Correct it in {settings_file()} or in the {PREFIX}* variable."
        ) from error


def archive_settings() -> Settings:
    """The defaults with only `archive` set, which places the files beside it even when another setting is bad."""
    for read in (_read_environment, _read_file):
        with suppress(KeyError, *_UNUSABLE):
            return _convert({"archive": read()["archive"]})
    return Settings()


def _read_file() -> dict[str, Any]:
    path = settings_file()
    if not path.exists() and not os.environ.get(PREFIX + "CONFIG"):
        return {}
    values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    # Each client starts its server in another folder, so a path must not depend on that.
    if isinstance(archive := values.get("archive"), str):
        values["archive"] = _seen_from(path, archive)
    if isinstance(folders := values.get("log_folders"), list):
        values["log_folders"] = [_seen_from(path, each) if isinstance(each, str) else each for each in folders]
    return values


def _seen_from(file: Path, path: str) -> str:
    return str(file.parent / Path(path).expanduser())


def _read_environment() -> dict[str, Any]:
    given = {name: os.environ.get(PREFIX + name.upper()) for name in Settings.__struct_fields__}
    return {name: text.split(os.pathsep) if name == "log_folders" else text for name, text in given.items() if text}


def _convert(values: dict[str, Any]) -> Settings:
    return msgspec.convert(values, Settings, strict=False, dec_hook=_to_path)


def _to_path(_: type, value: str) -> Path:
    return Path(value).expanduser().resolve()
