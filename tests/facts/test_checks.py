import pytest

from support.history import History
from unabridged.events import Act, Kind, Outcome

FAILS, PASSES = "FAILED t.py::test_a - assert 1\n1 failed, 4 passed in 0.2s", "5 passed in 0.1s"


def verdicts(line, output="", code=0):
    ending = {"outcome": Outcome.FAILED if code else None, "exit_code": code}
    return [check.passed for check in History().step(line, output, ending, act=Act.RUN, command=line).facts.checks]


@pytest.mark.parametrize(
    ("line", "output", "code", "expected"),
    [
        ("tsc", "", 0, [True]),
        ("tsc", "", None, [None]),
        ("tsc | head", "", 0, [None]),
        ("tsc || true", "", 0, [None]),
        ("npx tsc | head", "a.ts(1,2): error TS7034: x", 0, [False]),
        ("pytest -q | tail", FAILS, 0, [False]),
        ("pytest | grep passed", f"==== {PASSES} ====", 0, [True]),
        ("pytest | grep -o '5 passed'", "5 passed", 0, [None]),
        ("pytest | grep FAILED", "", 1, [None]),
        ("pytest -v | head -2", "collected 4 items\nt.py::test_a PASSED", 0, [None]),
        ("pytest | tail", f"!!!! KeyboardInterrupt !!!!\n{PASSES}", 0, [None]),
        ("pytest | tail", f"FAIL Required test coverage of 90% not reached.\n{PASSES}", 0, [False]),
        ("pytest", "4 passed, 1 xfailed in 1s", 0, [True]),
        ("pytest", "5 skipped in 0.1s", 0, [None]),
        ("timeout 5 pytest", "...", 124, [None]),
        ("pytest > log 2>&1; tail -3 log", PASSES, 0, [True]),
        ("pytest > log 2>&1; cat old.log", PASSES, 0, [None]),
        ('tsc; echo "exit=$?"', "exit=0", 0, [True]),
        ('tsc; echo "exit=$?"', "exit=2", 0, [False]),
        ('tsc | head; echo "exit=$?"', "exit=0", 0, [None]),
        ("go test ./... | tail", "--- FAIL: TestA (0.0s)\nFAIL\nok  \tpkg/b\t0.1s", 0, [False]),
        ("go test ./... | grep ok", "ok  \tpkg/b\t0.1s", 0, [None]),
        ("go test -run X ./a", "ok  \ta\t0.1s [no tests to run]", 0, [None]),
        ("go vet ./... && go test ./... | tail", "ok  \tpkg/b\t0.1s", 0, [True, True]),
        ("cargo test | head -1", "test result: ok. 3 passed; 0 failed; 0 ignored", 0, [None]),
        ("cargo test x", "test result: ok. 0 passed; 0 failed; 3 filtered out", 0, [None]),
        ("cargo test | tail", "test result: ok. 3 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", 0, [True]),
        ("mix test", "error: boom (expected)\n12 tests, 0 failures", 0, [True]),
        ("bun test | tail", "(pass) reports 3 errors\n 15 pass\n 0 fail", 0, [True]),
        ("npm test | tail", "Tests: 4 passed, 4 total\nnpm error code 1", 0, [False]),
        ("npm test | grep Tests:", "Tests: 4 passed, 4 total", 0, [None]),
        ("npx jest | tail", "Test Suites: 1 failed, 1 passed, 2 total\nTests: 4 passed, 4 total", 0, [False]),
        ("eslint .", "✖ 3 problems (0 errors, 3 warnings)", 0, [True]),
        ("ruff check; pytest", f"Found 2 errors.\n{PASSES}", 0, [False, True]),
        ("ruff check; pytest", f"All checks passed!\n{FAILS}", 1, [True, False]),
        ("ruff check && pytest", "Found 2 errors.", 1, [False]),
        ("mypy . && ruff check", "Found 2 errors in 1 file (checked 3 source files)", 1, [False]),
        ("tsc && pytest", FAILS, 1, [True, False]),
        ("npm run lint && npm test", "Tests: 4 passed, 4 total\ncoverage is low", 1, [True, False]),
        ("bun test | tail", " 159 pass\n 0 fail\n 3 errors", 0, [False]),
        ("pytest a; pytest b", f"{FAILS}\n{PASSES}", 0, [False, True]),
        ("pytest a; pytest b | tail -0", FAILS, 0, [None, None]),
        ("biome lint a | tail -5", "Checked 1 file in 5ms. No fixes applied.\nFound 1 warning.", 0, [True]),
        ("biome lint a | tail -5", "Checked 1 file in 5ms. No fixes applied.\nFound 1 error.", 0, [False]),
        ("pytest && ./deploy", f"{PASSES}\nerror: no route", 1, [True]),
        ("npm test && ./deploy", "Tests: 4 passed, 4 total", 1, [None]),
        ("./setup && pytest", "error: no route", 1, []),
        ("cd gone && pytest", "bash: line 1: cd: gone: No such file or directory", 1, []),
    ],
)
def test_a_check_gets_only_the_verdict_that_is_its_own(line, output, code, expected):
    assert verdicts(line, output, code) == expected


