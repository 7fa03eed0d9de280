"""An event's text as it is shown and indexed: as it looked on screen, with secrets masked."""

from collections.abc import Container
from functools import cache
from typing import Any

import re2

from unabridged.text.masking import byte_options, mask_secrets, may_hold_secret
from unabridged.text.screen import UNSAFE_BYTES, screen_text
from unabridged.text.words import CJK_BYTES, index_text

_UNSAFE, _CJK = range(2)  # Their places in the set below.
_PLAIN_BYTES = b"\t\n" + bytes(range(0x20, 0x7F))


def shown(text: str, found: dict[str, str] | None = None) -> str:
    """`found` gains the secrets to mask elsewhere, as in `mask_secrets`."""
    data = text.encode(errors="surrogatepass")
    return _changed(text, data, _special_kinds(data), found)


def stored_forms(text: str, data: bytes, found: dict[str, str] | None = None) -> tuple[bytes, bytes]:
    """The UTF-8 of the shown text, and of what the word index takes. `data` is that of `text`."""
    kinds = _special_kinds(data)
    if (changed := _changed(text, data, kinds, found)) is not text:
        data = changed.encode()
    return data, index_text(changed).encode() if _CJK in kinds else data


def _changed(text: str, data: bytes, kinds: Container[int], found: dict[str, str] | None) -> str:
    if _UNSAFE in kinds:  # An escape code may have split a secret.
        return mask_secrets(screen_text(text), found)
    return mask_secrets(text, found) if may_hold_secret(data) else text


def _special_kinds(data: bytes) -> Container[int]:
    special = data.translate(None, _PLAIN_BYTES)
    return (_special_patterns().Match(special) if special else None) or ()


@cache
def _special_patterns() -> Any:
    patterns = re2.Set.SearchSet(byte_options())
    for pattern in (UNSAFE_BYTES, CJK_BYTES):
        patterns.Add(pattern)
    patterns.Compile()
    return patterns
