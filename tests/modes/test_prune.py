import json
import random

from support.shapes import SECRET, turn
from unabridged.text.tokens import count_tokens

LONG = "\n".join(f"plain words on line {n}" for n in range(200))


def call(name, arguments, output, failed=False):
    yield {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": name, "input": arguments}]}
    yield {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "c", "content": output, "is_error": failed}],
    }


def ending(text="Go on."):
    return [{"role": ("assistant", "user")[n % 2], "content": text} for n in range(6)]


async def test_each_call_gets_a_verdict_and_its_reason(library):
    messages = [
        {"role": "user", "content": "Fix the importer."},
        *call("Read", {"file_path": "a.py"}, LONG),
        *call("Read", {"file_path": "a.py"}, LONG + "!"),
        *call("Bash", {"command": "pip install x"}, LONG, failed=True),
        *call("Bash", {"command": "pip install x"}, LONG),
        *call("Bash", {"command": "pytest"}, f"{LONG}\nFAILED test_rows.py::test_last\n1 failed", failed=True),
        *call("Read", {"file_path": "b.py"}, "def flush_rows(): return MAX_ROW_COUNT"),
        *ending(),
    ]
    reply = await library.compact(messages=messages, mode="prune")
    verdicts = [(line.verdict, line.reason) for line in reply.verdicts]
    assert verdicts[0] == ("drop", "superseded by a later call")
    assert verdicts[2] == ("drop", "an error that was since put right")
    assert verdicts[4] == ("keep", "an error that is still open")
    assert verdicts[5][0] == "keep" and "flush_rows" in verdicts[5][1]
    assert reply.messages[0] == messages[0] and reply.messages[-6:] == messages[-6:]
    assert f'{reply.session}#6-7 call Bash \\"pip install x\\" failed' in json.dumps(reply.messages)


async def test_an_old_name_that_nothing_else_holds_outlasts_newer_results_that_add_none(library):
    messages = [{"role": "user", "content": "Fix it."}, *call("Read", {"file_path": "old"}, f"{LONG}\nflush_rows()")]
    for n in range(20):
        messages += call("Read", {"file_path": "new" + "x" * n}, LONG)
    reply = await library.compact(messages=[*messages, *ending()], mode="prune")
    assert reply.mode == "prune" and "flush_rows" in json.dumps(reply.messages)


async def test_a_truncated_result_keeps_its_diagnostic(library):
    output = f"{LONG}\n412 passed in 3.1s"
    messages = [{"role": "user", "content": "Test."}, *call("Bash", {"command": "pytest"}, output), *ending()]
    reply = await library.compact(messages=messages, mode="prune")
    kept, _, marker = reply.messages[2]["content"][0]["content"].rpartition("\n")
    assert len(kept) <= 300 and kept.endswith("412 passed in 3.1s")
    assert marker.endswith(f"see {reply.session}#3]")


async def test_a_later_prune_leaves_earlier_output_alone(library):
    rng = random.Random(5)
    first = await library.compact(messages=turn(rng, "chat", 12), mode="prune")
    second = await library.compact(first.session, first.messages + turn(rng, "chat", 30), "prune")
    assert second.mode == "prune"
    assert second.messages[: len(first.messages) - 9] == first.messages[:-9]
    assert SECRET in json.dumps(second.messages)


async def test_a_list_within_its_budget_is_left_alone(library):
    messages = turn(random.Random(5), "chat", 12)
    reply = await library.compact(messages=messages, mode="prune", budget=10**6)
    assert reply.messages == messages and "within the budget" in reply.reason


async def test_too_small_a_saving_falls_back_to_a_card(library):
    reply = await library.compact(messages=ending(LONG)[1:] * 2, mode="prune")
    assert reply.mode == "card" and reply.reason.startswith("Fell back from prune to card")
    assert reply.tokens_after <= 3000


async def test_an_archived_session_is_pruned_to_text(library, session):
    reply = await library.compact(session, mode="prune", budget=9000)
    assert reply.mode == "prune" and reply.messages is None
    assert reply.text.startswith(f"# unabridged prune {session}#1-")
    assert count_tokens(reply.text) <= reply.tokens_after <= 9000