@pytest.mark.parametrize(
    "line",
    ["grep -r test src", "pip install pytest", "git checkout test", "mkdir build", "npm ci", "pytest --collect-only",
     "npm run test:watch", "ruff format", "which pytest", "python analyze.py", "yarn add jest", "make clean"],
)  # fmt: skip
def test_a_command_that_mentions_tests_is_no_check(line):
    assert verdicts(line, FAILS) == []


@pytest.mark.parametrize(
    ("failed", "passed", "covers"),
    [
        ("pytest t/a.py", "pytest", True),
        ("pytest t/a.py::test_x -x", "uv run pytest -q t", True),
        ("pytest -k x", "python -m pytest", True),
        (r".venv\Scripts\pytest t\a.py", "pytest ./t/a.py", True),
        ("cd api && pytest a.py", "pytest api/a.py", True),
        ("npm test -- a.js", "pnpm run test", True),
        ("go test ./a/b -run X", "go test ./...", True),
        ("go build ./a", "go test ./...", True),
        ("pytest", "git stash pop && pytest", True),
        ("pytest", "pytest t/a.py", False),
        ("pytest t/a.py", "pytest t/b.py", False),
        ("pytest t/ab.py", "pytest t/a", False),
        ("pytest", "pytest -k x", False),
        ("pytest", "pytest --lf", False),
        ("pytest", "pytest --ignore t/a.py", False),
        ("pytest --slow a.py b.py", "pytest --slow a.py", False),
        ("DB=pg pytest", "pytest", False),
        ("pytest", "SKIP_DB=1 pytest", False),
        ("uv run -p 3.9 pytest", "uv run -p 3.13 pytest", False),
        ("pytest", "git stash && pytest", False),
        ("cd api && npm test", "npm test", False),
        ("npm test -w api", "npm test -w web", False),
        ("npm run test:e2e", "npm test", False),
        ("go test ./a/b", "go test ./a", False),
        ("cargo test -p a", "cargo test -p b", False),
        ("tsc -p a", "tsc", False),
        ("mypy src", "ruff check", False),
        ("npm test", "pytest", False),
    ],
)
def test_a_pass_settles_only_what_it_ran(failed, passed, covers):
    first, second = History().run(failed, "no", failed=True).run(passed).facts.checks
    assert (first.passed, second.passed, first.covered_by is second) == (False, True, covers)


def test_a_pass_while_the_work_is_stashed_settles_nothing():
    history = History().run("pytest", FAILS, failed=True).run("git stash").run("pytest", PASSES).run("git stash pop")
    assert history.facts.checks[0].covered_by is None
    assert history.run("pytest", PASSES).facts.checks[0].covered_by


def test_a_script_covers_the_command_that_it_announces():
    history = History().run("npx vitest run a.test.ts", "no", failed=True)
    first, second = history.run("npm test", "\n> shop@1.0.0 test\n> vitest run\n\nTests  4 passed (4)").facts.checks
    assert first.covered_by is second


