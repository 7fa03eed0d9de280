"""Facts that rest on a client's own records."""

import json

from unabridged.events import Event, History, Kind
from unabridged.facts.gather import find_facts
from unabridged.logs.outcomes import OpenCall, describe_result
from unabridged.logs.parser import Parser
from unabridged.logs.tools import describe_call


def test_pi_shows_a_prompt_in_mid_turn_and_a_call_that_was_cut_off(tmp_path):
    def edit(name, stop):
        call = {"type": "toolCall", "id": name, "name": "edit", "arguments": {"path": name}}
        return {"role": "assistant", "content": [call], "stopReason": stop}

    messages = [
        {"role": "user", "content": "Mend a.py."},
        edit("a.py", "toolUse"),
        {"role": "toolResult", "toolCallId": "a.py", "toolName": "edit", "content": "done"},
        {"role": "user", "content": "And b.py."},
        edit("b.py", "aborted") | {"errorMessage": "Request was aborted."},
        {"role": "user", "content": "No, leave it."},
    ]
    data = "".join(json.dumps({"type": "message", "message": message}) + "\n" for message in messages).encode()
    facts = find_facts(History("", [each.event for each in Parser(tmp_path / "a.jsonl").feed(data, last=True).entries]))
    assert [(each.status, each.is_aside) for each in facts.requests] == [
        ("superseded", False),
        ("superseded", True),
        ("open", False),
    ]
    assert ([change.path for change in facts.changes], facts.writes) == (["a.py"], [])


def test_a_listing_of_tasks_gives_the_changes_that_other_agents_made():
    call = describe_call("TaskList", {})[1]
    listing = "#1 [completed] Write it (dev)\n#2 [pending] Ship it [blocked by #1]"
    result = describe_result(OpenCall("TaskList", call.act), listing, False)
    events = [Event(Kind.CALL, "", call_id="c", detail=call), Event(Kind.RESULT, listing, call_id="c", detail=result)]
    [found] = find_facts(History("", events)).todo_lists
    assert [(todo.text, todo.status) for todo in found.todos] == [("Write it", "done"), ("Ship it", "pending")]
