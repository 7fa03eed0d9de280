"""DeepSeek Harness's web application, through the API that its page uses, with its default permissions."""

import json
import re
import subprocess
import time
import uuid
from urllib.request import Request, urlopen

from support import scenarios
from support.agents import PATIENCE, TOOLS, Agent, environment
from support.scenarios import plant
from support.scripted_model import Say, shell


class DeepSeekHarness(Agent):
    name = "dsh"
    full = 190_000
    window = 200_000
    host = None

    def begin(self):
        model = {"id": "claude-scripted", "contextWindow": self.window, "maxTokens": 4000}
        provider = {"api": "anthropic-messages", "baseURL": self.model.url, "apiKeyEnv": "MODEL_KEY", "models": [model]}
        patches = [
            {"id": "llm-pi-ai", "config": {"providers": {"scripted": provider}}},
            {"id": "agent-default-model", "config": {"provider": "scripted", "model": model["id"]}},
        ]
        (patch := self.project.parent / "model.yml").write_text(json.dumps(patches))
        words = [TOOLS / "dsh/node_modules/.bin/dsh", "--profile", "web", "--patch", patch, "--port", "0", "--no-open"]
        env = environment(MODEL_KEY="scripted")
        self.host = subprocess.Popen(words, cwd=self.project, env=env, stdout=subprocess.PIPE, text=True)
        self.url = next(found[0] for line in self.host.stdout if (found := re.search(r"http://127[\d.:]+", line)))
        self.session_id = self.post("session.create", cwd=str(self.project))["sessionId"]

    def post(self, method, **payload):
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": payload}
        request = Request(f"{self.url}/api/{method}", json.dumps(body).encode(), {"Content-Type": "application/json"})
        with urlopen(request, timeout=PATIENCE) as response:
            result = json.load(response)["result"]
        assert result["ok"], result
        return result["value"]

    def turns(self):
        events = [each["event"] for each in self.post("session.history", sessionId=self.session_id)["events"]]
        return [event["seq"] for event in events if event["type"] == "turn/end"][-1:]

    def send(self, prompt):
        if not self.host:
            self.begin()
        before, deadline = self.turns(), time.monotonic() + PATIENCE
        self.post("session.prompt", sessionId=self.session_id, mode="queue", content=[{"type": "text", "text": prompt}])
        while self.turns() == before:
            assert time.monotonic() < deadline, "the host hung"
            time.sleep(0.1)

    def compact(self):
        self.post("commands/execute", args={"agentId": self.session_id, "line": "/compact", "images": []})

    def close(self):
        if self.host:
            self.host.terminate()
            self.host.communicate(timeout=PATIENCE)
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    agent = start(DeepSeekHarness)
    scenarios.check_three_cards_in_a_row(agent)
    scenarios.check_the_log_is_understood(agent)


def test_in_mid_turn_an_unseen_result_is_kept_and_no_thinking_block(start):
    agent = start(DeepSeekHarness)
    agent.model.thinks = True
    agent.window, agent.full = 20_000, 19_000  # It keeps a sixth of the window, and compacts only what is older.
    agent.turn("Count far.", shell("seq 1700"), shell("seq 1800"), Say("Counted far."))
    scenarios.check_an_unseen_result_is_kept(agent, 300)  # It shortens a longer result itself, before it compacts.
    scenarios.check_only_new_thinking_is_sent(agent)


def test_when_we_fail_its_own_summary_takes_over(start, home):
    scenarios.check_own_summary_when_we_fail(start(DeepSeekHarness), home)


def test_where_its_summary_is_kept_the_reminder_comes_once(start):
    agent = start(DeepSeekHarness, "--keep-summary")
    detail = plant(agent)
    agent.compact()
    scenarios.check_reminder(agent, detail)
