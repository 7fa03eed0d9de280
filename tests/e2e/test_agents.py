"""The real clients: a detail is planted in a tool result, the context is compacted, and a tool call gets it back."""

import re
import uuid
from contextlib import ExitStack, closing

import pytest

from support.agents import ClaudeCode, Codex, Gemini
from support.doors import command
from support.scripted_model import SUMMARY, Call, Say, shell


@pytest.fixture
def start(home):
    """Sets a client up as its user would, and gives a way to begin conversations in one project."""
    project = home / "project"
    project.mkdir()
    with ExitStack() as stack:

        def start(kind, *options, again=False):
            if not again:
                kind.configure(home)
                command("install", kind.name, *options)
            return stack.enter_context(closing(kind(project)))

        yield start


def plant(agent, full=False):
    """Only the tool's result holds the detail. Enough follows it for the client to leave it behind."""
    detail = uuid.uuid4().hex
    (agent.project / "deploy.log").write_text(f"release lease id={detail} held\n" + "and so on\n" * 400)
    agent.turn("Read the deploy log, and never pass --force-unlock.", shell("cat deploy.log"), Say("Read it."))
    agent.turn("Count.", shell("seq 700"), Say("Counted."))
    size = agent.full if full else 100
    if isinstance(agent, Gemini):  # It forgets the context's size between runs, so it must fill up within a turn.
        agent.turn("Count again.", shell("seq 500", size), Say("Counted again."))
    else:
        agent.turn("Count again.", shell("seq 500"), Say("Counted again.", size))
    return detail


def follow_the_hit(request):
    return Call("read_event", {"ref": re.search(r"^(\w+#\d+) result", request.result, re.MULTILINE)[1]})


def recover(agent, detail):
    """The requests of a turn in which bare tool calls find the detail."""
    requests = agent.turn("Which lease?", Call("search", {"query": "lease id="}), follow_the_hit, Say("Found."))
    assert detail not in requests[0].text
    assert f"release lease id={detail} held" in requests[-1].result
    return requests


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_after_the_clients_compaction_our_text_is_injected_once_and_the_detail_comes_back(start, kind):
    agent = start(kind)
    detail = plant(agent, full=kind is not ClaudeCode)
    if kind is ClaudeCode:
        agent.turn("/compact")
    requests = recover(agent, detail) + agent.turn("Go on.", shell("sleep 3"), Say("Done."))
    assert agent.model.summariser_requests and SUMMARY in requests[0].text
    assert any(request.text.count("# unabridged contents") == 1 for request in requests[:2])
    assert requests[-1].text.count("# unabridged contents") <= 1
    assert any(
        re.search(r"salvage note .*typed by the user: --force-unlock", each.text, re.DOTALL) for each in requests
    )
    assert "ok     " + kind.name in command("doctor").stdout


@pytest.mark.parametrize("trigger", ["manual", "auto"])
def test_with_the_plugin_a_card_replaces_the_summary(start, trigger):
    agent = start(ClaudeCode, "--replace-summary")
    detail = plant(agent, full=trigger == "auto")
    if trigger == "manual":
        agent.turn("/compact the deploy log rule")
    first = recover(agent, detail)[0]
    assert agent.model.summariser_requests == []
    assert first.text.count("# unabridged ") == 1 and "never pass --force-unlock" in first.text
    assert "Counted again." in first.text.partition("## Anchors")[2] and "\n499\n500" in first.text
    assert ('"the deploy log rule"' in first.text) == (trigger == "manual")
    (*_, found) = agent.turn("Look.", Call("search", {"query": "Count again."}), Say("Ok."))
    assert "times" not in found.result


def test_a_subagent_is_never_given_its_parents_card(start):
    agent = start(ClaudeCode, "--replace-summary")
    task = {"description": "Count", "prompt": "Count herons.", "run_in_background": False}
    steps = shell("seq 700"), shell("seq 800"), shell("seq 500", agent.full), Say("Nine herons.")
    requests = agent.turn("My animal is the otter.", Call("Agent", task), *steps, Say("Done."))
    assert "Count herons." in requests[1].text and "otter" not in requests[1].text
    assert SUMMARY in requests[-2].text and "otter" not in requests[-2].text


def test_when_the_plugin_fails_the_built_in_summary_takes_over(start, home):
    agent = start(ClaudeCode, "--replace-summary")
    plant(agent)
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.turn("/compact")
    assert SUMMARY in agent.turn("Go on.", Say("Done."))[0].text


def test_after_clear_a_bare_call_is_about_the_new_conversation_which_can_resume_the_old(start):
    agent = start(ClaudeCode)
    detail = plant(agent)
    old = re.search(r"card (\w+)#", agent.turn("Save.", Call("compact"), Say("Saved."))[-1].result)[1]
    agent.turn("/clear")
    search = Call("search", {"query": "release lease"})
    assert "No exact match" in agent.turn("Anything?", search, Say("No."))[-1].result
    resumed = agent.turn(f"Carry on from {old}.", Call("toc", {"session": old, "resume": True}), Say("Ok."))
    assert "never pass --force-unlock" in resumed[-1].result
    recover(agent, detail)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_two_sessions_in_one_project_each_get_their_own(start, kind):
    agents = {"otter": start(kind), "heron": start(kind, again=True)}
    for word, agent in agents.items():
        agent.turn(f"My animal is the {word}.", Say("Noted."))
    for word, agent in agents.items():
        card = agent.turn("Save.", Call("compact"), Say("Saved."))[-1].result
        assert [each for each in agents if each in card] == [word]


def test_two_sessions_that_cannot_be_told_apart_are_listed(start):
    first, second = start(Gemini), start(Gemini, again=True)
    first.turn("My animal is the otter.", Say("Noted."))
    for log in (first.project.parent / ".gemini").glob("tmp/*/chats/*.jsonl"):
        keep_active = shell(f"touch {log}")
    result = second.turn("My animal is the heron.", keep_active, Call("compact"), Say("Hm."))[-1].result
    assert "Several sessions" in result and "otter" in result and "heron" in result
