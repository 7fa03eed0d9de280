import json
import re

import pytest
from mcp import Client, MCPError
from mcp_types import PromptReference, ResourceTemplateReference

from support.doors import json_of
from unabridged.mcp.server import build_server


@pytest.fixture(autouse=True)
def every_project(home, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_REACH", "all")


async def pages(client, uri):
    while uri:
        text = (await client.read_resource(uri)).contents[0].text
        following = re.search(r"\nMore: (unabridged://\S+)$", text)
        uri = following and following[1]
        yield text


async def test_every_listed_resource_can_be_read(library, session):
    async with Client(build_server(library)) as client:
        uris = [resource.uri for resource in (await client.list_resources()).resources]
        assert {f"unabridged://{session}/toc", f"unabridged://{session}/chapters/1"} <= set(uris)
        for uri in uris:
            assert session in (await client.read_resource(uri)).contents[0].text


async def test_chapters_hold_every_event_in_pages_of_8_kb(library, session):
    async with Client(build_server(library)) as client:
        for chapter in (await json_of(client, "toc", session=session))["chapters"]:
            texts = [text async for text in pages(client, f"unabridged://{session}/chapters/{chapter['number']}")]
            assert max(len(text.encode()) for text in texts) <= 8000
            seqs = {int(seq) for seq in re.findall(rf"^{session}#(\d+) ", "\n".join(texts), re.MULTILINE)}
            assert seqs == set(range(chapter["first"], chapter["last"] + 1))


async def test_a_long_event_is_whole_across_its_pages(library, home):
    lines = [f"行 {number:05}" for number in range(3000)]
    (home / "chat.json").write_text(json.dumps([{"role": "user", "content": "\n".join(lines)}]))
    session = await library.import_log(home / "chat.json")
    async with Client(build_server(library)) as client:
        texts = [text async for text in pages(client, f"unabridged://{session}/events/1")]
    assert len(texts) > 3
    assert "".join(re.search("```\n(.*)\n```", text, re.DOTALL)[1] for text in texts) == "\n".join(lines)


@pytest.mark.parametrize("uri", ["file:///notes.txt", "unabridged://zzzzzz/toc", "unabridged://{}/chapters/0"])
async def test_an_unknown_resource_is_an_error_that_says_what_exists(library, session, uri):
    async with Client(build_server(library)) as client:
        with pytest.raises(MCPError, match="toc"):
            await client.read_resource(uri.format(session))


async def test_arguments_complete(library, session):
    template = ResourceTemplateReference(uri="unabridged://{session}/events/{seq}")
    async with Client(build_server(library)) as client:
        handles = await client.complete(PromptReference(name="resume"), {"name": "session", "value": session[:2]})
        seqs = await client.complete(template, {"name": "seq", "value": "9"}, {"session": session})
    assert handles.completion.values == [session]
    assert seqs.completion.values == ["9", *map(str, range(90, 100))]


async def test_prompts_name_the_call_to_make(library):
    async with Client(build_server(library)) as client:
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["compact", "resume"]
        resume = await client.get_prompt("resume", {"session": "k3f9a2"})
        compact = await client.get_prompt("compact", {"requirement": 'the "v2" schema'})
    assert 'toc(session="k3f9a2", resume=true)' in resume.messages[0].content.text
    assert r'requirement="the \"v2\" schema"' in compact.messages[0].content.text
