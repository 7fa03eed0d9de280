"""Outside its quotes, a card asserts only what the log shows."""

import pytest

from support.history import History
from unabridged.events import Act, Kind, Outcome

COVERAGE = "Test Files  2 passed (2)\nTests  9 passed (9)\n" + "a.ts | 90 | 80 | 70 | 60 | 1-4\n" * 30


def asked():
    return History().user("Mend the reader.")


def test_a_reply_at_the_logs_end_is_not_said_to_end_the_turn():
    card = asked().agent("Let me fix them.").card().text
    assert "Since #1, the agent's last step seen is its reply #2." in card
    assert "ended" not in card


def test_a_request_is_not_called_the_latest_once_another_prompt_has_come():
    card = asked().read("a.py", "x").user("Mend the writer too.", mid_turn=True).card().text
    assert ("#1 user, request of the latest turn" in card, "#4 user, in mid-turn" in card) == (True, True)


@pytest.mark.parametrize(
    ("lines", "remade"),
    [(["rm a.lock && bun install"], True), (["rm a.lock", "make build"], True), (["bun install", "rm a.lock"], False)],
)
def test_a_removed_file_may_have_been_made_again(lines, remade):
    history = asked()
    for line in lines:
        history.run(line)
    assert ("perhaps made again" in history.card().text) == remade


def test_a_failure_is_not_paired_with_a_different_command():
    history = asked().run("ship app --prod", "unknown flag: --prod", failed=True).run("ship app --staging")
    [line] = [line for line in history.agent("Done.").card().text.splitlines() if "unknown flag" in line]
    assert line == '#3 "ship app --prod" gave: "unknown flag: --prod"'


@pytest.mark.parametrize(
    ("line", "output", "passed"),
    [
        ("pnpm test | tail -32", COVERAGE, True),
        ("bun run --filter a build | tail -10", "a build: Exited with code 0", True),
        ("bun run --filter '*' build | tail -1", "a build: Exited with code 0", None),
    ],
)
def test_a_verdict_counts_where_no_failure_could_hide_and_is_quoted_anyway(line, output, passed):
    [check] = asked().run(line, output).facts.checks
    assert (check.passed, check.evidence[0] in output) == (passed, True)


def test_a_pushed_commit_points_to_later_ones_that_were_not_seen_being_made():
    history = asked().commit("1111111", "A").run("git push", "To x\n   0000000..1111111  main -> main")
    assert "later commits" not in history.run("git log --oneline -3", "1111111 A").card().text
    card = history.run("git log --oneline -3", "2222222 B\n1111111 A").card().text
    assert "pushed; #9 lists later commits, and no push is seen after it" in card


def test_a_push_with_no_clear_end_is_pointed_to():
    card = asked().commit("1111111", "A").add(Kind.CALL, "git push", act=Act.RUN, command="git push").card().text
    assert "not shown to be sent by the push tried at #4" in card


def test_an_amend_is_no_reset_whatever_its_message_says():
    history = asked().commit("1111111", "A").run("git commit --amend -m 'reset it'", "[main 2222222] reset it")
    assert "rewritten under a new hash" in history.card().text


def test_a_rebase_of_the_last_few_commits_may_have_left_one_alone():
    [commit] = asked().commit("1111111", "A").run("git rebase -i HEAD~2", "Successfully rebased").facts.commits
    assert (bool(commit.undone_by), commit.is_undone) == (True, False)


@pytest.mark.parametrize(("result", "count"), [("<tool_use_error>Sibling tool call errored", 0), ("aborted", 1)])
def test_an_edit_that_was_held_back_changed_nothing(result, count):
    history = asked().step("a.py", result, {"outcome": Outcome.INTERRUPTED}, act=Act.EDIT, paths=("a.py",))
    assert len(history.facts.writes) == count


def test_a_check_with_no_result_is_not_said_to_have_run():
    assert 'tried "pytest"' in asked().add(Kind.CALL, "pytest", act=Act.RUN, command="pytest").card().text


def test_an_old_failure_points_to_a_later_pass_that_may_cover_it():
    history = asked().run("pytest a.py", "1 failed in 0.1s", failed=True).edit("a.py").run("make test")
    assert "failed (before later edits; compare the later run #7)" in history.card().text


def test_nothing_is_said_of_edits_where_a_subagent_worked_unseen():
    assert "No edit" in asked().read("a.py", "x").agent("Hm.").card().text
    assert "No edit" not in asked().step("Mend it", "Mended.", act=Act.DELEGATE).agent("Hm.").card().text


def test_the_persons_own_command_is_marked_as_theirs():
    card = asked().step("pytest", "1 passed in 0.1s", act=Act.RUN, command="pytest", by_person=True).card().text
    assert '(typed by the person) ran "pytest"' in card


@pytest.mark.parametrize("output", ["127|46110|14860", "1|ada\n2|lin", "4096\tbuild", "12:30:45 started"])
def test_a_number_that_opens_a_commands_line_is_quoted_with_it(output):
    card = asked().run("./report", output).card().text
    assert all(" ".join(line.split()) in card for line in output.splitlines())


@pytest.mark.parametrize(
    ("text", "quoted"), [("     7→alpha\n     8→beta", '"alpha\n beta"'), ("7|alpha\n90|beta", '"7|alpha\n 90|beta"')]
)
def test_only_numbers_that_count_a_files_lines_are_left_out(text, quoted):
    assert quoted in asked().read("rows.txt", text).card().text


def test_a_failed_run_is_given_its_count_of_failed_tests():
    output = "(fail) reads a row [2.1ms]\n\n 17 pass\n 62 fail\n 3 errors\nRan 79 tests across 14 files. [1.64s]"
    card = asked().run("bun test", output, failed=True).agent("I will look.").card().text
    assert '"62 fail"' in card


def test_a_call_for_a_subagent_that_failed_is_neither_its_brief_nor_its_report():
    brief = "Review the reader for faults in how it parses dates."
    card = asked().step(brief, "Agent type 'x' not found", {"outcome": Outcome.FAILED}, act=Act.DELEGATE).card().text
    assert "not found" in card and "from a subagent" not in card
    assert "brief to a subagent, in a call that did not succeed" in card


def test_a_turn_that_was_broken_off_is_not_handed_on_as_waiting():
    history = asked().add(Kind.INJECTED, "[Request interrupted by user]", outcome=Outcome.INTERRUPTED)
    assert "The turn on #1 was broken off at #2." in history.card().text
