"""One spelling for each file, on any system. Nothing here looks at a disk."""

import posixpath
import re

from unabridged.caching import cached_by_arguments

_ABSOLUTE = re.compile(r"[/\\~$]|[A-Za-z]:[/\\]")
_DRIVE = re.compile(r"(?:([A-Za-z]):|/([a-z]))(?=/)")  # Git Bash writes C:\ as /c/.
_EXPANDED = re.compile(r"[$*?`]|\{.*\}|\{\}")


def is_absolute(path: str) -> bool:
    """Its meaning does not depend on the folder."""
    return _ABSOLUTE.match(path) is not None


def is_literal(path: str) -> bool:
    """The shell would not expand it."""
    return bool(path) and "\n" not in path and not _EXPANDED.search(path)


@cached_by_arguments()
def resolve(folder: str, path: str) -> str:
    """`path` as seen from `folder`. An empty folder is one that the log does not name."""
    joined = path if is_absolute(path) or not folder else f"{folder}/{path}"
    joined = posixpath.normpath(joined.replace("\\", "/"))
    if (drive := _DRIVE.match(joined)) and (drive[1] or folder[1:2] == ":"):
        return f"{(drive[1] or drive[2]).upper()}:{joined[drive.end() :]}"
    return "" if joined == "." else joined


def is_within(path: str, folder: str) -> bool:
    """Whether a resolved path is `folder`, or lies below it."""
    if not folder:
        return not is_absolute(path) and not path.startswith("..")
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def below(path: str, folder: str) -> str:
    """The part of `path` that follows `folder`, which holds it."""
    return path[len(folder) :].lstrip("/")


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
