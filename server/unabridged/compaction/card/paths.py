"""Shorten paths by the folder that they share."""

from collections import Counter
from collections.abc import Iterable

from unabridged.compaction.work.actions import Action


def project_root(actions: Iterable[Action]) -> str:
    """The deepest absolute folder, with its slash, that holds most of the files touched. Empty if there is none."""
    paths = {path for action in actions for path in action.call.detail.paths if _absolute(path)}
    folders = Counter(path[: at + 1] for path in paths for at, char in enumerate(path[:300]) if char in "/\\" and at)
    return max(sorted(folder for folder, count in folders.items() if count >= 0.7 * len(paths)), key=len, default="")


def relative(path: str, root: str) -> str:
    return "…" + path[len(root) - 1 :] if root and path.startswith(root) else path


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] in (":\\", ":/")
