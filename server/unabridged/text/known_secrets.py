"""Values that were found to be secrets in one place, masked wherever else they stand."""

from collections.abc import Mapping

import re2

from unabridged.text.masking import MASKED, byte_options

_VALUES_PER_PATTERN = 400  # Keeps each pattern within the memory in which RE2 is fast.


class KnownSecrets:
    """Finds a fixed set of values, each with its label. Build it once for many texts."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._markers = {_encode(value): f"{MASKED}{label}]".encode() for value, label in labels.items()}
        values = sorted(self._markers, key=len, reverse=True)  # Of two that start alike, the longer wins.
        groups = (values[at : at + _VALUES_PER_PATTERN] for at in range(0, len(values), _VALUES_PER_PATTERN))
        self._patterns = [re2.compile(b"|".join(map(re2.escape, group)), byte_options()) for group in groups]

    def occur_in(self, data: bytes) -> bool:
        """Whether `mask` could change this UTF-8 text, which may be many events joined."""
        return any(pattern.search(data) for pattern in self._patterns)

    def mask(self, text: str) -> str:
        return self.mask_bytes(_encode(text)).decode(errors="surrogatepass") if self._patterns else text

    def mask_bytes(self, data: bytes) -> bytes:
        for pattern in self._patterns:
            data = pattern.sub(lambda match: self._markers[match.group()], data)
        return data


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
