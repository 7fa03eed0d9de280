"""What a session inherits, from its parents and its subagents."""

import json
import shutil

import pytest

from support.claude_log import ChainedLog
from support.logs import append, chat, history_of, said, step
from unabridged.archive.read.histories import hidden_events
from unabridged.archive.store.sessions import get_session
from unabridged.events import Kind

THREAD, FORK = (f"0a000000-0000-7000-8000-00000000000{n}" for n in (1, 2))


def prompts(events):
    return [event.text for event in events if event.kind in (Kind.PROMPT, Kind.NOTE)]


async def branches(library, session):
    history = await history_of(library, session)
    return prompts(history.events), prompts(history.taken_back)


def saved(path, log):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(log.lines()))
    return path


class Rollout:
    """A Codex file. With `revert`, it is that thread's next one."""

    def __init__(self, home, minute, thread=THREAD, revert="", **header):
        self.id, self.time = revert or thread, f"2026-03-02T10:{minute:02}:00Z"
        name = f"rollout-2026-03-02T10-{minute:02}-00-{thread}{revert and '_'}{revert}.jsonl"
        self.path = home / ".codex/sessions/2026/03/02" / name
        self.add("session_meta", id=thread, cwd="/shop", **header)

    def add(self, kind, **payload):
        append(self.path, {"timestamp": self.time, "type": kind, "payload": payload})

    def say(self, *texts):
        """Gives the base from which a later file would go on."""
        for text in texts:
            self.add("response_item", type="message", role="user", content=text)
        return {"thread_id": self.id, "end_byte_offset": self.path.stat().st_size}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2,)])
async def test_reverts_are_followed_through_every_file_in_any_order(library, home, order):
    first = Rollout(home, 0)
    second = Rollout(home, 1, revert="r1", history_base=first.say("one"))
    first.say("dropped")
    third = Rollout(home, 2, revert="r2", history_base=second.say("one", "two"))
    second.say("dropped too")
    third.say("three")
    handles = [await library.import_log((first, second, third)[at].path) for at in order]
    for name in (*handles, THREAD):
        assert await branches(library, name) == (["one", "one", "two", "three"], ["dropped", "dropped too"])
    assert (await library.search("dropped too", THREAD)).hits[0].match == "exact"


async def test_a_handle_from_before_a_revert_leads_to_the_live_conversation(library, home):
    first = Rollout(home, 0)
    base = first.say("one")
    session = await library.import_log(first.path)
    await library.compact(session, pin="Kept.")
    first.say("dropped")
    await library.compact(session, pin="Goes with its turn.")
    Rollout(home, 1, revert="r1", history_base=base).say("two")
    assert await branches(library, session) == (["one", "Kept.", "two"], ["dropped", "Goes with its turn."])
    db = await library.archive.reading()
    assert len((await hidden_events(db, await get_session(db, session))).taken_back) == 2


async def test_a_codex_fork_has_its_base_and_takes_nothing_back(library, home):
    parent = Rollout(home, 0)
    fork = Rollout(home, 1, FORK, forked_from_id=THREAD, history_base=parent.say("one"))
    parent.say("later")
    fork.say("own")
    assert await branches(library, await library.import_log(fork.path)) == (["one", "own"], [])
    assert await branches(library, THREAD) == (["one", "later"], [])


async def test_a_missing_base_is_named_and_linked_once_it_comes(library, home):
    parent = Rollout(home, 0)
    fork = Rollout(home, 1, FORK, forked_from_id=THREAD, history_base=parent.say("one"))
    fork.say("own")
    elsewhere = parent.path.rename(home / parent.path.name)
    assert THREAD in (await library.import_logs(fork.path)).problems[0].message
    await library.import_log(elsewhere)
    assert await branches(library, FORK) == (["one", "own"], [])


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (1,)])
async def test_a_fork_after_a_compaction_has_the_whole_history_once(library, home, order):
    log = ChainedLog()
    log.turn("task")
    kept = len(log.records)
    log.turn("kept turn")
    boundary = len(log.records)
    log.compact()
    log.turn("after")
    fork = ChainedLog(sessionId=FORK)
    copied = [*log.records[boundary : boundary + 2], *log.records[kept:boundary], *log.records[boundary + 2 :]]
    for record in copied:
        fork.add(record | {"parentUuid": fork.tip})
    fork.user("own", uuid="own")
    log.turn("parent goes on")
    # Apart, neither file can lead to the other.
    paths = saved(home / ("a" if order[1:] else "b") / "s1.jsonl", log), saved(home / "b" / f"{FORK}.jsonl", fork)
    for at in order:
        await library.import_log(paths[at])
    assert await branches(library, FORK) == (["task", "kept turn", "after", "own"], [])


