"""Random agent turns in the three API shapes, and the rules that each API sets for a list."""

import itertools
import json
from collections.abc import Iterator
from functools import cache

from anthropic.types import MessageParam
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam
from pydantic import TypeAdapter

SECRET = "ghp_" + "a1B2c3D4e5" * 4
_serial = itertools.count()


def turn(rng, shape, steps):
    """A prompt, some rounds of calls that may be parallel and reuse ids, and a reply."""
    messages = [{"role": "user", "content": f"Please fix bug {rng.random()} with --flag-{rng.randrange(99)}."}]
    for _ in range(steps):
        calls = [_call(rng, f"c{n}") for n in range(rng.choice([1, 1, 2, 3]))]
        words = rng.choice(["", f"Looking at {rng.random()}."])
        messages += _ROUNDS[shape](calls, words, f"sig{next(_serial)}" if rng.random() < 0.4 else None)
    return [*messages, {"role": "assistant", "content": f"Fixed it in {rng.random()} seconds."}]


def _call(rng, call_id):
    name, arguments = rng.choice(
        [
            ("read_file", {"path": f"src/part_{rng.randrange(30)}.py"}),
            ("bash", {"command": f"make t{rng.randrange(9)}"}),
        ]
    )
    lines = [f"value_{rng.randrange(9999)} = {rng.random()}" for _ in range(rng.choice([1, 40, 120]))]
    return call_id, name, arguments, "\n".join([*lines, f"token {SECRET}"])


def _chat(calls, words, _):
    called = [
        {"id": key, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for key, name, arguments, _ in calls
    ]
    yield {"role": "assistant", "content": words or None, "tool_calls": called}
    yield from ({"role": "tool", "tool_call_id": key, "content": output} for key, _, _, output in calls)


def _responses(calls, words, signature):
    if signature:
        yield {"type": "reasoning", "id": f"rs_{signature}", "summary": [], "encrypted_content": signature}
    if words:
        content = [{"type": "output_text", "text": words, "annotations": []}]
        yield {
            "type": "message",
            "id": f"msg_{signature}",
            "role": "assistant",
            "status": "completed",
            "content": content,
        }
    for key, name, arguments, _ in calls:
        yield {
            "type": "function_call",
            "id": f"fc_{signature}",
            "call_id": key,
            "name": name,
            "arguments": json.dumps(arguments),
        }
    yield from ({"type": "function_call_output", "call_id": key, "output": output} for key, _, _, output in calls)


def _anthropic(calls, words, signature):
    blocks = [{"type": "thinking", "thinking": "Hmm.", "signature": signature}] if signature else []
    blocks += [{"type": "text", "text": words}] if words else []
    blocks += [{"type": "tool_use", "id": key, "name": name, "input": arguments} for key, name, arguments, _ in calls]
    yield {"role": "assistant", "content": blocks}
    results = [(key, [{"type": "text", "text": output}] if key == "c1" else output) for key, _, _, output in calls]
    yield {"role": "user", "content": [{"type": "tool_result", "tool_use_id": a, "content": b} for a, b in results]}


_ROUNDS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic}
_TYPES = {"chat": ChatCompletionMessageParam, "responses": ResponseInputItemParam, "anthropic": MessageParam}
SHAPES = list(_ROUNDS)


def opening(shape):
    return [] if shape == "anthropic" else [{"role": "system", "content": "You are a careful engineer."}]


@cache
def _adapter(shape):
    return TypeAdapter(_TYPES[shape])


def _exhaust(value):
    """The SDKs' types are iterables, which pydantic checks only as they are read."""
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | Iterator) else ():
        _exhaust(item)


def atoms(messages):
    """Each block, call and item, apart from the message that holds it."""
    for message in messages:
        content = message.get("content")
        if "role" not in message or message["role"] == "tool" or "id" in message:
            yield message
        elif isinstance(content, list):
            yield from content
        elif content:
            yield {"type": "text", "text": content}
        yield from message.get("tool_calls", ())


def assert_valid(shape, messages):
    waiting = []
    for message in messages:
        _exhaust(_adapter(shape).validate_python(message))
        assert "role" not in message or message["content"] or message.get("tool_calls"), "an empty message"
        was_waiting = bool(waiting)
        for atom in atoms([message]):
            if atom.get("type") in ("function", "function_call", "tool_use"):
                waiting.append(atom.get("call_id") or atom["id"])
            elif answered := atom.get("tool_call_id") or atom.get("tool_use_id") or atom.get("call_id"):
                waiting.remove(answered)
            else:
                assert not was_waiting, "something stands between a call and its result"
        assert not (shape == "anthropic" and was_waiting and waiting), "results are split over messages"
    assert not waiting, "a call lost its result"


def signed_turns(messages):
    """The kinds and ids of what follows each signature."""
    turns, current = {}, None
    for message in messages:
        if message.get("role") == "user" or message.get("type") == "function_call_output":
            current = None
        for atom in atoms([message]):
            if signature := atom.get("signature") or atom.get("encrypted_content"):
                current = turns[signature] = [atom]
            elif current is not None:
                current.append((atom.get("type"), atom.get("id"), atom.get("call_id")))
            else:
                assert "_sig" not in atom.get("id", ""), "an item lost its reasoning"
    return turns
