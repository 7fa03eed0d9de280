"""OpenClaw's gateway, through its OpenAI-compatible endpoint, with its default permissions."""

import json
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import Request, urlopen

import pytest

from support import scenarios
from support.agents import PATIENCE, TOOLS, Agent, environment, run, tool
from support.scenarios import RULE, compactions, next_request
from support.scripted_model import SUMMARY, Call, Overflow, Say, shell

pytestmark = pytest.mark.timeout(1800)  # On a busy machine its start alone takes minutes.

# They only slow each turn.
UNUSED_PLUGINS = "browser canvas cua-computer device-pair file-transfer geolocation github linux-node talk-voice xai"
TOKEN = "scripted-gateway-token"


class OpenClaw(Agent):
    name = "openclaw"
    host = None
    key = "agent:main:main"

    @staticmethod
    def configure(home):
        """It will not compact what fits in `keepRecentTokens`, and its memory flush would take a step of the script."""
        model = {"id": "claude-scripted", "name": "Scripted", "reasoning": True, "contextWindow": 200_000}
        provider = {"baseUrl": "${MODEL_URL}", "api": "anthropic-messages", "apiKey": "scripted", "models": [model]}
        defaults = {"model": {"primary": "scripted/claude-scripted"}, "workspace": str(home / "project")}
        defaults |= {"skipBootstrap": True, "heartbeat": {"every": "0m"}}
        defaults["compaction"] = {"keepRecentTokens": 100, "memoryFlush": {"enabled": False}}
        defaults["compaction"]["qualityGuard"] = {"enabled": False}  # The scripted summary would not pass it.
        gateway = {
            "mode": "local",
            "bind": "loopback",
            "auth": {"token": TOKEN},
            "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
        }
        config = {"models": {"providers": {"scripted": provider}}, "agents": {"defaults": defaults}, "gateway": gateway}
        config["logging"] = {"file": str(home / "openclaw.log")}
        config["tools"] = {"profile": "coding"}  # As its onboarding sets it.
        config["plugins"] = {"deny": UNUSED_PLUGINS.split(), "slots": {"memory": "none"}}
        (home / ".openclaw").mkdir()
        (home / ".openclaw/openclaw.json").write_text(json.dumps(config, indent=2))

    def begin(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.variables = {"MODEL_URL": self.model.url, "OPENCLAW_GATEWAY_PORT": str(port), "OPENCLAW_NO_RESPAWN": "1"}
        self.variables["NODE_COMPILE_CACHE"] = str(TOOLS / "cache" / "node")
        log, deadline = self.project.parent / "gateway.log", time.monotonic() + 4 * PATIENCE
        while not self.has_started(log, deadline):
            # It gives one of its threads five seconds to start, which a busy machine can miss.
            assert "lease heartbeat" in log.read_text() and time.monotonic() < deadline, log.read_text()

    def has_started(self, log, deadline):
        words, env = [tool("openclaw"), "gateway", "run"], environment(**self.variables)
        with log.open("w") as output:
            self.host = subprocess.Popen(words, cwd=self.project.parent, env=env, stdout=output, stderr=output)
        while self.host.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), urlopen(f"{self.url}/readyz", timeout=PATIENCE):
                return True
            time.sleep(0.3)
        return False

    def send(self, prompt):
        if not self.host:
            self.begin()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
        headers["x-openclaw-session-key"] = self.key
        body = json.dumps({"model": "openclaw", "messages": [{"role": "user", "content": prompt}]}).encode()
        urlopen(Request(f"{self.url}/v1/chat/completions", body, headers), timeout=PATIENCE).close()

    def compact(self):
        run(tool("openclaw"), "sessions", "compact", self.key, "--timeout", str(PATIENCE * 1000), **self.variables)

    def close(self):
        if self.host:
            self.host.terminate()
            self.host.wait(PATIENCE)
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    agent = start(OpenClaw)
    scenarios.check_three_cards_in_a_row(agent)
    scenarios.check_the_log_is_understood(agent)
    agent.key = "agent:main:another"
    found = agent.turn("My animal is the heron.", Call("search", {"query": "deploy log"}), Say("None."))[-1].result
    assert "No exact match" in found and "force-unlock" not in found


def test_an_overflow_keeps_the_unseen_result_and_when_we_fail_its_own_summary_takes_over(start, home):
    agent = start(OpenClaw)
    agent.model.thinks = True
    lines = [f"line {number} of the ledger" for number in range(600)]
    (agent.project / "ledger.txt").write_text("\n".join(lines))
    agent.turn(f"Count, and {RULE}.", shell("seq 700"), Say("Counted."))
    text = agent.turn("Check the ledger.", shell("cat ledger.txt"), Overflow(), Say("Checked."))[-1].text
    assert "# unabridged card" in text and "Go on with the work" in text and all(line in text for line in lines)
    assert agent.model.summariser_requests == []
    scenarios.check_only_new_thinking_is_sent(agent)

    agent.turn("Count on.", shell("seq 300"), Say("Counted on."))
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.compact()
    assert SUMMARY in next_request(agent).text
    endings = [(each["ending"], "archive" in each["cause"]) for each in compactions(agent)]
    assert endings == [("card", False), ("fallback", True)]


def test_where_its_summary_is_kept_the_reminder_comes_with_the_next_prompt(start):
    agent = start(OpenClaw, "--keep-summary")
    agent.turn(f"Count, and {RULE}.", shell("seq 700"), Say("Counted."))
    agent.turn("Count on.", shell("seq 300"), Say("Counted on."))
    agent.compact()
    text = next_request(agent).text
    assert SUMMARY in text and text.count("# unabridged contents") == 1
    assert [each["ending"] for each in compactions(agent)] == ["summary"]
