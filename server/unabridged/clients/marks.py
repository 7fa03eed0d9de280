"""What one hook leaves for a later one. These are files, so that they work while the archive is locked."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from unabridged.settings import archive_settings

_LIFETIME = 90 * 86_400  # Seconds. A conversation that ends leaves its last marks untaken.


class HookMark:
    """Whoever takes a mark does the work that it stands for, so the work is done once."""

    def __init__(self, purpose: str, *owner: str) -> None:
        name = f"{hashlib.sha256(ascii(owner).encode()).hexdigest()[:16]}.{purpose}"
        self.path: Path = archive_settings().beside_archive("hooks") / name

    def leave(self, text: str = "") -> None:
        self._prepare_folder()
        self.path.write_bytes(text.encode())

    def leave_first(self) -> bool:
        """Whether nobody had left it before."""
        self._prepare_folder()
        try:
            self.path.touch(exist_ok=False)
        except FileExistsError:
            self.path.touch()  # It is still in use, so it must not grow old.
            return False
        return True

    def take(self) -> str | None:
        try:
            text = self.path.read_bytes().decode()
            self.path.unlink()
        except (FileNotFoundError, PermissionError):  # Windows refuses while another hook is taking it.
            return None
        return text

    def _prepare_folder(self) -> None:
        self.path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        oldest = time.time() - _LIFETIME
        for other in self.path.parent.iterdir():
            with suppress(OSError):  # Another hook may be taking or removing it.
                if other != self.path and other.stat().st_mtime < oldest:
                    other.unlink()
