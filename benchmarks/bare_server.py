"""The least that an `mcp` server can be: the floor for start-up, memory and the cost of a call."""

from mcp.server import MCPServer

server = MCPServer("bare")


@server.tool(structured_output=False)
async def echo(text: str) -> str:
    return text


server.run()
