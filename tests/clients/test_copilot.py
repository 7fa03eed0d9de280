"""Copilot's hooks, and VS Code's, which the same harness loads."""

import json

import pytest

from support.doors import command
from support.logs import append


def event(kind, **data):
    return {"type": kind, "data": data}


def hook(host, name, **fields):
    done = command("hook", host, input=json.dumps({"hook_event_name": name, "session_id": "s1", **fields}))
    return json.loads(done.stdout or "{}").get("additionalContext", "")


@pytest.fixture
def log(home):
    records = [event("session.start", sessionId="s1"), event("user.message", content="Never pass --force-unlock.")]
    path = append(home / ".copilot/session-state/s1/events.jsonl")
    path.write_text("".join(f"{compact(record)}\n" for record in records))
    return path


def compact(record):
    return json.dumps(record, separators=(",", ":"))


@pytest.mark.parametrize("host", ["copilot", "vscode"])
def test_the_reminder_waits_for_the_summary_that_is_written_in_the_background(log, host):
    hook(host, "PreCompact")
    told = []
    for record in (
        event("session.compaction_start"),
        event("session.compaction_complete", success=False),
        event("session.compaction_complete", success=True, summaryContent="Work was done."),
        event("assistant.message", content="On we go."),
    ):
        with log.open("a") as file:
            print(compact(record), file=file)
        told.append("--force-unlock" in hook(host, "PostToolUse"))
    assert told == [False, False, True, False]


def test_no_hook_fails_over_a_chat_that_is_not_its_own(home):
    hook("copilot", "PreCompact")
    hook("vscode", "PreCompact", parent_agent_id="s0")
    assert list(home.iterdir()) == []
