"""Each framework's real agent, with one added line, over 300 tool steps and a restart."""

import json
import subprocess
import sys

import pytest

from support.doors import ROOT
from support.scan import TRIGGER, changes_of_prefix, tokens


def run(framework, home, first, last):
    arguments = [sys.executable, "-m", "support.framework_agents", framework, home, str(first), str(last)]
    done = subprocess.run(arguments, capture_output=True, text=True, cwd=ROOT / "tests", check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("framework", ["langchain", "pydantic_ai", "openai_agents"])
async def test_a_long_run_stays_small_keeps_its_prefix_and_finds_an_early_detail(framework, home, library):
    before, after = run(framework, home, 1, 300), run(framework, home, 301, 330)
    requests = before["requests"] + after["requests"]
    assert before["answer"] == after["answer"] == "heron"
    assert max(map(tokens, requests)) <= TRIGGER
    assert after["kept"] > 2 * 330, "the framework's own history lost messages"
    compactions = (await library.probe("user-42")).compactions
    assert 10 <= changes_of_prefix(requests) == len(compactions) <= 30
    assert len(await library.sessions()) == 1
    hits = (await library.search("shard 7 row 7 ", "user-42")).hits
    assert [hit.count for hit in hits if hit.match == "exact"] == [1], "a step was archived twice"
