"""Real git repositories."""

import shutil
import subprocess

import pytest


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ("-c", "user.name=dev", "-c", "user.email=dev@example.test", "-c", "protocol.file.allow=always")
    subprocess.run(["git", *author, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def worktree(repository, folder):
    git(repository, "worktree", "add", folder)
    return folder
