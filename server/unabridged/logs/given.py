"""The files that a person means by the paths they give."""

from collections.abc import Sequence
from pathlib import Path


def logs_in(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in (sorted(path.rglob("*.jsonl")) if path.is_dir() else [path])]
