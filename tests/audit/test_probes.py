import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from msgspec.structs import replace

from support.logs import append, damage, said, step
from unabridged.audit.probes import Findings
from unabridged.errors import ArchiveError, BadInputError, NotFoundError
from unabridged.events import Ref
from unabridged.library import Library
from unabridged.mcp.tools import call_tool, list_tools
from unabridged.sessions.caller import need_session
from unabridged.sessions.summaries import latest_salvage, quarantined_seqs
from unabridged.text.tokens import count_tokens
from unabridged.tools.compact import of_session as compacting
from unabridged.tools.probe.probing import probe_anchors

CLIENT_SUMMARY = "The user wants a fix. Edited reader.py."


def work():
    yield said("user", "Add --keep-last to the importer. Never add new dependencies to this project.")
    yield from step("Read", {"file_path": "/shop/notes.md"}, "Plain words. " * 2000 + "See far_down_name.")
    yield from step("Edit", {"file_path": "/shop/src/reader.py", "old_string": "", "new_string": "flush_rows()"}, "ok")
    yield from step("Bash", {"command": "pytest -q"}, "Error: ENOENT in the fixture\n1 failed", failed=True)


def failed(reply):
    return {probe.name for probe in reply.probes if probe.failed}


@pytest.fixture
def log(home):
    append(home / "log.jsonl", *work())
    return home / "log.jsonl"


@pytest.fixture
async def session(library, log):
    return await library.import_log(log)


async def test_a_card_passes_all_five_probes(library, session):
    await library.compact(session)
    reply = await library.probe(session, all_anchors=True)
    assert reply.passed
    assert all(probe.ran for probe in reply.probes)
    assert [(each.mode, each.replaced, each.passed) for each in reply.compactions] == [("card", f"{session}#1-7", True)]
    anchors = {each.value: (each.kind, each.ref, each.source, each.required) for each in reply.anchors}
    assert anchors["--keep-last"] == ("flag", f"{session}#1", "prompt", True)
    assert anchors["far_down_name"] == ("symbol", f"{session}#3", "result", False)


async def test_probing_takes_24_anchors_unless_all_are_asked_for(library, log):
    append(log, said("assistant", " ".join(f"name_{n}" for n in range(60))))
    session = await library.import_log(log)
    assert len((await library.probe(session)).anchors) == 24
    assert len((await library.probe(session, all_anchors=True)).anchors) > 60


@pytest.mark.parametrize(
    ("sql", "probe"),
    [
        ("UPDATE blocks SET data = zeroblob(length(data))", "source-range"),
        ("UPDATE blocks SET hash = zeroblob(32)", "source-range"),
        ("DELETE FROM blocks", "source-range"),
        ("UPDATE pages SET data = substr(data, 1, 40)", "source-range"),
        ("DELETE FROM events WHERE id = (SELECT min(id) + 1 FROM events)", "source-range"),
        ("DELETE FROM words_docsize WHERE id = (SELECT min(id) FROM events)", "index-search"),
        ("INSERT INTO words (words) VALUES ('delete-all')", "index-search"),
    ],
)
async def test_damage_fails_its_probe_and_only_a_lost_range_stops_a_compaction(library, session, home, sql, probe):
    await library.compact(session)
    damage(home, sql)
    if probe == "index-search":
        assert (await library.compact(session, budget=2000, preview=True)).text
    else:
        with pytest.raises(ArchiveError, match=f"Nothing was replaced, since the probe {probe} failed"):
            await library.compact(session, budget=2000)
    async with Library() as fresh:
        reply = await fresh.probe(session)
    assert (reply.passed, failed(reply)) == (False, {probe})
    assert [each.passed for each in reply.compactions] == [False]


async def test_an_anchor_that_points_to_the_wrong_event_fails_the_pointer_probe(library, session, home):
    assert (await library.probe(session)).passed  # The first probe stores the anchors.
    damage(home, "UPDATE anchors SET seqs = '1' WHERE value = 'far_down_name'")
    async with Library() as fresh:
        assert "pointer" in failed(await fresh.probe(session))


async def test_an_event_that_cannot_be_read_back_fails_the_read_probe(library, session, home):
    await library.compact(session)
    damage(home, "UPDATE events SET text_start = 1 << 30 WHERE id = (SELECT min(id) FROM events)")
    findings = Findings()
    await probe_anchors(library, findings, [("--keep-last", Ref(session, 1, 1))])
    assert [failure.probe for failure in findings.failures] == ["event-read"]
    assert not (await library.probe(session)).passed


async def test_a_literal_that_search_cannot_find_fails_the_search_probe(library, session, home):
    damage(home, "UPDATE sessions SET text_size = 0")
    findings = Findings()
    await probe_anchors(library, findings, [("far_down_name", Ref(session, 3, 3))])
    assert [failure.probe for failure in findings.failures] == ["index-search"]


async def test_a_stored_card_that_stops_short_of_its_range_fails(library, session, home):
    await library.compact(session)
    damage(home, f"UPDATE compactions SET text = '{session}#1-5'")
    reply = await library.probe(session)
    assert failed(reply) == {"replacement-pointer"}
    assert "No pointer leads to #6" in reply.render()


async def test_a_new_card_with_a_wrong_pointer_is_never_returned(library, session, monkeypatch):
    async def faulty(*arguments, **options):
        card = await make_card(*arguments, **options)
        return replace(
            card, anchors=[*card.anchors, ("flush_rows", (await library.transcripts.of(arguments[1])).events[0].ref)]
        )

    make_card = compacting.make_card
    monkeypatch.setattr(compacting, "make_card", faulty)
    with pytest.raises(ArchiveError, match="probe pointer failed"):
        await library.compact(session)
    assert (await library.probe(session)).compactions == []


