"""One small conversation, as each client would log it."""

from support.logs import said, step

ASK, COMMAND, OUTPUT, REPLY = "Run the tests, café.", "pytest -q", "1 failed", "One fails."
TIME = "2026-03-14T09:30:00Z"


def _text(text):
    return [{"type": "text", "text": text}]


def _codex(**payload):
    return {"timestamp": TIME, "type": "response_item", "payload": payload}


def _pi(number, **message):
    return {"type": "message", "id": f"e{number}", "parentId": f"e{number - 1}", "timestamp": TIME, "message": message}


def _dsh(kind, **data):
    return {"type": kind, "data": data, "surfaceOp": "append"}


_CALL = {"id": "c1", "name": "run_shell_command", "args": {"command": COMMAND}}
_ANSWERED = _CALL | {
    "status": "success",
    "result": [{"functionResponse": {"id": "c1", "response": {"output": OUTPUT}}}],
}
_GEMINI = [
    {"id": "m1", "timestamp": TIME, "type": "user", "content": [{"text": ASK}]},
    {"id": "m2", "timestamp": TIME, "type": "gemini", "content": "", "toolCalls": [_ANSWERED]},
    {"id": "m3", "timestamp": TIME, "type": "gemini", "content": REPLY},
]
_ROUNDS = [
    {"response": "", "toolCalls": [{"id": "c1", "name": "run_in_terminal", "arguments": '{"command": "pytest -q"}'}]},
    {"response": REPLY, "toolCalls": []},
]
_TREE = {"content": [{"value": {"node": {"children": [{"text": "1 "}, {"children": [{"text": "failed"}]}]}}}]}
_REQUEST = {"requestId": "r1", "message": {"text": ASK}, "response": []}
_RESULT = {"metadata": {"toolCallRounds": _ROUNDS, "toolCallResults": {"c1": _TREE}}}
_USE = {"type": "tool_use", "id": "c1", "name": "bash", "input": {"command": COMMAND}}
_RETURN = {"type": "tool_result", "tool_use_id": "c1", "content": OUTPUT}

RECORDS = {
    "claude-code": [
        said("user", ASK, timestamp=TIME),
        *step("Bash", {"command": COMMAND}, OUTPUT),
        said("assistant", _text(REPLY)),
    ],
    "codex": [
        {"timestamp": TIME, "type": "session_meta", "payload": {"id": "t1", "cwd": "/shop"}},
        _codex(type="message", role="user", content=[{"type": "input_text", "text": ASK}]),
        {"timestamp": TIME, "type": "event_msg", "payload": {"type": "user_message", "message": ASK}},
        _codex(type="function_call", name="exec_command", call_id="c1", arguments='{"cmd": "pytest -q"}'),
        _codex(type="function_call_output", call_id="c1", output=OUTPUT),
        _codex(type="message", role="assistant", content=[{"type": "output_text", "text": REPLY}]),
    ],
    "pi": [
        {"type": "session", "version": 3, "id": "p1", "timestamp": TIME, "cwd": "/shop"},
        _pi(1, role="user", content=ASK),
        _pi(
            2, role="assistant", content=[{"type": "toolCall", "id": "c1", "name": "bash", "arguments": _USE["input"]}]
        ),
        _pi(3, role="toolResult", toolCallId="c1", content=_text(OUTPUT)),
        _pi(4, role="assistant", content=_text(REPLY)),
    ],
    "dsh": [
        {"type": "session", "version": 4, "id": "d1", "createdAt": 0, "cwd": "/shop"},
        _dsh("user/message", content=_text(ASK), source={"kind": "user"}),
        {"type": "text-chunks", "data": {"texts": ["a", "b", "c"]}},
        _dsh("assistant/message", message={"content": [_USE | {"type": "tool-call"}]}),
        _dsh("tool/result", message={"role": "tool", "toolCallId": "c1", "content": _text(OUTPUT)}),
        _dsh("assistant/message", message={"content": _text(REPLY)}),
    ],
    "gemini": [
        {"sessionId": "g1", "projectHash": "h"},
        _GEMINI[0],
        {"$set": {"lastUpdated": TIME}},
        _GEMINI[1] | {"toolCalls": [_CALL | {"status": "executing"}]},
        _GEMINI[1],
        {"id": "m9", "type": "user", "content": _ANSWERED["result"]},
        _GEMINI[2],
        _GEMINI[2],
    ],
    "gemini, older": [{"sessionId": "g1", "projectHash": "h", "messages": _GEMINI}],
    "vscode": [
        {"kind": 0, "v": {"sessionId": "v1", "requests": []}},
        {"kind": 2, "k": ["requests"], "v": [_REQUEST | {"modelState": {"value": 0}}]},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"value": "One"}]},
        {"kind": 1, "k": ["requests", 0, "result"], "v": _RESULT},
    ],
    "vscode, exported": [{"responderUsername": "Copilot", "requests": [_REQUEST | {"result": _RESULT}]}],
    "opencode": [
        {
            "info": {"id": "ses_1", "directory": "/shop"},
            "messages": [
                {"info": {"role": "user"}, "parts": _text(ASK)},
                {
                    "info": {"role": "assistant"},
                    "parts": [
                        {"type": "step-start"},
                        {
                            "type": "tool",
                            "tool": "bash",
                            "callID": "c1",
                            "state": {"status": "completed", "input": _USE["input"], "output": OUTPUT},
                        },
                        *_text(REPLY),
                    ],
                },
            ],
        }
    ],
    "cline": [
        {
            "role": "user",
            "content": _text(f"<task>\n{ASK}\n</task>") + _text("<environment_details>x</environment_details>"),
        },
        {"role": "assistant", "content": [_USE | {"name": "execute_command"}]},
        {"role": "user", "content": _text(f"[execute_command for '{COMMAND}'] Result:") + _text(OUTPUT)},
        {"role": "assistant", "content": [_USE | {"name": "attempt_completion", "input": {"result": REPLY}}]},
    ],
    "cursor": [
        {"role": "user", "message": {"content": _text(f"<user_query>\n{ASK}\n</user_query>")}},
        {"role": "assistant", "message": {"content": [_USE, _RETURN, *_text(REPLY)]}},
    ],
    "claude-ai": [
        {
            "uuid": "a1",
            "name": "Tests",
            "chat_messages": [
                {"uuid": "m1", "sender": "human", "text": ASK, "content": [], "created_at": TIME},
                {"uuid": "m2", "sender": "assistant", "content": [_USE, _RETURN, *_text(REPLY)]},
            ],
        }
    ],
    "messages": [
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": [_USE]},
        {"role": "user", "content": [_RETURN]},
        {"role": "assistant", "content": REPLY},
    ],
}
