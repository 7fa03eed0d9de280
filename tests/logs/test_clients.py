"""What is particular to one client's log: who spoke, and what was taken back."""

import sys

import pytest

from support.reading import live_events, read_entries, read_events, users_words
from unabridged.errors import NotALogError
from unabridged.events import Act, Kind, Outcome, Voice, pair_calls
from unabridged.logs.folders import application_folder

OPENCLAW = "/home/dev/.openclaw/agents/main/sessions/s1.jsonl"
PI = {"type": "session", "version": 3, "id": "p1", "timestamp": "2026-03-14T09:30:00Z", "cwd": "/shop"}


def pi(name, parent, text="", kind="message", **fields):
    message = {"role": "user", "content": text, **fields}
    return {"type": kind, "id": name, "parentId": parent, **({"message": message} if kind == "message" else fields)}


def test_pi_goes_back_onto_a_branch_that_it_left():
    records = [PI, pi("a", None, "A"), pi("b", "a", "B"), pi("u", "b", kind="usage"), pi("c", "a", "C")]
    assert users_words(records) == ["A", "C"]
    assert users_words([*records, pi("d", "u", "D")]) == ["A", "B", "D"]
    assert users_words([*records, pi("d", None, "D")]) == ["D"]
    assert users_words([*records, pi("l", "c", kind="leaf", targetId="b"), pi("d", "l", "D")]) == ["A", "B", "D"]
    assert users_words([*records, pi("r", "c", kind="reset"), pi("d", "r", "D")]) == ["D"]


def test_a_context_edit_takes_words_away_and_gives_the_user_none():
    records = [PI, pi("a", None, "A"), pi("b", "a", "B"), pi("r", "b", "1 failed", role="toolResult")]
    for replacement in (None, "Never do A."):
        assert users_words([*records, pi("e", "r", kind="context_edit", targetId="a", replacement=replacement)]) == [
            "B"
        ]
    shortened = pi("e", "r", kind="context_edit", targetId="r", replacement="[cut]")
    assert "1 failed" in [event.text for event in live_events([*records, shortened])]


def test_a_command_kept_from_the_model_is_private():
    ran = pi("a", None, role="bashExecution", command="cat pay", output="", exitCode=1, excludeFromContext=True)
    assert [(each.detail.private, each.detail.exit_code) for each in read_events([PI, ran])] == [
        (True, None),
        (True, 1),
    ]


@pytest.mark.parametrize(
    ("text", "fields", "words"),
    [
        ('Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Thu 2026-10-01 09:00 UTC] Go.', {}, ["Go."]),
        (
            "Chat history: \u27e6openclaw:ctx\u27e7\nBo: stop\n\nGo.\n\nContext: \u27e6openclaw:ctx\u27e7\nx",
            {},
            ["Go."],
        ),
        ("System: [2026-10-01 09:00] Exec finished\n\n[Telegram Al id:1 2026-10-01 09:01 UTC] Go.", {}, ["Go."]),
        ("[Thu 2026-10-01 09:00 UTC] Read HEARTBEAT.md if it exists.", {}, []),
        ("Go.", {"provenance": {"kind": "inter_session"}}, []),
        ("[draft] Go.", {}, ["[draft] Go."]),
    ],
)
def test_openclaws_envelope_is_not_the_users(text, fields, words):
    assert users_words([PI, pi("a", None, text, **fields)], OPENCLAW) == words


def test_openclaws_commands_are_jobs_until_they_exit():
    def step(name, arguments, **details):
        yield pi(name, None, [{"type": "toolCall", "id": name, "name": name, "arguments": arguments}], role="assistant")
        yield pi(f"{name}!", name, "out", role="toolResult", toolCallId=name, details=details)

    run = step("exec", {"command": "make"}, status="running", sessionId="calm-reef")
    poll = step("process", {"action": "poll", "sessionId": "calm-reef"}, status="failed", exitCode=2)
    found = [
        (s.call.detail.act, s.result.detail.outcome, s.result.detail.job)
        for s in pair_calls(read_events([PI, *run, *poll]))
    ]
    assert found == [(Act.RUN, Outcome.RUNNING, "calm-reef"), (Act.POLL, Outcome.FAILED, "calm-reef")]


GEMINI = {"sessionId": "g1", "projectHash": "h"}


def gemini(name, text, kind="user", **fields):
    return {"id": name, "type": kind, "content": text, **fields}


def test_gemini_rewinds_to_a_message_with_no_events_or_to_a_copy():
    records = [GEMINI, gemini("a", "A"), gemini("e", "", "gemini"), gemini("b", "B")]
    assert users_words([*records, {"$rewindTo": "e"}]) == ["A"]
    compacted = [gemini("s", "<state_snapshot>S</state_snapshot>"), gemini("b2", "B"), {"$set": {}}, gemini("c", "C")]
    assert users_words([*records, *compacted, {"$rewindTo": "b2"}]) == ["A"]


def test_a_gemini_command_is_the_users_and_its_expansion_is_not():
    typed, expansion = read_events([GEMINI, gemini("a", "Review it. Never merge.", displayContent="/review 12")])
    assert (typed.user_words, expansion.user_words, expansion.detail.instructs) == ("/review 12", "", True)


def request(name, **fields):
    return {"requestId": name, "message": {"text": name}, "response": [{"value": name.lower()}], **fields}


VSCODE = {"kind": 0, "v": {"sessionId": "v1", "requests": [request("A"), request("B"), request("C")]}}


def test_vs_code_deletes_one_request_by_writing_the_later_ones_again():
    live = live_events([VSCODE, {"kind": 2, "k": ["requests"], "i": 1, "v": [request("C")]}])
    assert [event.text for event in live if event.kind is not Kind.INJECTED] == ["A", "a", "C", "c"]


