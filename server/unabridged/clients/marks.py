"""What one hook leaves for a later one. These are files, so that they work while the archive is locked."""

import hashlib
from pathlib import Path

from unabridged.settings import archive_settings


class HookMark:
    """Whoever takes a mark does the work that it stands for, so the work is done once."""

    def __init__(self, purpose: str, *owner: str) -> None:
        name = f"{hashlib.sha256(ascii(owner).encode()).hexdigest()[:16]}.{purpose}"
        self.path: Path = archive_settings().beside_archive("hooks") / name

    def leave(self, text: str = "") -> None:
        self._make_folder()
        self.path.write_bytes(text.encode())

    def leave_first(self) -> bool:
        """Whether nobody had left it before."""
        self._make_folder()
        try:
            self.path.touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def take(self) -> str | None:
        try:
            text = self.path.read_bytes().decode()
            self.path.unlink()
        except (FileNotFoundError, PermissionError):  # Windows refuses while another hook is taking it.
            return None
        return text

    def _make_folder(self) -> None:
        self.path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
