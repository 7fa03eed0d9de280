import tracemalloc

import pytest
from msgspec.structs import replace

from support.logs import append, chat, said, step
from unabridged.errors import BadInputError
from unabridged.library import Library
from unabridged.logs.edits import as_diff
from unabridged.sessions.context import Caller
from unabridged.text.tokens import count_tokens

BUILD = "\n".join(["heron begins", *(f"line {n} of the build is sound" for n in range(3000)), "pelican ends"])


@pytest.mark.parametrize("text", ["配置é😀 " * 5000, "`" * 20_000, "line\n" * 9000], ids=["wide", "fences", "lines"])
async def test_pages_of_8_kb_add_up_to_the_range(library, home, text):
    written = ["Before.", text, "After."]
    ref, offset, read = f"{await library.import_log(chat(home / 'log.jsonl', *written))}#1-3", 0, ["", "", ""]
    while ref:
        reply = await library.read_event(ref, offset)
        assert len(reply.render().encode()) <= 8000
        for passage in reply.events:
            read[passage.seq - 1] += passage.text
        ref, offset = (reply.next.ref, reply.next.offset) if reply.next else (None, 0)
    assert read == written


async def test_find_jumps_into_a_50_mb_result_without_loading_it(library, home):
    output = "-" * 49_000_000 + " the needle " + "-" * 1_000_000
    session = await library.import_log(append(home / "log.jsonl", *step("Bash", {"command": "dump"}, output)))
    tracemalloc.start()
    (passage,) = (await library.read_event(f"{session}#2", find="the needle")).events
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "the needle" in passage.text and passage.offset > 48_000_000
    assert peak < 10_000_000


async def test_find_says_when_the_text_is_not_there(library, session):
    assert "'zebra' is not in" in (await library.read_event(f"{session}#1-9", find="zebra")).render()


async def test_a_call_comes_with_its_own_result(library, home):
    calls = [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}} for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": name, "content": f"from {name}"} for name in "ab"]
    session = await library.import_log(append(home / "log.jsonl", said("assistant", calls), said("user", results)))
    for seq in (2, 4):
        assert [each.text for each in (await library.read_event(f"{session}#{seq}", pair=True)).events] == [
            "b",
            "from b",
        ]


async def test_secrets_show_only_when_the_owner_asks(library, home):
    text = "\x1b[1mDB_PASSWORD=hunter2-swordfish\x1b[0m"
    ref = f"{await library.import_log(chat(home / 'log.jsonl', text))}#1"
    assert (await library.read_event(ref)).events[0].text == "DB_PASSWORD=[masked:secret]"
    assert await library.read_raw(ref) == {1: text}
    async with Library(replace(library.settings, unmask=True)) as owner:
        assert (await owner.read_event(ref)).events[0].text == "DB_PASSWORD=hunter2-swordfish"


async def build_log(library, home):
    log = append(home / "log.jsonl", *step("Bash", {"command": "make"}, BUILD), said("assistant", "The build is done."))
    return await library.import_log(log)


@pytest.mark.parametrize("budget", [100, 300, 1500])
async def test_a_budget_is_kept_and_used_and_the_tail_is_in_it(library, home, budget):
    session = await build_log(library, home)
    for ref in ("#1", "#2", "#2-3"):
        text = (await library.read_event(session + ref, budget=budget)).render()
        assert 0.7 * budget < count_tokens(text) <= budget
        assert "heron begins" in text and ("pelican ends" in text or budget < 300)
    assert "The build is done." in text


async def test_a_model_gets_a_short_read_and_a_bare_ref_needs_a_known_conversation(library, home):
    session, model = await build_log(library, home), library.for_caller(Caller("some-agent", structured=False))
    assert count_tokens((await model.read_event(f"{session}#2")).render()) <= 300
    with pytest.raises(BadInputError, match="not a whole ref"):
        await model.read_event("#2")


async def test_an_offset_counts_from_the_end(library, home):
    (passage,) = (await library.read_event(f"{await build_log(library, home)}#2", -12)).events
    assert passage.text == "pelican ends"


async def test_the_pages_of_a_find_show_every_match_with_its_neighbours(library, home):
    ref, offset, shown = f"{await build_log(library, home)}#2", None, ""
    while ref:
        reply = await library.read_event(ref, offset, find="00 OF THE", budget=200)
        shown += reply.render()
        ref, offset = (reply.next.ref, reply.next.offset) if reply.next else (None, None)
    assert all(f"line {n + near} of the" in shown for n in range(100, 3000, 100) for near in (-1, 0, 1))


async def test_an_edit_reads_as_a_diff_and_from_an_offset_as_it_was_written(library, home):
    arguments = {"file_path": "zoo.py", "old_string": "keep\na = 1", "new_string": "keep\na = 2", "replace_all": False}
    ref = f"{await library.import_log(append(home / 'log.jsonl', *step('Edit', arguments, 'ok')))}#1"
    assert "zoo.py\n keep\n-a = 1\n+a = 2\n```" in (await library.read_event(ref)).render()
    assert "old_string: keep" in (await library.read_event(ref, 0)).render()


def test_an_edit_whose_text_looks_like_its_arguments_gets_no_diff():
    assert as_diff("a.yml\nold_string: x\nold_string: y\nnew_string: z") == ""
    assert as_diff("a.yml\nold_string: name: x\npath: old\nnew_string: name: x\npath: new") == ""
    assert as_diff("a.py\nold_string: a\nnew_string: b\nold_string: c\nnew_string: d") == "a.py\n-a\n+b\n@@\n-c\n+d"
