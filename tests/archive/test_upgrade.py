"""Archives that an older release wrote: one that it really did, and ones written through a worse reader."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from support.claude_log import ChainedLog
from support.doors import command
from support.logs import append, chat, events_of, history_of, said, texts_of
from unabridged.events import PLAIN, Kind
from unabridged.library import Library
from unabridged.logs.parser import Parser
from unabridged.settings import Settings
from unabridged.zstd import zstd

MISREAD = Path(__file__).with_name("fixtures") / "misread"
RELEASED = json.loads((MISREAD / "format-1.json").read_bytes())
REWOUND, SCRIPTED, REVERT = RELEASED["names"].values()
PASSWORD = "Qm7-heron-42x"


def sql(home, statement, *values):
    with closing(sqlite3.connect(home / "archive.db")) as db, db:
        return db.execute(statement, values).fetchall()


def outdated(home):
    return {handle for (handle,) in sql(home, "SELECT handle FROM sessions WHERE derivation = 1 AND NOT forgotten")}


@pytest.fixture
def logs(home):
    """The release's archive of a rewind, a Codex script and a revert, and the logs that it was made from."""
    (home / "archive.db").write_bytes(zstd.decompress((MISREAD / "format-1.db.zst").read_bytes()))
    paths = [home / Path(name).name for name in RELEASED["sources"]]
    for path, (name, text) in zip(paths, RELEASED["sources"].items(), strict=True):
        path.write_bytes(text.encode())
        sql(home, "UPDATE sources SET path = ? WHERE path = ?", str(path), name)
    return paths


async def meaning(library, session):
    history = await history_of(library, session)
    return [
        [(event.kind, event.text, event.call_id, event.detail) for event in events if event.kind is not Kind.NOTE]
        for events in (history.events, history.taken_back)
    ]


async def assert_as_if_fresh(library, home, *paths):
    async with Library(Settings(archive=home / "fresh.db")) as fresh:
        await fresh.import_logs(*paths)
        for path in paths:
            upgraded, new = await library.import_log(path), await fresh.import_log(path)
            assert await meaning(library, upgraded) == await meaning(fresh, new)
            places = [event.place for event in await events_of(library, upgraded)]
            assert places == sorted(places)
    assert (await library.check_archive()).faults == []


async def test_every_ref_of_the_release_keeps_its_text(library, logs):
    for log in logs:
        log.unlink()
    for handle, held in RELEASED["sessions"].items():
        for (seq, _, text), raw in zip(held["events"], held["raw"], strict=True):
            assert await library.read_raw(f"{handle}#{seq}") == {seq: raw}
            shown = (await library.read_event(f"{handle}#{seq}")).events[0].text
            assert shown == text or (PASSWORD in text and "[masked:" in shown)
        assert (await library.probe(handle)).passed
    sent = RELEASED["list"]
    assert (await library.compact(sent["session"], sent["messages"])).refs == sent["refs"]
    assert await library.export_messages(sent["session"]) == sent["sent"]


async def test_the_release_s_sessions_mean_what_a_fresh_import_would(library, home, logs):
    await assert_as_if_fresh(library, home, *logs)
    commands = [event.detail.command for event in await events_of(library, SCRIPTED)]
    assert any("pytest tests/test_invoice.py" in command for command in commands)
    assert [each.parent for each in await library.sessions() if each.id == REVERT] == [SCRIPTED]


async def test_nothing_stored_by_the_release_brings_back_a_rewound_turn_or_a_password(library, home, logs):
    assert "never use SQLite" in repr(sql(home, "SELECT text FROM compactions"))
    assert "walrus" in repr(sql(home, "SELECT verdict FROM compactions"))
    card = (await library.toc(REWOUND)).card
    assert "Keep the API as it is." in card and "never use SQLite" not in card
    assert PASSWORD not in repr(sql(home, "SELECT * FROM compactions")) + card
    verdicts = "SELECT verdict FROM compactions WHERE mode = 'client'"
    assert (await library.probe(REWOUND)).passed and "walrus" not in repr(sql(home, verdicts))
    assert "walrus" not in (await library.toc(REVERT)).card
    assert sql(home, "SELECT count(*) FROM words WHERE words MATCH 'heron'") == [(0,)]


async def test_only_the_sessions_in_use_are_read_again(library, home, logs):
    await library.import_log(logs[0])
    assert outdated(home) == {SCRIPTED, REVERT, RELEASED["list"]["session"]}
    assert (await library.search("rounding", scope="all")).hits and outdated(home) == set()


