"""Listings, `file`, `failed`, and what a hit says of itself."""

import pytest

from support.logs import append, chat, said, step

FAILURE = "FAILED tests/test_heron.py::test_wing - assert 1 == 2\n1 failed in 0.1s"
COMMIT = "4be91c7d02aa35f8e6017b9cc4d3e58f7a120b66"


def shell(command, output="", failed=False):
    return step("Bash", {"command": command}, output, failed)


def edit(path, failed=False):
    return step("Edit", {"file_path": path, "old_string": "a = 1", "new_string": "a = 2"}, "Result.", failed)


async def test_all_that_the_user_said_is_one_call_with_answers_and_without_briefs(library, home):
    log = chat(home / "log.jsonl", *(f"{role} {n}" for n in range(15) for role in ("ask", "reply")))
    asked = {"questions": [{"question": "Which store?", "options": []}]}
    append(log, *step("AskUserQuestion", asked, 'User has answered your questions: "Which store?"="Redis".'))
    await library.import_log(chat(home / "sub.jsonl", "a brief", agentId="x", isSidechain=True))
    first, *others = (await library.search("", await library.import_log(log), kind="prompt")).hits
    assert "Redis" in first.snippet
    assert [hit.snippet for hit in others] == [f"ask {n}" for n in range(14, -1, -1)]


async def test_pages_of_a_listing_cover_it_all(library, home):
    session = await library.import_log(chat(home / "log.jsonl", *["again"] * 25))
    pages = [await library.search("", session, offset=offset) for offset in (0, 10, 20)]
    assert [hit.seq for page in pages for hit in page.hits] == list(range(25, 0, -1))
    assert [page.next_offset for page in pages] == [10, 20, None]


@pytest.mark.parametrize("name", ["engine.ts", "src/engine.ts", "./src/engine.ts", "/shop/src/engine.ts"])
async def test_a_files_reads_and_changes_are_found_by_any_means(library, home, name):
    log = append(
        home / "log.jsonl",
        *step("Read", {"file_path": "/shop/src/engine.ts"}, "let a"),
        *edit("/shop/src/engine.ts"),
        *shell("cd src && sed -i s/1/2/ engine.ts"),
        *shell("cat src/engine.ts", "let a"),
        *edit("/shop/src/engine.ts", failed=True),
        *edit("/shop/src/old-engine.ts"),
        *shell("echo src/engine.ts", "src/engine.ts"),
    )
    session = await library.import_log(log)
    await library.import_log(append(home / "sub.jsonl", *edit("/shop/src/engine.ts"), agentId="x", isSidechain=True))
    expected = [(9, "failed"), (7, "read"), (5, "changed"), (3, "changed"), (1, "read")]
    for scope in ("session", "all"):
        hits = (await library.search("", session, file=name, scope=scope)).hits
        assert [(hit.seq, hit.remark) for hit in hits if hit.session == session] == expected
        assert [hit.remark for hit in hits if hit.session != session] == ["changed"]
    assert [hit.seq for hit in (await library.search("let a", session, file=name)).hits][:1] == [8]


async def test_failed_goes_by_the_verdict_and_says_what_passed_later(library, home):
    log = append(
        home / "log.jsonl",
        *shell("pytest tests/test_heron.py 2>&1 | grep -i fail", FAILURE),
        *shell("grep walrus notes.txt", "Exit code 1", failed=True),
        *shell("pytest tests/test_walrus.py", "5 passed in 0.1s"),
    )
    session = await library.import_log(log)
    (hit,) = (await library.search("", session, failed=True)).hits
    assert (hit.seq, hit.remark) == (2, "failed") and "test_wing" in hit.snippet and "pytest" in hit.about
    await library.import_log(append(log, *shell("pytest tests/test_heron.py", "1 passed in 0.1s")))
    assert [hit.remark for hit in (await library.search("", session, failed=True)).hits] == ["failed, passed later"]


async def test_a_result_is_named_after_its_own_call(library, home):
    calls = [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}} for name in ("one", "two")]
    results = [{"type": "tool_result", "tool_use_id": name, "content": f"lease {name}"} for name in ("one", "two")]
    session = await library.import_log(append(home / "log.jsonl", said("assistant", calls), said("user", results)))
    hits = (await library.search("lease", session)).hits
    assert [(hit.snippet, hit.about, hit.size) for hit in hits] == [("lease two", "two", 9), ("lease one", "one", 9)]


async def test_a_whole_hash_finds_its_short_forms_and_no_other_hash(library, home):
    log = chat(home / "log.jsonl", f"[main {COMMIT[:7]}] Feed", f"at {COMMIT[:12]}.", f"other {COMMIT[:7]}ffff")
    assert [hit.seq for hit in (await library.search(COMMIT, await library.import_log(log))).hits] == [2, 1]


async def test_no_session_crowds_out_another_and_a_subagent_stands_under_its_parent(library, home):
    await library.import_log(chat(home / "a.jsonl", "Old work.", "lease", sessionId="a", timestamp="2026-03-01"))
    await library.import_log(chat(home / "sub.jsonl", "lease too", sessionId="a", agentId="x", isSidechain=True))
    await library.import_log(chat(home / "b.jsonl", "New work.", *(f"lease {n}" for n in range(60)), sessionId="b"))
    reply = await library.search("lease", scope="all", by_session=True)
    assert [session.title for session in reply.sessions] == ["New work.", "Old work."]
    assert [hit.group for hit in reply.hits] == [reply.sessions[0].id] * 3 + [reply.sessions[1].id] * 2
