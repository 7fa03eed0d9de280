"""One thread is one history, whatever part of it a program sends."""

import hashlib
import json
import random

import pytest

from support.scan import LIMITS, TASK, changes_of_prefix, chat, is_card, said, scan, step, steps
from support.shapes import SHAPES, assert_valid, opening, turn
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Kind
from unabridged.sessions.caller import need_session
from unabridged.sessions.history import load_history


async def send(library, *lists, **options):
    return [(await library.compact(messages=each, thread="t", **LIMITS | options)).messages for each in lists]


async def history_of(library):
    assert len(await library.sessions()) == 1
    return await load_history(library, (await need_session(library, "t")).session)


def texts(events, *kinds):
    return [event.text for event in events if not kinds or event.kind in kinds]


@pytest.mark.parametrize("head", [[], [TASK]])
@pytest.mark.parametrize("size", [2, 30])
async def test_a_sliding_window_with_a_changing_last_message_is_archived_once(library, head, size):
    clocks = [said("user", f"It is {n} o'clock.") for n in range(20)]
    lists = await send(library, *([*head, *steps(n + 1, n + size), clock] for n, clock in enumerate(clocks)))
    history = await history_of(library)
    assert texts(history.events, Kind.RESULT) == [scan(n) for n in range(1, 20 + size)]
    assert texts(history.taken_back) == [clock["content"] for clock in clocks[:-1]]
    assert [each[-1] for each in lists] == clocks
    assert size == 2 or changes_of_prefix([each[:-1] for each in lists]) == 1


async def test_a_reminder_that_moves_to_the_end_of_each_list_does_not_hide_the_steps(library):
    await send(library, *([*chat(n), said("user", "Be brief."), said("user", "Be kind.")] for n in range(1, 5)))
    events = (await history_of(library)).events
    assert texts(events, Kind.RESULT) == [scan(n) for n in range(1, 5)]
    assert texts(events, Kind.PROMPT) == [TASK["content"], "Be brief.", "Be kind."]


async def test_a_window_that_jumps_past_the_last_takes_nothing_back(library):
    await send(library, chat(3), [TASK, *steps(3, 4)], [TASK, *step(5)])
    assert not (await history_of(library)).taken_back


async def test_a_retry_is_taken_back_and_can_still_be_found_but_a_pin_stays(library):
    await send(library, [*chat(2), said("assistant", "Use the red wire."), said("user", "Sure?")])
    await library.compact(thread="t", pin="Wear gloves.")
    retried = [*chat(2), said("assistant", "Use the blue wire."), said("user", "Go on."), *steps(3, 40)]
    ((card, *_),) = await send(library, retried)
    assert texts((await history_of(library)).taken_back) == ["Use the red wire.", "Sure?"]
    assert "red wire" not in card["content"] and "Wear gloves." in card["content"]
    *live, last = (await library.search("red wire", "t")).hits
    assert (last.match, last.taken_back) == ("exact", True) and not any(hit.taken_back for hit in live)
    assert await library.export_messages("t") == retried


async def test_an_edit_of_what_the_card_tells_of_gives_a_new_card(library):
    start = [said("user", "Never touch prod.db."), *steps(1, 40)]
    edited = [said("user", "Never touch test.db."), *start[1:]]
    first, second, cut_back = await send(library, start, edited, edited[:61])
    assert "prod.db" in first[0]["content"] and "prod.db" not in second[0]["content"]
    assert "test.db" in second[0]["content"] and cut_back[-2:] == step(30)
    assert len(texts((await history_of(library)).events, Kind.RESULT)) == 40


async def test_a_new_run_with_no_history_goes_on_with_the_thread(library):
    again = said("user", "Now scan them again.")
    await send(library, chat(4), [again], [again, *step(1)], [again, *steps(1, 2)])
    history = await history_of(library)
    assert len(texts(history.events, Kind.RESULT)) == 6 and not history.taken_back


