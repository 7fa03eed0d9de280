"""What the page says of a session: token figures, compactions, and what a file leaves out."""

import html
import json
import re

import pytest

from support.claude_log import ChainedLog
from support.doors import EXAMPLE
from support.logs import chat
from support.pages import counted_reply, save
from unabridged.page.snapshot import snapshot
from unabridged.zstd import zstd

LONG = "Some words on `settle_ledger` that are long enough to be worth a summary. " * 10


async def data_of(library, log):
    _, page = await snapshot(library, await library.import_log(log))
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


async def overview_of(library, log):
    return words((await data_of(library, log))["overview"]["html"])


def write(path, *records):
    data = "".join(json.dumps(record) + "\n" for record in records).encode()
    path.write_bytes(zstd.compress(data) if path.suffix == ".zst" else data)
    return path


def pi(role, tokens=0, **fields):
    usage = {"input": tokens and 7, "cacheRead": tokens and tokens - 7, "output": 99}
    return {"type": "message", "message": {"role": role, "content": LONG, "usage": usage, **fields}}


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def codex_turn(role):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": LONG}])


def codex_count(tokens):
    return codex("event_msg", type="token_count", info={"last_token_usage": {"input_tokens": tokens}})


PI_HEAD = {"type": "session", "id": "p", "cwd": "/shop", "timestamp": "2026-01-01T00:00:00Z"}


async def test_pis_figures_agree_across_two_compactions(library, home):
    compactions = [{"type": "compaction", "summary": "So far.", "tokensBefore": n} for n in (90_000, 120_000)]
    records = [PI_HEAD, pi("user"), pi("assistant", 80_000), compactions[0], pi("user"), pi("assistant")]
    records += [pi("assistant", 9_000), compactions[1]]
    overview = await overview_of(library, write(home / "pi.jsonl", *records))
    assert "at most 120,000, by the client's count" in overview
    assert "90,000 before, 9,000 after (client's counts)" in overview
    assert "120,000 before (client's count), no count after" in overview


@pytest.mark.parametrize("name", ["rollout.jsonl", "rollout.jsonl.zst"])
async def test_codexs_repeated_and_empty_counts_are_passed_by(library, home, name):
    records = [codex("session_meta", id="c"), codex_turn("user"), codex_turn("assistant"), codex_count(187_000)]
    records += [codex("compacted", message=""), codex_count(0), codex_turn("user"), codex_count(187_000)]
    records += [codex_turn("assistant"), codex_count(23_000)]
    data = await data_of(library, write(home / name, *records))
    assert "187,000 before, 23,000 after (client's counts)" in words(data["overview"]["html"])
    assert "what it says is not known" in words(next(iter(data["parts"].values())))


async def test_geminis_and_dshs_counts(library, home):
    reply = {"id": "2", "type": "gemini", "content": "Hello."}
    gemini = [{"sessionId": "g", "projectHash": "h"}, reply, reply | {"tokens": {"input": 18_004, "cached": 9}}]
    assert "at most 18,004, by the client's" in await overview_of(library, write(home / "g.jsonl", *gemini))
    message = {"message": {"content": "Hello."}, "usage": {"inputTokens": 10, "cacheReadTokens": 500}}
    dsh = [{"type": "session", "id": "d", "createdAt": 1}, {"type": "assistant/message", "data": message}]
    assert "at most 510, by the client's" in await overview_of(library, write(home / "d.jsonl", *dsh))


async def test_counts_of_a_subagent_or_of_turns_taken_back_are_not_the_sessions(library, home):
    log = ChainedLog()
    log.user("Begin.")
    kept = counted_reply(log, "Begun.", 5_000)
    log.user("Go astray.")
    counted_reply(log, "Astray.", 70_000)
    log.tip = None
    counted_reply(log, "A subagent's.", 90_000)
    log.records[-1].update(isSidechain=True, agentId="a")
    log.tip = kept
    log.user("Go on.")
    counted_reply(log, "Gone on.", 6_000)
    assert "at most 6,000, by" in await overview_of(library, save(log, home / "s1.jsonl"))


async def test_estimates_are_labelled(library, home):
    assert re.search(
        r"31,840 before \(client's count\), about \d+ after \(our estimate\)", await overview_of(library, EXAMPLE)
    )
    assert "by our estimate" in await overview_of(library, chat(home / "s1.jsonl", "One.", "Two."))


async def test_a_card_that_was_only_written_is_not_drawn_as_a_compaction(library, home):
    log = chat(home / "s1.jsonl", LONG, LONG)
    await library.compact(await library.import_log(log))
    data = await data_of(library, log)
    assert 'class="cut"' not in data["overview"]["html"] and "shows no compaction" in data["overview"]["html"]
    assert "does not show that it replaced anything" in words(data["parts"]["1"])


async def test_a_file_leaves_out_what_was_kept_from_the_model_and_says_so(library, home):
    private = pi("bashExecution", command="cat diary", output="dear diary", excludeFromContext=True)
    data = await data_of(library, write(home / "pi.jsonl", PI_HEAD, pi("user"), private, pi("assistant")))
    assert "diary" not in json.dumps(data) and "2 events that the user kept from the model" in words(data["header"])
