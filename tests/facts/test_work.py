import pytest

from support.history import History
from unabridged import events
from unabridged.events import Act, Kind, ModeChange, Outcome, Todo, TodoStatus
from unabridged.facts.changes import is_edited_since
from unabridged.facts.gather import find_facts


def in_shop(**mode):
    return History().user("Go.", mode=ModeChange(folder="/shop", **mode))


def changed(history):
    return [("-" if change.is_removal else "") + change.path.removeprefix("/shop/") for change in history.facts.changes]


@pytest.mark.parametrize(
    ("line", "output", "paths"),
    [
        ("sed -i '' -e s/a/b/ a.py b.py", "", ["a.py", "b.py"]),
        ("cd src && cat > a.py <<'E'\nx > y\nE", "", ["src/a.py"]),
        ("make 2>/dev/null | tee -a log", "", ["log"]),
        ("git mv a.py b.py", "", ["-a.py", "b.py"]),
        ("cp a.py b.py lib/", "", ["lib/a.py", "lib/b.py"]),
        ("F=a.py; rm $F $G *.pyc", "", ["-a.py"]),
        ("{ echo a; echo b; } > notes", "", ["notes"]),
        (r"Set-Content -Path src\a.txt -Value x", "", ["src/a.txt"]),
        ("apply_patch <<'E'\n*** Begin Patch\n*** Delete File: a.py\n*** End Patch\nE", "", ["-a.py"]),
        ("grep -q x a.py && sed -i s/x/y/ a.py; true", "", []),
        ("rm a.py; ls", "rm: cannot remove 'a.py': No such file or directory", []),
        ("serve > /tmp/serve.txt 2> errors.log", "", []),
        ("git show a >/dev/null && git show a > a.py && echo yes || echo no", "no", []),
        ("ls a 2>/dev/null && touch b; cp c d 2>/dev/null; true", "", []),
        ("rm -rf lib /tmp/x && git clone https://example.com/lib.git", "", []),
        ("docker exec db rm /a", "", []),
    ],
)
def test_the_shell_changes_files_too(line, output, paths):
    assert changed(in_shop().run(line, output)) == paths


@pytest.mark.parametrize(
    "line", ["ls | xargs rm", "python fix.py", "rm *.py", "git pull", "ruff format", "true || rm a"]
)
def test_a_command_that_may_have_written_is_kept_in_mind(line):
    facts = in_shop().run("cat a").run(line).run("git add a").facts
    assert ([action.call.text for action in facts.writes], facts.changes) == ([line], [])


def test_a_call_that_was_refused_or_never_began_changes_no_file():
    history = in_shop().edit("a.py").step("b.py", "", {"outcome": Outcome.REJECTED}, act=Act.EDIT, paths=("b.py",))
    history.step("", "Error: not allowed", {"outcome": Outcome.FAILED}, act=Act.RUN, command="touch c && ls")
    assert changed(history) == ["a.py"]


def test_one_file_has_one_change_however_it_is_spelled():
    assert changed(in_shop().edit("/shop/src/a.py").run("cd src; touch ../src/./a.py").edit("src/a.py")) == ["src/a.py"]
    windows = History().user("Go.", mode=ModeChange(folder=r"c:\shop")).edit(r"C:\shop\a.py").run("touch /c/shop/a.py")
    assert len(windows.edit("a.py").facts.changes) == 1


@pytest.mark.parametrize(
    ("line", "count", "taken"),
    [
        ("git add a.py && git commit -m M", 1, ["a.py"]),
        ("git commit -m M lib/b.py", 1, ["lib/b.py"]),
        ("git add lib; git commit -m M", 2, ["lib/b.py", "lib/new.py"]),
        ("git add -A && git commit -m M", 3, ["a.py", "lib/b.py", "lib/new.py"]),
        ("git add -A && git commit -m M", 2, []),
        ("git commit -am M", 2, ["a.py", "lib/b.py"]),
        ("git commit -m M", 3, []),
        ("git add a.py; git reset; git commit -m M", 1, []),
        ("git add a.py; git -C /other commit -m M", 1, []),
    ],
)
def test_a_commit_takes_only_the_files_that_it_is_seen_to_take(line, count, taken):
    history = in_shop().edit("a.py").edit("lib/b.py").run("echo > lib/new.py").edit(".env").edit("/notes/plan.md")
    facts = history.run(line, f"[main 4be91c0] M\n {count} files changed").facts
    assert [change.path.removeprefix("/shop/") for change in facts.changes if change.committed_by] == taken


