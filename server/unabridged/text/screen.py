"""Text as it looked on screen, with nothing left in it that could drive a terminal."""

import re

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]{0,256}+[ -/]{0,4}+[@-~]"  # colours and cursor moves
    r"|[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles, links and other strings, only when they are closed
    r"|[()][0-9AB]|[78=>Mc])"  # character sets, and the one-letter codes that programs really send
)
_CONTROLS = bytes(code for code in (*range(0x20), 0x7F) if code not in b"\t\n")
_HIGH_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
# U+0085 stays: it is only a line break.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")


def screen_text(text: str) -> str:
    """Drop escape codes, end every line with a newline, and show other control characters as symbols."""
    if _is_clean(text):
        return text
    # A lone carriage return would hide the text before it.
    text = _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return text if _is_clean(text) else _UNSAFE.sub(_symbol, text)


def _is_clean(text: str) -> bool:
    """Several times faster than a search with `_UNSAFE`."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        return False
    return len(data.translate(None, _CONTROLS)) == len(data) and not (0xC2 in data and _HIGH_CONTROL.search(data))


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\N{REPLACEMENT CHARACTER}"
