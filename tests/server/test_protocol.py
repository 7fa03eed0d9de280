"""What the protocol and its clients ask of any server."""

import pytest
from mcp import Client, MCPError

from support.doors import error_of, stdio_client, text_of
from unabridged.mcp.server import build_server


async def test_an_unknown_tool_or_cursor_is_a_protocol_error(library):
    async with Client(build_server(library)) as client:
        with pytest.raises(MCPError, match="The tools are compact"):
            await client.call_tool("summarise", {})
        for listing in (client.list_tools, client.list_resources, client.list_resource_templates, client.list_prompts):
            with pytest.raises(MCPError, match="cursor"):
                await listing(cursor="made-up")


async def test_the_tools_that_a_card_points_to_are_always_loaded(library):
    async with Client(build_server(library)) as client:
        tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools if (tool.meta or {}).get("anthropic/alwaysLoad")} == {"search", "read_event"}


async def test_a_misspelt_setting_is_named_by_each_call_until_it_is_corrected(home, monkeypatch):
    (config := home / "config.toml").write_text("buget = 4000")
    monkeypatch.setenv("UNABRIDGED_CONFIG", str(config))
    async with stdio_client() as client:
        assert len((await client.list_tools()).tools) == 6
        assert "buget" in await error_of(client, "toc", recent=True)
        with pytest.raises(MCPError, match="buget"):
            await client.list_resources()
        config.write_text("budget = 4000")
        assert "No sessions" in await text_of(client, "toc", recent=True)
    assert "buget" in (home / "archive.db-diagnostics.log").read_text()
