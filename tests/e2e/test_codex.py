"""Codex, through the app server that its own screens use. Its hooks are trusted the way /hooks does it."""

from contextlib import closing
from itertools import count
from pathlib import Path
from queue import Queue

import pytest

from support import scenarios
from support.agents import PATIENCE, Agent, JsonLines, tool
from support.doors import command
from support.scenarios import RULE, compactions, next_request, plant, recover
from support.scripted_model import SUMMARY, Call, Say, shell


class AppServer(JsonLines):
    def __init__(self, folder, url="http://127.0.0.1:9"):
        provider = f'model_providers.scripted={{name="scripted", base_url="{url}/v1", wire_api="responses"}}'
        super().__init__(tool("codex"), "app-server", "-c", provider, "-c", 'model_provider="scripted"', cwd=folder)
        self.ids = count()
        self.call("initialize", clientInfo={"name": "tests", "version": "1"}, capabilities={"experimentalApi": True})

    def call(self, method, **params):
        number = next(self.ids)
        self.send({"id": number, "method": method, "params": params})
        reply = self.until(lambda line: line.get("id") == number and "method" not in line)
        assert "result" in reply, reply
        return reply["result"]

    def end_of_turn(self):
        """A request from Codex would be for an approval, which nobody is here to give."""
        end = self.until(lambda line: line.get("method") == "turn/completed" or {"id", "method"} <= line.keys())
        assert end["params"].get("turn", {}).get("status") == "completed", end
        return end["params"]["turn"]["id"]


def trust_hooks():
    with closing(AppServer(Path.home())) as server:
        (listed,) = server.call("hooks/list", cwds=[str(Path.home())])["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
        server.call("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])


class Codex(Agent):
    name = "codex"
    full = 90_000
    host = None

    @staticmethod
    def configure(home):
        (home / ".codex").mkdir()
        (home / ".codex" / "config.toml").write_text(
            'model = "scripted"\nmodel_auto_compact_token_limit = 50000\ntool_output_token_limit = 10000\n'
            "check_for_update_on_startup = false\n\n"
            "[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n"
        )

    @classmethod
    def install(cls, *options):
        super().install()
        trust_hooks()
        super().install(*options)

    def send(self, prompt):
        if not self.host:
            self.host = AppServer(self.project, self.model.url)
            self.session_id = self.host.call("thread/start", cwd=str(self.project))["thread"]["id"]
        self.host.call("turn/start", threadId=self.session_id, input=[{"type": "text", "text": prompt}])
        self.last_turn = self.host.end_of_turn()

    def compact(self):
        self.host.call("thread/compact/start", threadId=self.session_id)
        self.host.end_of_turn()

    def revert(self, turn):
        self.host.call("thread/revert", threadId=self.session_id, beforeTurnId=turn)

    def fork(self):
        self.session_id = self.host.call("thread/fork", threadId=self.session_id)["thread"]["id"]

    def close(self):
        if self.host:
            self.host.close()
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    scenarios.check_three_cards_in_a_row(start(Codex, "--replace-summary"))


def test_in_mid_turn_an_unseen_result_is_kept(start):
    scenarios.check_an_unseen_result_is_kept(start(Codex, "--replace-summary"))


def test_a_subagent_that_is_left_with_an_empty_window_is_sent_on_with_its_own_card(start):
    agent, told = start(Codex, "--replace-summary"), Queue()

    def answer(request):
        """The parent and the subagent ask at the same time, so no script can give the order."""
        if "otter" in request.text:
            spawn = Call("spawn_agent", {"message": "Count herons."}, namespace="multi_agent_v1")
            return Say("Spawned.") if "agent_id" in request.text else spawn
        if "# unabridged card" in request.text:
            told.put(request.text)
            return Say("Nine herons.")
        return shell("seq 5", agent.full) if "Count herons." in request.text else Say("What is my task?")

    agent.model.answer = answer
    agent.turn("My animal is the otter.")
    assert "Count herons." in told.get(timeout=PATIENCE)


def test_until_the_hooks_are_trusted_it_keeps_its_summary(start, home):
    Codex.configure(home)
    refused = command("install", "codex", "--replace-summary", check=False)
    assert refused.returncode == 1 and "/hooks" in refused.stderr
    agent = start(Codex, again=True)
    plant(agent)
    agent.compact()
    assert SUMMARY in next_request(agent).text


def test_with_a_damaged_archive_the_card_is_made_from_the_log(start, home):
    agent = start(Codex, "--replace-summary")
    plant(agent)
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.compact()
    assert RULE in next_request(agent).text.partition("# unabridged card")[2]
    assert "archive" in compactions(agent)[0]["cause"]


@pytest.mark.parametrize("options", [[], ["--replace-summary"]], ids=["keep", "replace"])
def test_what_was_reverted_does_not_come_back(start, options):
    agent = start(Codex, *options)
    plant(agent)
    agent.turn("Use Redis, and never use SQLite.", Say("Redis it is."))
    taken_back = agent.last_turn
    agent.compact()  # So that the archive has seen the turn.
    assert "SQLite" in next_request(agent).text
    agent.revert(taken_back)
    agent.compact()
    ours = next_request(agent).text.partition("# unabridged ")[2]
    assert "--force-unlock" in ours and "Redis" not in ours and "SQLite" not in ours


def test_a_fork_keeps_its_task(start):
    agent = start(Codex, "--replace-summary")
    detail = plant(agent)
    agent.compact()
    next_request(agent)
    agent.fork()
    agent.compact()
    assert RULE in next_request(agent).text
    recover(agent, detail)


def test_by_default_the_summary_is_kept_and_the_reminder_comes_once(start):
    agent = start(Codex)
    detail = plant(agent)
    agent.compact()
    scenarios.check_reminder(agent, detail)


def test_two_sessions_in_one_project_each_get_their_own(start):
    scenarios.check_two_sessions_each_get_their_own(start(Codex), start(Codex, again=True))
