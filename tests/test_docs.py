import re
import subprocess
import sys

from support.doors import ROOT


def test_the_example_loop_stays_in_budget_and_finds_what_it_pruned():
    done = subprocess.run([sys.executable, ROOT / "docs" / "agent_loop.py"], capture_output=True, text=True, check=True)
    assert int(re.match(r"(\d+) tokens", done.stdout)[1]) <= 12_000
    assert "shard 2-77 has 698 rows" in done.stdout
