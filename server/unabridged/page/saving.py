"""Writes a page where only its owner can read it."""

import tempfile
from pathlib import Path

from unabridged.errors import BadInputError

_OURS = b'<!DOCTYPE html>\n<html lang="en" data-generator="unabridged">'


def save_page(path: Path, html: str) -> None:
    """Replaces an earlier page, but never any other file: a slip could name the log itself."""
    try:
        if path.exists() and not _is_page(path):
            raise BadInputError(f"{path} exists and is not a page of ours. Give --output a new file name.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "page")
            draft.touch(mode=0o600)
            draft.write_bytes(html.encode())
            draft.replace(path)
    except OSError as error:
        raise BadInputError(f"Cannot write {path} ({error.strerror}). Give --output another place.") from error


def _is_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OURS)) == _OURS
