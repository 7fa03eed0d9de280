"""Gemini CLI, which keeps its own summary."""

import json

from support.agents import Agent, run, tool
from support.scenarios import check_reminder, plant
from support.scripted_model import Call, Say, shell


class Gemini(Agent):
    name = "gemini"
    full = 900_000
    options = ("--allowed-tools", "run_shell_command")  # Unattended, it has no shell otherwise.

    @staticmethod
    def configure(home):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini" / "settings.json").write_text(json.dumps(settings, indent=2))

    def send(self, prompt):
        variables = {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "scripted"}
        resume = ["--resume", self.session_id] if self.session_id else []
        command = [tool("gemini"), "--model", "gemini-2.5-flash", *self.options, "--output-format", "json", *resume]
        output = run(*command, "--prompt", prompt, cwd=self.project, GEMINI_CLI_TRUST_WORKSPACE="true", **variables)
        self.session_id = json.loads(output)["session_id"]


def test_after_its_summary_the_reminder_comes_once_and_a_detail_comes_back(start):
    agent = start(Gemini)
    detail = plant(agent)
    # It forgets the context's size between runs, so it must fill up within a turn.
    agent.turn("Count on.", shell("seq 400", agent.full), Say("Counted on."))
    check_reminder(agent, detail)


def test_two_sessions_that_cannot_be_told_apart_are_listed(start):
    first, second = start(Gemini), start(Gemini, again=True)
    first.turn("My animal is the otter.", Say("Noted."))
    for log in (first.project.parent / ".gemini").glob("tmp/*/chats/*.jsonl"):
        keep_active = shell(f"touch {log}")
    result = second.turn("My animal is the heron.", keep_active, Call("toc"), Say("Hm."))[-1].result
    assert "Several sessions" in result and "otter" in result and "heron" in result