async def test_the_release_s_logs_go_on_growing_in_their_sessions(library, home, logs):
    append(logs[0], said("user", "Now add metrics.", sessionId="w", parentUuid="w8"))
    assert await library.import_log(logs[0]) == REWOUND
    assert await library.import_log(shutil.copy(logs[0], home / "copy.jsonl")) == REWOUND
    await assert_as_if_fresh(library, home, logs[0])


def test_processes_that_race_or_are_killed_upgrade_a_session_once(home, logs):
    die = (
        "import os; from unabridged.archive.upkeep.upgrade import storing; from unabridged.__main__ import main;"
        "storing.settle_thread = lambda *_: os._exit(9); main()"
    )
    assert subprocess.run([sys.executable, "-c", die, "toc", SCRIPTED]).returncode == 9
    assert SCRIPTED in outdated(home)
    racing = [subprocess.Popen(["unabridged", "toc", SCRIPTED], stdout=subprocess.PIPE) for _ in range(3)]
    assert len({each.communicate()[0] for each in racing}) == 1 and [each.returncode for each in racing] == [0] * 3
    assert sql(home, "SELECT revision FROM sessions WHERE handle = ?", SCRIPTED) == [(1,)]
    assert "Verified" in command("doctor").stdout


@contextmanager
def worse_reader(home, seed):
    """Misses, joins, mislabels, invents and swaps events. What it archives counts as an older release's."""
    feed = Parser.feed

    def misread(parser, data, *, last):
        batch, entries = feed(parser, data, last=last), []
        for entry in batch.entries:
            event = entry.event
            fault = zlib.crc32(f"{seed}{event.text}".encode()) % 8
            if event.kind is Kind.NOTE or event.session or (batch.format == "notes" and b'"event"' in data):
                entries.append(entry)
            elif fault < 3 and entries and entries[-1].start == entry.start:
                entries[-1].event.text += f"\n{event.text}"
            elif fault == 0 and entries and batch.format != "notes":
                continue
            elif fault == 1:
                entries.append(replace(entry, event=replace(event, kind=Kind.PROMPT, detail=PLAIN)))
            elif fault == 3 and batch.format != "notes":
                entries += entry, replace(entry, part=99, event=replace(event, text=f"Invented {len(event.text)}"))
            elif fault == 4 and len(entries) > 1 and batch.format != "notes":
                entries.insert(-1, entry)
            else:
                entries.append(entry)
        return replace(batch, entries=entries)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Parser, "feed", misread)
        yield
    for table in ("sessions", "sources", "compactions"):
        sql(home, f"UPDATE {table} SET derivation = 1")


def busy_log(turns):
    log = ChainedLog()
    for n in range(turns):
        start = log.tip
        reminder = f"<system-reminder>Hint {n}.</system-reminder>"
        log.user(
            [{"type": "text", "text": text} for text in (reminder, f"Task {n}: TOKEN_{n}_PASSWORD='x9-Kq{n}-zz71'")]
        )
        log.result(log.call(command=f"make {n}"), f"built {n}")
        log.reply(f"Did {n}.")
        if n % 4 == 2:
            log.tip = start
    return log


async def shown_by_ref(library):
    replies = [await library.read_event(f"{each.id}#1-{each.events}") for each in await library.sessions()]
    return {f"{reply.session}#{event.seq}": event.text for reply in replies for event in reply.events}


@pytest.mark.parametrize("seed", range(12))
async def test_a_better_reader_loses_no_ref_and_repeats_no_event(home, seed):
    lines, notes = busy_log(10).lines(), []
    log, copy, rewritten = (home / name for name in ("log.jsonl", "copy.jsonl", "rewritten.jsonl"))
    with worse_reader(home, seed):
        async with Library() as old:
            for path, count in ((log, 12), (copy, 20), (log, 32)):
                path.write_bytes(b"".join(lines[:count]))
                session = await old.import_log(path)
                notes.append((session, f"After {count}."))
                await old.compact(session, note=notes[-1][1])
            rewritten.write_bytes(b"".join(lines[:8]))
            await old.import_log(chat(rewritten, "Another way.", "Agreed.", "Go on."))
            before, sessions = await shown_by_ref(old), {each.id for each in await old.sessions()}
    async with Library() as library:
        for ref, text in before.items():
            assert (await library.read_event(ref)).events[0].text == text
            assert "[masked:" not in "".join((await library.read_raw(ref)).values())
        log.write_bytes(b"".join(lines))
        await assert_as_if_fresh(library, home, log, chat(rewritten, "More."), shutil.copy(log, home / "third.jsonl"))
        assert {each.id for each in await library.sessions()} == sessions
        for session, note in notes:
            assert note in await texts_of(library, session) and (await library.compact(session)).compaction


