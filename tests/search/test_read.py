import tracemalloc

import pytest
from msgspec.structs import replace

from support.logs import append, chat, said, step
from unabridged.library import Library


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
