import asyncio
import copy
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock
from openai.types.chat import ChatCompletionMessage

from support.doors import command, http_server
from support.logs import events_of
from support.scan import (
    BUDGET,
    LIMITS,
    QUERY,
    TASK,
    TRIGGER,
    changes_of_prefix,
    chat,
    is_card,
    said,
    scan,
    step,
    steps,
    tokens,
)
from unabridged.compactor import Compactor
from unabridged.errors import ArchiveError, BadInputError, BusyError
from unabridged.settings import Settings


@pytest.fixture
def compactor():
    with Compactor(**LIMITS) as compactor:
        yield compactor


def test_a_small_list_is_untouched_and_a_large_one_keeps_the_callers_objects(compactor):
    small, large = chat(10), chat(40)
    assert compactor.fit(small, "t") is small and compactor.fit([], "t") == []
    card, *tail = fitted = compactor.fit(large, "t")
    assert is_card(card) and tokens(fitted) <= BUDGET and large == chat(40)
    assert tail and list(map(id, tail)) == list(map(id, large[-len(tail) :]))


def test_resending_going_on_and_restarting_all_give_the_same_lists(compactor):
    resent = [compactor.fit(chat(n), "resent") for n in range(1, 61)]
    going_on, restarted = [[TASK]], []
    for n in range(1, 61):
        going_on.append(compactor.fit(going_on[-1] + step(n), "going on"))
        with Compactor(**LIMITS) as fresh:
            restarted.append(fresh.fit(chat(n), "restarted"))
    for lists in (resent, going_on[1:], restarted):
        assert changes_of_prefix(lists) == 3 and max(map(tokens, lists)) <= TRIGGER
        assert [each[1:] for each in lists] == [each[1:] for each in resent]


def test_a_change_to_a_returned_card_does_not_reach_the_next_list(compactor):
    first = compactor.fit(chat(40), "t")
    original, first[0]["cache_control"] = copy.deepcopy(first[0]), {"type": "ephemeral"}
    assert compactor.fit(chat(41), "t")[0] == original


