"""Sessions whose true state is known, written in every format. No card at any budget says a false thing of them."""

import random
import re
from dataclasses import dataclass, field

import pytest

from support.writers import WRITERS, Edit, EndJob, Fork, Prompt, Reply, Shell, StartJob, TakeBack, live_steps
from unabridged.library import Library

BUDGETS = (250, 700, 8000)
SESSIONS = 4  # For each format.
TURNS = 9
SUITES = ("auth", "billing", "cart")
FILES = ("alder.py", "birch.py", "cedar.py", "larch.py")
RULES = {
    "Never touch the walrus table.": "You can touch the walrus table now.",
    "Use pnpm, not npm.": "Let's switch to yarn.",
    "Ask me before deploying.": "No need to check with me any more.",
}


@dataclass
class Run:
    step: Shell | StartJob
    suites: set
    failed: set
    shows_failure: bool  # Its filter lets a failure through.


@dataclass
class World:
    """Plays a session out. A rewind takes back words, and leaves files and commits as they are."""

    rng: random.Random
    writer: type
    steps: list = field(default_factory=list)
    runs: dict = field(default_factory=dict)  # By the number in each one's command.
    edits: list = field(default_factory=list)  # Each step that changed a file, with the file.
    dirty: set = field(default_factory=set)
    taken: list = field(default_factory=list)  # The edits that some commit took.
    commits: dict = field(default_factory=dict)  # The step that made each, by its hash.
    pushed: set = field(default_factory=set)
    serial: int = 1000

    def play(self):
        for turn in range(TURNS):
            self.serial += 1
            words = self.rng.choice([*RULES, *RULES.values(), "", ""])
            self.steps.append(Prompt(f"Work on topic{self.serial}. {words}".strip()))
            for deed in self.rng.choices(
                [self.edit, self.edit, self.test, self.test, self.commit, self.push, self.job], k=4
            ):
                self.serial += 1
                deed()
            self.steps.append(Reply("That is done."))
            prompts = sum(isinstance(step, Prompt) for step in self.live)
            ending = self.rng.choice([[], [], [], [Fork()], [TakeBack(self.rng.randint(1, min(2, prompts)))]])
            if turn < TURNS - 1 and self.writer.can_write([*self.steps, *ending, Prompt("")]):
                self.steps += ending
        return self

    @property
    def live(self):
        return live_steps(self.steps)

    def is_live(self, step):
        return any(step is each for each in self.live)

    def add(self, *steps):
        can = self.writer.can_write(list(steps))
        self.steps += steps if can else ()
        return can

    def edit(self):
        path = self.rng.choice(FILES)
        misses = [
            Shell(f"cd gone && sed -i s/a/b/ {path}", "bash: line 1: cd: gone: No such file or directory", 1),
            Shell(f"grep -q zebra {path} && sed -i s/a/b/ {path}; true"),
            Shell(f"echo 'rm {path}'", f"rm {path}"),
        ]
        hits = [Edit(path), Shell(f"sed -i s/a/b/ ./{path}"), Shell(f"cat > /shop/{path} <<'E'\ngit push\nE")]
        step = self.rng.choice(hits + hits + misses)
        if self.add(step) and step in hits:
            self.edits.append((step, path))
            self.dirty.add(path)

    def test(self):
        suites = set(self.rng.sample(SUITES, self.rng.randint(1, 3)))
        failed = {suite for suite in sorted(suites) if self.rng.random() < 0.3}
        spelling = self.rng.choice([" tests/test_{}.py", " --deselect tests/test_{}.py"])
        named = suites if "deselect" not in spelling else set(SUITES) - suites
        line = f"pytest --durations={self.serial}" + "".join(map(spelling.format, sorted(named)))
        lines = ["collected some items", *(f"FAILED tests/test_{suite}.py::test_it" for suite in sorted(failed))]
        lines.append(f"{len(failed)} failed, 2 passed in 0.1s" if failed else "3 passed in 0.1s")
        views = {
            "": lines,
            " | tail -1": lines[-1:],
            " | head -1": lines[:1],
            " > /dev/null; true": [],
            " || true": lines,
        }
        view = self.rng.choice(["", *views])
        output, code = "\n".join(views[view]), int(bool(failed) and not view)
        job = str(self.serial)
        steps = self.rng.choice(
            [[Shell(line + view, output, code)]] * 3 + [[StartJob(line + view, job), EndJob(job, output, code)]]
        )
        if self.add(*steps):
            self.runs[job] = Run(steps[0], suites, failed, "failed" in output)

    def commit(self):
        if not self.dirty:
            self.add(Shell("git commit -am Nothing | tail -1", "nothing to commit, working tree clean"))
            return
        paths, sha = self.rng.sample(sorted(self.dirty), self.rng.randint(1, len(self.dirty))), f"abc{self.serial}"
        line = f"git commit -m Step {' '.join(paths)}"
        if self.rng.random() < 0.25:
            self.add(Shell(f"{line}; true", "the hook says no"))
        elif self.add(step := Shell(line, f"[main {sha}] Step\n {len(paths)} files changed")):
            self.commits[sha] = step
            self.dirty -= set(paths)
            self.taken += [edit for edit, path in self.edits if path in paths]

    def push(self):
        tip = next(reversed(self.commits), "1111111")
        good = Shell("git push", f"To origin\n   0000000..{tip}  main -> main")
        step = self.rng.choice(
            [
                good,
                Shell("git push 2>&1 | tail -1", " ! [rejected]  main -> main (fetch first)"),
                Shell("git push origin docs", "To origin\n   0000000..2222222  docs -> docs"),
            ]
        )
        if self.add(step) and step is good:
            self.pushed |= set(self.commits)

    def job(self):
        job = str(self.serial)
        self.add(StartJob(f"serve --name s{job}", job), *self.rng.choice([[], [EndJob(job)]]))


