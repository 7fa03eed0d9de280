import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.text.screen import screen_text


@pytest.mark.parametrize(
    ("sent", "seen"),
    [
        ("\x1b[2mdist/\x1b[22m\x1b[36mindex.js\x1b[39m  4.2 kB", "dist/index.js  4.2 kB"),
        ("\x1b[38:5:196mred\x1b(B\x1b[m\x1b[?25l", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b]0;title\x07prompt", "prompt"),
        ("\x1b]0;never closed\nnext", "␛]0;never closed\nnext"),
        ("one\r\ntwo\rthree\tfour", "one\ntwo\nthree\tfour"),
        ("a\x00b\x08c\x9bd", "a␀b␈c�d"),
        ("caf\udcb2", "caf�"),
        ("©\u2028\u0085配置 👩‍💻", "©\u2028\u0085配置 👩‍💻"),
    ],
)
def test_text_reads_as_it_looked(sent, seen):
    assert screen_text(sent) == seen


@given(st.text(st.sampled_from("\x1b[]0;m\\\x07\x00\r\n\x9b\x7fa\udcb2é")))
def test_nothing_that_drives_a_terminal_survives(text):
    shown = screen_text(text)
    assert shown.replace("\n", "").isprintable()
    assert screen_text(shown) == shown