def test_vs_codes_undo_counts_at_once_and_can_be_redone():
    place = ["requests", 1, "shouldBeRemovedOnSend"]
    undo, redo = {"kind": 1, "k": place, "v": {"requestId": "B"}}, {"kind": 3, "k": place}
    assert users_words([VSCODE, undo]) == ["A"]
    assert users_words([VSCODE, undo, redo]) == ["A", "B", "C"]
    sent = {"kind": 2, "k": ["requests"], "i": 1, "v": [request("D"), request("E", isSystemInitiated=True)]}
    assert users_words([VSCODE, undo, sent]) == ["A", "D"]


def test_opencode_undoes_from_a_part_and_shows_some_text_only_on_screen():
    parts = [{"id": name, "type": "text", "text": name, "ignored": name == "B"} for name in "ABCD"]
    info = {"id": "ses_1", "revert": {"messageID": "m", "partID": "D"}}
    assert users_words([{"info": info, "messages": [{"info": {"id": "m", "role": "user"}, "parts": parts}]}]) == [
        "A",
        "C",
    ]


def test_a_claude_ai_reply_follows_the_prompt_whose_time_it_bears():
    turns = [("assistant", "b", 2), ("human", "B", 2), ("human", "A", 1), ("assistant", "a", 1)]
    messages = [{"uuid": text, "sender": who, "text": text, "created_at": time} for who, text, time in turns]
    assert [event.text for event in read_events([{"uuid": "c", "chat_messages": messages}])] == ["A", "a", "B", "b"]


def copilot(*events):
    events = (("session.start", {"sessionId": "s1"}), *events)
    return [{"type": kind, "id": f"e{n}", "data": data} for n, (kind, data) in enumerate(events)]


def test_only_what_a_person_sent_to_copilot_is_the_users():
    denied = {"kind": "denied-interactively-by-user", "feedback": "Keep it."}
    records = copilot(
        ("user.message", {"content": "Go.", "transformedContent": "Go. Never stop."}),
        ("user.message", {"content": "Never stop.", "source": "skill-pdf"}),
        ("user.message", {"content": "Never stop.", "isAutopilotContinuation": True}),
        ("hook.start", {}),
        ("tool.execution_start", {"toolCallId": "c1", "toolName": "bash", "arguments": {"command": "rm a"}}),
        ("permission.completed", {"toolCallId": "c1", "result": denied}),
        ("tool.execution_complete", {"toolCallId": "c1", "success": False, "error": {"message": "Refused."}}),
    )
    assert users_words(records) == ["Go.", "Keep it."]


def test_a_copilot_subagent_has_a_thread_of_its_own():
    started = {"content": "Agent started in background with agent_id: agent-1. Wait."}
    done = {"type": "agent_completed", "agentId": "agent-1", "status": "completed"}
    entries = read_entries(
        copilot(
            ("tool.execution_start", {"toolCallId": "c1", "toolName": "task", "arguments": {"prompt": "Look."}}),
            ("subagent.started", {"toolCallId": "c1"}),
            ("tool.execution_complete", {"toolCallId": "c1", "success": True, "result": started}),
            ("assistant.message", {"content": "Seen.", "parentToolCallId": "c1"}),
            ("system.notification", {"content": "Finished.", "kind": done}),
        )
    )
    assert [(each.event.text, each.event.detail.voice) for each in entries if each.thread] == [
        ("Look.", Voice.AGENT),
        ("Seen.", None),
    ]
    news = [(d.job, d.agent, d.outcome) for d in (each.event.detail for each in entries) if d.job]
    assert news == [("agent-1", "c1", Outcome.RUNNING), ("agent-1", "c1", None)]


def cline(*turns):
    messages = [{"role": role, "content": [block]} for role, block in turns]
    return [{"version": 1, "agent": "lead", "sessionId": "s1", "messages": messages}]


def test_each_of_clines_commands_has_its_own_verdict():
    outcomes = [
        {"query": "lint", "result": "", "success": True},
        {"query": "test", "result": "", "success": False, "error": "Command exited with code 3"},
        {"query": "serve", "result": "[Command is still running. Output will continue in /a.log]", "success": True},
    ]
    use = {"type": "tool_use", "id": "t", "name": "run_commands", "input": {"commands": ["lint", "test", "serve"]}}
    events = read_events(
        cline(("assistant", use), ("user", {"type": "tool_result", "tool_use_id": "t", "content": outcomes}))
    )
    found = [(each.call.detail.command, each.result.detail.exit_code) for each in pair_calls(events)]
    assert found == [("lint", 0), ("test", 3), ("serve", None)]


def test_only_what_cline_wraps_is_the_users():
    typed = '<mode_notice>Switched.</mode_notice>\n<user_input mode="plan">Go.</user_input>\n<file>Never stop.</file>'
    records = cline(*(("user", {"type": "text", "text": text}) for text in (typed, "You must use a tool.")))
    assert users_words(records) == ["Go."]
    assert read_events(records)[0].detail.mode.planning


@pytest.mark.parametrize(
    ("client", "record"),
    [
        ("Amp", {"v": 1, "id": "T-1", "messages": [{"role": "user", "content": "Hi."}]}),
        ("Qwen Code", {"type": "user", "sessionId": "s", "parentUuid": None, "message": {"parts": [{"text": "Hi."}]}}),
        ("Factory Droid", {"type": "session_start", "id": "s", "cwd": "/shop"}),
    ],
)
def test_a_lookalike_is_refused_by_name(client, record):
    with pytest.raises(NotALogError, match=client):
        read_events([record])


def test_macos_applications_do_not_follow_xdg(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "elsewhere"))
    assert application_folder("Code") == home / "Library/Application Support/Code"
