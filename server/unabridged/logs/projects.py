"""Which project a working folder belongs to.

A project is a repository, with its subfolders, submodules and worktrees. Outside any repository,
each folder is a project of its own. Git's files are read directly, since a process would be slow.
"""

import ntpath
import os
import re
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

NO_PROJECT = ""
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_LONG_PREFIX = "\\\\?\\"
_POINTER_BYTES = 4096


def project_root(folder: str) -> str:
    """The project's top folder, in `comparable` form. The folder may be gone, or have been on another machine."""
    if not can_hold_project(folder):
        return NO_PROJECT
    top = _repository(Path(os.path.realpath(folder))) if _is_local(folder) else None
    return comparable(str(top or folder))


def can_hold_project(folder: str) -> bool:
    """A client with nothing open starts in the home folder, or at the top of a disk."""
    path = comparable(folder)
    return bool(ntpath.splitdrive(path)[1].strip("\\/")) and path != comparable(str(Path.home()))


def comparable(folder: str) -> str:
    """One spelling for all the paths that the platform takes for the same folder."""
    if _is_local(folder):
        folder = os.path.realpath(folder)
    if _WINDOWS_PATH.match(folder):
        return ntpath.normcase(ntpath.normpath(folder.removeprefix(_LONG_PREFIX)))
    if sys.platform == "darwin" and not _minds_case(folder):
        folder = unicodedata.normalize("NFC", folder).lower()
    # A name that is not UTF-8 cannot be stored as it is.
    return folder.encode(errors="backslashreplace").decode().rstrip("/") or folder[:1]


def is_under(folder: str, top: str) -> bool:
    """Both are in `comparable` form."""
    return folder == top or folder.startswith(top + ("\\" if _WINDOWS_PATH.match(top) else "/"))


def is_present(folder: str) -> bool:
    return _is_local(folder) and os.path.isdir(folder)  # noqa: PTH112 - never raises.


def fingerprint(root: str) -> str:
    """What stays the same when a folder is renamed: its inode and, if known, when it was made. Empty if it is gone."""
    if not is_present(root):
        return ""
    try:
        status = Path(root).stat()
    except OSError:
        return ""
    made = getattr(status, "st_birthtime", "")
    with suppress(OSError):  # Python has no birth time on Linux. Git writes this file once.
        made = made or Path(root, ".git", "description").stat().st_mtime_ns
    return f"{status.st_ino}:{made}"


def is_unique(mark: str) -> bool:
    """Whether a fingerprint proves a rename. An inode alone does not: a new folder may get a deleted one's."""
    return bool(mark.partition(":")[2])


def _is_local(folder: str) -> bool:
    return Path(folder).is_absolute() and folder.isprintable()


def _minds_case(folder: str) -> bool:
    return is_present(folder) and not is_present(folder.swapcase())


def _repository(folder: Path) -> Path | None:
    home = Path(os.path.realpath(Path.home()))
    for each in (folder, *folder.parents):
        if each in (home, each.parent):  # A repository of dotfiles does not make one project of everything.
            break
        if os.path.isdir(each / ".git"):  # noqa: PTH112 - never raises.
            return each
        if own := _pointer(each / ".git", "gitdir:"):
            return _main_folder(own) or each
    return None


def _main_folder(own: Path) -> Path | None:
    """The top folder of the repository that keeps a worktree's or submodule's files in `own`."""
    # The path tells even when the repository has been moved away since.
    for each in reversed(own.parents):
        if each.name == ".git":
            return each.parent
    bare = _pointer(own / "commondir")
    # A bare repository is often hidden in the folder that holds its worktrees.
    return bare.parent if bare and _pointer(bare.parent / ".git", "gitdir:") == bare else bare


def _pointer(file: Path, prefix: str = "") -> Path | None:
    """The path that one of git's one-line files holds."""
    with suppress(OSError, ValueError):
        if file.is_file():
            with file.open("rb") as opened:
                line = os.fsdecode(opened.readline(_POINTER_BYTES)).strip()
            if line.startswith(prefix):
                return Path(os.path.realpath(file.parent / line.removeprefix(prefix).strip()))
    return None
