import random

import pytest

from support.history import History
from unabridged.facts.command_lines import read_command_line
from unabridged.facts.quoting import quoted_command


def commands(line):
    return read_command_line(line).commands


@pytest.mark.parametrize(
    ("line", "verbs"),
    [
        ("cd app && CI=1 timeout 60 npm test 2>&1 | tail -5", ["cd app", "npm test", "tail"]),
        ('echo "git push; git commit"', ["echo git push; git commit"]),
        ("cat > a.sh <<'EOF'\ngit push\nEOF\ngit -C repo add a.sh", ["cat", "git add"]),
        ("# git push\nbash -lc 'make lint'", ["make lint"]),
        ('git commit -m "$(cat <<\'EOF\'\nSay "hi"; git push\nEOF\n)"', ["git commit"]),
        ("python - <<'E' 2>&1 | tail; make x\nrm a\nE", ["python", "tail", "make x"]),
        ("sudo -u me env A=1 uv run --with x python -m pytest t", ["pytest t"]),
        ("for f in a b; do (cd $f; make); done", ["cd $f", "make"]),
        ("publish() { git push; }; echo 'déjà {𱡀'", ["echo déjà {𱡀"]),
        (r".venv\Scripts\pytest.exe t; & 'C:\Program Files\Git\git.exe' status", ["pytest t", "git status"]),
        ('powershell -NoProfile -Command "Set-Location app; npm.cmd test"', ["set-location app", "npm test"]),
        ("cmd /c gradlew.bat build", ["gradlew build"]),
    ],
)
def test_only_commands_that_ran_are_read_from_a_line(line, verbs):
    assert [command.verb for command in commands(line)] == verbs


@pytest.mark.parametrize(
    ("line", "proved"),
    [
        ("a && b", "ab"),
        ("a; b", "b"),
        ("a | b", "b"),
        ("a && b 2>&1 | c && d > f", "acd"),
        ("a || b", ""),
        ("a || b && c", "c"),
        ("! a", ""),
        ("a &", ""),
        ("(a; b) && c", "bc"),
        ("(a && b) | c", "c"),
        ("set -o pipefail; a | b", "ab"),
        ("set -e\na\nb && c\nd", "ad"),
        ("if a; then b; fi", ""),
        ("a || exit 0; b", ""),
        ("b $(a)", "b"),
    ],
)
def test_a_clean_exit_speaks_only_for_some_commands(line, proved):
    assert "".join(each.program for each in commands(line) if each.success_proves and len(each.program) == 1) == proved


@pytest.mark.parametrize(
    ("effect", "lines"),
    [
        ("reads", ["sed -n 1p a", "grep a b 2>/dev/null", "git branch -a", "git stash list", "gh pr view 1"]),
        ("reads", ["find . -exec grep a {} +", "xargs cat", "Get-Content a 2>$null", "curl -s localhost"]),
        ("writes", ["sed -Ei.bak s/a/b/ f", "cat a > b", "xargs rm", "find . -delete", "tee a", "git stash"]),
        ("writes", ["ruff check --fix", "perl -0pi -e x f", "Remove-Item a", "find . -exec rm {} +"]),
        ("unknown", ["python a.py", "./go", "gh api x -f a=b", "git branch -D a", "curl -X POST x", "sort -o a b"]),
    ],
)
def test_a_command_reads_writes_or_is_unknown(effect, lines):
    assert {line: commands(line)[-1].effect for line in lines} == dict.fromkeys(lines, effect)


def test_a_cd_holds_until_its_subshell_ends():
    found = commands("cd a && (cd b; x); y; cd ../c; D=/d; git -C $D z")
    assert [each.folder for each in found if each.program in ("x", "y", "git")] == ["a/b", "a", "/d"]


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("cd api && TZ=UTC pytest -q | grep -v slow", "cd api && TZ=UTC pytest -q | grep -v slow"),
        ("cd api; sed -i s/a/b/ f; export A=1; pytest; ls", "cd api … export A=1; pytest …"),
        ("cat > t.py <<'E'\nsecret body\nE\npytest t.py", "… pytest t.py"),
    ],
)
def test_a_quoted_check_keeps_its_meaning_and_marks_each_cut(line, quoted):
    assert History().run(line, "1 passed in 1s").facts.checks[0].command == quoted


def test_a_quoted_command_names_a_folder_that_is_not_the_sessions():
    history = History()
    history.run("cd web").run("make <<E\nbody\nE").run("cd ..")
    assert quoted_command(history.facts.actions[1]) == "(in web) make <<E\n…\nE"


def test_no_line_is_too_odd_to_read():
    rng = random.Random(0)
    words = "git commit push add reset stash checkout worktree gh pr api pytest npm run cd sed -i rm mv env timeout"
    marks = "-m -C -- <<E E && || | ; & ( ) { } $( ` ' \" \\ > 2>&1 bash -c if fi A=1 $A é"
    pieces = [*words.split(), *marks.split(), "\n"]
    lines = [" ".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(3000)]
    history = History()
    for line in [*lines, "(" * 3000, "a && " * 3000 + "b", "x" * 300_000]:
        history.run(line, rng.choice(["", "fatal: no", "1 failed in 1s"]), failed=rng.random() < 0.3)
    assert all(isinstance(quoted_command(action), str) for action in history.facts.actions)
