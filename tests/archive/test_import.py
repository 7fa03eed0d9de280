import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.logs import append, chat, events_of, said, step, texts_of
from support.systems import assert_private, make_link
from unabridged.archive.store import migrations
from unabridged.errors import ArchiveError, NotFoundError
from unabridged.library import Library


async def exported(library, log):
    return b"".join([block async for block in library.export_source(log)])


async def test_a_half_written_record_waits_and_appears_once_after_a_restart(library, home):
    log = chat(home / "log.jsonl", "one", "two")
    whole = log.read_bytes()
    log.write_bytes(whole[:-20])
    session = await library.import_log(log)
    assert (await texts_of(library, session), await exported(library, log)) == (["one"], whole[:-20])
    log.write_bytes(whole[:-1])
    async with Library() as restarted:
        assert await texts_of(restarted, await restarted.import_log(log)) == ["one", "two"]
        log.write_bytes(whole)
        assert await texts_of(restarted, await restarted.import_log(chat(log, "one"))) == ["one", "two", "one"]


async def test_a_rewritten_log_repeats_nothing_and_mixes_nothing(library, home):
    log = chat(home / "log.jsonl", "one", "two", "three")
    first = await library.import_log(log)
    log.unlink()
    branch = await library.import_log(chat(log, "one", "other"))
    assert [await texts_of(library, each) for each in (first, branch)] == [["one", "two", "three"], ["other"]]
    assert await exported(library, log) == log.read_bytes()
    assert [len((await library.search(word, branch)).hits) for word in ("one", "three")] == [1, 0]


async def test_an_id_alone_never_merges_two_files_but_a_copy_is_the_same_session(library, home):
    logs = [chat(home / f"{n}.jsonl", text) for n, text in enumerate(["one", "unrelated", "one"])]
    first, unrelated, copy = [await library.import_log(log) for log in logs]
    assert first == copy != unrelated


async def test_records_written_again_under_their_ids_show_once(library, home):
    again = [said("user", "one", uuid="a"), said("assistant", "two", uuid="b")]
    log = append(home / "log.jsonl", *again, said("user", "S", isCompactSummary=True), *again)
    assert await texts_of(library, await library.import_log(log)) == ["one", "two", "S"]


async def test_a_fork_keeps_its_new_turn_and_shows_shared_history_once(library, home):
    def rollout(name, day, texts, **header):
        items = [("session_meta", {"id": name, **header})]
        items += [("response_item", {"type": "message", "role": "user", "content": text}) for text in texts]
        records = [{"timestamp": f"2026-03-0{day}", "type": kind, "payload": payload} for kind, payload in items]
        return append(home / f"{name}.jsonl", *records)

    child = await library.import_log(rollout("c", 1, ["shared", "new turn"], forked_from_id="p"))
    parent = await library.import_log(rollout("p", 2, ["shared", "later"]))
    assert [(hit.count, hit.repeats) for hit in (await library.search("shared", child)).hits] == [(2, [f"{parent}#1"])]
    assert [len((await library.search(word, child)).hits) for word in ("new turn", "later")] == [1, 0]


async def test_subagents_are_child_sessions_and_skipped_files_are_named(library, home):
    chat(home / "logs" / "s1.jsonl", "Split the work.")
    for name in "ab":
        chat(home / "logs/s1/subagents" / f"agent-{name}.jsonl", f"Part {name}", isSidechain=True, agentId=name)
    (home / "logs" / "photo.png").write_bytes(b"x")
    (home / "logs" / "package.json").write_text('{"name": "x"}')
    report = await library.import_logs(home / "logs")
    parent, *children = report.sessions
    assert [child.parent for child in children] == [parent.id] * 2
    assert [event.who for event in await events_of(library, children[0].id)] == ["parent agent"]
    assert sorted(Path(problem.source).name for problem in report.problems) == ["package.json", "photo.png"]


