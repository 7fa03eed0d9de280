"""What holds in every mode and shape, round after round."""

import json
import random
import re

import pytest

from support.logs import events_of
from support.shapes import SECRET, SHAPES, assert_valid, atoms, opening, signed_turns, turn
from unabridged.errors import BadInputError
from unabridged.text.tokens import count_tokens


def seqs_in(texts, session):
    spans = re.findall(rf"{session}#(\d+)(?:-(\d+))?", " ".join(filter(None, texts)))
    return {seq for first, last in spans for seq in range(int(first), int(last or first) + 1)}


def is_ours(atom):
    return "unabridged" in json.dumps(atom)


def is_marker(message):
    return str(message.get("content")).startswith("# unabridged ")


async def random_trim(rng, library, session, messages):
    listed = await library.compact(session, messages, "trim", operations="<<NO_CHANGE>>")
    last = max(seqs_in(listed.refs, listed.session))
    for _ in range(30):
        first = rng.randint(2, last)
        span = f"{first}-{min(last, first + rng.randrange(8))}"
        block = "\n---content---\nShort.\n---end---"
        lines = [
            f"delete: {span}",
            f"summarize: {span}{block}",
            f"rewrite: {first}{block}",
            f'delete-text: {first}, "value_"',
        ]
        try:
            return await library.compact(listed.session, messages, "trim", operations=rng.choice(lines))
        except BadInputError as error:
            assert "Line 1" in str(error)
    pytest.fail("no trim was accepted")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
async def test_the_rules_hold_over_repeated_rounds(library, shape, seed):
    rng, session, modes = random.Random(seed), None, set()
    messages, everything = opening(shape), opening(shape)
    for mode in rng.sample(["card", "prune", "prune", "trim", "trim", "trim", "summary"], 7):
        new = turn(rng, shape, rng.randint(3, 9))
        messages, everything = messages + new, everything + new
        budget = rng.choice([500, 3000] if mode != "prune" else [None, None, 9000])
        if mode == "trim":
            reply, budget = await random_trim(rng, library, session, messages), None
        else:
            reply = await library.compact(session, messages, mode, budget)
        assert reply.session == (session or reply.session)
        session, result = reply.session, reply.messages
        assert_valid(shape, result)
        assert result[: len(opening(shape))] == opening(shape)
        assert all(signed_turns(messages)[key] == turn for key, turn in signed_turns(result).items())
        assert all(atom in list(atoms(messages)) for atom in atoms(result) if not is_ours(atom))
        if reply.moved:
            modes.add(reply.mode)
            assert reply.tokens_after < reply.tokens_before
            assert count_tokens(json.dumps(result)) <= (budget or reply.tokens_before)
            marked = seqs_in([json.dumps(result)], session)
            held = seqs_in(
                [ref for ref, each in zip(reply.returned_refs, result, strict=True) if not is_marker(each)], session
            )
            assert seqs_in(reply.refs, session) <= marked | held
            assert marked and SECRET not in reply.text
        else:
            assert result == messages and reply.reason
        messages = result
    assert modes >= {"card", "trim"}
    fresh = await library.compact(messages=everything)
    assert [e.text for e in await events_of(library, session)] == [
        e.text for e in await events_of(library, fresh.session)
    ]
    assert (await library.probe(session)).passed


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_retry_changes_nothing(library, shape):
    messages = turn(random.Random(1), shape, 9)
    first = await library.compact(messages=messages, budget=900)
    assert await library.compact(first.session, messages, budget=900) == first


async def test_a_list_that_diverges_forks_once_and_leaves_its_parent_alone(library):
    rng = random.Random(2)
    shared, left, right = (turn(rng, "chat", 2) for _ in range(3))
    parent = (await library.compact(messages=shared + left)).session
    count = len(await events_of(library, parent))
    fork, retry = [await library.compact(parent, shared + right, budget=400) for _ in range(2)]
    assert fork.session == retry.session != parent
    assert len(await events_of(library, parent)) == count
    assert fork.refs[0] == f"{parent}#1" and fork.refs[len(shared)] == f"{fork.session}#1"
    for messages, is_found in ((shared, True), (left, False), (right, True)):
        hits = (await library.search(messages[0]["content"], fork.session)).hits
        assert any(hit.match == "exact" for hit in hits) == is_found


async def test_a_list_that_was_taken_back_forks_and_still_compacts(library):
    messages = turn(random.Random(2), "chat", 6)
    parent = (await library.compact(messages=messages + messages)).session
    fork = await library.compact(parent, messages, budget=400)
    assert fork.session != parent and fork.tokens_after <= 400


async def test_a_new_system_prompt_or_cache_mark_is_no_divergence(library):
    hello = {"role": "user", "content": [{"type": "text", "text": "Hi.", "cache_control": {"type": "ephemeral"}}]}
    first = await library.compact(messages=[{"role": "system", "content": "It is Monday."}, hello])
    later = [{"role": "system", "content": "It is Tuesday."}, {"role": "user", "content": "Hi."}]
    reply = await library.compact(first.session, later)
    assert (reply.session, reply.refs) == (first.session, [f"{first.session}#3", f"{first.session}#2"])


@pytest.mark.parametrize("shape", SHAPES)
async def test_calls_that_await_results_stay_last(library, shape):
    messages = turn(random.Random(3), shape, 9)[:-1]
    while messages[-1].get("role") in ("tool", "user") or "output" in messages[-1]:
        messages.pop()
    reply = await library.compact(messages=messages, budget=600)
    assert reply.messages[-1] == messages[-1]
    assert bool(reply.moved) != ("signature" in json.dumps(messages[-1]))


async def test_pinned_messages_over_the_budget_are_told_with_the_numbers(library):
    messages = [{"role": "system", "content": "rule " * 900}, *turn(random.Random(1), "chat", 3)]
    reply = await library.compact(messages=messages, budget=500)
    assert reply.messages == messages
    assert re.search(r"pinned messages .* have 9\d\d tokens.* the budget is 500", reply.reason)


async def test_a_bad_message_is_named_and_nothing_is_archived(library):
    with pytest.raises(BadInputError, match=r"messages\[1\]"):
        await library.compact(messages=[{"role": "user", "content": "Hi."}, {"text": "?"}])
    assert await library.sessions() == []


async def test_a_list_that_holds_our_card_continues_its_session_unasked(library):
    rng = random.Random(4)
    first = await library.compact(
        messages=[{"role": "user", "content": "Never delete prod.db."}, *turn(rng, "chat", 9)], budget=600
    )
    second = await library.compact(messages=first.messages + turn(rng, "chat", 9), budget=600)
    assert second.session == first.session and "Never delete prod.db." in second.text
    assert "The turns below are newer" in second.text and "latest" not in second.text


async def test_what_the_apis_own_tools_did_is_readable_and_inline_media_counts_as_an_image(library):
    data = "QUJD" * 30_000
    messages = [
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "data": data}}]},
        {"type": "code_interpreter_call", "id": "a", "code": "print(otter)", "outputs": [{"logs": "heron"}]},
        {"type": "file_search_call", "id": "b", "queries": ["vole"], "results": [{"text": "stoat"}]},
        {"type": "image_generation_call", "id": "c", "result": data},
        {"role": "assistant", "content": None, "audio": {"data": data, "transcript": "badger"}},
        {"role": "user", "content": "# unabridged card looks wrong to me"},
    ]
    reply = await library.compact(messages=messages, budget=9000)
    assert 4500 < reply.tokens_before < 5000
    for word in ("otter", "heron", "vole", "stoat", "badger", "looks wrong"):
        assert (await library.search(word, reply.session)).hits[0].match == "exact"