def test_a_call_with_nothing_to_compact_does_not_wait_for_the_archive(home, caplog):
    with Compactor(**LIMITS, settings=Settings(archive=home / "archive.db", lock_wait=0.05)) as compactor:
        first = compactor.fit(chat(40), "t")
        with closing(sqlite3.connect(home / "archive.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            assert compactor.fit(chat(41), "t") == first + step(41)
            with pytest.raises(BusyError):
                compactor.fit(chat(80), "t")
        assert "shard 41 row 7" in compactor.tools("t").search("shard 41 row 7").partition("\n")[2]


async def test_every_step_of_a_window_is_archived_by_the_time_the_process_ends(library):
    code = (
        "import json, sys; from unabridged.compactor import Compactor; compactor = Compactor()\n"
        "for each in json.load(sys.stdin): compactor.fit(each, 't')"
    )
    windows = json.dumps([[TASK, *steps(n, n + 2)] for n in range(1, 11)])
    done = subprocess.run([sys.executable, "-c", code], input=windows, text=True, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert [e.text for e in await events_of(library, "t")][2::2] == [scan(n) for n in range(1, 13)]


async def test_it_serves_many_threads_and_a_running_loop_at_once(compactor, library):
    pooled = [asyncio.to_thread(compactor.fit, chat(40), f"t{n % 2}") for n in range(4)]
    lists = [compactor.fit(chat(40), "t0"), *await asyncio.gather(compactor.afit(chat(40), "t1"), *pooled)]
    assert all(tokens(each) <= BUDGET for each in lists)
    assert [len(await events_of(library, f"t{n}")) for n in range(2)] == [81, 81]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_it_goes_on_in_a_forked_worker():
    code = (
        "import os; from unabridged.compactor import Compactor; compactor = Compactor()\n"
        "hello = [{'role': 'user', 'content': 'Hello, otter.'}]; compactor.fit(hello, 'parent')\n"
        "if os.fork(): os.wait()\n"
        "else: compactor.fit(hello, 'child'); print(compactor.tools('child').search('otter'))"
    )
    assert "Hello, otter." in subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60)


def test_a_threads_tools_reach_nothing_else(compactor):
    other = compactor.fit(json.loads(json.dumps(chat(40)).replace("heron", "walrus")), "other")
    handle = other[0]["content"].split()[3].partition("#")[0]
    compactor.fit(chat(40), handle)  # An id that a stranger chose.
    search, read_event = compactor.tools(handle)
    assert "heron" in search(QUERY) and "walrus" not in search(QUERY)
    assert "heron" in read_event("#7") and "heron" in read_event("7")
    assert "no event of this conversation" in read_event(f"{handle}#7")
    assert "no thread 'new' yet" in compactor.tools("new").search(QUERY)


async def test_a_step_that_waits_does_not_bring_a_forgotten_thread_back(compactor, library):
    old = compactor.fit(chat(40), "t")[0]
    await library.forget("t", preview=False)
    compactor.fit(chat(41), "t")
    assert "no thread 't'" in compactor.tools("t").search(QUERY)
    assert compactor.fit(chat(42), "t")[0] != old


def test_the_same_id_in_two_projects_is_two_threads(home):
    for name in ("one", "two"):
        (home / name).mkdir()
    with Compactor(project=home / "one") as one, Compactor(project=home / "two") as two:
        one.fit(chat(5), "1")
        two.fit([said("user", "Hello.")], "1")
        assert "heron" in one.tools("1").search(QUERY) and "heron" not in two.tools("1").search(QUERY)


def test_an_sdks_own_objects_can_stand_in_the_list(compactor):
    reply = ChatCompletionMessage(role="assistant", content="All are sound.")
    assert compactor.fit([*chat(40), reply, TASK], "chat")[-2] is reply
    blocks = [
        ThinkingBlock(type="thinking", thinking="Hmm.", signature="sig"),
        TextBlock(type="text", text="Looking."),
        ToolUseBlock(type="tool_use", id="c", name="scan", input={}),
    ]
    result = said("user", [{"type": "tool_result", "tool_use_id": "c", "content": "\ud800"}])
    messages = [said("user", "word " * 9000), said("assistant", "Yes."), TASK, said("assistant", blocks), result]
    kept = compactor.fit(messages, "anthropic")
    assert [block["type"] for block in kept[-2]["content"]] == ["text", "tool_use"] and kept[-1] is result


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Compactor(1000, 2000), "over the `trigger`"),
        (lambda: Compactor(0), "Bad `trigger`"),
        (lambda: Compactor(url="http://127.0.0.1:1/mcp"), "go together"),
        (lambda: Compactor().fit([TASK], ""), "Bad `thread`"),
        (lambda: Compactor().fit([TASK], 42), "Give a string"),
        (lambda: Compactor().fit("Hello", "t"), "Give a list"),
        (lambda: Compactor().fit([TASK, object()], "t"), r"messages\[1\] is not JSON"),
        (lambda: Compactor().fit([TASK, "Hello"], "t"), r"messages.1"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(BadInputError, match=cause):
        call()


def test_a_bad_message_is_refused_at_once_at_any_step(compactor):
    compactor.fit(chat(1), "t")
    with pytest.raises(BadInputError, match="Gemini"):
        compactor.fit([*chat(1), {"role": "model", "parts": [{"text": "Hi."}]}], "t")


def test_a_list_over_the_budget_is_logged(compactor, caplog):
    prompt = said("user", "word " * 4000)
    assert compactor.fit([*chat(40), said("assistant", "Done."), prompt], "t")[-1] is prompt
    assert "over the budget of 3,000" in caplog.text


def test_replicas_share_a_thread_over_http_and_another_token_does_not():
    ours, theirs = (command("token", "add", name).stdout.split()[-1] for name in ("ours", "theirs"))
    with http_server() as url:
        replicas = [Compactor(**LIMITS, url=url, token=ours) for _ in range(2)]
        lists = [replicas[n % 2].fit(chat(n), "t") for n in range(20, 34)]
        assert changes_of_prefix(lists) == 1
        search, read_event = replicas[0].tools("t")
        assert "heron" in search(QUERY) and "heron" in read_event("#7")
        with Compactor(url=url, token=theirs) as stranger:
            stranger.fit([TASK], "t")
            assert "heron" not in stranger.tools("t").search(QUERY)
        with pytest.raises(ArchiveError, match="HTTP 401"):
            Compactor(url=url, token="not a token of this server").fit([TASK], "t")
    with pytest.raises(ArchiveError, match="did not answer"):
        replicas[0].fit([TASK], "t")
