"""Paths, whichever system's."""


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
