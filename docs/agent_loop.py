"""An agent loop that compacts its own message list. `think` stands in for a model and its tools."""

import asyncio
import os

from mcp import Client, StdioServerParameters


def think(step: int) -> list[dict]:
    call = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": f'{{"command": "scan {step}"}}'}}
    output = "\n".join(f"shard {step}-{n} has {step * n * 37 % 1000} rows" for n in range(100))
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": output},
    ]


async def main() -> None:
    server = StdioServerParameters(command="unabridged", args=["serve"], env=dict(os.environ))
    messages = [{"role": "user", "content": "Scan every shard."}]
    async with Client(server) as archive:
        for step in range(30):
            messages += think(step)
            # A list that is within the trigger comes back as it is.
            arguments = {"messages": messages, "thread": "user-42", "trigger": 12_000, "format": "json"}
            reply = (await archive.call_tool("compact", arguments)).structured_content
            messages = reply["messages"]
        print(f"{reply['tokens_after']} tokens in context")
        found = await archive.call_tool("search", {"query": "shard 2-77 has", "session": "user-42"})
        print(found.content[0].text)


asyncio.run(main())
