"""pi, in its RPC mode. It asks no permission for any tool."""

import json

from support import scenarios
from support.agents import Agent, JsonLines, tool
from support.scenarios import RULE, next_request, plant
from support.scripted_model import Call, Say, shell


class Pi(Agent):
    name = "pi"
    full = 190_000
    host = None

    @staticmethod
    def configure(home):
        """It will not compact what fits in `keepRecentTokens`."""
        (home / ".pi/agent").mkdir(parents=True)
        (home / ".pi/agent/settings.json").write_text(json.dumps({"compaction": {"keepRecentTokens": 100}}))

    def begin(self):
        model = {"id": "claude-scripted", "reasoning": True, "contextWindow": 200_000, "maxTokens": 4000}
        provider = {"baseUrl": self.model.url, "api": "anthropic-messages", "apiKey": "scripted", "models": [model]}
        (self.project.parent / ".pi/agent/models.json").write_text(json.dumps({"providers": {"scripted": provider}}))
        words = [tool("pi"), "--mode", "rpc", "--model", "scripted/claude-scripted"]
        self.host = JsonLines(*words, cwd=self.project, PI_OFFLINE="1")

    def order(self, kind, **fields):
        if not self.host:
            self.begin()
        self.host.send({"type": kind, **fields})
        response = self.host.until(lambda line: line["type"] in ("response", "extension_error"))
        assert response.get("success"), response
        return response.get("data")

    def send(self, prompt):
        self.order("prompt", message=prompt)
        last = self.host.until(lambda line: line["type"] in ("agent_settled", "extension_error"))
        assert last["type"] == "agent_settled", last

    def compact(self, **fields):
        self.order("compact", **fields)

    def close(self):
        if self.host:
            self.host.close()
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    agent = start(Pi)
    scenarios.check_three_cards_in_a_row(agent)
    scenarios.check_the_log_is_understood(agent)


def test_in_mid_turn_an_unseen_result_is_kept_and_no_thinking_block(start):
    agent = start(Pi)
    agent.model.thinks = True
    scenarios.check_an_unseen_result_is_kept(agent)
    scenarios.check_only_new_thinking_is_sent(agent)


def test_when_we_fail_its_own_summary_takes_over(start, home):
    scenarios.check_own_summary_when_we_fail(start(Pi), home)


def test_a_fork_gets_a_card_without_the_later_turns_and_with_the_requirement(start):
    agent = start(Pi)
    plant(agent)
    agent.turn("Always paint it mauve.", Say("Painted."))
    agent.order("fork", entryId=agent.order("get_fork_messages")["messages"][-1]["entryId"])
    agent.compact(customInstructions="the deploy log rule")
    text = next_request(agent).text
    assert RULE in text and "the deploy log rule" in text and "mauve" not in text
    assert agent.model.summariser_requests == []


def test_where_its_summary_is_kept_the_reminder_comes_once(start):
    agent = start(Pi, "--keep-summary")
    detail = plant(agent)
    agent.compact()
    scenarios.check_reminder(agent, detail)


def test_a_new_session_names_the_one_before(start):
    agent = start(Pi)
    agent.turn("My animal is the otter.", shell("seq 3"), Say("Noted."))
    agent.order("new_session")
    text = next_request(agent).text
    assert "otter" not in text
    search = Call("search", {"query": "My animal", "session": text.partition('session="')[2].partition('"')[0]})
    assert "otter" in agent.turn("Which animal?", search, Say("That one."))[-1].result
