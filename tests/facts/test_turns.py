"""Facts that rest on a client's own records."""

import json

from unabridged.events import Event, History, Kind
from unabridged.facts.gather import find_facts
from unabridged.logs.outcomes import OpenCall, describe_result
from unabridged.logs.parser import Parser
from unabridged.logs.tools import describe_call


def pi_facts(folder, messages):
    data = "".join(json.dumps({"type": "message", "message": message}) + "\n" for message in messages).encode()
    return find_facts(History("", [each.event for each in Parser(folder / "a.jsonl").feed(data, last=True).entries]))


def test_in_pi_a_prompt_after_a_call_with_no_result_begins_a_turn(tmp_path):
    call = {"type": "toolCall", "id": "a", "name": "read", "arguments": {"path": "a"}}
    stopped = {"role": "assistant", "content": [call], "stopReason": "toolUse"}
    facts = pi_facts(tmp_path, [{"role": "user", "content": "Go."}, stopped, {"role": "user", "content": "Well?"}])
    assert [each.is_aside for each in facts.requests] == [False, False]


def test_in_pi_the_persons_own_command_is_no_step_of_the_agents(tmp_path):
    ran = {"role": "bashExecution", "command": "ls", "output": "a.py", "exitCode": 0}
    facts = pi_facts(tmp_path, [{"role": "user", "content": "Go."}, {"role": "assistant", "content": "Done."}, ran])
    assert (facts.requests[0].ending.text, facts.actions[0].call.detail.by_person) == ("Done.", True)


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
    facts = pi_facts(tmp_path, messages)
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
