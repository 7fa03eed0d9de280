"""Shorten paths by the folder that they share."""

from collections import Counter
from collections.abc import Iterable


def shared_folder(paths: Iterable[str]) -> str:
    """The folder, with its slash, that saves most by being written once. Empty if none saves enough."""
    folders = Counter(path[: at + 1] for path in paths for at, char in enumerate(path[:300]) if char in "/\\")
    savings = {folder: len(folder) * (count - 1) for folder, count in folders.items()}
    return max((folder for folder in savings if savings[folder] > 40), key=savings.__getitem__, default="")


def abbreviate(path: str, folder: str) -> str:
    return "…" + path[len(folder) - 1 :] if folder and path.startswith(folder) else path


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
