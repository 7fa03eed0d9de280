"""A project is a repository."""

import os
import shutil
import sys

import pytest

from support.logs import chat
from support.repositories import git, repository, worktree
from unabridged.logs.projects import NO_PROJECT, comparable, project_root


def root(folder):
    return project_root(str(folder))


def test_subfolders_worktrees_and_submodules_belong_to_their_repository(home):
    shop = repository(home / "shop")
    git(shop, "submodule", "add", repository(home / "parts"), "parts")
    tree = worktree(shop, home / "spare")
    inside = [shop, shop / "gone" / "deep", shop / "parts", tree, tree / "web", worktree(shop, shop / ".trees" / "a")]
    assert {root(folder) for folder in inside} == {comparable(str(shop))}
    others = [home / "shop-next", home / "parts", repository(shop / "vendored")]
    assert [root(folder) for folder in others] == [comparable(str(folder)) for folder in others]


def test_the_worktrees_of_a_bare_repository_are_one_project(home):
    git(home, "clone", "--bare", repository(home / "origin"), "shop.git")
    assert root(worktree(home / "shop.git", home / "a")) == root(worktree(home / "shop.git", home / "b"))


def test_a_home_folder_or_the_top_of_a_disk_is_no_project_even_with_a_repository_in_it(home):
    repository(home)
    assert {root(each) for each in (home, home.anchor, "", "/", "C:\\", "d:/")} == {NO_PROJECT}
    assert root(home / "a") != root(home / "b")


def test_paths_are_compared_as_their_platform_does():
    assert (
        root("C:\\Work\\项目甲")
        == root("c:/work/项目甲/")
        == root("\\\\?\\C:\\WORK\\项目甲")
        != root("C:\\Work\\项目乙")
    )
    assert root("/work/shop/") == root("/work/shop")
    assert (root("/work/Shop") == root("/work/shop")) == (sys.platform == "darwin")


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege there.")
def test_a_link_leads_to_the_same_project(home):
    (home / "link").symlink_to(repository(home / "shop"))
    assert root(home / "link") == root(home / "shop")


@pytest.mark.parametrize("content", [b"", b"gitdir:", b"gitdir: \0", b"\xff\xfe", b"gitdir: nowhere"])
def test_a_broken_git_file_leaves_a_folder_its_own_project(home, content):
    (home / "shop").mkdir()
    (home / "shop" / ".git").write_bytes(content)
    assert root(home / "shop") == comparable(str(home / "shop"))


async def listed(library, folder):
    return {each.id for each in await library.sessions(project=str(folder))}


async def test_sessions_follow_a_renamed_repository_but_not_a_copy_or_a_successor(library, home):
    shop = repository(home / "shop")
    session = await library.import_log(chat(home / "a.jsonl", "Hello.", cwd=str(shop / "web")))
    assert await listed(library, shutil.copytree(shop, home / "copy")) == set()
    assert await listed(library, shop.rename(home / "market")) == {session}
    assert await listed(library, repository(shop)) == set()


async def test_a_plain_folder_is_followed_once_a_log_goes_on_in_it(library, home):
    (notes := home / "notes").mkdir()
    logs = [chat(home / f"{name}.jsonl", "Hello.", sessionId=name, cwd=str(notes)) for name in "ab"]
    sessions = {await library.import_log(log) for log in logs}
    (elsewhere := home / "elsewhere").mkdir()
    await library.import_log(chat(logs[0], "A visit.", sessionId="a", cwd=str(elsewhere)))
    assert await listed(library, elsewhere) == set()
    await library.import_log(chat(logs[0], "Moved.", sessionId="a", cwd=str(notes.rename(home / "papers"))))
    assert await listed(library, home / "papers") == sessions
