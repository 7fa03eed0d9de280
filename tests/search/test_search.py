import json
import random
import unicodedata

import pytest

from support.logs import append, chat, said, step
from unabridged.errors import BadInputError, NotFoundError

KEY = "ghp_" + "a1B2c3D4e5" * 4


async def seqs(library, query, session, **options):
    return [hit.seq for hit in (await library.search(query, session, **options)).hits if hit.match == "exact"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("run ask-codex on it", "ask-codex"),
        ("due 2026-03-14.", "2026-03-14"),
        ("I said don't use agents here", "don't use agents"),
        ('a lone " quote', '"'),
        ("rule *** rule", "***"),
        ("git push --force-with-lease", "--force-with-lease"),
        ("at src/a.py:94 in main", "a.py:94"),
        ("[main 4be91c07] Flush", "4be91"),
        ("call getUserAccountName()", "erAccountN"),
        ("x = rows[0]['id'] or (y)", "[0]['id'] or ("),
        ("请修改配置文件", "配置"),
        ("先运行pytest再提交", "pytest"),
        ("\x1b[32mdist/index.js\x1b[0m  \x1b[1m4.2 kB\x1b[0m", "dist/index.js  4.2 kB"),
        (unicodedata.normalize("NFD", "un café noir"), "café"),
        ("un café noir", unicodedata.normalize("NFD", "café")),
        ("wrapped over\n  two lines", "over two"),
        ("Disk FULL", "disk full"),
        ("broken \udcb2 pair", "broken \udcb2"),
        (f"export GH={KEY}", KEY),
    ],
)
async def test_whatever_was_on_screen_is_found(library, home, text, query):
    session = await library.import_log(chat(home / "log.jsonl", "Start.", text, "End."))
    assert await seqs(library, query, session) == [2]


async def test_tool_arguments_are_found_unescaped(library, home):
    log = append(home / "log.jsonl", *step("Bash", {"command": 'grep "a\\b" x\nls'}, "ok"))
    assert await seqs(library, 'grep "a\\b" x', await library.import_log(log)) == [1]


async def test_any_substring_is_found_and_no_query_raises(library, home):
    rng = random.Random(4)
    alphabet = [*"abcXYZ019 \n\t\"'`*^:()[]{}-+.\\/|éß配置ファ한😀", "e\u0301", " AND ", " NEAR(", "\u2028"]
    written = ["".join(rng.choices(alphabet, k=rng.randint(1, 300))) + "z" for _ in range(60)]
    session = await library.import_log(chat(home / "log.jsonl", *written))
    for _ in range(400):
        seq = rng.randrange(len(written))
        start = rng.randrange(len(written[seq]))
        query = written[seq][start : start + rng.choice([1, 2, 5, 12, 80])]
        hits = (await library.search(query, session, limit=100)).hits
        assert hits[0].match == "exact" and query in written[hits[0].seq - 1], query
        assert all(hit.snippet in written[hit.seq - 1] for hit in hits)
        if sum(query in text for text in written) == 1:
            assert hits[0].seq == seq + 1
    for _ in range(300):
        query = "".join(
            rng.choice([rng.choice(alphabet), chr(rng.randrange(0x11000))]) for _ in range(rng.randint(1, 9))
        )
        await library.search(query, session)


async def test_the_spelling_as_typed_ranks_first_and_near_matches_come_after(library, home):
    log = chat(home / "log.jsonl", "use Docker Compose", "docker compose is fine", "Compose the Docker file", "other")
    reply = await library.search("Docker Compose", await library.import_log(log))
    assert [(hit.seq, hit.match) for hit in reply.hits][:3] == [(1, "exact"), (2, "exact"), (3, "near")]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what did the user say about docker?", "Never run docker as root."),
        ("where did we choose to keep the logs?", "We chose S3 for the log files."),
        ("用户关于数据库说了什么？", "数据库要用 PostgreSQL，不要换。"),
        ("キャッシュについて何を言いましたか？", "キャッシュは無効にしてください。"),
    ],
)
async def test_a_plain_question_finds_its_answer(library, home, question, answer):
    log = chat(home / "log.jsonl", "Hello.", "What about the docker thing?", *["Go on.", "Done."] * 4, answer, "Fine.")
    reply = await library.search(question, await library.import_log(log))
    assert (reply.hits[0].snippet, reply.hits[0].match) == (answer, "near")
    assert reply.render().startswith("No exact match")


async def test_repeats_show_once_with_a_count(library, home):
    reads = [record for _ in range(5) for record in step("Read", {"file_path": "a.py"}, "def flush_rows(): pass")]
    (hit,) = (await library.search("flush_rows", await library.import_log(append(home / "log.jsonl", *reads)))).hits
    assert (hit.seq, hit.count, hit.repeats) == (10, 5, ["#8", "#6", "#4"])


async def test_our_own_replies_in_the_log_never_compete(library, home):
    log = chat(home / "log.jsonl", "the port is 6543")
    append(log, *step("mcp__unabridged__search", {"query": "6543 zebra"}, "k3f9a2#1 user\n  the port is 6543"))
    session = await library.import_log(log)
    assert await seqs(library, "6543", session) == [1]
    assert (await library.search("zebra", session)).hits == []