def test_a_wider_run_that_fails_hides_no_earlier_failure():
    checks = (
        History().run("pytest t.py", FAILS, failed=True).run("pytest -x", "1 error in 1s", failed=True).facts.checks
    )
    assert [check.covered_by for check in checks] == [None, None]


def started(line):
    return History().step(line, "", {"outcome": Outcome.RUNNING, "job": "j1"}, act=Act.RUN, command=line)


def test_a_job_runs_until_an_event_ends_it_and_its_verdict_is_in_its_output():
    history = started("pytest | tail").step("", "..", {"outcome": Outcome.RUNNING, "job": "j1"}, act=Act.POLL, job="j1")
    assert ([(job.id, job.last_heard.seq) for job in history.facts.jobs], history.facts.checks) == ([("j1", 4)], [])
    history.add(Kind.INJECTED, "", job="j1", exit_code=0)
    assert (history.facts.jobs, history.facts.checks[0].passed) == ([], None)
    assert history.read("/tasks/j1.output", FAILS).facts.checks[0].passed is False


def test_a_run_that_was_stopped_has_no_verdict():
    history = started("pytest").step("", PASSES, {"outcome": Outcome.INTERRUPTED, "job": "j1"}, act=Act.POLL, job="j1")
    assert (history.facts.jobs, history.facts.checks[0].passed) == ([], None)


def test_a_clients_error_after_a_jobs_end_is_not_the_jobs_output():
    history = started("./sync").step("", "Timed out", {"outcome": Outcome.FAILED, "job": "j1"}, act=Act.POLL, job="j1")
    history.step("", "Error: unknown process", {"outcome": Outcome.INTERRUPTED, "job": "j1"}, act=Act.POLL, job="j1")
    [failure] = history.facts.failures
    assert (failure.evidence, failure.action.source_of(failure.evidence).seq) == (("Timed out",), 4)


def test_a_subagent_that_was_briefed_twice_is_one_job_with_one_end():
    history = History()
    for brief in ("Mend it.", "Go on."):
        history.step(brief, "", {"outcome": Outcome.RUNNING, "job": "a1"}, act=Act.DELEGATE)
    assert [job.id for job in history.facts.jobs] == ["a1"]
    assert history.add(Kind.INJECTED, "Done.", job="a1").facts.jobs == []


def test_a_job_can_run_on_under_another_id():
    renamed = {"outcome": Outcome.RUNNING, "job": "j2", "other_jobs": ("j1",)}
    history = started("pytest").step("", "", renamed, act=Act.POLL, job="j1")
    assert [job.id for job in history.facts.jobs] == ["j2"]
    assert history.step("", PASSES, {"job": "j2"}, act=Act.POLL, job="j2").facts.checks[0].passed


def test_what_the_shell_detached_runs_until_it_is_killed():
    history = History().run("serve --port 8123 & echo $!", "4711").run("kill 99999").run("kill -0 4711")
    [job] = history.facts.jobs
    assert (job.command, job.perhaps_ended_by.call.text) == ("serve --port 8123 …", "kill 99999")
    assert history.run("kill $(lsof -ti:8123)").facts.jobs == []


@pytest.mark.parametrize(
    ("failed", "worked", "settles"),
    [
        ("terraform apply", "terraform apply -lock=false", True),
        ("./sync.sh | tail; ./sync.sh", "./sync.sh", True),
        ("git push", "git push", True),
        ("mux wait a --timeout 60", "mux wait a --timeout 900", True),
        ("cd a && curl -o /dev/null host/health", "curl -o /dev/null host/health", True),
        ("./deploy prod", "./deploy staging", False),
        ("./deploy", "./deploy --dry-run", False),
        ("./deploy", "./deploy | tail", False),
        ("./deploy", "cd other && ./deploy", False),
        ("git push origin a", "git push origin b", False),
        ("python verify.py", "pytest", False),
    ],
)
def test_a_failure_stays_open_until_the_same_thing_works(failed, worked, settles):
    [failure] = History().run(failed, "Error: locked", failed=True).run(worked).facts.failures
    assert (failure.evidence, failure.settled_by is not None) == (("Error: locked",), settles)


