"""What a test may need that not every system has. Each helper skips the test, with the reason, where it is missing."""

import os
import stat

import pytest

WINDOWS = os.name == "nt"


def open_terminal():
    """The two ends of a pseudo-terminal: the person's and the program's."""
    if WINDOWS:
        pytest.skip("Windows has no POSIX terminals")
    return os.openpty()


def make_link(link, target):
    try:
        link.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        if not WINDOWS:
            raise
    if not link.is_symlink():
        pytest.skip("symbolic links need a privilege on Windows, and Wine makes none")


def assert_private(file):
    """Windows has no modes. There a file gets its folder's permissions, as docs/privacy.md says."""
    mode = stat.S_IMODE(file.stat().st_mode)
    assert WINDOWS or mode == 0o600, oct(mode)
