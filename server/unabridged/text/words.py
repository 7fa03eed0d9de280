"""Text as the word index takes it."""

import re

_CJK = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af]+")
# SQLite's tables are those of Unicode 6.1, in which these were not yet letters.
_WORD = re.compile(r"[^\W_\u19b0-\u19c9\u1cf2\u1cf3]+")
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()
_ACCENT = re.compile("[\u0300-\u036f]")
CJK_BYTES = rb"[\xe3-\xed]"  # How such characters start in UTF-8.
_COMMON = frozenset(
    """about all also and any are been but can could did does everything for from had has have here how into its just
    like make more need not now only our out should some than that the them then there these they this use want was
    were what when which who why will with would you your""".split()  # noqa: SIM905
)


def key_words(text: str) -> set[str]:
    """What two texts share when they are about the same thing: their words, less the short and the common."""
    return {word for word in words_in(text) if len(word) > 2 or not word.isascii() or word.isdigit()} - _COMMON


def words_in(text: str) -> list[str]:
    """The distinct words of a text. The index takes each as one word."""
    if text.isascii():  # Several times as fast.
        return list(dict.fromkeys(text.encode().translate(_ASCII_WORDS).decode().split()))
    return list(dict.fromkeys(_WORD.findall(_ACCENT.sub("", index_text(text).lower()))))


def index_text(text: str) -> str:
    """Chinese and Japanese have no spaces between words, so their runs become overlapping pairs."""
    return text if text.isascii() else _CJK.sub(_pairs, text)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return " " + " ".join(run[at : at + 2] for at in range(max(1, len(run) - 1))) + " "
