"""A long, dull job for an agent: one tool step after another, with one detail to look up later."""

import json
from itertools import pairwise

from unabridged.text.tokens import count_tokens

TRIGGER, BUDGET = 8000, 3000
LIMITS = {"trigger": TRIGGER, "budget": BUDGET}
TASK = {"role": "user", "content": "Scan every shard."}
DETAIL = "the lease is held by heron"
QUERY = "the lease is held by"


def scan(shard: int) -> str:
    """List a shard's rows."""
    rows = [f"shard {shard} row {n} is sound" for n in range(30)]
    return "\n".join([*rows[:15], *([DETAIL] if shard == 3 else []), *rows[15:]])


def step(n):
    call = {"id": f"c{n}", "type": "function", "function": {"name": "scan", "arguments": json.dumps({"shard": n})}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"c{n}", "content": scan(n)},
    ]


def steps(first, last):
    return [message for n in range(first, last + 1) for message in step(n)]


def chat(count):
    """About 330 tokens a step."""
    return [TASK, *steps(1, count)]


def said(role, text):
    return {"role": role, "content": text}


def tokens(messages):
    return count_tokens(json.dumps(messages))


def is_card(message):
    return str(message.get("content")).startswith("# unabridged card")


def changes_of_prefix(lists):
    return sum(later[: len(earlier)] != earlier for earlier, later in pairwise(lists))