async def test_a_fork_keeps_the_pins_that_stood_when_it_was_made(library, home):
    log = chat(home / "s1.jsonl", "task", "Done.")
    session = await library.import_log(log)
    await library.compact(session, pin="Early.")
    fork = chat(shutil.copy(log, home / f"{FORK}.jsonl"), "own", sessionId=FORK)
    await library.import_log(chat(log, "later"))
    await library.compact(session, pin="Late.")
    assert await branches(library, await library.import_log(fork)) == (["Early.", "task", "own"], [])


async def test_a_pin_goes_with_the_turn_in_which_it_was_made_and_so_does_a_title(library, home):
    log, path = ChainedLog(), home / "s1.jsonl"
    start = log.command("model")
    log.turn("first try")
    session = await library.import_log(saved(path, log))
    await library.compact(session, pin="Goes.")
    log.tip = start
    start = log.turn("task")
    await library.compact(await library.import_log(saved(path, log)), pin="Stays.")
    log.turn("dropped")
    await library.compact(await library.import_log(saved(path, log)), unpin="Stays.")
    log.tip = start
    log.turn("instead")
    await library.import_log(saved(path, log))
    assert (await branches(library, session))[0] == ["task", "Stays.", "instead"]
    assert (await library.sessions())[0].title == "task"


async def test_a_file_saved_again_without_its_last_turn_takes_it_back(library, home):
    async def save(*texts):
        messages = [{"id": text, "type": "user", "content": text} for text in texts]
        document = {"sessionId": "g1", "projectHash": "ab", "startTime": "2026-03-01T10:00:00Z", "messages": messages}
        (home / "session.json").write_text(json.dumps(document, indent=1))
        return await library.import_log(home / "session.json")

    first = await save("one", "two")
    assert await branches(library, await save("one")) == await branches(library, first) == (["one"], ["two"])
    assert await branches(library, await save("one", "two")) == (["one", "two"], [])
    assert await branches(library, await save("one", "other")) == (["one", "other"], ["two"])


async def test_each_subagent_hangs_from_the_call_that_briefed_it(library, home):
    log = home / ".claude/projects/p/s1.jsonl"
    ending = "Done.\nagentId: {} (for resuming)"
    append(
        log,
        said("user", "Split the work."),
        *step("Task", {"prompt": "Look."}, ending.format("b"), call_id="1"),
        *step("Task", {"prompt": "Look."}, "Done.", call_id="2"),
    )
    session = await library.import_log(log)
    for name, brief, *steps in [
        ("a", "Look."),
        ("b", "Look.", *step("Task", {"prompt": "Dig."}, "Ok.")),
        ("c", "Dig."),
    ]:
        records = said("user", brief), *steps, said("assistant", f"I am {name}.")
        append(log.with_suffix("") / f"subagents/agent-{name}.jsonl", *records, isSidechain=True, agentId=name)

    def tree(history):
        return {call.first: (child.events[-1].text, tree(child)) for call, child in history.subagents.items()}

    assert tree(await history_of(library, session)) == {2: ("I am b.", {2: ("I am c.", {})}), 4: ("I am a.", {})}


async def test_a_codex_subagent_is_found_by_its_id_and_caught_up(library, home):
    parent = Rollout(home, 0)
    parent.add("response_item", type="function_call", name="spawn_agent", arguments='{"message": "Go."}', call_id="c")
    parent.add("response_item", type="function_call_output", call_id="c", output=json.dumps({"agent_id": FORK}))
    child = Rollout(home, 1, FORK, source={"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}})
    session = await library.import_log(parent.path)
    for said_so_far in (["Start."], ["Start.", "More."]):
        child.say(said_so_far[-1])
        (subagent,) = (await history_of(library, session)).subagents.values()
        assert prompts(subagent.events) == said_so_far