async def test_a_side_file_is_archived_only_from_the_sessions_own_folder(library, home):
    results = home / "s1" / "tool-results"
    results.mkdir(parents=True)
    (results / "big.txt").write_text("the whole output")
    (home / "private.txt").write_text("private")
    make_link(results / "link.txt", home / "private.txt")
    stubs = [f"<persisted-output>\nFull output saved to: /x/tool-results/{name}\n" for name in ("big.txt", "link.txt")]
    log = append(home / "s1.jsonl", *(record for stub in stubs for record in step("Bash", {"command": "x"}, stub)))
    session = await library.import_log(log)
    (results / "big.txt").unlink()
    assert (await texts_of(library, session))[1::2] == ["the whole output", stubs[1]]
    assert await library.read_raw(f"{session}#2") == {2: "the whole output"}


async def test_images_are_placeholders_and_their_bytes_are_kept(library, home):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD" * 5_000_000}}
    log = append(home / "log.jsonl", *[said("user", [image])] * 2)
    assert await texts_of(library, await library.import_log(log)) == ["[image: image/png]"] * 2
    assert await exported(library, log) == log.read_bytes()


async def test_the_project_is_the_recorded_folder(library, home):
    for n, project in enumerate(["C:\\p\\项目甲", "C:\\p\\测试乙"]):
        await library.import_log(chat(home / "C--p----" / f"{n}.jsonl", "Hi.", cwd=project, sessionId=str(n)))
    assert {each.project for each in await library.sessions()} == {"C:\\p\\项目甲", "C:\\p\\测试乙"}


async def test_with_no_path_every_installed_clients_logs_are_found(library, home):
    places = [".claude/projects/p/a.jsonl", ".codex/sessions/2026/03/14/rollout-a.jsonl", ".gemini/tmp/p/chats/a.jsonl"]
    logs = [chat(home / place, place) for place in places]
    chat(home / ".claude" / "history.jsonl", "Not a session.")
    assert sorted(each.source for each in (await library.import_logs()).sessions) == list(map(str, logs))


async def test_the_archive_is_private_and_uses_no_wal(library, session, home):
    assert_private(home / "archive.db")
    assert await (await library.archive.reading()).value("PRAGMA journal_mode") == "delete"


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE theirs (a)", "another program's database"),
        (f"PRAGMA application_id = {migrations.APPLICATION_ID}; PRAGMA user_version = 99", "Upgrade unabridged"),
    ],
)
async def test_a_foreign_or_newer_database_is_refused_untouched(library, home, sql, message):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        db.executescript(sql)
    before = (home / "archive.db").read_bytes()
    with pytest.raises(ArchiveError, match=message):
        await library.sessions()
    assert (home / "archive.db").read_bytes() == before


async def test_a_list_that_a_program_sent_is_exported_as_it_was_before_each_compaction(library):
    turns = [
        [{"role": "user", "content": f"Step {n}. " * 300, "extra": n}, {"role": "assistant", "content": "Ok."}]
        for n in range(3)
    ]
    session, messages = None, []
    for turn in turns:
        reply = await library.compact(session, messages + turn, budget=400)
        session, messages = reply.session, reply.messages
    assert await library.export_messages(session, before=2) == turns[0] + turns[1]
    assert await library.export_messages(session) == [message for turn in turns for message in turn]
    with pytest.raises(NotFoundError):
        await library.export_messages(session, before=9)


async def test_a_log_is_exported_as_messages_and_as_markdown(library, home):
    log = append(
        home / "log.jsonl",
        said("user", "Use ``` and password='hunter2-x'. " * 30),
        *step("Bash", {"command": "ls"}, "a"),
    )
    session = await library.import_log(append(log, said("user", "S", isCompactSummary=True), said("user", "On.")))
    before = await library.export_messages(session, before=1)
    assert [message["role"] for message in before] == ["user", "assistant", "tool"]
    assert "hunter2-x" in json.dumps(before)
    markdown = "".join([piece async for piece in library.export_markdown(session)])
    assert "\n## Chapter 1:" in markdown and "### #1 user\n\n````\nUse ```" in markdown
