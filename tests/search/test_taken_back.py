"""What was taken back can be found and read, and is never presented as current."""

import pytest

from support.claude_log import ChainedLog
from support.logs import chat
from support.writers import WRITERS, Prompt, TakeBack


@pytest.mark.parametrize("client", ["claude-code", "codex", "codex-scripts", "pi"])
async def test_a_turn_taken_back_is_labelled_everywhere_and_ranked_last(library, home, client):
    steps = [Prompt("Deploy to Oslo."), Prompt("Deploy to Lima."), TakeBack(), Prompt("Write the notes.")]
    for log in WRITERS[client](home).write(steps):
        session = await library.import_log(log)
    for options in ({"session": session}, {"scope": "all"}):
        reply = await library.search("Deploy to", kind="prompt", **options)
        hits = [hit for hit in reply.hits if hit.match == "exact"]
        assert [(hit.snippet, hit.taken_back) for hit in hits] == [
            ("Deploy to Oslo.", False),
            ("Deploy to Lima.", True),
        ]
        assert reply.render().count("[taken back]") == 1
    assert (await library.search("", session, kind="prompt")).hits[-1].taken_back
    live, gone = [(await library.read_event(f"{hit.session}#{hit.seq}")).render() for hit in hits]
    assert "[taken back]" in gone and "taken back" not in live
    chapter = next(c for c in (await library.toc(hits[1].session)).chapters if c.first <= hits[1].seq <= c.last)
    assert chapter.taken_back == "all" or (chapter.taken_back == "part" and "Lima" not in chapter.title)
    events = (await library.toc(hits[1].session, chapter.number)).events
    assert [event.taken_back for event in events if event.seq == hits[1].seq] == [True]


async def test_many_newer_matches_that_were_taken_back_hide_no_live_one(library, home):
    log = ChainedLog()
    kept = log.turn("lease kept")
    for n in range(30):
        log.turn(f"lease {n}")
    log.tip = kept
    log.turn("Something else.")
    (home / "log.jsonl").write_bytes(b"".join(log.lines()))
    hits = (await library.search("lease", await library.import_log(home / "log.jsonl"), limit=3)).hits
    assert [hit.taken_back for hit in hits] == [False, False, True]


async def test_a_subagents_work_is_taken_back_with_its_brief(library, home):
    log = ChainedLog()
    kept = log.turn("Start.")
    log.user("Delegate it.")
    log.result(log.call("Task", prompt="Count the herons."), "Nine.")
    log.tip = kept
    log.turn("Something else.")
    (home / "log.jsonl").write_bytes(b"".join(log.lines()))
    session = await library.import_log(home / "log.jsonl")
    await library.import_log(chat(home / "sub.jsonl", "Count the herons.", "Nests", agentId="x", isSidechain=True))
    assert [hit.taken_back for hit in (await library.search("Nests", session)).hits] == [True]
