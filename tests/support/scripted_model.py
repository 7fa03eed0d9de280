"""A model that follows a script, served on loopback in the Anthropic, OpenAI Responses and Gemini dialects."""

import json
import threading
import uuid
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "The user and the agent looked at a deployment. Nothing else of note happened."
# How each client opens its request for a summary.
SUMMARISER_PROMPTS = (
    "create a detailed summary of the conversation",
    "CONTEXT CHECKPOINT COMPACTION",
    "distilling chat",
    "You are now acting as a compaction engine",
    "You are a context summarization a",
)


@dataclass
class Say:
    text: str
    tokens: int = 100  # The context size to report. A large one makes the client compact.


@dataclass
class Call:
    tool: str  # "shell", one of our tools, or any other name in the client's own spelling.
    arguments: dict = field(default_factory=dict)
    tokens: int = 100
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    namespace: str = "mcp__unabridged"  # In the Responses dialect.


class Overflow:
    """The request is refused as too long."""


def shell(command, tokens=100):
    return Call("shell", {"command": command}, tokens)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass
class Request:
    body: dict

    @property
    def history(self):
        return self.body.get("messages") or self.body.get("input") or self.body["contents"]

    @property
    def text(self):
        return "\n".join(strings(self.history))

    @property
    def is_summariser(self):
        everything = "\n".join(strings(self.body))
        return any(prompt in everything for prompt in SUMMARISER_PROMPTS)

    @property
    def result(self):
        """The newest tool result."""
        results = []
        for message in self.history:
            blocks = message.get("parts") or message.get("content")
            for block in blocks if isinstance(blocks, list) else [message]:
                if "functionResponse" in block:
                    results.append(block["functionResponse"]["response"])
                elif block.get("type") in ("tool_result", "function_call_output"):
                    results.append(block.get("content") or block.get("output"))
        return "\n".join(strings(results[-1]))


def as_offered(call, request):
    """The name and arguments of a call, as the host that sent this Anthropic request spells them."""
    offered = {tool["name"]: tool.get("input_schema", {}) for tool in request.body["tools"]}
    if call.tool == "shell":
        name = next(name for name in ("Bash", "bash", "exec") if name in offered)
        return name, dict.fromkeys(offered[name].get("required", ()), "A command") | call.arguments
    if call.tool in offered or call.tool[0].isupper():
        return call.tool, call.arguments
    ours = (name for name in offered if "unabridged" in name and name.endswith(call.tool))
    return next(ours, f"mcp__unabridged__{call.tool}"), call.arguments


def anthropic_events(step, request):
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        name, arguments = as_offered(step, request)
        block = {"type": "tool_use", "id": f"toolu_{step.id}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": step.tokens, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message["model"] = request.body["model"]
    stop = "end_turn" if isinstance(step, Say) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def with_thinking(events):
    """The same Anthropic reply, after a signed thinking block."""
    deltas = [{"type": "thinking_delta", "thinking": "Let me see."}, {"type": "signature_delta", "signature": "signed"}]
    thinking = [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
    ]
    return [events[0], *thinking, *(event | {"index": 1} if "index" in event else event for event in events[1:])]


def responses_events(step):
    if isinstance(step, Say):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    elif step.tool == "shell":
        item = {"name": "exec_command", "arguments": json.dumps({"cmd": step.arguments["command"], "login": False})}
    else:
        item = {"namespace": step.namespace, "name": step.tool, "arguments": json.dumps(step.arguments)}
    if isinstance(step, Call):
        item |= {"type": "function_call", "call_id": f"call_{step.id}"}
    usage = {"input_tokens": step.tokens, "output_tokens": 1, "total_tokens": step.tokens + 1}
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def gemini_events(step):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        name = "run_shell_command" if step.tool == "shell" else f"mcp_unabridged_{step.tool}"
        part = {"functionCall": {"name": name, "args": step.arguments}}
    usage = {"promptTokenCount": step.tokens, "candidatesTokenCount": 1, "totalTokenCount": step.tokens + 1}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        anthropic = partial(anthropic_events, request=Request(body))
        streams = {"messages": anthropic, "responses": responses_events, "streamGenerateContent": gemini_events}
        if endpoint in streams:
            if isinstance(step := self.server.answer(Request(body)), Overflow):
                error = {
                    "type": "invalid_request_error",
                    "message": "prompt is too long: 210000 tokens > 200000 maximum",
                }
                self.reply("application/json", json.dumps({"type": "error", "error": error}), 400)
                return
            events = streams[endpoint](step)
            events = with_thinking(events) if self.server.thinks else events
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
            lines = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)]
            self.reply("text/event-stream", "".join(lines))
        elif endpoint == "generateContent":
            self.reply("application/json", json.dumps(gemini_events(self.server.answer(Request(body)))[0]))
        else:
            self.reply("application/json", json.dumps({"input_tokens": 100, "totalTokens": 100}))

    def reply(self, content_type, text, status=200):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Answers each request of the agent with the next step, or with what that step makes of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.thinks = False
        self.requests = []
        self.summariser_requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        if request.is_summariser:
            self.summariser_requests.append(request)
            return Say(f"<state_snapshot>{SUMMARY}</state_snapshot>" if "contents" in request.body else SUMMARY)
        if not request.body.get("tools"):  # A side request, such as for a title.
            return Say("ok")
        self.requests.append(request)
        step = self.script.popleft() if self.script else Say("The script has ended.")
        return step(request) if callable(step) else step
