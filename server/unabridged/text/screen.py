"""Text as it looked on screen, with nothing left in it that could drive a terminal."""

import re

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]{0,256}+[ -/]{0,4}+[@-~]"  # colours and cursor moves
    r"|[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles, links and other strings, only when they are closed
    r"|[()][0-9AB]|[78=>Mc])"  # character sets, and the one-letter codes that programs really send
)
# U+0085 stays: it is only a line break.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")
UNSAFE_BYTES = rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x84\x86-\x9f]|\xed[\xa0-\xbf]"  # The same, in UTF-8.


def screen_text(text: str) -> str:
    """Drop escape codes, end every line with a newline, and show other control characters as symbols."""
    # A lone carriage return would hide the text before it.
    return _UNSAFE.sub(_symbol, _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def shorten(text: str, length: int) -> str:
    """The start of a text on one line, cut at a word where it has words."""
    line = " ".join(text[: 4 * length].split())
    if len(line) <= length and len(text) <= 4 * length:
        return line
    space = line.rfind(" ", length // 2, length)
    return line[: space if space > 0 else length - 1] + "…"


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\N{REPLACEMENT CHARACTER}"
