"""A compacted list loses nothing that the model needs, and its API accepts it."""

import json
import re

import pytest

from support.logs import events_of
from support.scan import TASK, chat, is_card, said, scan, step, steps
from support.shapes import SECRET, assert_valid
from unabridged.errors import BadInputError

WAYS = [{"budget": 1500}, {"mode": "prune"}, {"mode": "trim", "operations": "delete: 3-9"}]
IMAGE = {"type": "image_url", "image_url": {"url": "https://example.com/otter.png"}}


def anthropic(count, thinking=False):
    messages = [TASK]
    for n in range(count):
        thought = [{"type": "thinking", "thinking": "Next.", "signature": f"sig{n}"}] if thinking else []
        call = {"type": "tool_use", "id": f"c{n}", "name": "bash", "input": {"command": f"cat shard{n % 3}"}}
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": scan(n)}
        messages += [said("assistant", [*thought, call]), said("user", [result])]
    return messages


def responses(count):
    items = [TASK]
    for n in range(count):
        items.append({"type": "function_call", "call_id": f"c{n}", "name": "scan", "arguments": "{}"})
        items.append({"type": "function_call_output", "call_id": f"c{n}", "output": scan(n)})
    return items


async def shrunk(library, messages, **way):
    reply = await library.compact(messages=messages, **way)
    assert reply.moved and reply.mode == way.get("mode", "card"), reply.reason
    return reply.messages


async def test_a_prompt_with_images_stays_while_the_model_calls_tools_for_it(library):
    prompt = said("user", [{"type": "text", "text": "Compare these."}, IMAGE, IMAGE])
    returned = await shrunk(library, [prompt, *steps(1, 20)], budget=2000)
    assert returned[0] == prompt and is_card(returned[1])
    answered = await shrunk(library, [*returned, *steps(21, 30), said("assistant", "Alike."), TASK], budget=2000)
    assert prompt not in answered


@pytest.mark.parametrize("way", WAYS)
async def test_no_thinking_stands_behind_a_change_even_in_a_tool_loop(library, way):
    sent = anthropic(20, thinking=True)
    returned = await shrunk(library, sent, **way)
    changed = next(at for at, pair in enumerate(zip(sent, returned, strict=False)) if pair[0] != pair[1])
    assert "signature" not in json.dumps(returned[changed:]) and returned[-1] == sent[-1]
    assert_valid("anthropic", returned)


async def test_thinking_before_the_first_change_stays(library):
    sent = anthropic(20, thinking=True)
    assert (await shrunk(library, sent, mode="trim", operations="delete: 20-31"))[:13] == sent[:13]


async def test_a_turn_with_thinking_is_left_alone_until_its_results_come(library):
    sent = anthropic(20, thinking=True)[:-1]
    reply = await library.compact(messages=sent, budget=1500)
    assert reply.messages == sent and "until its calls have results" in reply.reason


@pytest.mark.parametrize("way", [*WAYS[:2], {"mode": "trim", "operations": "delete: 2-5, 7-10"}])
@pytest.mark.parametrize("ending", [[], [said("assistant", "Done.")], [said("assistant", "word " * 700), TASK]])
async def test_a_system_message_follows_a_user_turn_and_precedes_no_other(library, way, ending):
    sent, system = anthropic(30) + ending, said("system", "Mind the heron.")
    sent.insert(5, system)
    roles = " ".join(message["role"] for message in await shrunk(library, sent, **way))
    assert roles.count("system") == 1 and re.search(r"user system( assistant|$)", roles)


async def test_system_messages_that_ran_out_or_came_again_do_not_pile_up(library):
    sent, again = anthropic(20), said("system", "Mind the heron.")
    for at in (9, 7, 5):
        sent.insert(at, again)
    sent.insert(3, said("system", "Only for this turn.") | {"clear_at": "next_user_message"})
    assert [each for each in await shrunk(library, sent, budget=1500) if each["role"] == "system"] == [again]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "item", [{"type": "compaction", "encrypted_content": "opaque"}, {"type": "weather_report", "outlook": "herons"}]
)
async def test_an_item_that_we_cannot_read_stays(library, way, item):
    sent = responses(20)
    sent.insert(3, item)
    assert item in await shrunk(library, sent, **way)


async def test_an_unknown_item_is_archived_and_keeps_the_reasoning_that_led_to_it(library):
    pair = [{"type": "reasoning", "id": "rs", "summary": []}, {"type": "weather_report", "outlook": "drizzle"}]
    reply = await library.compact(messages=[TASK, *pair, *responses(20)], budget=1500)
    assert reply.messages[:2] == pair
    assert (await library.search("drizzle", reply.session)).hits[0].match == "exact"


async def test_anthropics_encrypted_compaction_block_stays_ahead_of_the_card(library):
    block, sent = {"type": "compaction", "content": "So far.", "encrypted_content": "opaque"}, anthropic(20)
    sent[3]["content"].insert(0, block)
    first, second, *_ = await shrunk(library, sent, budget=1500)
    assert first == said("assistant", [block]) and is_card(second)


async def test_a_program_that_is_still_running_stays_with_its_calls(library):
    program = {"type": "program", "id": "p", "call_id": "p1", "code": "scan()", "fingerprint": "f"}
    running = [program, *responses(3)[1:]]
    assert (await shrunk(library, responses(20) + running, budget=700))[-len(running) :] == running


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ({"role": "user", "parts": [{"text": "Hi."}]}, "Gemini"),
        ({"role": "user", "parts": [{"type": "text", "text": "Hi."}]}, "AI SDK"),
        ({"role": "user", "content": [{"text": "Hi."}]}, "Converse"),
        ({"kind": "request", "parts": []}, "pydantic-ai"),
        ({"type": "human", "content": "Hi."}, "LangChain"),
        ({"type": "greeting"}, "no message has a `role`"),
    ],
)
async def test_a_shape_that_we_do_not_read_is_refused_by_name(library, message, name):
    with pytest.raises(BadInputError, match=name):
        await library.compact(messages=[message])
    assert await library.sessions() == []


async def test_a_result_without_a_call_is_reported(library):
    reply = await library.compact(messages=[*chat(2), step(9)[1]])
    assert reply.notices == ["messages[5] holds a result with no call in the list (id 'c9')."]


@pytest.mark.parametrize("way", WAYS)
async def test_what_stays_is_never_masked(library, way):
    sent = chat(20)
    sent[-1]["content"] += f"\nexport GITHUB_TOKEN={SECRET}"
    assert (await shrunk(library, sent, **way))[-1] == sent[-1]


async def test_a_list_with_no_budget_gets_3000_tokens(library):
    assert (await library.compact(messages=chat(15))).tokens_after <= 3000


async def test_a_preview_shows_its_notes_and_records_nothing(library, session):
    count = len(await events_of(library, session))
    reply = await library.compact(session, pin="Wear gloves.", note="Next: the blue wire.", preview=True)
    assert "Wear gloves." in reply.text and "the blue wire" in reply.text
    assert len(await events_of(library, session)) == count
    assert [each.mode for each in (await library.probe(session)).compactions] == ["client"]
    assert "Wear gloves." not in (await library.compact(session)).text


async def test_a_preview_starts_no_session_for_its_note(library):
    assert "the blue wire" in (await library.compact(note="Next: the blue wire.", preview=True)).text
    assert await library.sessions() == []
