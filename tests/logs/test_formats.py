import codecs
import copy
import io
import json
import random
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.formats import ASK, COMMAND, OUTPUT, RECORDS, REPLY, TIME
from support.logs import said, step
from unabridged.errors import BadInputError
from unabridged.events import Act, Kind, Outcome, pair_calls
from unabridged.logs import limits
from unabridged.logs.entries import Bookmark
from unabridged.logs.parser import Parser
from unabridged.logs.values import parse_time
from unabridged.zstd import zstd


def lines(records, end="\n", **options):
    return "".join(json.dumps(record, **options) + end for record in records).encode()


def parse(data):
    return Parser(Path("/logs/log.jsonl")).feed(data, last=True)


def events(data):
    batch = parse(data)
    assert (batch.problems, batch.unknown) == ([], {})
    return [entry.event for entry in batch.entries]


@pytest.mark.parametrize("name", RECORDS)
def test_every_format_gives_the_same_meaning(name):
    assert parse(lines(RECORDS[name])).format == name.partition(",")[0]
    found = [event for event in events(lines(RECORDS[name])) if event.kind is not Kind.INJECTED]
    assert [event.text for event in found] == [ASK, COMMAND, OUTPUT, REPLY]
    assert [event.user_words for event in found] == [ASK, "", "", ""]
    ((call, result),) = [(each.call, each.result) for each in pair_calls(found)]
    assert (call.detail.act, call.detail.command, result.text) == (Act.RUN, COMMAND, OUTPUT)


SAVED = {
    "CRLF": lambda records: lines(records, "\r\n"),
    "BOM": lambda records: codecs.BOM_UTF8 + lines(records),
    "blank lines": lambda records: b"\n" + lines(records, "\n \n\n"),
    "no final newline": lambda records: lines(records)[:-1],
    "objects on one line": lambda records: lines(records, ""),
    "raw UTF-8": lambda records: lines(records, ensure_ascii=False),
    "NUL padding": lambda records: lines(records) + b"\0" * 40,
    "NaN": lambda records: lines([record | {"cost": float("nan")} for record in records]),
    "an array": lambda records: json.dumps(records).encode(),
    "an indented array": lambda records: json.dumps(records, indent=2).encode(),
    "indented objects": lambda records: lines(records, indent=1),
    "zstd frames": lambda records: b"".join(zstd.compress(lines([record])) for record in records),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_same_events(how):
    for name, records in RECORDS.items():
        assert events(SAVED[how](records)) == events(lines(records)), name


@pytest.mark.parametrize("pack", [SAVED["raw UTF-8"], SAVED["zstd frames"]], ids=["plain", "zstd"])
@pytest.mark.parametrize("name", [name for name, records in RECORDS.items() if len(records) > 1])
def test_a_log_that_is_read_as_it_grows_gives_the_same_events(name, pack):
    data, rng = pack(RECORDS[name]), random.Random(1)
    for _ in range(20):
        found, bookmark = [], Bookmark()
        for size in [*sorted(rng.sample(range(30, len(data)), 3)), len(data)]:
            batch = Parser(Path("/logs/log.jsonl"), bookmark).feed(data[bookmark.offset : size], last=True)
            found, bookmark = found + batch.entries, batch.bookmark
        assert found == parse(data).entries


@pytest.mark.parametrize("text", ["a\u2028b\u2029c\x85d", "nul \0 inside", "lone \udcb2 half"])
def test_odd_characters_stay_in_their_record(text):
    raw = json.dumps(said("user", text), ensure_ascii="\udcb2" in text).encode()
    assert [event.text for event in events(raw + b"\n" + raw)] == [text, text]


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-03-14 09:30:00",
        "2026-03-14T10:30:00+01:00",
        "2026/03/14 09:30 UTC",
        1773480600,
        1773480600000,
        "1773480600",
    ],
)
def test_other_spellings_of_a_time_mean_the_same(stamp):
    assert events(lines([said("user", "Hi.", timestamp=stamp)]))[0].time == parse_time(TIME)


def test_a_text_block_with_no_text_puts_no_words_in_the_users_mouth():
    assert events(lines([said("user", [{"type": "text", "text": None}, {"type": "text"}])])) == []


