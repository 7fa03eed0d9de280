"""Claude Code, with no permission but those that `install` gives."""

import json
import re
import time
import uuid

import pytest

from support import scenarios
from support.agents import PATIENCE, Agent, JsonLines, tool
from support.scenarios import RULE, compactions, next_request, plant, recover
from support.scripted_model import Call, Say, shell
from unabridged.clients.parts import READING_TOOLS


class ClaudeCode(Agent):
    name = "claude-code"
    full = 990_000
    host = None
    options = ()

    def launch(self):
        variables = {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "scripted", "MCP_TIMEOUT": "120000"}
        variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        words = [tool("claude"), "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        self.host = JsonLines(*words, *self.options, cwd=self.project, **variables)

    def await_server(self):
        """A real model calls no tool before it is offered one. A script would."""
        self.ask_until(lambda reply: [each["status"] for each in reply["mcpServers"]] == ["connected"], "mcp_status")

    def send(self, prompt):
        if not self.host:
            self.launch()
        if any(isinstance(step, Call) and step.tool in READING_TOOLS for step in self.model.script):
            self.await_server()
        self.last_prompt = str(uuid.uuid4())
        self.host.send({"type": "user", "uuid": self.last_prompt, "message": {"role": "user", "content": prompt}})
        result = self.host.until(lambda line: line["type"] == "result")
        assert not result["is_error"] and not result["permission_denials"], result
        self.session_id = result["session_id"]

    def ask_until(self, is_done, subtype, **fields):
        deadline, request = time.monotonic() + PATIENCE, {"subtype": subtype, **fields}
        while True:
            self.host.send({"type": "control_request", "request_id": str(uuid.uuid4()), "request": request})
            reply = self.host.until(lambda line: line["type"] == "control_response")["response"]["response"]
            if is_done(reply):
                return
            assert time.monotonic() < deadline, reply
            time.sleep(0.1)

    def rewind(self, prompt):
        """What /rewind does. It is refused for a moment after a turn's result."""
        self.ask_until(lambda reply: reply["rewound"], "rewind_conversation", target_message_uuid=prompt)

    def restart(self, *options):
        self.quit()
        self.options = ("--resume", self.session_id, *options)

    def quit(self):
        if self.host:
            self.host.close()
            self.host = None

    def close(self):
        self.quit()
        super().close()


def test_three_compactions_in_a_row_give_cards_and_a_detail_comes_back(start):
    agent = start(ClaudeCode)
    agent.launch()
    agent.await_server()
    scenarios.check_three_cards_in_a_row(agent)
    tools = {each["name"] for each in agent.model.requests[0].body["tools"] if not each.get("defer_loading")}
    assert {"mcp__unabridged__search", "mcp__unabridged__read_event"} <= tools


def test_recent_turns_stay_and_the_requirement_is_on_the_card(start):
    agent = start(ClaudeCode)
    plant(agent)
    agent.turn("/compact the deploy log rule")
    first, *_, found = agent.turn("Look.", Call("search", {"query": "Count again."}), Say("Ok."))
    assert "the deploy log rule" in first.text.partition("## Anchors")[0]
    assert "Counted again." in first.text.partition("## Anchors")[2] and "\n499\n500" in first.text
    assert "times" not in found.result


def test_in_mid_turn_an_unseen_result_is_kept(start):
    scenarios.check_an_unseen_result_is_kept(start(ClaudeCode))


def test_a_prompt_that_sets_off_the_compaction_is_kept_with_its_large_history(start):
    agent = start(ClaudeCode)
    (agent.project / "ledger.txt").write_text("a line of the ledger\n" * 1200)
    agent.turn("Check the ledger.", *(shell("cat ledger.txt") for _ in range(30)), Say("Checked.", agent.full))
    text = agent.turn("Now the herons.", Say("Done."))[0].text
    assert "Now the herons." in text.partition("## Anchors")[2] and text.count("a line of the ledger") < 2400
    assert agent.model.summariser_requests == []


def test_no_thinking_block_outlives_its_prefix(start):
    agent = start(ClaudeCode)
    agent.model.thinks = True
    agent.turn("Count.", shell("seq 5"), Say("Counted."))
    before, after = agent.turn("Again.", shell("seq 7", agent.full), Say("Counted again."))
    assert '"signature"' in json.dumps(before.history)
    assert "# unabridged card" in after.text and after.result.endswith("7")
    assert '"signature"' not in json.dumps(after.history)


def test_it_needs_no_mcp_server_even_straight_after_resume(start, home):
    agent = start(ClaudeCode)
    plant(agent)
    agent.restart("--strict-mcp-config")
    agent.compact()
    assert RULE in next_request(agent).text and agent.model.summariser_requests == []


def test_when_we_fail_its_own_summary_takes_over(start, home):
    scenarios.check_own_summary_when_we_fail(start(ClaudeCode), home)


def test_a_fallback_is_recorded_though_the_plugin_never_reached_us(start, home):
    agent = start(ClaudeCode)
    plugin = home / ".claude/skills/unabridged/hooks/compact.js"
    plugin.write_text(re.sub("const HOOK = .*", 'const HOOK = ["/gone/python"];', plugin.read_text()))
    plant(agent)
    agent.compact()
    assert [each["ending"] for each in compactions(agent)] == ["fallback"]


def test_the_plan_and_the_skills_in_use_are_handed_on_as_by_its_own_compaction(start):
    agent = start(ClaudeCode)
    agent.options = ("--permission-mode", "plan")
    skill, steps = agent.project / ".claude/skills/tidy/SKILL.md", [f"Shelf {n} holds jars." for n in range(300)]
    skill.parent.mkdir(parents=True)
    skill.write_text("\n".join(["---", "description: Tidies.", "---", *steps]))
    first = agent.turn("Plan it.", Call("Skill", {"skill": "tidy"}), Say("Planning."))[0]
    plan = re.search(r"/\S+/plans/\S+\.md", first.text)[0]
    agent.turn("Write it.", Call("Write", {"file_path": plan, "content": "First, the pantry."}), Say("Written."))
    plant(agent)
    for _ in range(2):
        agent.compact()
        text = next_request(agent).text
        assert "> First, the pantry." in text and "Plan mode is active" in text
        assert all(f"> {step}" in text for step in steps)


@pytest.mark.parametrize("mode", ["--replace-summary", "--keep-summary"])
def test_a_subagent_is_told_of_its_own_work_and_not_its_parents(start, mode):
    agent = start(ClaudeCode, mode)
    task = {"description": "Count", "prompt": "Count herons.", "run_in_background": False}
    steps = shell("seq 700"), shell("seq 800"), shell("seq 500", agent.full), Say("Nine herons.")
    compacted = agent.turn("My animal is the otter.", Call("Agent", task), *steps, Say("Done."))[-2].text
    assert "otter" not in compacted
    if mode == "--replace-summary":
        assert "Count herons." in compacted.partition("# unabridged card")[2] and not agent.model.summariser_requests


@pytest.mark.parametrize("goes_on", [False, True])
def test_what_was_rewound_does_not_come_back(start, goes_on):
    agent = start(ClaudeCode)
    plant(agent)
    agent.turn("Use Redis, and never use SQLite.", Say("Redis it is."))
    agent.rewind(agent.last_prompt)
    if goes_on:
        agent.turn("Use flat files.", Say("Files it is."))
    for _ in range(2):
        agent.compact()
        text = next_request(agent).text
        assert "# unabridged card" in text and RULE in text and "Redis" not in text


def test_a_turn_that_a_resume_left_out_does_not_come_back(start, home):
    """Here only the plugin's messages show that the conversation turned back. The log does not."""
    agent = start(ClaudeCode)
    plant(agent)
    agent.turn("Use Redis, and never use SQLite.", Say("Redis it is."))
    agent.quit()
    records = map(json.loads, next(home.glob(".claude/projects/*/*.jsonl")).read_text().splitlines())
    kept = [record["uuid"] for record in records if record["type"] == "assistant"][-2]
    for options in (["--fork-session"], []):
        original = agent.session_id
        agent.restart("--resume-session-at", kept, *options)
        agent.compact()
        text = next_request(agent).text
        assert "# unabridged card" in text and RULE in text and "Redis" not in text
        agent.session_id = original


@pytest.mark.parametrize("is_compacted", [False, True])
def test_a_fork_keeps_its_task(start, is_compacted):
    agent = start(ClaudeCode)
    detail = plant(agent)
    if is_compacted:
        agent.compact()
        next_request(agent)
    agent.restart("--fork-session")
    for _ in range(2):
        agent.compact()
        assert RULE in next_request(agent).text
    recover(agent, detail)
    assert agent.model.summariser_requests == []


def test_where_the_summary_is_kept_the_reminder_comes_once(start):
    agent = start(ClaudeCode, "--keep-summary")
    detail = plant(agent)
    agent.compact()
    scenarios.check_reminder(agent, detail)


def test_after_clear_the_old_conversation_is_named_and_can_be_resumed(start):
    agent = start(ClaudeCode)
    detail = plant(agent)
    agent.turn("/clear")
    first, last = agent.turn("Anything?", Call("search", {"query": "release lease"}), Say("No."))
    assert "No exact match" in last.result and RULE not in first.text
    old = re.search(r'before /clear .*session="(\w+)"', first.text)[1]
    resumed = agent.turn(f"Carry on from {old}.", Call("toc", {"session": old, "resume": True}), Say("Ok."))
    assert RULE in resumed[-1].result
    recover(agent, detail)


def test_two_sessions_in_one_project_each_get_their_own(start):
    scenarios.check_two_sessions_each_get_their_own(start(ClaudeCode), start(ClaudeCode, again=True))
