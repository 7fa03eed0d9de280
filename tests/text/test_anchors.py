import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.events import Anchor, AnchorKind, Detail, Event, Kind
from unabridged.text.anchors import SCAN_LIMIT, anchors_in, find_anchors
from unabridged.text.masking import mask_secrets

EXAMPLES = {
    "uuid": ["3f2b8c1e-9d4a-4e6f-8b7a-1c2d3e4f5a6b"],
    "email": ["dev+ci@example.co.uk"],
    "commit": ["4be91c0", "4be91c0d" * 5],
    "ticket": ["PROJ-142", "#172", "CVE-2024-3094"],
    "url": ["https://example.com/a?b=1&c=2#top", "postgres://db:5432/shop"],
    "address": ["10.0.0.12", "10.0.0.12:8080", "2001:db8::1", "::1", "localhost:3000", "db.internal:5432"],
    "path": [
        "/etc/hosts",
        "src/app/main.py",
        "../common",
        "~/.config/tool",
        r"C:\Users\dev\main.rs",
        r"src\app\main.cs",
        "app/(shop)/[id]/page.tsx",
        "/home/josé/设计.md",
        "fix/last-row",
    ],
    "file": ["reader.py", "vite.config.ts", "Dockerfile", ".gitignore", ".env.local", "a.c"],
    "error": ["ENOENT", "E11000", "HTTP 500", "TS7034", "TOOL_NOT_STARTED", "KeyError"],
    "flag": ["--force-with-lease", "--dry_run"],
    "env": ["DATABASE_URL"],
    "config": ["server.port", "core.hooksPath"],
    "version": ["1.24.3", "v2.1", "3.0.0-rc.1"],
    "symbol": ["flush_last_row", "parseHeader", "HTTPServer", "RowReader", "getUserById"],
}


@pytest.mark.parametrize(("kind", "value"), [(kind, value) for kind, values in EXAMPLES.items() for value in values])
def test_each_kind_is_found_whole_in_any_dress(kind, value):
    for place in ("see {} now", "see {}.", "(see {})", 'a "{}", b', "see `{}`", "**{}**", "请看{}。", "请看{}然后"):
        assert anchors_in(place.format(value)).get(value) == kind, place


@pytest.mark.parametrize(
    "text",
    [
        "and/or, I/O, TCP/IP, read/write/delete, 1/2, 2026/03/14, </div>",
        "e.g. at 12:30:45 on 2026-03-14, 3.5 times, i.e. a well-known -- thing",
        "UTF-8, SHA-256, ES2020, ERROR, EVERY, defaced, 1234567",
        "GitHub, TypeScript, macOS, Node.js, URLs",
        "res.json(a); console.log(b); c = {d: err.message, e: '#333'}; f(g.h);",
        "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Yd5Fg0Js7Ua2E",
    ],
)
def test_ordinary_words_are_not_anchors(text):
    assert anchors_in(text) == {}


def test_a_short_flag_counts_only_after_a_command():
    assert anchors_in("go test -race\n-removed line") == {"-race": "flag"}


def test_backticks_make_a_literal():
    assert anchors_in("run `make check` or `lint`") == {"make check": "literal", "lint": "literal"}


@pytest.mark.parametrize("text", ["src/reader.py:12:3", "src/reader.py-12-#", "+++ b/src/reader.py"])
def test_a_path_also_gives_its_file_name_without_what_tools_add(text):
    assert anchors_in(text) == {"src/reader.py": "path", "reader.py": "file"}


def test_a_masked_secret_is_never_part_of_an_anchor():
    text = mask_secrets("`login --password swordfish` at postgres://app:swordfish@10.0.0.1:5432")
    assert set(anchors_in(text)) == {"--password", "10.0.0.1:5432"}


def test_anchors_are_merged_by_exact_value_and_skip_our_own_output():
    texts = ["row_count", "Row_count", "row_count", "row_count"]
    events = [Event(Kind.REPLY, text, session="k3f9a2", seq=seq) for seq, text in enumerate(texts, 1)]
    events[3].detail = Detail(echo=True)
    assert find_anchors(events[::-1]) == [
        Anchor("row_count", AnchorKind.SYMBOL, "k3f9a2", [1, 3]),
        Anchor("Row_count", AnchorKind.SYMBOL, "k3f9a2", [2]),
    ]


def test_a_large_event_is_scanned_up_to_the_limit():
    assert list(anchors_in("\n" * (SCAN_LIMIT - 20) + "near_the_end" + " " * 20 + "past_the_end")) == ["near_the_end"]


@given(
    st.lists(st.sampled_from([*"/\\.:-_`([])$#@= \n配\1", "src", "a", "Bc", "py", "12", "http://", "C:"])).map("".join)
)
def test_every_anchor_is_a_verbatim_part_of_its_text(text):
    assert all(value and value in text for value in anchors_in(text))
