"""OpenCode, through its own server, with its default permissions."""

import json
import re
import subprocess
from urllib.request import Request, urlopen

from support import scenarios
from support.agents import PATIENCE, Agent, environment, tool
from support.doors import command
from support.scenarios import RULE, compactions, next_request, plant
from support.scripted_model import SUMMARY, Call, Say, shell

MODEL = {"providerID": "scripted", "modelID": "claude-scripted"}


class OpenCode(Agent):
    name = "opencode"
    full = 199_000
    host = None

    def begin(self):
        models = {"claude-scripted": {"reasoning": True, "limit": {"context": 200_000, "output": 4000}}}
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "scripted"}
        provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": models}
        config = {"provider": {"scripted": provider}, "model": "scripted/claude-scripted", "autoupdate": False}
        # It tries to fetch a list of models, and a library for plugins that ours does not need.
        variables = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        env = environment(OPENCODE_CONFIG_CONTENT=json.dumps(config), **variables)
        words = [tool("opencode"), "serve", "--port", "0"]
        self.host = subprocess.Popen(words, cwd=self.project, env=env, stdout=subprocess.PIPE, text=True)
        self.url = next(found[0] for line in self.host.stdout if (found := re.search(r"http://127\S+", line)))

    def post(self, path, **body):
        if not self.host:
            self.begin()
        request = Request(self.url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        with urlopen(request, timeout=PATIENCE) as response:
            return json.load(response)

    def send(self, prompt):
        self.session_id = self.session_id or self.post("/session")["id"]
        reply = self.post(f"/session/{self.session_id}/message", parts=[{"type": "text", "text": prompt}])["info"]
        assert "error" not in reply, reply
        self.last_prompt = reply["parentID"]

    def compact(self):
        self.turn("Fill up.", Say("Full.", self.full))

    def summarise(self):
        """What /compact does."""
        self.post(f"/session/{self.session_id}/summarize", **MODEL)

    def quit(self):
        if self.host:
            self.host.kill()
            self.host.communicate()
            self.host = None

    def close(self):
        self.quit()
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    agent = start(OpenCode, "--replace-summary")
    scenarios.check_three_cards_in_a_row(agent)
    scenarios.check_the_log_is_understood(agent)


def test_in_mid_turn_an_unseen_result_is_kept_and_no_thinking_block(start):
    agent = start(OpenCode, "--replace-summary")
    agent.model.thinks = True
    scenarios.check_an_unseen_result_is_kept(agent)
    scenarios.check_only_new_thinking_is_sent(agent)


def test_one_card_serves_until_the_next_threshold_even_after_a_restart_and_goes_with_an_undo(start):
    agent = start(OpenCode, "--replace-summary")
    plant(agent)
    agent.turn("Always paint it mauve.", Say("Painted."))
    before_card = agent.last_prompt
    agent.compact()
    first = next_request(agent).text.replace("\nephemeral", "")
    agent.quit()
    assert "# unabridged card" in first and next_request(agent).text.replace("\nephemeral", "").startswith(first)
    agent.post(f"/session/{agent.session_id}/revert", messageID=before_card)
    assert "mauve" not in next_request(agent).text and len(compactions(agent)) == 1
    agent.compact()
    text = next_request(agent).text
    assert "# unabridged card" in text and RULE in text and "mauve" not in text


def test_when_we_fail_its_own_summary_takes_over(start, home):
    agent = start(OpenCode, "--replace-summary")
    plant(agent)
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.compact()
    assert SUMMARY in agent.turn("Go on.", shell("seq 3", agent.full), Say("Done."))[-1].text
    ((ending, cause),) = [(each["ending"], each["cause"]) for each in compactions(agent)]
    assert ending == "fallback" and "archive" in cause


def test_a_subagent_gets_its_own_card(start):
    agent = start(OpenCode, "--replace-summary")
    task = Call("task", {"description": "Count", "prompt": "Count herons.", "subagent_type": "general"})
    steps = shell("seq 700"), shell("seq 500", agent.full), Say("Nine herons.")
    *_, compacted, parent = agent.turn("My animal is the otter.", task, *steps, Say("Done."))
    assert "# unabridged card" in compacted.text and "Count herons." in compacted.text and "otter" not in compacted.text
    assert "# unabridged card" not in parent.text
    assert [bool(each["parent"]) for each in json.loads(command("import", "--json").stdout)["sessions"]].count(
        True
    ) == 1


def test_its_compact_command_summarises_from_the_card_and_is_recorded(start):
    agent = start(OpenCode, "--replace-summary")
    plant(agent)
    agent.compact()
    next_request(agent)
    agent.summarise()
    text = next_request(agent).text
    assert "# unabridged card" in agent.model.summariser_requests[0].text
    assert SUMMARY in text and "# unabridged card" not in text
    assert [(each["ending"], "/compact" in each["cause"]) for each in compactions(agent)][1:] == [("fallback", True)]


def test_by_default_its_summary_is_kept_and_the_reminder_comes_once(start):
    agent = start(OpenCode)
    detail = plant(agent)
    for _ in range(2):  # It keeps the newest 15,000 tokens or so beside its summary.
        agent.turn("Count far.", shell("seq 100000000000000000000000 100000000000000000001500"), Say("Counted far."))
    agent.summarise()
    scenarios.check_reminder(agent, detail)
