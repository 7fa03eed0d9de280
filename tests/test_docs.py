import re
import subprocess
import sys

from support.doors import EXAMPLE, ROOT, command
from support.logs import append
from unabridged.logs.formats import known
from unabridged.settings import Settings

ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def test_the_example_loop_stays_in_budget_and_finds_what_it_pruned():
    done = subprocess.run([sys.executable, ROOT / "docs" / "agent_loop.py"], capture_output=True, text=True, check=True)
    assert int(re.match(r"(\d+) tokens", done.stdout)[1]) <= 12_000
    assert "shard 2-77 has 698 rows" in done.stdout


def test_the_readme_shows_the_card_that_its_command_prints():
    assert command("compact", EXAMPLE, "--budget", 500).stdout in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_python_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tools.md").read_text(encoding="utf-8"), re.DOTALL)
    assert "Retry-After" in subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)


def test_every_link_leads_to_a_file_and_every_setting_is_documented():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    documented = re.findall(r"^\| `(\w+)`", (ROOT / "docs" / "settings.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(documented) == sorted(Settings.__struct_fields__)


def test_the_architecture_names_real_files_and_every_invariants_test():
    for path in re.findall(r"`(\w+/[a-z_/.]+)`", ARCHITECTURE.replace("`tools/list`", "")):
        assert (ROOT / path).exists() or (ROOT / "server" / "unabridged" / path).exists(), path
    tests = re.findall(r"def (test_\w+)", (ROOT / "tests" / "test_invariants.py").read_text(encoding="utf-8"))
    named = re.findall(r"^\| \d \|.*`(\w+)` \|$", ARCHITECTURE, re.MULTILINE)
    assert [test for words in named for test in tests if words in test] == tests


async def test_the_example_reader_reads_a_log_with_a_turn_taken_back(library, home, monkeypatch):
    example = {}
    exec(re.search(r"```python\n(.*?)```", ARCHITECTURE, re.DOTALL)[1], example)
    monkeypatch.setattr(known, "_READERS", [example["WrenReader"]])
    log = append(
        home / "wren.jsonl",
        {"type": "start", "wren_version": 1, "id": "w1", "cwd": "/shop"},
        {"type": "user", "text": "Mend billing."},
        {"type": "tool", "name": "bash", "input": {"command": "./migrate"}, "output": "Error: E_LOCKED", "exit": 1},
        {"type": "user", "text": "Use the walrus."},
        {"type": "undo", "turns": 1},
    )
    card = (await library.compact(await library.import_log(log))).text
    assert "Mend billing." in card and re.search(r'migrate" failed.*E_LOCKED', card)
    assert "walrus" not in card
