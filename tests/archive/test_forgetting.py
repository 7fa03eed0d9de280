"""What `forget` must reach besides the session that is named."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from support.doors import command
from support.logs import append, chat, said, step, texts_of
from support.repositories import repository, worktree
from unabridged.archive.store.database import Archive
from unabridged.errors import ArchiveError, BusyError
from unabridged.library import Library
from unabridged.sessions.context import Caller
from unabridged.zstd import zstd

WORD = "zqxjkvword"


def holds(home, word=WORD):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        packed = db.execute("SELECT data FROM blocks UNION SELECT data FROM pages").fetchall()
    places = [(home / "archive.db").read_bytes(), *(zstd.decompress(data) for (data,) in packed)]
    return any(word.encode() in data for data in places)


async def worked_in(library, home, folder, name):
    return await library.import_log(chat(home / f"{name}.jsonl", f"In {name}.", sessionId=name, cwd=str(folder)))


async def test_a_project_goes_with_its_subfolders_and_worktrees_even_when_they_are_gone(library, home):
    shop = repository(home / "shop")
    tree = worktree(shop, home / "trees" / "spare")
    folders = {"top": shop, "web": shop / "web", "tree": tree, "next": home / "shop-next", "home": home}
    handles = {name: await worked_in(library, home, folder, name) for name, folder in folders.items()}
    shutil.rmtree(tree)

    async def chosen(folder):
        report = await library.forget(project=folder)
        return [name for name, handle in handles.items() if handle in report.sessions]

    assert await chosen(shop) == await chosen("shop") == ["top", "web", "tree"]
    assert await chosen(shop / "web") == ["web"]
    assert await chosen(home) == ["home"]
    assert await chosen(home.anchor) == []


@pytest.mark.parametrize("is_imported_first", [True, False])
async def test_our_replies_go_whenever_their_log_is_imported(library, home, is_imported_first):
    gone = await library.import_log(chat(home / "a.jsonl", f"My {WORD}."))
    shown = (await library.read_event(f"{gone}#1")).render()
    steps = [
        *step("mcp__unabridged__search", {"query": "my"}, shown),
        *step("Bash", {"command": f"unabridged read --raw {gone}#1"}, f"My {WORD}."),
    ]
    log = append(home / "b.jsonl", said("user", "Look."), *steps, said("assistant", "Seen."), sessionId="b")
    if is_imported_first:
        await library.import_log(log)
    await library.forget(gone, preview=False)
    texts = await texts_of(library, await library.import_log(log))
    assert (texts[0], texts[2], texts[4], texts[5]) == ("Look.", "[forgotten]", "[forgotten]", "Seen.")
    assert not holds(home)


async def test_asking_for_a_forgotten_session_costs_a_log_nothing(library, home):
    gone = await library.import_log(chat(home / "a.jsonl", f"My {WORD}."))
    await library.forget(gone, preview=False)
    refusal = command("read", f"{gone}#1", check=False).stderr
    log = append(home / "b.jsonl", *step("mcp__unabridged__read_event", {"ref": f"{gone}#1"}, refusal), sessionId="b")
    await library.import_log(log)
    assert b"".join([block async for block in library.export_source(log)]) == log.read_bytes()


async def test_a_fork_made_after_a_compaction_does_not_bring_the_summary_back(library, home):
    summary = said("user", f"Summary: {WORD}.", isCompactSummary=True, uuid="summary-1")
    log = append(chat(home / "a.jsonl", "Start.", "Done."), summary)
    await library.forget(await library.import_log(log), preview=False)
    fork = await library.import_log(append(home / "b.jsonl", summary, said("user", "Own turn."), sessionId="b"))
    assert await texts_of(library, fork) == ["[forgotten]", "Own turn."] and not holds(home)


async def test_a_secret_does_not_live_on_in_a_fork_or_a_continuation(library, home):
    secret = "Vx7qMk29" + "TrwLp4Zd"
    gone = await library.import_log(chat(home / "a.jsonl", f"DB_PASSWORD={secret}"))
    fork_log = shutil.copy(home / "a.jsonl", home / "00000002-0000-0000-0000-000000000000.jsonl")
    await library.import_log(chat(fork_log, "Own turn.", sessionId=fork_log.stem))
    await library.toc(gone, resume=True)
    await library.forget(gone, preview=False)
    assert not holds(home, secret)


@pytest.mark.parametrize("passes_session", [True, False])
async def test_a_list_goes_with_its_earlier_versions(library, home, passes_session):
    program, session = library.for_caller(Caller("program")), None
    kept = (await program.compact(messages=[{"role": "user", "content": "Another chat."}])).session
    history = [{"role": "user", "content": f"My {WORD}."}]
    for n in range(3):
        history += [{"role": "assistant", "content": f"Step {n}."}, {"role": "user", "content": "Go on."}]
        clock = [{"role": "user", "content": f"It is {n}."}] if passes_session else []
        session = (await program.compact(session if passes_session else None, history + clock)).session
    await library.forget(session, preview=False)
    assert [each.id for each in await library.sessions()] == [kept] and not holds(home)


async def test_a_date_spares_the_old_versions_of_a_conversation_that_goes_on(library, home):
    log = chat(home / "a.jsonl", "One.", "Two.", timestamp="2026-01-01")
    await library.import_log(log)
    log.unlink()
    await library.import_log(chat(chat(log, "One.", timestamp="2026-01-01"), "Other.", timestamp="2026-06-01"))
    assert (await library.forget(before="2026-03-01")).sessions == []
    assert len((await library.forget(before="2026-07-01")).sessions) == 2


async def test_a_forget_that_cannot_begin_says_that_nothing_went(library, session, home):
    async with Library(replace(library.settings, lock_wait=0)) as hasty:
        with closing(sqlite3.connect(home / "archive.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(BusyError, match="Nothing was forgotten yet"):
                await hasty.forget(session, preview=False)


async def test_a_forget_that_stops_half_way_says_so_and_a_second_run_finishes(library, home, monkeypatch):
    async def full_disk(_):
        raise ArchiveError("The disk is full.")

    gone = await library.import_log(chat(home / "a.jsonl", "Hello.", cwd=str(home / "shop")))
    with closing(sqlite3.connect(home / "archive.db", isolation_level=None)) as db:  # Text in pages freed earlier.
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("CREATE TABLE old AS SELECT ? AS text", [WORD * 100_000])
        db.execute("DROP TABLE old")
    with monkeypatch.context() as patch, pytest.raises(ArchiveError, match=r"half-way.*disk is full.*Run it again"):
        patch.setattr(Archive, "vacuum", full_disk)
        await library.forget(project=home / "shop", preview=False)
    assert holds(home)
    assert f"earlier forget of {gone}" in command("forget", "--project", home / "shop").stdout
    assert "Forgotten." in command("forget", "--project", home / "shop", "--yes").stdout
    assert not holds(home)
    assert "No session matches." in command("forget", "--project", home / "shop", "--yes").stdout
