"""Secrets in text, replaced by markers that say what stood there.

Every event passes through here at import. One RE2 pass finds the few places where a secret could
start, and only those are looked at closely.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from unabridged.text.secret_rules import RULES
from unabridged.text.secret_values import distinctive_values

MASKED = "[masked:"
LEADS = "|".join(rule.lead for rule in RULES).encode()

_LEAD_BYTES = 8192
_RETRIED_BYTES = 256  # Of a lead that came to nothing. Trying every place in a long one would take quadratic time.


def mask_secrets(text: str, found: dict[str, str] | None = None) -> str:
    """`text` with each secret replaced by a marker such as `[masked:github-token]`.

    `found` gains, with their labels, the values that are distinctive enough to mask wherever else they stand.
    """
    parts: list[str] = []
    done = 0
    for start, end, label in _secrets(text):
        parts += text[done:start], f"{MASKED}{label}]"
        done = end
        if found is not None:
            found.update(dict.fromkeys(distinctive_values(text[start:end], label), label))
    return "".join([*parts, text[done:]]) if parts else text


def byte_options() -> Any:
    """Has RE2 match bytes as they are."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return options


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    data = _encode(text)
    at = byte = place = 0  # Where the search goes on; then one spot as an offset in `data` and in `text`.
    while lead := _scanner().search(data, at):
        place += len(data[byte : lead.start()].decode(errors="surrogatepass"))
        byte = lead.start()
        at = max(byte + 1, lead.end() - _RETRIED_BYTES)
        if found := _secret_at(text, place, data[byte : lead.end() + _RETRIED_BYTES]):
            start, end, label = found
            # `GITHUB_TOKEN=ghp_…` is best named by its value, which may also run on further.
            inner = _secret_at(text, start, _encode(text[start : start + _LEAD_BYTES])) if start > place else None
            if inner and inner[0] == start:
                end, label = max(end, inner[1]), inner[2]
            yield start, end, label
            at = byte + len(_encode(text[place:end]))


def _secret_at(text: str, start: int, ahead: bytes) -> tuple[int, int, str] | None:
    for number in sorted(_leads().Match(ahead) or ()):
        rule = RULES[number]
        if (match := _whole(rule.whole).match(text, start)) and rule.holds(match):
            return *match.span("secret"), rule.label
    return None


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


@cache
def _scanner() -> Any:
    return re2.compile(LEADS, byte_options())


@cache
def _leads() -> Any:
    leads = re2.Set.MatchSet(byte_options())
    for rule in RULES:
        leads.Add(rule.lead.encode())
    leads.Compile()
    return leads


@cache
def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