@pytest.mark.parametrize(
    ("line", "output", "failed", "commits"),
    [
        ("git commit -m Fix && git push", "[dev 4be91c0] Fix\nfatal: no upstream", True, [("4be91c0", "Fix")]),
        ("git commit -qm 'Tidy up'", "", False, [("", "Tidy up")]),
        ("git commit -qF - <<E\nTidy\n\nMore\nE\ngit log --oneline -1", "4be91c0 Tidy", False, [("4be91c0", "Tidy")]),
        ("git commit -m Fix | tail -1", " create mode 100644 a.py", False, [("", "Fix")]),
        ("git commit -qm Fix; git status -s", " M a.py", False, []),
        ("git commit -m A | tail -1", "nothing to commit, working tree clean", False, []),
        ("git commit --dry-run -m A", "", False, []),
        ("cat git.log", "[main 4be91c0] C", False, []),
    ],
)
def test_a_commit_counts_only_if_it_is_seen_to_be_made(line, output, failed, commits):
    facts = History().run(line, output, failed).facts
    assert ([(commit.sha, commit.subject) for commit in facts.commits], facts.pushes) == (commits, [])


@pytest.mark.parametrize(
    ("line", "output", "pushed"),
    [
        ("git push", "To x\n   1a2b3c4..4be91c0  main -> main", True),
        ("git push -q origin HEAD", "", True),
        ("git push origin other", "To x\n   1a2b3c4..9999999  other -> other", False),
        ("git switch -c other origin/main && git push -q", "", False),
        ("git push --tags", "To x\n * [new tag]  v1 -> v1", False),
        ("git push -n", "To x\n   1a2b3c4..4be91c0  main -> main", False),
        ("git push | tail", " ! [rejected] main -> main", False),
        ("git pull; git push | cat", "From x\n   1a2b3c4..9999999  main -> origin/main", False),
        ("cd /other && git push", "To x\n   1a2b3c4..9999999  main -> main", False),
    ],
)
def test_a_commit_is_pushed_only_with_its_branch(line, output, pushed):
    assert bool(in_shop().commit("4be91c0", "A").run(line, output).facts.commits[0].pushed_by) == pushed


def test_an_amend_and_a_reset_undo_their_own_commits():
    history = in_shop().commit("1111111", "A").edit("a.py").run("git add a.py").commit("2222222", "B")
    facts = history.run("git commit --amend --no-edit", "[main 3333333] B").facts
    assert ([bool(each.undone_by) for each in facts.commits], facts.changes[0].committed_by.sha) == (
        [False, True, False],
        "3333333",
    )
    facts = history.run("git reset --soft HEAD~1").run("git push -q").facts
    assert [(bool(each.undone_by), bool(each.pushed_by)) for each in facts.commits] == [
        (False, True),
        *[(True, False)] * 2,
    ]
    assert facts.changes[0].committed_by is None


@pytest.mark.parametrize(
    ("line", "undone"),
    [("git checkout -- a.py", 1), ("git restore .", 2), ("git reset --hard", 2), ("git stash", 2),
     ("git stash; git stash pop", 0), ("git restore --staged a.py", 0), ("git checkout -b a.py", 0)],
)  # fmt: skip
def test_git_may_put_a_change_back(line, undone):
    assert sum(bool(each.undone_by) for each in in_shop().edit("a.py").edit("b.py").run(line).facts.changes) == undone


def test_the_branch_is_the_latest_that_the_client_or_git_named_for_this_folder():
    history = in_shop(branch="main").run("cd /other && git status", "On branch theirs")
    assert history.facts.mode.branch.value == "main"
    assert history.run("git checkout -qb fix").facts.mode.branch.value == "fix"
    assert history.run("git checkout -q 4be91c0").facts.mode.branch is None