@pytest.mark.parametrize("line", ["grep x y", "./report | grep x", "./report && grep x y", "diff a b", "pkill serve"])
def test_a_search_that_finds_nothing_is_no_failure(line):
    assert History().run(line, failed=True).facts.failures == []


@pytest.mark.parametrize(("output", "corrected"), [("unknown flag: --prod", True), ("Error: quota exceeded", False)])
def test_another_call_of_its_kind_corrects_only_a_slip(output, corrected):
    [failure] = History().run("ship app --prod", output, failed=True).run("ship app --staging").facts.failures
    assert (failure.settled_by, bool(failure.retried_by)) == (None, corrected)


def test_gits_error_shows_which_of_its_commands_failed():
    history = History().run("git fetch && git rebase main", "error: cannot rebase: You have changes.", failed=True)
    assert history.run("git fetch").facts.failures[0].settled_by is None
    [failure] = history.run("git stash && git rebase main").facts.failures
    assert failure.settled_by
    assert History().run("git add a/b && git add c/d", "fatal: pathspec 'c/d' is odd", failed=True).facts.actions[
        0
    ].endings == ["worked", "failed"]


def test_a_failed_edit_is_settled_by_any_later_change_of_its_file():
    history = (
        History().step("a.py", "no match", {"outcome": Outcome.FAILED}, act=Act.EDIT, paths=("a.py",)).edit("b.py")
    )
    assert history.facts.failures[0].settled_by is None
    assert history.run("sed -i s/a/b/ ./a.py").facts.failures[0].settled_by


@pytest.mark.parametrize(
    ("failed", "later", "corrects"),
    [
        ("python -c 'import json; print(json.load(f)[0])'", "python -c 'import json; print(json.load(f))'", True),
        ("python -c 'import json; print(json.load(f)[0])'", "python -c 'raise SystemExit'", False),
        ("curl -s host/api/stream/1", "curl -s host/api/stream/2 | tail", True),
        ("ship app --prod", "ship app --help", False),
        ("gh api r/1/replies -f body=x", "gh api r/1/replies", False),
    ],
)
def test_a_correction_is_another_attempt_at_the_same_thing(failed, later, corrects):
    [failure] = History().run(failed, "unknown flag, or HTTP 404", failed=True).run(later).facts.failures
    assert bool(failure.retried_by) == corrects


def test_a_pipe_does_not_hide_a_crash():
    crash = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3'
    assert History().run("python a.py 2>&1 | tail", crash).facts.failures[0].evidence == ("KeyError: 3",)


def test_a_push_that_sets_its_upstream_settles_the_one_that_lacked_it():
    history = History().run("git push", "fatal: The current branch fix has no upstream branch.", failed=True)
    assert history.run("git push -u origin fix", "To x\n * [new branch]  fix -> fix").facts.failures[0].settled_by


@pytest.mark.parametrize("output", ["5 skipped in 0.1s", "no tests ran in 0.1s"])
def test_a_repeat_with_no_verdict_leaves_the_failure_on_the_card(output):
    history = History().user("Mend it.").run("pytest", FAILS, failed=True).run("pytest", output).agent("Looking.")
    assert "test_a" in history.card().text


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("for part in {}; do (cd $part && pytest); done", "api", "web"),
        ("ls {}/test_*.py | xargs pytest", "api", "web"),
    ],
)
def test_targets_that_the_line_does_not_show_are_covered_only_by_the_same_line(line, first, second):
    history = History().run(line.format(first), FAILS, failed=True).run(line.format(second), PASSES)
    assert history.facts.checks[0].covered_by is None
    assert history.run(line.format(first), PASSES).facts.checks[0].covered_by.passed


def test_a_toolchain_does_not_hide_a_check():
    assert verdicts("cargo +nightly test", "test result: FAILED. 1 passed; 1 failed", 101) == [False]
