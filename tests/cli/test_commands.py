import json
import os
import re
import subprocess

import anyio
import pytest
from rich.cells import cell_len

from support.doors import EXAMPLE, command
from support.logs import chat
from support.systems import open_terminal


def test_the_card_alone_is_on_stdout_and_a_search_hit_reads_back():
    done = command("compact", EXAMPLE, "--budget", 600)
    assert done.stdout.startswith("# unabridged card") and "0 model tokens" in done.stderr
    hit = json.loads(command("search", "Retry-After", "--session", EXAMPLE, "--json").stdout)["hits"][0]
    assert hit["snippet"] in command("read", f"{hit['session']}#{hit['seq']}", "--find", "Retry-After").stdout


def test_output_is_utf_8_whatever_the_locale_and_log_text_stays_text(home):
    log = chat(home / "log.jsonl", "😀 “curly” [bold red]x[/] \x1b]0;title\x07\x1b[2J\x9b end", cwd="/a\x1b[31m")
    session = command("import", log).stdout.split()[0]
    for arguments in (["read", f"{session}#1"], ["sessions"], ["toc", session], ["export", session]):
        shown = command(*arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252", "LANG": "C"}).stdout
        assert "😀 “curly” [bold red]x[/]" in shown and not set(shown) & set("\x1b\x07\x9b")


def test_import_shows_progress_on_a_terminal():
    screen, terminal = open_terminal()
    subprocess.run(["unabridged", "import", EXAMPLE], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"Importing" in os.read(screen, 4096)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["compact", __file__], "not a session log"),
        (["compact", "missing.jsonl"], "Cannot read"),
        (["compact", EXAMPLE, "--budget", 5], "Give at least"),
        (["toc", "zzzzzz"], "unabridged sessions"),
        (["export"], "has no session"),
        (["export", EXAMPLE, "--source", EXAMPLE], "--source"),
        (["export", "--source", "missing.jsonl"], "not in the archive"),
        (["forget"], "name some sessions"),
        (["forget", "--project", "", "--before", "2999-01-01"], "is empty"),
        (["backup", "no/such/folder/copy.db"], "Cannot write"),
        (["view", EXAMPLE, "--output", EXAMPLE], "not a page of ours"),
    ],
)
def test_bad_input_gets_one_line_and_no_traceback(arguments, expected):
    done = command(*arguments, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert expected in done.stderr


def test_a_bad_setting_is_named(home, monkeypatch):
    (home / "config.toml").write_text("budjet = 5")
    monkeypatch.setenv("UNABRIDGED_CONFIG", str(home / "config.toml"))
    assert "budjet" in command("sessions", check=False).stderr


def test_forget_only_previews_until_told():
    session = command("import", EXAMPLE).stdout.split()[0]
    assert "Add --yes" in command("forget", session).stdout and session in command("sessions").stdout
    command("forget", session, "--yes")
    assert "forgotten" in command("read", f"{session}#1", check=False).stderr


def client_log(home, name, *texts, folder="shop", **fields):
    (home / folder).mkdir(exist_ok=True)
    path = home / ".claude" / "projects" / folder / f"{name}.jsonl"
    return chat(path, *texts, sessionId=name, cwd=str(home / folder), **fields)


def test_commands_catch_up_and_default_to_the_projects_latest_session(home):
    client_log(home, "old", "Feed the walrus.", timestamp="2020-01-01T00:00:00Z")
    client_log(home, "new", "Implement the following plan:\n\n# Plan: Heron export\n\nWrite CSV.", "Fine. " * 3000)
    client_log(home, "other", "Count the narwhals.", folder="bank")
    shop = {"cwd": home / "shop"}
    assert "Heron export" in command("read", "#1", **shop).stdout
    paged = command("read", "#2", "--offset", 0, **shop).stdout
    assert re.search(r"More: unabridged read \w+#2 --offset \d+\n$", paged)
    left_out, listed = command("sessions", "--project", "shop", "--limit", 1).stdout.splitlines()
    assert left_out.startswith("1 older") and listed.endswith("«Heron export»")
    assert command("sessions", "--project", "shop").stdout.splitlines()[-1] == listed
    assert "walrus" not in command("sessions", "--since", "7d").stdout
    assert "narwhals" in command("search", "narwh", "--project", "bank", "--thorough", **shop).stdout
    assert "name some sessions" in command("forget", "--yes", check=False, **shop).stderr


def test_import_ends_with_a_total_and_is_silent_about_what_did_not_change(home):
    client_log(home, "still", "One.")
    client_log(home, "grows", "One.")
    command("import")
    client_log(home, "grows", "Two.", "Three.")
    changed, total = command("import").stdout.splitlines()
    assert changed.endswith("grows.jsonl") and total == "Imported 2 new event(s) in 1 session(s); 1 unchanged."


def test_import_and_hooks_start_without_pydantic():
    for arguments in (["import", EXAMPLE], ["hook", "claude-code"]):
        done = command(*arguments, input="{}", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert "unabridged.settings" in done.stderr and "pydantic" not in done.stderr


def test_a_listing_fits_the_terminal(home):
    for n in range(12):
        client_log(home, f"s{n}", f"配置 number {n} " + "long " * 30, timestamp=f"2026-03-{n + 1:02}T00:00:00Z")
    screen, terminal = open_terminal()
    size = {"COLUMNS": "60", "LINES": "10"}
    subprocess.run(["unabridged", "sessions"], stdout=terminal, env=os.environ | size, check=True)
    left_out, *lines = os.read(screen, 4096).decode().splitlines()
    assert left_out.startswith("5 older") and "number 11" in lines[-1] and max(map(cell_len, lines)) == 60


def test_install_offers_to_import_the_history(home):
    client_log(home, "old", "Feed the walrus.")
    keyboard, terminal = open_terminal()
    os.write(keyboard, b"y\n")
    assert "Imported 1 new event" in command("install", "cursor", stdin=terminal).stdout


async def test_much_that_is_unread_is_told_of_and_imported_meanwhile(library, home, monkeypatch):
    monkeypatch.setattr("unabridged.sessions.catching_up._MUCH", 0)
    monkeypatch.setattr("unabridged.sessions.catching_up._WAIT_FOR_MUCH", 0)
    client_log(home, "next-door", "We shard by heron id.")
    reply = await library.search("heron", scope="all")
    assert not reply.complete and "still being imported" in reply.render()
    with anyio.fail_after(60):
        while not await library.sessions():
            await anyio.sleep(0.01)
