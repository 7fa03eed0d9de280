import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.doors import command
from support.logs import append, chat, damage, events_of, said, step, texts_of
from support.systems import assert_private
from unabridged.errors import BadInputError, NotFoundError
from unabridged.library import Library
from unabridged.settings import Settings
from unabridged.zstd import zstd

WORD = "zqxjkvword"
FORK = "00000002-0000-0000-0000-000000000000"
FIXTURES = Path(__file__).with_name("fixtures")


def holds(home, word=WORD):
    """Whether any of the archive's files has the word, compressed or not."""
    with closing(sqlite3.connect(home / "archive.db")) as db:
        unpacked = [
            zstd.decompress(data) for (data,) in db.execute("SELECT data FROM blocks UNION SELECT data FROM pages")
        ]
    files = [path.read_bytes() for top in home.glob("archive.db*") for path in (top, *top.glob("*")) if path.is_file()]
    return any(word.encode() in data for data in unpacked + files)


async def test_a_forgotten_session_is_in_no_file_and_does_not_come_back(library, home):
    log = chat(home / ".claude/projects/p/s1.jsonl", f"My {WORD} is `{WORD}_id`.", "Noted.")
    sub = chat(log.with_suffix("") / "subagents/agent-a.jsonl", f"Find {WORD}.", isSidechain=True, agentId="a")
    other = await library.import_log(chat(home / "other.jsonl", "Another word.", sessionId="s2"))
    session = await library.import_log(log)
    await library.import_log(sub)
    await library.compact(session, note=f"Mind the {WORD}.")
    command("view", session, "--no-open")
    assert len((await library.forget(session)).sessions) == 2 and holds(home)
    await library.forget(session, preview=False)
    assert not holds(home)
    shutil.copy(chat(log, f"More {WORD}."), home / "copy.jsonl")
    report = await library.import_logs(home / ".claude", home / "copy.jsonl")
    assert report.sessions == [] and "forgotten" in report.problems[0].message and not holds(home)
    with pytest.raises(NotFoundError, match="forgotten"):
        await library.read_event(f"{session}#1")
    assert (await library.search("another words", other)).hits
    assert (await library.check_archive()).faults == []


async def test_copies_in_forks_cards_and_echoes_are_named_and_go_too(library, home):
    log = chat(home / "s1.jsonl", f"Always use {WORD}.", "Noted.")
    fork_log = chat(Path(shutil.copy(log, home / f"{FORK}.jsonl")), "The fork's own turn.", sessionId=FORK)
    parent, fork = await library.import_log(log), await library.import_log(fork_log)
    child = (await library.toc(parent, resume=True)).resumed_as
    cards = [(await library.compact(each, note="Own note.")).text for each in (fork, child)]
    echo = step("mcp__unabridged__toc", {}, cards[1])
    reader = await library.import_log(append(home / "r.jsonl", said("user", "Look."), *echo, sessionId="r"))
    preview = await library.forget(parent)
    assert (preview.copies, len(preview.cards), preview.shared_files[0]) == ({fork: 2, reader: 1}, 2, str(fork_log))
    await library.forget(parent, preview=False)
    await library.import_log(chat(fork_log, "It goes on.", sessionId=FORK))
    assert not holds(home)
    assert await texts_of(library, fork) == ["[forgotten]"] * 2 + ["The fork's own turn.", "Own note.", "It goes on."]
    for each in (fork, child, reader):
        assert (await library.compact(each)).compaction and (await library.probe(each)).passed


async def test_the_other_sessions_of_a_shared_file_keep_their_true_text(library, home):
    def export(name, *texts):
        chats = [{"uuid": str(n), "chat_messages": [{"sender": "human", "text": text}]} for n, text in enumerate(texts)]
        (home / name).write_text(json.dumps(chats))
        return home / name

    secret = "password='hunter2-x'"
    gone, kept = (await library.import_logs(export("a.json", WORD, secret))).sessions
    assert (await library.forget(gone.id, preview=False)).shared_files == [gone.source]
    _, new = (await library.import_logs(export("b.json", WORD, secret, "New."))).sessions
    assert not holds(home)
    assert [await library.read_raw(f"{each.id}#1") for each in (kept, new)] == [{1: secret}, {1: "New."}]
    with pytest.raises(NotFoundError, match="forgotten"):
        await anext(library.export_source(gone.source))


