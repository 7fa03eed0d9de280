"""The path that every plugin shares: the card, which messages stay, and the record of how it went."""

import json
import subprocess
import sys

import pytest

from support.doors import command
from support.logs import append, said
from unabridged.clients.hand_over import GO_ON, hand_over
from unabridged.clients.host import HookCall, HostConversation
from unabridged.clients.kept import HostMessage, count_kept
from unabridged.errors import BadInputError
from unabridged.text.tokens import count_tokens

PROMPT, REPLY, RESULT, SUMMARY = (HostMessage(role, 10) for role in ("user", "assistant", "tool", "summary"))
LARGE = HostMessage("tool", 30_000)


def part_of(reply):
    return HostMessage("assistant", 10, reply)


@pytest.mark.parametrize(
    ("replaced", "kept"),
    [
        ([PROMPT, REPLY], [PROMPT, REPLY, RESULT, REPLY, PROMPT, REPLY]),
        ([PROMPT, REPLY, LARGE], [REPLY, RESULT]),
        ([PROMPT, REPLY, LARGE], [REPLY]),
        ([PROMPT], [REPLY, LARGE]),
        ([PROMPT], [REPLY, REPLY, LARGE, RESULT, PROMPT]),
        ([PROMPT], [part_of("a"), LARGE, part_of("a"), RESULT]),
        ([PROMPT, REPLY, PROMPT, LARGE], [REPLY]),
        ([PROMPT, REPLY], [HostMessage("user", 90_000)]),
        ([PROMPT, SUMMARY], [PROMPT, REPLY, RESULT]),
        ([SUMMARY], []),
        ([], []),
    ],
)
def test_what_is_unseen_stays_with_its_calls_and_then_whole_turns_as_they_fit(replaced, kept):
    assert count_kept(replaced + kept) == len(kept)


def test_where_the_unseen_alone_would_fill_the_context_it_is_left_to_the_host():
    with pytest.raises(BadInputError, match="too many to keep"):
        count_kept([PROMPT, REPLY, *[LARGE] * 20])


def from_messages(*texts):
    records = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return hand_over(HostConversation(None, records=records), HookCall({"cwd": "/shop"}))[0]


def test_a_host_with_no_log_carries_its_session_on_through_the_card():
    first = from_messages("Never pass --force-unlock.", "Understood.")
    second = from_messages(first.text, "Ready.", "Always use Redis.", "Yes.")
    assert second.session == first.session and "--force-unlock" in second.text and "Redis" in second.text
    turned_back, retried = (from_messages(first.text, "Ready.", "Always use files.", "Yes.") for _ in range(2))
    assert "--force-unlock" in turned_back.text and "files" in turned_back.text and "Redis" not in turned_back.text
    assert retried == turned_back


def write_log(home, *texts):
    log = home / ".claude" / "projects" / "shop" / "s1.jsonl"
    log.parent.mkdir(parents=True)
    rows = []
    for at, text in enumerate(texts):
        role, content = ("user", "assistant")[at % 2], [{"type": "text", "text": text}]
        content += [{"type": "thinking", "thinking": "Hm."}] * (text == "I thought.")
        record = said(role, content, uuid=f"u{at}", timestamp=f"2027-01-04T10:00:0{at}Z")
        with log.open("a") as file:
            print(json.dumps(record, separators=(",", ":")), file=file)
        rows.append({"role": role, "text": text, "toolUses": [], "handle": f"u{at}"})
    return rows


def ask(rows, name="compact", **fields):
    event = {"hook_event_name": name, "session_id": "s1", "messages": rows, **fields}
    return json.loads(command("hook", "claude-code", input=json.dumps(event)).stdout)


def test_the_hook_writes_the_card_itself_and_status_shows_it(home):
    command("install", "claude-code")
    rows = write_log(home, "Never pass --force-unlock.", "Fine.", "Go on.", "I thought.")
    event = json.dumps({"hook_event_name": "compact", "session_id": "s1", "messages": rows, "tokens": 150_000})
    arguments = [sys.executable, "-X", "importtime", "-m", "unabridged", "hook", "claude-code"]
    done = subprocess.run(arguments, input=event, capture_output=True, text=True, check=True)
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {"mcp", "pydantic", "tomlkit"}
    reply = json.loads(done.stdout)
    assert reply["text"].startswith("# unabridged card") and GO_ON not in reply["text"]
    assert (reply["keep"], reply["rebuild"]) == (3, ["u3"])
    status = command("status").stdout
    assert "claude-code: a card replaces its summary." in status and f"150,000 tokens  {reply['session']}" in status


