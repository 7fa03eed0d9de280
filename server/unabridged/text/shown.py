"""An event's text as it is shown and indexed: as it looked on screen, with secrets masked."""

from functools import cache
from typing import Any

import re2

from unabridged.text.masking import LEADS, byte_options, mask_secrets
from unabridged.text.screen import UNSAFE_BYTES, screen_text

_UNSAFE = 0  # Its place in the set below.


def shown(text: str) -> str:
    return shown_and_encoded(text)[0] if text else text


def shown_and_encoded(text: str) -> tuple[str, bytes]:
    """The shown text and its UTF-8. Most text needs no change, and one pass over its bytes proves that."""
    data = text.encode(errors="surrogatepass")
    found = _suspects().Match(data)
    if not found:
        return text, data
    text = mask_secrets(screen_text(text) if _UNSAFE in found else text)
    return text, text.encode()


@cache
def _suspects() -> Any:
    patterns = re2.Set.SearchSet(byte_options())
    patterns.Add(UNSAFE_BYTES)
    patterns.Add(LEADS)
    patterns.Compile()
    return patterns