async def test_a_project_or_a_date_chooses_sessions(library, home):
    handles = [
        await library.import_log(chat(home / f"{n}.jsonl", "Hi.", sessionId=str(n), cwd=project, timestamp=day))
        for n, (project, day) in enumerate([("/a", "2026-01-01"), ("/a", "2026-06-01"), ("/ab", "2026-01-01")])
    ]
    assert (await library.forget(project="/a")).sessions == handles[:2]
    assert (await library.forget(before="2026-03-01")).sessions == handles[::2]
    with pytest.raises(BadInputError, match="name some sessions"):
        await library.forget(preview=False)


async def test_a_backup_is_whole_private_and_replaces_nothing(library, session, home):
    with closing(sqlite3.connect(home / "archive.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("DELETE FROM pages")
        await library.backup(home / "copy.db")
    async with Library(Settings(archive=home / "copy.db")) as copy:
        assert await texts_of(copy, session) == await texts_of(library, session)
    assert_private(home / "copy.db")
    with pytest.raises(BadInputError, match="exists already"):
        await library.backup(home / "archive.db")


@pytest.mark.parametrize(
    "sql", ["DELETE FROM pages", "UPDATE pages SET data = x'00'", "INSERT INTO words (words) VALUES ('delete-all')"]
)
async def test_doctor_rebuilds_what_is_derived(library, session, home, sql):
    card = (await library.compact(session)).text
    damage(home, sql)
    assert "Rebuilt the word index" in command("doctor").stdout
    assert (await library.compact(session)).text == card


async def test_doctor_names_a_source_that_fails_its_hash(session, home):
    damage(home, "UPDATE blocks SET hash = zeroblob(32)")
    done = command("doctor", check=False)
    assert done.returncode == 1 and "example.jsonl does not match its hashes" in done.stdout


@pytest.mark.parametrize("packed", sorted(FIXTURES.glob("*.db.zst")), ids=lambda path: path.name)
@pytest.mark.parametrize("rebuilt", [False, True])
async def test_an_archive_of_every_released_format_opens_whole_with_the_same_refs(library, home, packed, rebuilt):
    (home / "archive.db").write_bytes(zstd.decompress(packed.read_bytes()))
    expected = json.loads(packed.with_name(packed.name.replace(".db.zst", ".json")).read_bytes())
    assert (await library.check_archive(rebuild_all=rebuilt)).faults == []
    for handle, held in expected["sessions"].items():
        assert [[event.seq, event.who, event.text] for event in await events_of(library, handle)] == held["events"]
        reply = await library.probe(handle)
        assert reply.passed and [each.mode for each in reply.compactions] == held["compactions"]
    for path, text in expected["sources"].items():
        assert b"".join([block async for block in library.export_source(path)]).decode() == text
    with pytest.raises(NotFoundError, match="forgotten"):
        await library.toc(expected["forgotten"])
    resent = await library.compact(expected["list"]["session"], expected["list"]["messages"])
    assert resent.refs == expected["list"]["refs"]


async def test_a_fork_that_turns_up_later_does_not_bring_the_text_back(library, home):
    log = chat(home / "s1.jsonl", f"Always use {WORD}.", "Noted.")
    await library.forget(await library.import_log(log), preview=False)
    fork = await library.import_log(chat(Path(shutil.copy(log, home / f"{FORK}.jsonl")), "Own turn.", sessionId=FORK))
    assert await texts_of(library, fork) == ["[forgotten]", "[forgotten]", "Own turn."] and not holds(home)