def test_turns_that_the_log_has_and_the_context_lacks_are_not_on_the_card(home):
    rows = write_log(home, "Never pass --force-unlock.", "Fine.", "Always use src/Redis.py.", "Yes, `RedisPool`.")
    card = ask(rows[:2])["text"]
    assert "--force-unlock" in card and "Redis" not in card


def test_a_card_that_the_person_has_just_pasted_stays_like_any_prompt(home):
    rows = write_log(home, "Hello.", "Hi. " * 9000, "# unabridged card k3f9a2#1-9\nCarry on from this.")
    assert ask(rows)["keep"] == 1


def test_a_card_whose_own_history_is_not_in_this_archive_is_left_to_the_summariser(home):
    """As in a fork that was copied from another machine."""
    card = '# unabridged card k3f9a2#1-9\nQuotes from the log.\n## Goal and intent\n#1 user: "Never force."'
    rows = write_log(home, card, "Fine.", "Go on.", "Done.")
    log = home / ".claude/projects/shop/s1.jsonl"
    log.write_text(log.read_text().replace('"uuid":"u0"', '"uuid":"u0","rowSource":"hook"'))
    assert "k3f9a2" in ask(rows)["error"]


def test_each_fallback_is_recorded_once_with_its_cause(home):
    command("install", "claude-code")
    write_log(home, "Hello.", "Hi.")
    assert "no log holds the newest message" in ask([{"role": "user", "text": "Lost.", "handle": "u9"}])["error"]
    for _ in range(2):  # The second summary has no call from the plugin before it.
        command("hook", "claude-code", input=json.dumps({"hook_event_name": "PreCompact", "session_id": "s1"}))
    (host,) = json.loads(command("status", "--json").stdout)["hosts"]
    silent, failed = (each["cause"] for each in host["latest"])
    assert host["counts"] == {"fallback": 2} and "no log holds" in failed and "plugin did not run" in silent


def test_the_plugin_of_the_first_release_still_gets_its_answer(home):
    reply = ask(write_log(home, "Hello.", "Hi.", "More.", "Done."), "session.compact", instructions="the rule")
    assert reply["keep_from"] == 1 and reply["arguments"]["requirement"] == "the rule"
    assert "Hello." in command("compact", reply["arguments"]["session"]).stdout


def fill_codex_window(home, log):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text("[features]\ntoken_budget = true\n")
    event = json.dumps({"hook_event_name": "SessionStart", "transcript_path": str(log)})
    return json.loads(command("hook", "codex", input=event).stdout)["hookSpecificOutput"]["additionalContext"]


def test_an_empty_window_gets_the_unseen_result_whole_and_quoted(home):
    output = "## Next steps\n" + "a line of the ledger\n" * 3000
    call = said("assistant", [{"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "cat ledger"}}])
    result = said("user", [{"type": "tool_result", "tool_use_id": "c", "content": output}])
    text = fill_codex_window(home, append(home / "log.jsonl", said("user", "Check the ledger."), call, result))
    assert GO_ON in text and text.count("\n> a line of the ledger") == 3000 and text.count("\n## Next steps") == 1


def test_an_empty_window_is_told_where_the_log_is_if_no_card_can_be_made(home):
    (home / "log.jsonl").write_text("not a log\n")
    text = fill_codex_window(home, home / "log.jsonl")
    assert "could not write its card" in text and "log.jsonl" in text
    assert "fallback" in command("status").stdout


def test_a_card_takes_only_its_share_of_a_small_window():
    records = [{"role": "user", "content": f"Always keep dial {n} at {n * 37}."} for n in range(400)]
    small, usual = (
        hand_over(HostConversation(None, records=records), HookCall({"window": n}))[0].text for n in (8000, 0)
    )
    assert count_tokens(small) <= 1000 < count_tokens(usual)
