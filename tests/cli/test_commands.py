import json
import os
import pty
import subprocess

import pytest

from support.doors import EXAMPLE, command
from support.logs import chat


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
    screen, terminal = pty.openpty()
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
