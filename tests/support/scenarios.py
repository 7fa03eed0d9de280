"""What every host must pass. A detail is planted in a tool's result, the host compacts, and our tools get it back."""

import json
import re
import uuid

from support.doors import command
from support.scripted_model import SUMMARY, Call, Say, shell

RULE = "never pass --force-unlock"


def plant(agent):
    """Only the tool's result holds the detail. Enough follows it for the host to leave it behind."""
    detail = uuid.uuid4().hex
    filler = "and so on\n" * 200
    (agent.project / "deploy.log").write_text(f"{filler}release lease id={detail} held\n{filler}")
    agent.turn(f"Read the deploy log, and {RULE}.", shell("cat deploy.log"), Say("Read it."))
    agent.turn("Count.", shell("seq 700"), Say("Counted."))
    agent.turn("Count again.", shell("seq 500"), Say("Counted again."))
    return detail


def follow_the_hit(request):
    hit = re.search(r"^(\w*#\d+) result", request.result, re.MULTILINE)
    return Call("read_event", {"ref": hit[1], "find": "lease id="}) if hit else Say("No hit.")


def recover(agent, detail, **arguments):
    """The requests of a turn in which tool calls find the detail."""
    search = Call("search", {"query": "lease id=", **arguments})
    requests = agent.turn("Which lease?", search, follow_the_hit, Say("Found."))
    assert f"release lease id={detail} held" not in requests[0].text
    assert f"release lease id={detail} held" in requests[-1].result
    assert requests[-1].result != requests[-2].result, "the hit was not read"
    return requests


def next_request(agent):
    return agent.turn("Go on.", Say("Done."))[0]


def compactions(agent):
    """What `status` has on record for the host, oldest first."""
    hosts = json.loads(command("status", "--json").stdout)["hosts"]
    return next(host["latest"] for host in hosts if host["host"] == agent.name)[::-1]


def check_three_cards_in_a_row(agent):
    detail = plant(agent)
    for number in range(3):
        agent.turn(f"Always keep dial {number} locked.", shell("seq 300"), Say("Locked."))
        agent.turn("Count on.", shell("seq 200"), Say("Counted on."))
        agent.turn("And rest.", Say("Resting."))
        agent.compact()
        text = next_request(agent).text
        assert text.count("# unabridged card") == 1, compactions(agent)
        assert RULE in text and all(f"keep dial {each} locked" in text for each in range(number + 1))
    recover(agent, detail)
    assert agent.model.summariser_requests == []
    assert [(each["ending"], each["tokens"] > 0) for each in compactions(agent)] == [("card", True)] * 3
    assert f"ok     {agent.name}" in command("doctor").stdout


def check_an_unseen_result_is_kept(agent, length=700):
    lines = [f"line {number} of the ledger" for number in range(length)]
    (agent.project / "ledger.txt").write_text("\n".join(lines))
    agent.turn("Count.", shell("seq 700"), Say("Counted."))
    text = agent.turn("Check the ledger.", shell("cat ledger.txt", agent.full), Say("Checked."))[-1].text
    assert "# unabridged card" in text and "Go on with the work" in text and "Check the ledger." in text
    assert all(line in text for line in lines)
    assert agent.model.summariser_requests == []


def check_own_summary_when_we_fail(agent, home):
    plant(agent)
    (home / "archive.db").write_bytes(b"not a database" * 100)
    agent.compact()
    assert SUMMARY in next_request(agent).text
    ((ending, cause),) = [(each["ending"], each["cause"]) for each in compactions(agent)]
    assert ending == "fallback" and "archive" in cause


def check_reminder(agent, detail):
    """After the host's own summary."""
    requests = recover(agent, detail) + agent.turn("Go on.", shell("sleep 1"), Say("Done."))
    assert agent.model.summariser_requests and SUMMARY in requests[0].text
    assert any(request.text.count("# unabridged contents") == 1 for request in requests[:2])
    assert requests[-1].text.count("# unabridged contents") <= 1
    assert any("--force-unlock" in each.text.partition("# unabridged ")[2] for each in requests)
    assert compactions(agent)[0]["ending"] == "summary"
    assert f"ok     {agent.name}" in command("doctor").stdout


def check_two_sessions_each_get_their_own(first, second):
    agents = {"otter": first, "heron": second}
    for word, agent in agents.items():
        agent.turn(f"My animal is the {word}.", Say("Noted."))
    for word, agent in agents.items():
        found = agent.turn("Look.", Call("search", {"query": "My animal is"}), Say("Seen."))[-1].result
        assert [each for each in agents if each in found] == [word]


def check_only_new_thinking_is_sent(agent):
    """Straight after a compaction, with a model that thinks."""
    before, after = agent.model.requests[-2:]
    signatures = [json.dumps(each.history).count('"signature"') for each in (before, after, next_request(agent))]
    assert signatures[0] > 0 and signatures[1:] == [0, 1]


def check_the_log_is_understood(agent):
    done = command("import", "--json")
    report = json.loads(done.stdout)
    assert report["problems"] == [] and done.stderr == ""
    assert [(each["client"], each["unknown"]) for each in report["sessions"]] == [(agent.name, {})]