def test_a_worktree_is_state_from_the_first_work_in_it_until_it_is_removed():
    history = in_shop(branch="main").run("git worktree add ../tree -b fix")
    assert (history.facts.mode.worktree, history.facts.mode.branch.value) == (None, "main")
    mode = history.edit("/tree/a.py").run("cat README.md").facts.mode
    assert (mode.worktree.value, mode.branch.value) == ("/tree", "fix")
    assert history.run("git worktree remove ../tree").facts.mode.worktree is None


def test_plan_mode_and_a_goal_hold_until_they_end():
    history = in_shop(planning=True, goal="Ship").agent("Yes.")
    assert (history.facts.mode.planning.seq, history.facts.mode.goal.value) == (1, "Ship")
    mode = history.user("Go.", mode=ModeChange(planning=False, goal="")).facts.mode
    assert (mode.planning, mode.goal, mode.folder.value) == (None, None, "/shop")


def test_posts_are_what_was_sent_and_not_what_was_read():
    history = History().run("gh pr view 7").run("gh api repos/o/r/issues/7/comments")
    history.run("gh pr create --title 'Fix import' --body x && false", "https://example.com/o/r/pull/8", failed=True)
    history.run("gh api repos/o/r/issues/7/comments -f body='On it'").run("gh pr comment 7 -b no", failed=True)
    history.run("gh pr create -t B | cat", 'a pull request for branch "b" already exists:\nhttps://example.com/pull/8')
    assert [(post.text, post.url) for post in history.facts.posts] == [
        ("Fix import", "https://example.com/o/r/pull/8"),
        ("On it", ""),
    ]


def test_a_log_without_results_proves_no_success():
    history = History().user("Go.").add(Kind.CALL, "a.py", act=Act.EDIT, paths=("a.py",))
    for line in ("pytest", "git commit -am M", "git push", "gh pr create -t T", "rm b.py"):
        history.add(Kind.CALL, line, act=Act.RUN, command=line)
    facts = history.facts
    assert (facts.commits, facts.pushes, facts.posts, facts.checks[0].passed) == ([], [], [], None)
    assert changed(history) == ["a.py"]


def test_a_subagents_work_counts_for_its_parent_in_the_order_of_the_clock():
    parent = in_shop().step("Mend it.", act=Act.DELEGATE).run("pytest", "1 failed in 1s", failed=True).agent("Done.")
    child = (
        History("s1b2c3").run("pytest", "2 passed in 1s").edit("a.py").step("", act=Act.SET_TODOS, todos=(Todo("x"),))
    )
    for event, time in zip([*parent.events, *child.events], [1, 2, 3, 6, 7, 20, 4, 5, 8, 9, 10, 11], strict=True):
        event.time = time
    facts = find_facts(events.History("k3f9a2", parent.events, [], {parent.events[1].ref: child.history}))
    assert [(check.action.by_subagent, check.passed) for check in facts.checks] == [(True, True), (False, False)]
    assert (facts.changes[0].path, facts.checks[1].covered_by, facts.todo_lists) == ("/shop/a.py", None, [])


def test_to_dos_are_replayed_from_their_changes_until_the_work_leaves_them_behind():
    history = History().user("Go.")
    for change in (Todo("Write"), Todo("Ship"), Todo("", TodoStatus.DONE, "1")):
        history.step("", act=Act.CHANGE_TODOS, todos=(change,))
    for _ in range(4):
        history.agent("More?").user("Yes, continue.")
    last = history.facts.todo_lists[-1]
    assert [(todo.text, todo.status) for todo in last.todos] == [("Write", "done"), ("Ship", "pending")]
    assert not last.is_left_behind
    assert history.agent("More?").user("Shelve that.").facts.todo_lists[-1].is_left_behind


def statuses(history):
    return [request.status + " aside" * request.is_aside for request in history.facts.requests]


def test_a_request_is_open_until_a_reply_ends_its_turn():
    history = History().user("Migrate it.").agent("Looking.").run("ls").user("it's loaded", mid_turn=True).run("ls")
    assert statuses(history) == ["open", "open aside"]
    history.add(Kind.INJECTED, "stopped", outcome=Outcome.INTERRUPTED).user("continue")
    assert statuses(history) == ["open", "open aside", "open"]
    history.agent("Done.").user("Add a theme.").agent("I wi").add(Kind.INJECTED, "stop", outcome=Outcome.INTERRUPTED)
    assert statuses(history.user("No, a logo."))[2:] == ["answered", "superseded", "open"]