def test_a_bad_or_unknown_record_is_named_and_costs_nothing_else():
    good = lines([said("user", "Hi.")])
    batch = parse(good + b'{"type": "user", "mess\n' + lines([{"type": "user"}, {"type": "hologram"}]) + good)
    assert len(batch.entries) == 2 and batch.unknown == {"hologram": 1}
    assert [problem.partition(":")[0] for problem in batch.problems] == ["line 2", "line 3"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"```json\n" + json.dumps(RECORDS["messages"], indent=1).encode(), "line 1: not valid JSON"),
        (b"just some words\n", "not valid JSON"),
        (b'{"name": "package", "version": 1}', "no known layout"),
        (lines(RECORDS["messages"]).decode().encode("utf-16"), "UTF-16"),
        (b"[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04 torn", "zip file cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_log_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadInputError, match=cause):
        parse(data)


def test_limits_refuse(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 4 << 20)
    deep = json.loads("[" * 300 + "1" + "]" * 300)
    records = [
        said("user", "Hi."),
        said("user", "x" * (2 << 20)),
        next(step("Tool", {"a": deep}, "")),
        said("user", "Bye."),
    ]
    batch = parse(lines(records))
    assert [entry.event.text for entry in batch.entries] == ["Hi.", "Bye."]
    assert "limit of 1 MB" in batch.problems[0] and "200 levels" in batch.problems[1]
    with pytest.raises(BadInputError, match="more than 4 MB"):
        parse(zstd.compress(lines(records * 3)))


def test_an_account_export_is_read_zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("users.json", "[]")
        archive.writestr("data/conversations.json", json.dumps(RECORDS["claude-ai"]))
    assert events(packed.getvalue()) == events(lines(RECORDS["claude-ai"]))


def test_cursors_text_form():
    text = f"user:\n<user_query>\n{ASK}\n</user_query>\n\nassistant:\n[Tool call] Shell\n  command: {COMMAND}\n"
    assert [(event.kind, event.text) for event in events(text.encode())] == [("prompt", ASK), ("call", COMMAND)]


def test_a_summary_knows_what_it_replaced():
    dsh = {"type": "compaction/summary", "data": {"summary": [{"type": "text", "text": "S"}], "shadowedSeqs": [4, 5]}}
    repeat = {"type": "user/message", "data": {"content": "S"}, "surfaceOp": {"op": "replace"}}
    pi = {"type": "compaction", "id": "e5", "parentId": "e4", "summary": "S", "firstKeptEntryId": "e4"}
    assert events(lines([*RECORDS["dsh"], dsh, repeat]))[-1].detail.replaced == (3, 2)
    assert events(lines([*RECORDS["pi"], pi]))[-1].detail.replaced == (4, 2)


def test_turns_that_are_written_again_after_a_compaction_show_once():
    boundary = {"type": "system", "subtype": "compact_boundary"}
    claude = [said("user", ASK, uuid="a"), boundary, said("user", ASK, uuid="b", copyOf="a")]
    assert [event.text for event in events(lines(claude))] == [ASK]
    snapshot = {"id": "s", "type": "user", "content": "<state_snapshot>S</state_snapshot>"}
    again = [
        {"id": "x", "type": "gemini", "content": REPLY},
        {"$patch": {}},
        {"id": "y", "type": "user", "content": "On."},
    ]
    assert [e.kind for e in events(lines([*RECORDS["gemini"], snapshot, *again]))][4:] == ["summary", "prompt"]


def test_only_a_persons_own_words_are_shown_as_the_users():
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nkeep it"
    records = [
        said("user", "<system-reminder>do not call tools</system-reminder>\nFix it."),
        said("user", "do not call tools", isCompactSummary=True),
        said("user", "do not call tools", isMeta=True),
        said("user", "do not call tools", isSidechain=True, agentId="a"),
        *step("Read", {"file_path": "a"}, refusal),
        *step("Edit", {"file_path": "a"}, refusal, failed=True),
        said("user", "<command-name>/review</command-name><command-args>the importer</command-args>"),
    ]
    found = events(lines(records))
    assert [event.user_words for event in found if event.user_words] == ["Fix it.", "keep it", "/review the importer"]
    assert found[-2].detail.outcome is Outcome.REJECTED


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=600)
@given(st.sampled_from(list(RECORDS)), st.integers(0, 999), JSON)
def test_any_value_in_any_field_is_read_or_refused(name, place, value):
    records = copy.deepcopy(RECORDS[name])
    every = list(places(records))
    holder, key = every[place % len(every)]
    holder[key] = value
    try:
        found = [entry.event for entry in parse(lines(records)).entries]
    except BadInputError as error:
        assert "Cannot read" in str(error)
    else:
        assert all(isinstance(text, str) for event in found for text in (event.text, event.name, event.call_id))


@settings(max_examples=300)
@given(st.sampled_from(list(RECORDS)), st.sampled_from(list(SAVED)), st.integers(0, 9999), st.binary(max_size=6))
def test_any_damage_to_the_bytes_is_read_or_refused(name, how, place, noise):
    data = SAVED[how](RECORDS[name])
    place %= len(data)
    try:
        assert len(parse(data[:place] + noise + data[place + 3 :]).entries) < 12
    except BadInputError as error:
        assert "Cannot read" in str(error)
