"""Whatever a client logs of an invented session, the archive gives that session back."""

import random

import pytest

from support.logs import append
from support.writers import PROJECT, WRITERS, Edit, EndJob, Fork, Prompt, Reply, Shell, StartJob, TakeBack, live_steps
from unabridged.events import Act, Kind, Outcome, pair_calls
from unabridged.library import Library
from unabridged.logs.folders import find_logs
from unabridged.logs.outcomes import program_output
from unabridged.sessions.caller import need_session
from unabridged.sessions.history import load_history


def invent(rng, writer):
    steps = []
    for n in range(6):
        code, job = rng.choice([0, 0, 1, 2]), str(1000 + n)
        work = [[Shell(f"make t{n}", f"out {n}", code)], [Edit(f"f{n}.py")], [StartJob(f"serve {n}", job)]]
        work.append([*work[-1], EndJob(job, f"end {n}", code)])
        turn = [Prompt(f"Ask {n}."), *rng.choice(work), Reply(f"Say {n}.")]
        steps += turn if writer.can_write(turn) else [turn[0], turn[-1]]
        prompts = sum(isinstance(step, Prompt) for step in live_steps(steps))
        ending = rng.choice([[], [], [Fork()], [TakeBack(rng.randint(1, prompts))]])
        steps += ending if writer.can_write([*steps, *ending, *([Prompt("")] if n < 5 else [])]) else []
    return steps


async def history_of(library, logs):
    for log in logs:
        handle = await library.import_log(log)
    return await load_history(library, (await need_session(library, handle)).session)


def steps_in(events):
    results = {id(step.call): step.result for step in pair_calls(events)}
    for event in events:
        detail, result = event.detail, results.get(id(event))
        if event.kind in (Kind.PROMPT, Kind.REPLY):
            yield Prompt(event.user_words) if event.kind is Kind.PROMPT else Reply(event.text)
        elif result is None or detail.act is None:
            continue
        elif detail.act is Act.EDIT:
            yield Edit(detail.paths[0].removeprefix(f"{PROJECT}/"))
        elif result.detail.outcome is Outcome.RUNNING:
            yield StartJob(detail.command, result.detail.job)
        else:
            assert (result.detail.outcome is Outcome.FAILED) == bool(result.detail.exit_code)
            ending = program_output(result.text).strip(), result.detail.exit_code or 0
            yield EndJob(result.detail.job, *ending) if detail.act is Act.POLL else Shell(detail.command, *ending)


@pytest.mark.parametrize("name", WRITERS)
async def test_the_live_branch_is_what_was_not_taken_back(name, home, monkeypatch):
    for seed in range(5):
        steps, folder = invent(random.Random(seed), WRITERS[name]), home / str(seed)
        monkeypatch.setenv("UNABRIDGED_ARCHIVE", str(folder / "archive.db"))
        async with Library() as library:
            history = await history_of(library, WRITERS[name](folder).write(steps))
        assert list(steps_in(history.events)) == live_steps(steps), seed


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "dsh"])
async def test_a_log_that_is_saved_again_after_each_step_stays_right(name, home, library):
    turns = [[Prompt(f"Ask {n}."), Reply(f"Say {n}.")] for n in range(4)]
    steps = [*turns[0], *turns[1], *turns[2], TakeBack(), TakeBack(), *turns[3]]
    for size in range(2, len(steps) + 1):
        if WRITERS[name].can_write(steps[:size]) and not isinstance(steps[size - 1], Prompt):
            history = await history_of(library, WRITERS[name](home).write(steps[:size]))
            assert list(steps_in(history.events)) == live_steps(steps[:size]), size


async def test_opencodes_redo_brings_the_turn_back(home, library):
    steps = [Prompt("Ask 0."), Reply("Say 0."), Prompt("Ask 1."), Reply("Say 1.")]
    for saved in ([*steps, TakeBack()], steps, [*steps, TakeBack()]):
        history = await history_of(library, WRITERS["opencode"](home).write(saved))
        assert list(steps_in(history.events)) == live_steps(saved)


def test_every_log_that_a_client_keeps_is_found(home):
    kept = [writer for name, writer in WRITERS.items() if name not in ("opencode", "claude-ai")]
    logs = {log for writer in kept for log in writer(home).write([Prompt("Hi.")])}
    logs.add(append(home / ".openclaw/agents/main/sessions/s1.jsonl.reset.2026-03-14", {}))
    assert set(find_logs([]).files) == logs