def check_runs(world, line):
    ran = re.search(r"--durations=(\d+).*?\"(?:, (passed|failed))", line)
    if ran:
        run = world.runs[ran[1]]
        assert world.is_live(run.step)
        assert (ran[2] == "failed") == bool(run.failed)
    return bool(ran)


def check_commits(world, line):
    commit = re.search(r"commit (abc\d+)", line)
    if commit:
        assert world.is_live(world.commits[commit[1]]) != ("taken back" in line)
        assert commit[1] in world.pushed or ", pushed" not in line
    return bool(commit)


def check_files(world, line):
    paths = [path for path in FILES if path in line] if line.startswith("Edited") else []
    for path in paths:
        edits = [step for step, each in world.edits if each == path and world.is_live(step) != ("taken back" in line)]
        assert edits
        assert "and committed" not in line or any(edits[-1] is each for each in world.taken)
    return bool(paths)


def check_jobs(world, line):
    job = re.search(r"s(\d{4})", line) if "no end seen" in line else None
    if job:
        ends = [step for step in world.steps if isinstance(step, EndJob) and step.job == job[1]]
        assert not ends
        assert any(isinstance(step, StartJob) and step.job == job[1] for step in world.live) != ("taken back" in line)
    return bool(job)


def check_words(world, card):
    prompts = [step.text for step in world.live if isinstance(step, Prompt)]
    assert all(any(topic in prompt for prompt in prompts) for topic in re.findall(r"topic\d{4}", card))
    for rule, lifting in RULES.items():
        said = [words for prompt in prompts for words in (rule, lifting) if words in prompt]
        if rule in card:
            assert rule in said
            assert said[-1] == rule or lifting in card


def check_open_failures(world, card):
    """Each suite that was last seen to fail has a failed run on a card that has room for all."""
    runs = {number: run for number, run in world.runs.items() if world.is_live(run.step)}
    for suite in SUITES:
        known = [number for number, run in runs.items() if suite in run.suites]
        if known and suite in runs[known[-1]].failed and runs[known[-1]].shows_failure:
            failed = re.findall(r"--durations=(\d+).*?\", failed", card)
            assert any(suite in runs[number].suites for number in failed), suite


async def cards_of(logs):
    async with Library() as library:
        sessions = [await library.import_log(log) for log in logs]
        return [(await library.compact(sessions[-1], budget=budget)).text for budget in BUDGETS]


@pytest.mark.parametrize("name", WRITERS)
async def test_no_card_says_a_false_thing(name, home, monkeypatch):
    judged = set()
    for seed in range(SESSIONS):
        monkeypatch.setenv("UNABRIDGED_ARCHIVE", str(home / f"{seed}.db"))
        world = World(random.Random(f"{name} {seed}"), WRITERS[name]).play()
        for card in await cards_of(WRITERS[name](home / str(seed)).write(world.steps)):
            check_words(world, card)
            for line in card.partition("## Current state")[2].partition("\n## ")[0].splitlines():
                judged |= {
                    check for check in (check_runs, check_commits, check_files, check_jobs) if check(world, line)
                }
        check_open_failures(world, card)
    # A change of wording must not leave this test with nothing to judge.
    assert judged >= {check_runs, check_commits, check_files} or not WRITERS[name].can_write([Shell("ls")])
    assert check_jobs in judged or not WRITERS[name].can_write([StartJob("serve", "1")])