@pytest.mark.parametrize("seed", range(6))
async def test_a_withheld_log_is_read_again_from_its_file_and_what_was_forgotten_stays_so(home, seed):
    fork_id = "00000002-0000-0000-0000-000000000000"
    story = busy_log(3)
    (parent := home / "s1.jsonl").write_bytes(b"".join(story.lines()))
    story.fields = {"sessionId": fork_id}
    for n in range(5):
        story.turn(f"Own turn {n}.")
    (fork := home / f"{fork_id}.jsonl").write_bytes(b"".join(story.lines()))
    with worse_reader(home, seed):
        async with Library() as old:
            gone, session = await old.import_log(parent), await old.import_log(fork)
            await old.forget(gone, preview=False)
    async with Library() as library:
        assert await library.import_log(chat(fork, "It goes on.", sessionId=fork_id)) == session
        prompts = [event.text for event in await events_of(library, session) if event.kind is Kind.PROMPT]
        assert [text for text in prompts if text != "[forgotten]"][-5:] == [
            *(f"Own turn {n}." for n in range(1, 5)),
            "It goes on.",
        ]
        (listed,) = await library.sessions()
        raw = "".join((await library.read_raw(f"{session}#1-{listed.events}")).values())
        assert not any(word in raw for word in ("Task", "Hint", "built", "make"))


@pytest.mark.parametrize("seed", range(6))
async def test_a_program_s_list_is_still_known_and_only_the_person_s_words_are_the_user_s(home, seed):
    messages = []
    for n in range(6):
        texts = (f"<system-reminder>Hint {n}.</system-reminder>", f"Task {n}.")
        messages += [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]
        messages += [{"role": "assistant", "content": f"Did {n}."}]
    with worse_reader(home, seed):
        async with Library() as old:
            first = await old.compact(None, messages)
    async with Library() as library:
        again = await library.compact(first.session, messages)
        assert (again.session, again.refs) == (first.session, first.refs)
        said_by_user = [event.user_words for event in await events_of(library, first.session) if event.user_words]
        assert said_by_user == [f"Task {n}." for n in range(6)]
        assert await library.export_messages(first.session) == messages


@pytest.mark.parametrize("seed", range(6))
async def test_a_fork_after_a_rewind_and_a_compaction_inherits_what_a_fresh_import_would(home, seed):
    fork_id = "00000002-0000-0000-0000-000000000000"
    story = busy_log(3)  # Its last turn is rewound by the compaction that follows.
    boundary = len(story.records)
    story.compact()
    story.turn("After.")
    (parent := home / "s1.jsonl").write_bytes(b"".join(story.lines()))
    story.records = [record | {"sessionId": fork_id} for record in story.records[boundary:]]
    (fork := home / f"{fork_id}.jsonl").write_bytes(b"".join(story.lines()))
    with worse_reader(home, seed):
        async with Library() as old:
            await old.import_logs(parent, fork)
    sql(home, "UPDATE sessions SET parent = NULL, link = NULL, opening_key = NULL")  # The release made no such link.
    async with Library() as library:
        live = [text for _, text, *_ in (await meaning(library, fork_id))[0]]
        assert "Did 1." in live and "Did 2." not in live
        await assert_as_if_fresh(library, home, fork, parent)


async def test_a_range_holds_the_events_that_the_upgrade_found_within_it(library, logs):
    events = await events_of(library, SCRIPTED)
    found = next(event for event in events if event.beside and event.seq > event.place + 1 and event.text)
    reply = await library.read_event(f"{SCRIPTED}#{max(1, found.place - 1)}-{found.place + 1}")
    assert found.seq in [passage.seq for passage in reply.events]
    chapter = next(each for each in (await library.toc(SCRIPTED)).chapters if each.first <= found.place <= each.last)
    hits = (await library.search("", SCRIPTED, 100, chapter=chapter.number)).hits
    assert found.seq in [hit.seq for hit in hits]