@pytest.mark.parametrize(
    ("reply", "prompt", "answers"),
    [
        ("Shall I push?", "yes please", True),
        ("Which one?", "option 2", True),
        ("続けますか？", "はい。", True),
        ("Shall I push?", "Add a theme.", False),
        ("Shall I push?", "ok, what is a rebase?", False),
        ("Pushed.", "yes", False),
    ],
)
def test_a_prompt_answers_a_reply_only_when_it_plainly_does(reply, prompt, answers):
    assert bool(History().user("Go.").agent(reply).user(prompt).facts.requests[-1].answers) == answers


def test_unseen_is_what_came_after_the_model_last_wrote():
    history = History().user("Go.").run("ls", "a").run("cat a", "b").add(Kind.NOTE, "mine").user("And?")
    assert [event.text for event in history.facts.unseen] == ["b", "And?"]


def test_a_prompt_after_a_turn_with_no_sign_of_a_break_supersedes_nothing():
    assert statuses(History().user("Mend it.").run("ls").user("Then test it.").agent("Done.")) == ["open", "answered"]


def test_a_result_that_is_logged_before_its_call_is_still_its_result():
    history = (
        in_shop()
        .add(Kind.RESULT, "updated", call_id="c")
        .add(Kind.CALL, "", call_id="c", act=Act.EDIT, paths=("a.py",))
    )
    assert (changed(history), history.facts.writes) == (["a.py"], [])


@pytest.mark.parametrize(
    ("line", "output", "branch"),
    [
        ("scripts/new-feature.sh", "Switched to a new branch 'fix'", "fix"),
        ("workbench start", "Switched to a new branch 'fix'", None),
        ("pytest", "Switched to a new branch 'fix'", "main"),
        ("cat notes", "Switched to a new branch 'fix'", "main"),
        ("git branch", "  main\n* fix", "fix"),
    ],
)
def test_a_branch_can_change_without_a_checkout_on_the_line(line, output, branch):
    stated = in_shop(branch="main").run(line, output).facts.mode.branch
    assert (stated and stated.value) == branch


def test_git_status_shows_what_is_staged_and_what_has_no_change_left():
    history = in_shop().edit(".config/a.toml").edit("b.py").run("echo > lib/new.py").edit("gone.py")
    history.run("git status -s | head -1", " M b.py")
    assert not any(change.clean_at for change in history.facts.changes)
    history.run("git status -s", "M  .config/a.toml\n M b.py\n?? lib/").commit("4be91c0", "A")
    found = [(bool(change.committed_by), bool(change.clean_at)) for change in history.facts.changes]
    assert found == [(True, False), (False, False), (False, False), (False, True)]
    assert "Edited, and not listed (committed, undone or ignored) by git status" in history.card().text


@pytest.mark.parametrize(
    ("line", "output", "seen"),
    [
        ("git log --oneline -2", "2222222 Theirs\n1111111 Old", True),
        ("git diff --stat HEAD~1 HEAD", " src/a.py | 2 +-", True),
        ("git log --oneline -2", "1111111 Old", False),
        ("git log --oneline other", "2222222 Theirs", False),
        ("git diff --stat HEAD", " src/a.py | 2 +-", False),
    ],
)
def test_a_commit_by_someone_else_may_have_taken_a_change(line, output, seen):
    history = in_shop().run("git log --oneline", "1111111 Old").edit("src/a.py").run(line, output)
    assert ("perhaps committed by someone else" in history.card().text) == seen


def test_the_card_does_not_hedge_where_the_log_is_plain():
    history = in_shop().commit("1111111", "A").edit("a.py").edit("/tmp/try.py").run("git checkout -- a.py")
    history.run("git pull -r && git push", "Successfully rebased\nTo x\n   2222222..3333333  main -> main")
    card = history.run("go build ./... 2>&1 | head").agent("Done.").card().text
    for words in ("then undone", "rewritten under a new hash", "then pushed", "in a temporary folder", '", no output'):
        assert words in card


def test_the_card_keeps_no_old_word_of_plan_mode_and_no_bare_ran_for_a_failing_script():
    history = in_shop().add(Kind.CALL, "x", "EnterPlanMode", "p").add(Kind.RESULT, "DO NOT edit.", "EnterPlanMode", "p")
    card = history.run("./evaluate", "RESULT: FAIL (0/1)\n" + "a line\n" * 200).agent("Done.").card().text
    assert ("DO NOT edit" in card, 'which printed "RESULT: FAIL' in card) == (False, True)


