"""Text as the word index takes it."""

import re

_CJK = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af]+")


def index_text(text: str) -> str:
    """Chinese and Japanese have no spaces between words, so their runs become overlapping pairs."""
    return text if text.isascii() else _CJK.sub(_pairs, text)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return " " + " ".join(run[at : at + 2] for at in range(max(1, len(run) - 1))) + " "