async def test_a_client_summary_is_recorded_once_with_its_verdict_and_salvage(library, log):
    append(log, said("user", CLIENT_SUMMARY, isCompactSummary=True), said("user", "Also try --later-flag."))
    session = await library.import_log(log)
    await library.probe(session)
    (listed,) = (await library.probe(session)).compactions
    assert (listed.mode, listed.replaced, listed.status) == ("client", f"{session}#1-7", "quarantined")
    reply = await library.probe(session, compaction=1)
    assert (reply.guard, reply.missing, reply.warnings) == (
        "compat",
        ["ENOENT", "--keep-last"],
        ["five-section-incomplete"],
    )
    found = (await need_session(library, session)).session
    assert await quarantined_seqs(library, found, {8}) == {8}
    assert await latest_salvage(library, found) == reply.salvage
    assert "#1 typed by the user: --keep-last" in reply.salvage
    assert "quarantined" in (await library.toc(session)).render()


async def test_a_summary_that_cannot_be_read_is_recorded_as_such(library, log):
    append(log, said("user", "", isCompactSummary=True))
    session = await library.import_log(log)
    assert [each.status for each in (await library.probe(session)).compactions] == ["unreadable"]
    assert await latest_salvage(library, (await need_session(library, session)).session) is None


async def test_a_client_summary_is_judged_while_the_archive_is_locked(library, log, home):
    append(log, said("user", CLIENT_SUMMARY, isCompactSummary=True))
    session = await library.import_log(log)
    with closing(sqlite3.connect(home / "archive.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert [each.status for each in (await library.probe(session)).compactions] == ["quarantined"]


async def test_a_summary_passed_in_is_enforced_and_stays_on_record_masked(library, session, home):
    text = "--keep-last, reader.py, ENOENT, password='swordfish'"
    reply = await library.probe(session, summary=text)
    assert (reply.passed, reply.status) == (False, "quarantined")
    assert reply.reasons == ["anchor-not-in-anchors-section", "five-section-incomplete"]
    assert (await library.probe(session, summary=text, mode="compat")).passed
    assert [each.status for each in (await library.probe(session)).compactions] == ["admitted", "quarantined"]
    assert b"swordfish" not in (home / "archive.db").read_bytes()


async def test_damage_quarantines_a_summary_that_was_admitted(library, session, home):
    await library.probe(session, summary="--keep-last, reader.py, ENOENT", mode="compat")
    damage(home, "DELETE FROM blocks")
    reply = await library.probe(session, compaction=1)
    assert (reply.status, reply.reasons) == ("quarantined", ["probe-failed"])


async def test_a_long_list_of_missing_anchors_comes_in_pages_of_8_kb(library, log):
    append(log, *(said("user", f"See /a/{'deep/' * 10}file{n}.py") for n in range(200)))
    session, offset, seen = await library.import_log(log), 0, []
    while offset is not None:
        reply = await library.probe(session, summary="Nothing.", offset=offset)
        assert len(reply.render().encode()) <= 8000
        seen += [each.value for each in reply.anchors]
        offset = reply.next_offset
    assert seen == reply.missing
    assert len(seen) == 203


async def test_bad_arguments_are_explained(library, session):
    with pytest.raises(NotFoundError, match="no compaction 3"):
        await library.probe(session, compaction=3)
    with pytest.raises(BadInputError, match="not both"):
        await library.probe(session, summary="x", compaction=1)
    with pytest.raises(BadInputError, match="200000"):
        await library.probe(session, summary="x" * 200_001)
    for name in ("1", "q9of2@7"):
        with pytest.raises(BadInputError, match="no question"):
            await library.questions(session, answers={name: "x"})


async def test_text_hides_the_answers_that_json_gives(library, session):
    text = (await call_tool(library, "questions", {"session": session})).content[0].text
    pack = (await call_tool(library, "questions", {"session": session, "format": "json"})).structured_content
    assert len(pack["questions"]) >= 3
    for question in pack["questions"]:
        assert question["id"] in text
        assert question["answer"] not in text
        assert question["answer"] in (await library.read_event(question["ref"])).render()


async def test_answers_are_marked_against_their_own_pack_after_the_session_has_grown(library, session, log):
    first, second = (await library.questions(session, 2, seed=7)).questions
    append(log, *step("Write", {"file_path": "/shop/new.py", "content": "later_name"}, "ok"))
    await library.import_log(log)
    sheets = {first.id: first.answer, second.id: second.answer}, {first.id: first.answer}, {first.id: "unsure"}, {}
    assert [(await library.questions(session, answers=sheet)).score for sheet in sheets] == [1, 0.5, 0, 0]


def test_the_commands_judge_a_summary_from_stdin_and_mark_answers(log):
    def run(*words, given=""):
        done = subprocess.run(["unabridged", *words, log, "--json"], input=given, capture_output=True, text=True)
        return done.returncode, json.loads(done.stdout)

    status, reply = run("probe", "--summary", "-", "--mode", "compat", given="reader.py --keep-last")
    assert (status, reply["status"], reply["missing"]) == (1, "quarantined", ["ENOENT"])
    answers = {each["id"]: each["answer"] for each in run("questions")[1]["questions"]}
    assert run("questions", "--answers", "-", given=json.dumps(answers))[1]["score"] == 1


def test_all_six_tools_list_within_1400_tokens():
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in list_tools()]
    assert len(tools) == 6
    assert count_tokens(json.dumps({"tools": tools}, separators=(",", ":"))) <= 1400
