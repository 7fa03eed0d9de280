// OpenClaw hides MCP tools behind a search, and tells a server nothing of the chat that calls. These two tools are
// always in sight, and pass each call on to a server with the chat's id. One agent may be talking to several
// people, so they leave out `scope`, and the server starts in no project.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

const LOOK_UPS = [
  {
    name: "search",
    description: "Search this conversation verbatim, including all that was compacted away.",
    properties: {
      query: { type: "string", description: "Omit to list, newest first" },
      session: { type: "string", description: "Default: this one" },
      regex: { type: "boolean", description: "Query is RE2" },
      file: { type: "string", description: "Only this file's reads and changes" },
      failed: { type: "boolean", description: "Only failed tests and calls" },
      offset: { type: "integer", description: "Hits to skip" },
    },
  },
  {
    name: "read_event",
    description: "Read the exact text behind a ref from a card or a search.",
    required: ["ref"],
    properties: {
      ref: { type: "string", description: "#42, #40-48, or another session's k3f9a2#42" },
      offset: { type: "integer", description: "Byte to start at; negative counts from the end" },
      find: { type: "string", description: "Show the lines around each match" },
      budget: { type: "integer", description: "Most tokens; default about 300" },
    },
  },
];

async function callServer(name, args, ctx, signal) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "openclaw-bundle-mcp", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
    "openclaw/sessionId": ctx.sessionId,
  };
  const options = { cwd: homedir(), signal, timeout: 60_000, stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
  const server = spawn(HOOK[0], [...HOOK.slice(1, -2), "serve"], options);
  let cause = "it gave no answer";
  for (const each of [server, server.stdin]) each.on("error", (error) => (cause = error.message));
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args, _meta } })}\n`);
  try {
    for await (const line of createInterface(server.stdout)) {
      const { id, result, error } = JSON.parse(line);
      if (id !== 1) continue;
      if (error || result.isError) throw new Error(error?.message ?? result.content[0].text);
      return result.content;
    }
  } finally {
    server.stdin.end();
  }
  throw new Error(`The unabridged server failed: ${cause}. The user can run \`unabridged doctor\`.`);
}

function lookUpTool({ name, description, properties, required = [] }, ctx) {
  return {
    name: `unabridged_${name}`,
    label: `unabridged ${name}`,
    description,
    catalogMode: "direct-only",
    parameters: { type: "object", properties, required, additionalProperties: false },
    async execute(_, args, signal) {
      if (!ctx.sessionId) throw new Error("This run has no session to look in.");
      const declared = Object.fromEntries(Object.entries(args).filter(([key]) => key in properties));
      return { content: await callServer(name, declared, ctx, signal), details: {} };
    },
  };
}
