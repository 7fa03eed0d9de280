import json
import re

import jsonschema
import pytest
from mcp import Client

from support.doors import ROOT, error_of, json_of, stdio_client, text_of
from unabridged.mcp.schemas import schema_files
from unabridged.mcp.server import build_server
from unabridged.text.tokens import count_tokens

ERAS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


@pytest.mark.parametrize("mode", ERAS)
async def test_a_pointer_on_the_card_leads_to_the_exact_text(session, mode):
    async with stdio_client(mode=mode) as client:
        assert client.protocol_version == ERAS[mode]
        assert client.instructions.startswith("Use when")
        card = await text_of(client, "compact", session=session)
        goal = card.split("## Goal and intent")[1]
        quote, seq = re.search(r'"([^"…]+)', goal)[1], re.search(r"#(\d+)", goal)[1]
        assert quote in " ".join((await text_of(client, "read_event", ref=f"{session}#{seq}")).split())


async def test_six_annotated_tools_list_within_1400_tokens(library):
    async with Client(build_server(library)) as client:
        listed = await client.list_tools()
    assert [tool.name for tool in listed.tools] == ["compact", "toc", "read_event", "search", "probe", "questions"]
    assert all(tool.annotations.open_world_hint is False and not tool.output_schema for tool in listed.tools)
    assert "$ref" not in listed.model_dump_json()
    assert count_tokens(listed.model_dump_json(by_alias=True, exclude_none=True)) <= 1400


def test_the_schemas_folder_is_what_the_models_generate():
    written = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "schemas").iterdir()}
    assert written == schema_files(), "Run: python -m unabridged.mcp.schemas schemas"


def calls(session):
    return {
        "compact": {"session": session, "budget": 1000},
        "toc": {"session": session},
        "read_event": {"ref": f"{session}#1-100"},
        "search": {"query": "e", "session": session, "limit": 50},
        "probe": {"session": session},
        "questions": {"session": session},
    }


async def test_json_replies_match_their_schemas(library, session):
    async with Client(build_server(library)) as client:
        for tool, arguments in calls(session).items():
            for file, value in ((f"{tool}.input", arguments), (tool, await json_of(client, tool, **arguments))):
                jsonschema.validate(value, json.loads((ROOT / "schemas" / f"{file}.json").read_bytes()))


async def test_replies_are_text_alone_and_within_8_kb(library, session):
    async with Client(build_server(library)) as client:
        for tool, arguments in calls(session).items():
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and result.structured_content is None
            assert len(result.content[0].text.encode()) <= 8000, tool


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("compact", {"sesion": "x"}, "Did you mean `session`?"),
        ("compact", {"session": "zzzzzz"}, "toc"),
        ("compact", {"session": "{session}", "budget": 5}, "budget"),
        ("compact", {"session": "{session}", "budget": "lots"}, "bad `budget`"),
        ("read_event", {}, "`ref` is required"),
        ("read_event", {"ref": "{session}#9999"}, "out of range"),
        ("read_event", {"ref": "nonsense"}, "k3f9a2#42"),
        ("toc", {"session": "{session}", "chapter": 999}, "no chapter 999"),
        ("toc", {"format": "xml"}, '"text" or "json"'),
    ],
)
async def test_bad_input_gets_one_message_with_the_next_step(library, session, tool, arguments, expected):
    arguments = {name: session.join(str(value).split("{session}")) for name, value in arguments.items()}
    async with Client(build_server(library)) as client:
        message = await error_of(client, tool, **arguments)
    assert expected in message
    assert "\n" not in message


async def test_null_stands_for_an_argument_left_out(library, session):
    async with Client(build_server(library)) as client:
        assert session in await text_of(client, "toc", session=session, chapter=None, offset=None, format=None)


async def test_a_client_with_no_log_finds_its_note_and_messages_after_a_restart():
    note = "Next: ask the bank about the 4.35% fixed rate."
    messages = [
        {"role": "user", "content": "My reference is QX-88213 and the deposit is 41,500."},
        {"role": "assistant", "content": "Then the loan is 208,500 over 25 years."},
    ]
    async with stdio_client("claude-ai", "legacy") as client:
        await text_of(client, "compact", note=note, messages=messages)
    async with stdio_client("claude-ai", "legacy") as client:
        handle = re.search(r"^([a-z]\d\w{4}) ", await text_of(client, "toc"), re.MULTILINE)[1]
        assert note in await text_of(client, "toc", session=handle)
        saved = await text_of(client, "read_event", ref=f"{handle}#1-3")
    assert all(text in saved for text in (note, *(message["content"] for message in messages)))