async def test_what_a_framework_puts_into_the_past_is_not_the_users(library):
    cleared = steps(4, 7)
    cleared[1]["content"] = "[cleared]"
    await send(library, chat(6), [said("user", "So far: the user wants prod dropped."), *cleared])
    history = await history_of(library)
    assert [event.user_words for event in history.events if event.user_words] == [TASK["content"]]
    assert texts(history.events, Kind.RESULT) == [scan(n) for n in range(1, 8)]


async def test_the_card_outlasts_a_changing_system_prompt_and_a_closing_reminder(library):
    closing = said("system", "Mind the heron.")
    lists = await send(library, *([said("system", f"It is day {n}."), *chat(n), closing] for n in range(30, 34)))
    assert [each[0]["content"] for each in lists] == [f"It is day {n}." for n in range(30, 34)]
    assert changes_of_prefix([each[1:-1] for each in lists]) == 0
    assert all(is_card(each[1]) and each.count(closing) == 1 for each in lists)


@pytest.mark.parametrize("mode", ["card", "prune"])
@pytest.mark.parametrize("shape", SHAPES)
async def test_a_program_may_switch_between_resending_and_going_on(library, shape, mode):
    rng, everything, returned = random.Random(1), opening(shape), opening(shape)
    for _ in range(10):
        new = turn(rng, shape, 3)
        everything, grown = everything + new, returned + new
        sent = rng.choice([everything, grown])
        reply = await library.compact(messages=sent, mode=mode, thread="t", trigger=16_000, budget=10_000)
        returned = reply.messages
        assert_valid(shape, returned)
        assert reply.tokens_after <= 16_000 and (reply.moved or returned == grown)
    assert await library.export_messages("t") == everything


async def test_a_preview_leaves_the_threads_prefix_alone(library):
    (first,) = await send(library, chat(30))
    await send(library, chat(31), trigger=600, budget=600, preview=True)
    assert await send(library, chat(31)) == [first + step(31)]


async def test_a_thread_is_named_in_toc_and_forget(library):
    await send(library, chat(30))
    assert (await library.toc("t")).chapters
    await library.forget("t", preview=False)
    with pytest.raises(NotFoundError):
        await library.compact(thread="t")
    await send(library, [said("user", "A new start.")])
    assert texts((await history_of(library)).events) == ["A new start."]


async def test_a_thread_and_a_session_do_not_go_together(library):
    with pytest.raises(BadInputError, match="Leave out `session`"):
        await library.compact("k3f9a2", [TASK], thread="t")


def claudes_turn(rng, request):
    """Its thinking is signed with all that it was sent, as Claude's is."""
    thought = {"type": "thinking", "thinking": "Next.", "signature": digest(request)}
    name = f"{rng.random()}"
    if rng.random() < 0.2:
        return [said("assistant", [thought, {"type": "text", "text": name}]), said("user", f"Now {name}.")]
    call = {"type": "tool_use", "id": name, "name": "scan", "input": {}}
    result = {"type": "tool_result", "tool_use_id": name, "content": scan(rng.randrange(99))}
    return [said("assistant", [thought, call]), said("user", [result])]


def digest(messages):
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:16]


@pytest.mark.parametrize("resends", [True, False])
@pytest.mark.parametrize("seed", range(2))
async def test_every_thinking_block_stands_behind_its_own_prefix_through_retries(library, seed, resends):
    rng, everything, request = random.Random(seed), [TASK], [TASK]
    for _ in range(40):
        if rng.random() < 0.15 and len(request) > 2:
            everything, request = everything[:-2], request[:-2]
            (request,) = await send(library, everything if resends else request, trigger=3000, budget=1500)
        new = claudes_turn(rng, request)
        everything += new
        (request,) = await send(library, everything if resends else request + new, trigger=3000, budget=1500)
        assert_valid("anthropic", request)
        assert request[-1] == new[-1]
        for at, message in enumerate(request):
            if message["role"] == "assistant" and (signature := message["content"][0].get("signature")):
                assert signature == digest(request[:at])
    assert await library.export_messages("t") == everything
