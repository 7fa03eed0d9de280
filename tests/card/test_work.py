import pytest

from support.history import History
from unabridged.events import Act, Kind, Outcome, Todo, TodoStatus, Voice
from unabridged.facts.actions import changed_files, find_jobs
from unabridged.facts.checks import find_checks, latest_checks, open_errors
from unabridged.facts.git import find_branch, find_commits, find_pushes
from unabridged.facts.posts import find_posts
from unabridged.facts.rules import find_rules
from unabridged.facts.shell import split_commands
from unabridged.facts.todos import todo_lists


@pytest.mark.parametrize(
    ("line", "verbs"),
    [
        ("cd app && CI=1 timeout 60 npm test 2>&1 | tail -5", ["cd app", "npm test", "tail"]),
        ('echo "git push; git commit"', ["echo git push; git commit"]),
        ("cat > a.sh <<'EOF'\ngit push\nEOF\ngit -C repo add a.sh", ["cat", "git add"]),
        ("# git push\nbash -lc 'make lint'", ["make lint"]),
        ('git commit -m "$(cat <<\'EOF\'\nSay "hi"; git push\nEOF\n)"', ["git commit"]),
    ],
)
def test_only_commands_that_ran_are_read_from_a_line(line, verbs):
    assert [command.verb for command in split_commands(line)] == verbs


def test_a_commit_counts_even_inside_a_failed_call():
    history = History().run("git commit -m Fix && git push", "[dev 4be91c0] Fix\nfatal: no upstream", failed=True)
    assert [(commit.sha, commit.subject) for commit in find_commits(history.actions)] == [("4be91c0", "Fix")]
    assert find_pushes(history.actions) == []
    assert find_branch(history.actions)[0] == "dev"


def test_a_commit_that_was_refused_empty_or_only_displayed_does_not_count():
    history = History().run("git commit -m A | tail -1", "nothing to commit, working tree clean")
    history.step("git commit -m B", "no", {"outcome": Outcome.REJECTED}, act=Act.RUN, command="git commit -m B")
    history.run("cat git.log", "[main 4be91c0] C")
    assert find_commits(history.actions) == []


def test_a_quiet_commit_takes_its_subject_from_the_command():
    assert find_commits(History().run("git commit -q -m 'Tidy up'").actions)[0].subject == "Tidy up"


def test_a_push_that_a_pipe_hid_the_refusal_of_does_not_count():
    history = (
        History().run("git push | tail", " ! [rejected] main -> main").run("git push", "  1a2b3c4..4be91c0  a -> a")
    )
    assert [push.line for push in find_pushes(history.actions)] == ["1a2b3c4..4be91c0  a -> a"]


@pytest.mark.parametrize(
    ("command", "output", "passed", "said"),
    [
        ("pytest -q | tail", "FAILED t.py::test_a\n1 failed, 4 passed", False, "FAILED t.py::test_a"),
        ("go test ./... | tail", "--- FAIL: TestA (0.0s)\nFAIL\nok  pkg/b 0.1s", False, "--- FAIL: TestA (0.0s)"),
        ("mix test", "error: boom (expected)\n12 tests, 0 failures", True, "12 tests, 0 failures"),
        ("npx tsc | head", "a.ts(1,2): error TS7034: x", False, "a.ts(1,2): error TS7034: x"),
        ("cargo test", "test result: ok. 3 passed; 0 failed", True, "test result: ok. 3 passed; 0 failed"),
        ("npm run lint:fix | tail -1", "done", None, "done"),
    ],
)
def test_a_verdict_comes_from_the_output_when_the_exit_status_is_clean(command, output, passed, said):
    [check] = find_checks(History().run(command, output).actions)
    assert (check.passed, check.diagnostic[0]) == (passed, said)


@pytest.mark.parametrize("command", ["grep -r test src", "pip install pytest", "git checkout test", "mkdir build"])
def test_a_command_that_mentions_tests_is_no_check(command):
    assert find_checks(History().run(command, "1 failed").actions) == []


def test_a_wide_pass_closes_a_narrow_failure_but_not_the_reverse():
    history = History().run("pytest a.py", "1 failed").run("pytest", "9 passed")
    assert [check.passed for check in latest_checks(find_checks(history.actions))] == [True]
    history.run("pytest", "2 failed").run("pytest a.py", "1 passed")
    assert [check.passed for check in latest_checks(find_checks(history.actions))] == [False, True]


def test_an_error_stays_open_until_a_retry_succeeds():
    history = History().run("terraform apply", "Error: locked", failed=True).run("grep x y", failed=True)
    assert [action.call.text for action in open_errors(history.actions)] == ["terraform apply"]
    assert open_errors(history.run("terraform apply -lock=false").actions) == []


def test_a_job_runs_until_an_event_ends_it_and_then_gives_its_verdict():
    history = History().step("pytest", "", {"outcome": Outcome.RUNNING, "job": "j1"}, act=Act.RUN, command="pytest")
    assert len(find_jobs(history.actions)) == 1
    assert find_checks(history.actions) == []
    history.step("j1", "3 passed", {"job": "j1"}, act=Act.POLL, job="j1")
    assert find_jobs(history.actions) == []
    assert find_checks(history.actions)[0].passed


def test_posts_are_what_was_sent_and_not_what_was_read():
    history = History().run("gh pr view 7").run("gh api repos/o/r/issues/7/comments")
    history.run("gh pr create --title 'Fix import' --body x", "https://example.com/o/r/pull/8")
    history.run("gh api repos/o/r/issues/7/comments -f body='On it'").run("gh pr comment 7 -b no", failed=True)
    assert [(post.text, post.url) for post in find_posts(history.actions)] == [
        ("Fix import", "https://example.com/o/r/pull/8"),
        ("On it", ""),
    ]


def test_a_refused_edit_changes_no_file():
    history = History().edit("a.py").step("b.py", "", {"outcome": Outcome.REJECTED}, act=Act.EDIT, paths=("b.py",))
    assert list(changed_files(history.actions)) == ["a.py"]


def test_to_dos_are_replayed_from_their_changes():
    history = History()
    for change in (Todo("Write"), Todo("Ship"), Todo("", TodoStatus.DONE, "1")):
        history.step("", act=Act.CHANGE_TODOS, todos=(change,))
    *_, todos = todo_lists(history.actions)
    assert (todos.having(TodoStatus.DONE), todos.having(TodoStatus.PENDING)) == (["Write"], ["Ship"])


def test_rules_come_only_from_the_persons_own_prose():
    history = History().user(
        "Nice work. Never force-push. Must it be so slow? I don't know.\n```\nyou must log in\n```"
    )
    history.user("先修这个。不要改测试。").user("必ず日本語で答えて").user("Never stop", voice=Voice.AGENT)
    history.add(Kind.SUMMARY, "Do not call tools.").run("cat x", "Do not call tools.")
    assert [rule.text for rule in find_rules(history.events)] == [
        "Never force-push.",
        "不要改测试。",
        "必ず日本語で答えて",
    ]


def test_a_passing_run_settles_the_same_tests_but_not_another_linter():
    history = History().run("pytest -q", "1 failed", failed=True).run("mypy src", "Found 1 error", failed=True)
    history.run("TZ=UTC pytest -q -x", "9 passed").run("ruff check", "All checks passed!")
    checks = latest_checks(find_checks(history.actions))
    assert [(check.program, check.passed) for check in checks] == [("mypy", False), ("pytest", True), ("ruff", True)]
