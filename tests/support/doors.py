"""The product as its users reach it: real processes and a real MCP client."""

import os
import re
import subprocess
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "docs" / "example.jsonl"


def command(*arguments, check=True, **options):
    done = subprocess.run(["unabridged", *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def stdio_client(name="tests", mode="auto"):
    server = StdioServerParameters(command="unabridged", args=["serve"], env=dict(os.environ))
    return Client(server, mode=mode, client_info=Implementation(name=name, version="1"))


@contextmanager
def http_server(*options):
    """Gives the URL."""
    arguments = ["unabridged", "serve", "--http", "--port", "0", *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


@asynccontextmanager
async def http_client(url, token, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text


async def json_of(client, tool, **arguments):
    result = await client.call_tool(tool, {**arguments, "format": "json"})
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text
