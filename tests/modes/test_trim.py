import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.logs import append, chat, said
from unabridged.compaction.messages.manifest import read_manifest
from unabridged.errors import BadInputError
from unabridged.events import parse_ref

PAD = " And so on." * 60
CALL = {"id": "c", "type": "function", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": f"Never touch the zebra_table.{PAD}"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": f"files{PAD}"},
    {"role": "assistant", "content": f"I chose the walrus_plan because it is cheap.{PAD}"},
    {"role": "user", "content": f'Always say "please" to me. My door_code is 4711.{PAD}'},
]


async def trimmed(library, operations, **options):
    return await library.compact(messages=MESSAGES, mode="trim", operations=operations, **options)


async def test_a_one_sided_delete_takes_its_partner_and_leaves_a_checkpoint(library):
    reply = await trimmed(library, "delete: 4", requirement="drop the listing")
    assert reply.messages[:2] + reply.messages[3:] == MESSAGES[:2] + MESSAGES[4:]
    assert reply.messages[2]["content"].splitlines() == [
        '# unabridged trim for the requirement "drop the listing"',
        "Never reconstruct removed content from memory. Read it by its ref, with read_event.",
        f"{reply.session}#3-4 deleted",
    ]


async def test_rewritten_text_is_labelled(library):
    manifest = (
        "rewrite: 2\r\n---content---\r\nLeave it.\r\n---end---\r\n\r\nsummarize: 3-5\n---content---\nListed.\n---end---"
    )
    reply = await trimmed(library, "\ufeff" + manifest)
    assert reply.messages[1]["content"] == f"[unabridged: rewritten by the agent; see {reply.session}#2]\nLeave it."
    assert reply.messages[2]["content"].endswith(f"{reply.session}#3-5 summarised by the agent: Listed.")


async def test_later_cards_keep_a_pointer_and_quote_nothing_that_was_trimmed(library):
    before = (await library.compact((await trimmed(library, "<<NO_CHANGE>>")).session)).text
    reply = await trimmed(library, 'delete: 2, 5\ndelete-text: 6, "My door_code is 4711."')
    card = (await library.compact(reply.session)).text
    for text in ("zebra_table", "walrus_plan", "door_code"):
        assert text in before and text not in card + json.dumps(reply.messages)
    assert "Trimmed, so not quoted: #2, #5-6" in card and "please" in card
    assert "zebra_table" in (await library.read_event(f"{reply.session}#2")).render()


async def test_a_preview_records_nothing(library):
    reply = await trimmed(library, "delete: 2", preview=True)
    assert reply.compaction is None and reply.tokens_after < reply.tokens_before
    assert "zebra_table" in (await library.compact(reply.session, preview=True)).text


async def test_no_change_gives_the_input_back(library):
    reply = await trimmed(library, "<<NO_CHANGE>>")
    assert reply.messages == MESSAGES and reply.reason


async def test_an_archived_session_is_trimmed_to_text(library):
    session = (await trimmed(library, "<<NO_CHANGE>>")).session
    text = (await library.compact(session, mode="trim", operations="delete: 2")).text
    assert "zebra_table" not in text and "#5 agent:\n I chose the walrus_plan" in text
    text = (await library.compact(session, mode="trim", operations="delete: 5")).text
    assert "zebra_table" not in text and "walrus_plan" not in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("remove: 3", "no operation"),
        ("delete: 9-7", "rising range"),
        ("delete: 3 4", "not an event"),
        ("delete: 99", "not in this conversation"),
        ("delete: 1", "system message"),
        ('delete-text: 6, "absent"', "does not hold"),
        ("delete-text: 6, bare", "double quotes"),
        ("rewrite: 3\n---content---\nx\n---end---", "only be deleted"),
        ("rewrite: 5\n---content---\nx\n---end---", "already changed by line 1"),
        ("rewrite: 6\n---content---\nx", "no ---end---"),
        ("rewrite: 6\nx", "must be ---content---"),
        ("<<NO_CHANGE>>", "stand alone"),
    ],
)
async def test_a_bad_manifest_names_its_line_and_changes_nothing(library, line, cause):
    session = (await trimmed(library, "<<NO_CHANGE>>")).session
    with pytest.raises(BadInputError, match=f"Line 2 .*{cause}"):
        await trimmed(library, f"delete: 5\n{line}", session=session)
    assert (await library.probe(session)).compactions == []


PIECES = [
    "delete: ",
    "delete-text: ",
    "rewrite: ",
    "summarize:",
    "---content---",
    "---end---",
    "k3f9a2",
    *'\n\n-,#"\\ 139',
]
FUZZ = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@given(FUZZ)
def test_any_manifest_or_ref_is_read_or_refused(text):
    ref = parse_ref(text, "k3f9a2")
    assert ref is None or parse_ref(str(ref)) == ref
    try:
        operations = read_manifest(text, "k3f9a2")
    except BadInputError as error:
        assert "Line " in str(error)
    else:
        assert all(1 <= ref.first <= ref.last for each in operations for ref in each.refs)


async def test_trims_of_an_archived_session_add_up(library):
    session = (await trimmed(library, "<<NO_CHANGE>>")).session
    manifests = ["summarize: 2-4\n---content---\nListed.\n---end---", *(f'delete-text: {n}, "{PAD}"' for n in (5, 6))]
    replies = [await library.compact(session, mode="trim", operations=each) for each in manifests]
    assert [reply.compaction for reply in replies] == [1, 2, 3]
    assert f"{session}#2-4 summarised by the agent: Listed." in replies[-1].text and PAD not in replies[-1].text


async def test_a_summary_that_opens_a_log_stays(library, home):
    log = append(home / "log.jsonl", said("user", "The goal is the otter.", isCompactSummary=True))
    session = await library.import_log(chat(log, "Go on.", PAD))
    assert (
        "#1 model-written summary:\n The goal"
        in (await library.compact(session, mode="trim", operations="delete: 3")).text
    )
