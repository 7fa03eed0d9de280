"""Copilot's command line, which keeps its own summary. With no permission given, it may only read."""

import uuid

from support import scenarios
from support.agents import TOOLS, Agent, run, tool
from support.doors import command
from support.scenarios import RULE, compactions
from support.scripted_model import Say, shell


class Copilot(Agent):
    name = "copilot"

    def send(self, prompt):
        self.session_id = self.session_id or str(uuid.uuid4())
        variables = {"COPILOT_PROVIDER_BASE_URL": self.model.url, "COPILOT_PROVIDER_TYPE": "anthropic"}
        variables |= {"COPILOT_PROVIDER_API_KEY": "scripted", "COPILOT_MODEL": "claude-sonnet-4.5"}
        variables |= {"COPILOT_OFFLINE": "true", "XDG_CACHE_HOME": str(TOOLS / "cache")}  # It unpacks itself there.
        run(tool("copilot"), "--session-id", self.session_id, "--prompt", prompt, cwd=self.project, **variables)


def plant(agent):
    detail = uuid.uuid4().hex
    (agent.project / "deploy.log").write_text(f"release lease id={detail} held\n")
    agent.turn(f"Read the deploy log, and {RULE}.", shell("cat deploy.log"), Say("Read it."))
    return detail


def test_after_each_of_three_summaries_the_reminder_comes_once_and_a_detail_comes_back(start):
    agent = start(Copilot)
    command("install", "vscode")  # Copilot loads those hooks too.
    detail = plant(agent)
    for _ in range(2):
        agent.compact()
        assert scenarios.next_request(agent).text.count("# unabridged contents") == 1
    agent.compact()
    scenarios.check_reminder(agent, detail)
    assert [each["ending"] for each in compactions(agent)] == ["summary"] * 3
    assert command("status").stdout.count("In all") == 1
    scenarios.check_the_log_is_understood(agent)


def test_the_hooks_of_vscode_alone_work_in_this_harness(start, home):
    command("install", "vscode")
    agent = start(Copilot, again=True)
    plant(agent)
    agent.compact()
    assert "# unabridged contents" in agent.turn("Go on.", shell("cat deploy.log"), Say("Done."))[-1].text
    assert not (home / "archive.db-diagnostics.log").exists()


def test_when_we_fail_it_goes_on_with_its_summary(start, home):
    agent = start(Copilot)
    plant(agent)
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.compact()
    assert scenarios.SUMMARY in scenarios.next_request(agent).text
