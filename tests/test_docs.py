import re
import subprocess
import sys

from support.doors import EXAMPLE, ROOT, command
from unabridged.settings import Settings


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