def test_a_commit_is_pushed_with_a_branch_that_was_made_from_it():
    history = in_shop().commit("4be91c0", "A").run("git checkout -b fix").run("git push -qu origin fix")
    assert history.facts.commits[0].pushed_with == "fix"
    assert history.run("git push -q origin main").facts.commits[0].pushed_with == ""


def test_what_fails_between_backticks_does_not_fail_the_post_around_it():
    output = "bash: line 1: watch: command not found\nhttps://example.com/issues/1#c2"
    facts = History().run('gh issue comment 1 --body "Drop `watch`"', output).facts
    assert (len(facts.posts), facts.failures) == (1, [])


@pytest.mark.parametrize(("line", "stale"), [("rm a.py", True), ("rm app", False), ("touch /other/a.py", False)])
def test_only_a_change_to_its_own_project_outdates_a_check(line, stale):
    facts = in_shop().run("cd api && pytest").run(line).facts
    assert is_edited_since(facts.checks[0], facts.changes, "/shop") == stale


def test_the_card_claims_less_of_what_the_work_has_moved_on_from():
    history = in_shop().step("serve", "", {"outcome": Outcome.RUNNING, "job": "j1"}, act=Act.RUN, command="serve")
    card = history.run("./sync", "Error: locked", failed=True).agent("Hm.").card().text
    assert ('"./sync" failed:' in card, "may have ended" in card) == (True, False)
    for number in range(20):
        history.run(f"cat {number}")
    card = history.agent("Done.").card().text
    assert ("failed at the time" in card, "may have ended" in card) == (True, True)


@pytest.mark.parametrize("line", ['Add-Content a.txt -Value "`nx"; git commit --amend --no-edit', "./redo.sh"])
def test_a_commit_that_was_replaced_is_not_sent_by_a_later_push(line):
    history = in_shop().commit("aaa1111", "Start").run("git push", "error: failed to push", failed=True)
    history.run(line, "[main bbb2222] Start").run("git push", "To host\n   0000000..bbb2222  main -> main")
    first = history.facts.commits[0]
    assert (first.pushed_by, first.undone_by.call.text) == (None, line)


def test_a_file_is_edited_and_committed_on_one_line_of_powershell():
    line = 'Add-Content -Path a.txt -Value "`nx"; git add a.txt; git commit -m Add'
    [change] = in_shop().run(line, "[main bbb2222] Add\n 1 file changed").facts.changes
    assert change.committed_by.sha == "bbb2222"


@pytest.mark.parametrize(("shown", "folder"), [("/mall", "/mall"), ("/private/shop", "/shop"), ("/shop/a", "/shop")])
def test_pwd_corrects_the_folder(shown, folder):
    assert in_shop().run("pwd", shown).facts.mode.folder.value == folder


@pytest.mark.parametrize(("mover", "folders"), [("a", ["/shop", "/shop/cli"]), ("b", ["/shop", "/shop"])])
def test_of_commands_sent_together_each_begins_where_the_last_ended(mover, folders):
    history = in_shop()
    for name in "ab":
        command = "cd cli && pytest" if name == mover else "pytest"
        history.add(Kind.CALL, command, "Bash", name, act=Act.RUN, command=command)
    for name in "ab":
        history.add(Kind.RESULT, "ok", "Bash", name, mode=ModeChange(folder="/shop/cli") if name == mover else None)
    assert [action.folder for action in history.facts.actions] == folders


def test_edits_after_the_folder_has_changed_outdate_a_pass():
    history = in_shop().run("pytest", "1 passed in 0.1s").user("Go on.", mode=ModeChange(folder="/mall"))
    assert "passed (before later edits)" in history.edit("/mall/a.py").card().text


@pytest.mark.parametrize(("later", "remade"), [("make build", False), ("python write.py notes.md", True)])
def test_a_removed_source_file_is_in_doubt_only_if_a_later_call_names_it(later, remade):
    assert ("perhaps made again" in in_shop().run("rm notes.md").run(later).card().text) == remade
