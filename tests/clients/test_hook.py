import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from support.doors import command
from support.logs import append, chat, said, step
from unabridged.clients.marks import HookMark


def hook(client, name, log, **fields):
    event = {"hook_event_name": name, "session_id": "s1", "transcript_path": str(log), **fields}
    done = command("hook", client, input=json.dumps(event))
    reply = json.loads(done.stdout or "{}")
    return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def log(home):
    return chat(home / "log.jsonl", "Never pass --force-unlock.", "Fine. " * 100)


def test_at_the_end_of_a_session_it_archives_and_loads_nothing_heavy(log):
    event = json.dumps({"hook_event_name": "SessionEnd", "transcript_path": str(log)})
    arguments = [sys.executable, "-X", "importtime", "-m", "unabridged", "hook", "claude-code"]
    loaded = subprocess.run(arguments, input=event, capture_output=True, text=True, check=True).stderr
    assert not {line.rpartition("|")[2].strip() for line in loaded.splitlines()} & {
        "mcp",
        "pydantic",
        "tiktoken",
        "click",
    }
    log.unlink()
    assert "2 events" in command("sessions").stdout


@pytest.mark.parametrize(("name", "is_a_fault"), [("Stop", False), ("PreCompact", True)])
def test_a_log_that_is_not_yet_begun_is_a_fault_only_at_a_compaction(home, name, is_a_fault):
    hook("vscode", name, "")
    assert (home / "archive.db-diagnostics.log").exists() == is_a_fault


def test_after_a_compaction_it_gives_what_the_summary_lacks_once(log):
    assert hook("codex", "SessionStart", log) == hook("codex", "PreCompact", log) == ""
    append(log, said("user", "Some work was done.", isCompactSummary=True))
    text = hook("codex", "SessionStart", log)
    assert "#1 typed by the user: --force-unlock" in text and "# unabridged contents" in text
    assert hook("codex", "SessionStart", log) == ""


@pytest.mark.parametrize(
    ("client", "before", "after"), [("codex", "PreCompact", "SessionStart"), ("cursor", "preCompact", "postToolUse")]
)
def test_where_the_summary_cannot_be_read_it_gives_a_card_within_the_cap(log, client, before, after):
    hook(client, before, chat(log, *(f"必ず規則{n}を守ってください。例外はありません。" for n in range(900))))
    card = hook(client, after, append(log, said("user", "", isCompactSummary=True)))
    assert card.startswith("# unabridged card") and 5000 < len(card.encode()) <= 10_000


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["claude-code"], "not json", "JSONDecodeError"),
        (["claude-code"], "[]", "no hook for the event"),
        (["claude-code"], '{"hook_event_name": "SessionEnd", "transcript_path": "/none"}', "is missing"),
        (["nobody"], "{}", "no host"),
        (["--wrong", "flags"], "{}", "one argument"),
    ],
)
def test_bad_input_is_logged_and_exits_0(home, arguments, stdin, cause):
    assert command("hook", *arguments, input=stdin).stdout == ""
    assert cause in (home / "archive.db-diagnostics.log").read_text()


def test_stdin_that_never_ends_does_not_hold_it():
    with subprocess.Popen(["unabridged", "hook", "codex"], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_locked_or_damaged_archive_is_logged_and_exits_0(home, log):
    hook("codex", "SessionEnd", log)
    with closing(sqlite3.connect(home / "archive.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        hook("codex", "SessionEnd", chat(log, "More."))
    (home / "archive.db").write_bytes(b"damage" * 999)
    hook("codex", "SessionEnd", log)
    locked, damaged = (home / "archive.db-diagnostics.log").read_text().splitlines()
    assert "locked" in locked and "damaged" in damaged


@contextmanager
def locked(home):
    hook("codex", "SessionEnd", chat(home / "earlier.jsonl", "An earlier chat.", sessionId="s0"))
    with closing(sqlite3.connect(home / "archive.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize("by", ["hook", "call"])
def test_what_a_lock_kept_from_being_archived_is_taken_up_by_the_next(home, log, by):
    with locked(home):
        hook("codex", "SessionEnd", log)
    hook("codex", "SessionEnd", home / "earlier.jsonl") if by == "hook" else command("search", "chat", "--scope", "all")
    log.unlink()
    assert "Never pass --force-unlock" in command("sessions").stdout


def test_a_lock_does_not_cost_the_reminder(home, log):
    with locked(home):
        hook("claude-code", "PreCompact", log)
        assert "--force-unlock" in hook("claude-code", "SessionStart", log, source="compact")


def test_a_misspelt_setting_leaves_a_trace_and_the_log_is_archived_once_it_is_mended(home, log, monkeypatch):
    (home / "config.toml").write_text("buget = 4000\n")
    with monkeypatch.context() as patch:
        patch.setenv("UNABRIDGED_CONFIG", str(home / "config.toml"))
        hook("codex", "SessionEnd", log)
    assert "buget" in (home / "archive.db-diagnostics.log").read_text()
    assert "force-unlock" in command("search", "Never pass", "--scope", "all").stdout


def test_after_clear_the_previous_session_is_named_once_and_none_of_its_words(home, log):
    hook("claude-code", "SessionEnd", log, reason="clear", cwd="/shop")
    assert hook("claude-code", "SessionStart", home / "new.jsonl", source="clear", cwd="/elsewhere") == ""
    first, again = (hook("claude-code", "SessionStart", home / "new.jsonl", source="clear", cwd="/shop") for _ in "12")
    assert command("sessions").stdout.split()[0] in first and "\n" not in first and "unlock" not in first and not again


def test_a_kept_summary_gets_back_the_rule_the_open_failure_and_the_running_job(log):
    append(log, said("user", "Carry on. Never push to the heron branch."))
    append(log, *step("Bash", {"command": "pytest"}, "FAILED tests/a.py::test_egret\n1 failed", failed=True))
    started = "Command running in background with ID: bq81x2."
    append(log, *step("Bash", {"command": "npm run dev", "run_in_background": True}, started, call_id="job"))
    hook("claude-code", "PreCompact", chat(log, "Go on.", "Done."))
    told = hook("claude-code", "SessionStart", log, source="compact")
    assert all(words in told for words in ("Never push to the heron branch", "test_egret", "bq81x2", "npm run dev"))


def test_a_hook_removes_marks_that_have_long_gone_unused(log):
    old, recent, in_use = HookMark("remind", "old"), HookMark("remind", "recent"), HookMark("told-3", "long")
    for mark, days in ((recent, 89), (in_use, 89), (old, 91)):
        mark.leave()
        os.utime(mark.path, (time.time() - days * 86_400,) * 2)
    hook("codex", "PreCompact", log)
    assert not old.path.exists() and recent.path.exists()
    os.utime(in_use.path, (0, 0))
    assert not in_use.leave_first()
    hook("codex", "PreCompact", log)
    assert in_use.path.exists()
