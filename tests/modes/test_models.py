"""The optional models, through their real SDKs, against a scripted server on loopback."""

import json
import random
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from support.shapes import SECRET, assert_valid, turn
from unabridged.errors import BadInputError
from unabridged.models import directed
from unabridged.text.tokens import count_tokens
from unabridged.zstd import zstd

HEADINGS = "## Goal and intent\n{}\n## Decisions\nNone.\n## Current state\nFixed.\n## Next steps\nNone.\n## Anchors\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        body = (zstd.decompress(sent) if self.headers["Content-Encoding"] == "zstd" else sent).decode()
        self.server.bodies.append(body)
        answer = self.server.answer(json.loads(body))
        data = json.dumps(answer).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(library, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        library.settings = replace(library.settings, model="m", model_url=server.url, judge="jev", judge_url=server.url)
        monkeypatch.setenv("TYPESAFE_API_KEY", "scripted")
        yield server
        server.shutdown()


def says(text):
    message = {"role": "assistant", "content": text}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": {"total_tokens": 70}}


def jev_says(request, call=0.9, result=0.1):
    answers = {key: {"type": "noul", "noul": call if "call" in key else result} for key in request["questions"]}
    return {"model": "jev", "usage": {"input_tokens": 60, "output_tokens": 10}, "answers": answers}


def conversation(turns=9, steps=2):
    rng = random.Random(7)
    return [message for _ in range(turns) for message in turn(rng, "chat", steps)]


async def test_a_key_in_the_environment_is_not_consent(library, server, monkeypatch):
    library.settings = replace(library.settings, model="", judge="code")
    for name, value in (("OPENAI_API_KEY", "k"), ("OPENAI_BASE_URL", server.url), ("TYPESAFE_BASE_URL", server.url)):
        monkeypatch.setenv(name, value)
    for mode, used in (("summary", "card"), ("trim", "card"), ("prune", "prune")):
        reply = await library.compact(messages=conversation(), mode=mode, requirement="shorter")
        assert (reply.mode, reply.model_tokens) == (used, 0)
    assert server.bodies == []


async def test_jev_judges_in_masked_batches_within_its_limits(library, server):
    server.answer = jev_says
    reply = await library.compact(messages=conversation(40, 4), mode="prune")
    assert {(line.verdict, line.reason) for line in reply.verdicts} == {("truncate", "Jev")}
    assert len(server.bodies) > 1 and reply.model_tokens == 70 * len(server.bodies)
    assert sum(len(json.loads(body)["questions"]) for body in server.bodies) == 2 * len(reply.verdicts)
    for body in server.bodies:
        assert count_tokens(body) <= 30_000 and count_tokens(json.loads(body)["state"]) <= 25_000
        assert SECRET not in body


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda _: 401, "Jev failed"),
        (lambda _: {"answers": 3}, "Jev failed"),
        (lambda request: jev_says(request) | {"answers": {}}, "malformed"),
        (lambda request: jev_says(request, result=0.9), "saves too little"),
        (None, "key is missing"),
    ],
)
async def test_when_jev_fails_code_judges(library, server, monkeypatch, answer, cause):
    server.answer = answer
    if answer is None:
        monkeypatch.delenv("TYPESAFE_API_KEY")
    reply = await library.compact(messages=conversation(), mode="prune")
    assert reply.mode == "prune" and reply.verdicts[0].reason != "Jev"
    assert cause in reply.notices[0]


async def test_a_model_trims_each_chunk_its_own_way(library, server, monkeypatch):
    def answer(request):
        first = int(re.search(r"^#(\d+)", request["messages"][0]["content"], re.MULTILINE)[1])
        return says("delete: 3-9" if first == 1 else "<<REWRITE>>\nAll fixed." if first < 40 else "<<NO_CHANGE>>")

    monkeypatch.setattr(directed, "CHUNK_TOKENS", 8000)
    server.answer = answer
    reply = await library.compact(messages=conversation(), mode="trim", requirement="drop old listings")
    assert_valid("chat", reply.messages)
    assert (reply.mode, reply.model_tokens) == ("trim", 70 * len(server.bodies))
    assert "summarised by a model: All fixed." in json.dumps(reply.messages)
    for body in server.bodies:
        assert SECRET not in body and count_tokens(json.loads(body)["messages"][0]["content"]) <= 8000


async def test_more_than_20_chunks_are_refused_before_any_call(library, server, monkeypatch):
    monkeypatch.setattr(directed, "CHUNK_TOKENS", 900)
    with pytest.raises(BadInputError, match="the limit is 20"):
        await library.compact(messages=conversation(), mode="trim", requirement="shorter")
    assert server.bodies == []


async def test_a_summary_replaces_the_middle_and_is_guarded(library, server):
    messages = conversation()
    starts = [at for at, message in enumerate(messages) if message["role"] == "user"]
    asked = [messages[at]["content"] for at in starts[3:6]]
    server.answer = lambda _: says(HEADINGS.format(asked[0]))
    reply = await library.compact(messages=messages, mode="summary", requirement="keep the flags")
    assert reply.messages == [*messages[: starts[3]], {"role": "user", "content": reply.text}, *messages[starts[6] :]]
    assert "written by a model" in reply.text and reply.text.splitlines()[1] == 'Requirement: "keep the flags"'
    assert all(line in reply.text for line in asked) and "left out 2 of the user's lines" in reply.notices[0]
    assert reply.status == "quarantined" and "salvage note" in reply.text
    (body,) = server.bodies
    assert len(json.loads(body)["messages"]) == 1 and SECRET not in body


@pytest.mark.parametrize(
    ("mode", "answer", "cause", "tokens"),
    [
        ("summary", lambda _: 400, "the model failed", 0),
        ("summary", lambda _: time.sleep(3), "no answer in 1 s", 0),
        ("summary", lambda _: {"choices": []}, "malformed", 0),
        ("summary", lambda _: says("Sure!"), "five headings", 70),
        ("summary", lambda _: says(HEADINGS.format("word " * 40_000)), "saves too little", 70),
        ("trim", lambda _: says("Sure!"), "malformed", 70),
        ("trim", lambda _: says("delete: 9999"), "was not shown", 70),
        ("trim", lambda _: says("delete: 1"), "saves too little", 70),
    ],
)
async def test_when_the_model_fails_a_card_is_made(library, server, mode, answer, cause, tokens):
    server.answer = answer
    library.settings = replace(library.settings, model_timeout=1 if "no answer" in cause else 60)
    reply = await library.compact(messages=conversation(), mode=mode, requirement="shorter")
    assert (reply.mode, reply.model_tokens) == ("card", tokens)
    assert cause in reply.reason


async def test_a_missing_key_makes_a_card(library):
    library.settings = replace(library.settings, model="m")
    assert "key is missing" in (await library.compact(messages=conversation(), mode="summary")).reason
