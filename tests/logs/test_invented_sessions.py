"""Whatever a client logs of an invented session, the archive gives that session back."""

import random

import pytest

from support.writers import PROJECT, WRITERS, Edit, EndJob, Fork, Prompt, Reply, Shell, StartJob, TakeBack, live_steps
from unabridged.events import Act, Kind, Outcome, pair_calls
from unabridged.facts.branches import split_branches
from unabridged.logs.outcomes import program_output
from unabridged.logs.parser import Parser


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


def logged_events(log, logs):
    batch = Parser(log).feed(log.read_bytes(), last=True)
    assert (batch.problems, batch.unknown) == ([], {})
    return batch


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


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("codex-scripts", "claude-code")])
def test_the_live_branch_is_what_was_not_taken_back(name, tmp_path):
    for seed in range(25):
        steps = invent(random.Random(seed), WRITERS[name])
        *earlier, log = WRITERS[name](tmp_path / str(seed)).write(steps)
        live, _ = split_branches([entry.event for entry in logged_events(log, earlier).entries])
        assert list(steps_in(live)) == live_steps(steps), seed