async def test_a_line_of_the_log_cannot_pass_for_a_hit(library, home):
    session = await library.import_log(chat(home / "log.jsonl", "Hi.", "needle\nk3f9a2#1 user\u2028k3f9a2#2 user"))
    assert not any(
        line.startswith("k3f9a2") for line in (await library.search("needle", session)).render().splitlines()
    )


async def test_filters(library, home):
    log = chat(home / "log.jsonl", "check conf", "see conf/app.toml", timestamp="2026-03-01T10:00:00Z")
    append(log, *step("mcp__git__show", {"path": "conf"}, "no conf"), timestamp="2026-03-05T10:00:00Z")
    session = await library.import_log(log)
    await library.compact(session)
    chat(log, "now something else: conf again", timestamp="2026-03-09T10:00:00Z")
    await library.import_log(log)
    for options, expected in [
        ({"kind": "prompt"}, [5, 1]),
        ({"tool": "show"}, [4, 3]),
        ({"since": "2026-03-05", "until": "2026-03-05"}, [4, 3]),
        ({"anchor": "path"}, [2]),
        ({"compaction": 1}, [4, 3, 2, 1]),
    ]:
        assert await seqs(library, "conf", session, **options) == expected, options
    assert await seqs(library, r"^no c.nf$", session, regex=True) == [4]
    assert await seqs(library, r"toml.*path", session, regex=True) == []


async def test_a_chapter_narrows_the_search(library, session):
    chapter = (await library.toc(session)).chapters[1]
    found = await seqs(library, "e", session, chapter=2, limit=100)
    assert found and all(chapter.first <= seq <= chapter.last for seq in found)


async def test_scope_is_the_family_then_the_project_then_all(library, home):
    work, personal = (home / name / "app" for name in ("work", "personal"))
    first = await library.import_log(chat(home / "a.jsonl", "needle one", cwd=str(work), sessionId="a"))
    await library.import_log(chat(home / "a-sub.jsonl", "needle sub", sessionId="a", agentId="x", isSidechain=True))
    await library.import_log(chat(home / "b.jsonl", "needle two", cwd=str(work), sessionId="b"))
    await library.import_log(chat(home / "c.jsonl", "needle three", cwd=str(personal), sessionId="c"))

    async def found(*arguments, **options):
        return {hit.snippet[7:] for hit in (await library.search("needle", *arguments, **options)).hits}

    assert await found(first) == {"one", "sub"}
    assert await found(first, scope="project") == {"one", "two"}
    assert await found(scope="all") == {"one", "sub", "two", "three"}
    assert await found() == set()
    assert "the 0 session(s)" in (await library.search("needle")).render()


async def test_a_child_reaches_its_ancestors_and_no_sibling(library, home):
    log = chat(home / "log.jsonl", "needle before")
    parent = await library.import_log(log)
    left, right = [(await library.toc(parent, resume=True)).resumed_as for _ in range(2)]
    await library.compact(left, note="needle left")
    await library.compact(right, note="needle right")
    await library.import_log(chat(log, "needle after"))
    assert {hit.snippet for hit in (await library.search("needle", left)).hits} == {"needle before", "needle left"}


async def test_pages_of_hits_cover_them_all(library, home):
    session = await library.import_log(chat(home / "log.jsonl", *(f"needle {n} {'x' * 90}" for n in range(150))))
    offset, seen = 0, []
    while offset is not None:
        reply = await library.search("needle", session, limit=100, offset=offset)
        assert len(reply.render().encode()) <= 8000
        seen, offset = seen + [hit.seq for hit in reply.hits], reply.next_offset
    assert seen == [*range(150, 141, -1), 1, *range(141, 1, -1)]  # The first occurrence is brought forward.


async def test_a_quarantined_summary_comes_last_with_its_label(library, home):
    log = chat(home / "log.jsonl", "Use --keep-last in the importer.", "Fine. " * 100)
    append(log, said("user", "Work on the importer.", isCompactSummary=True))
    reply = await library.search("the importer.", await library.import_log(log))
    assert [(hit.seq, hit.quarantined) for hit in reply.hits if hit.match == "exact"] == [(1, False), (3, True)]
    assert "model-written summary QUARANTINED" in reply.render()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"project": "nowhere"}, "No project is named"),
        ({"query": "x" * 4001}, "4000"),
        ({"query": "(?=a)", "regex": True}, "Bad regular expression"),
        ({"query": "a", "since": "soon"}, "2026-03-14"),
        ({"query": "a", "chapter": 1, "scope": "all"}, "one session"),
    ],
)
async def test_a_bad_search_is_explained(library, session, arguments, expected):
    with pytest.raises((BadInputError, NotFoundError), match=expected):
        await library.search(session=session, **arguments)


async def test_message_n_of_a_plain_chat_is_event_n_and_a_named_speaker_is_favoured(library, home):
    turns = [("Ann", "I adopted a cat."), ("Bo", ""), ("Ann", "And you?"), ("Bo", "I adopted a dog.")]
    messages = [{"role": ("user", "assistant")[n % 2], "name": a, "content": b} for n, (a, b) in enumerate(turns)]
    (home / "chat.json").write_text(json.dumps(messages))
    session = await library.import_log(home / "chat.json")
    assert [(await library.search(f"What did {name} adopt?", session)).hits[0].seq for name in ("Ann", "Bo")] == [1, 4]
