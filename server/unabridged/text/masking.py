"""Secrets in text, replaced by markers that say what stood there.

Every event passes through here at import. One RE2 pass finds the few places where a secret could
start, and only those are looked at closely.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from unabridged.text.secrets import fields, logins, mentioned_keys, mentioned_passwords, shapes, tables
from unabridged.text.secrets.values import distinctive_values

MASKED = "[masked:"
# Where two rules find one secret, the earlier names it: `GITHUB_TOKEN=ghp_…` is best named by its value.
_EXACT_RULES = (*shapes.RULES, *logins.RULES, *fields.RULES, *tables.RULES)
RULES = (*_EXACT_RULES, *mentioned_passwords.RULES, *mentioned_keys.RULES)
_FIRST_GUESS = len(_EXACT_RULES)
_LEADS = "|".join(rule.lead for rule in RULES).encode()

_WINDOW_BYTES = 16384  # RE2 may read on long after a lead. Without an end, many leads would take quadratic time.
_LEAD_BYTES = 512
_LONGEST_MARKER = 24
_AUTOMATON_BYTES = 64 << 20  # A limit: RE2 takes memory as it needs it, and slows down when it runs out.


class Secret(NamedTuple):
    start: int
    end: int
    label: str


def mask_secrets(text: str, found: dict[str, str] | None = None) -> str:
    """`text` with each secret replaced by a marker such as `[masked:github-token]`.

    `found` gains, with their labels, the values that are distinctive enough to mask wherever else they stand.
    """
    parts: list[str] = []
    done = 0
    for start, end, label in find_secrets(text):
        parts += text[done:start], f"{MASKED}{label}]"
        done = end
        if found is not None:
            found.update(dict.fromkeys(distinctive_values(text[start:end], label), label))
    return "".join([*parts, text[done:]]) if parts else text


def find_secrets(text: str) -> list[Secret]:
    """In order. What several rules find in one place is joined, so that no part of a secret is left."""
    findings = sorted(_findings(text))
    exact = _joined(finding for finding in findings if finding[1] < _FIRST_GUESS)
    guesses = _joined(finding for finding in findings if finding[1] >= _FIRST_GUESS)
    # A rule that knows the syntax also knows best where the value ends.
    return sorted(exact + [guess for guess in guesses if not _overlaps(guess, exact)])


def may_hold_secret(data: bytes) -> bool:
    """Most UTF-8 text does not. This shares the automaton of `find_secrets`, which is costly to warm up."""
    return _scanner().search(data) is not None


def re2_options(*, as_bytes: bool) -> Any:
    """For a pattern with no groups, which matches either bytes as they are or UTF-8."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1 if as_bytes else re2.Options.Encoding.UTF8
    options.log_errors, options.never_capture = False, True
    return options


def byte_options() -> Any:
    """For our own large patterns."""
    options = re2_options(as_bytes=True)
    options.max_mem = _AUTOMATON_BYTES
    return options


def _joined(findings: Iterable[tuple[int, int, int]]) -> list[Secret]:
    secrets: list[Secret] = []
    for start, number, end in findings:
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            secrets.append(Secret(start, end, RULES[number].label))
    return secrets


def _overlaps(secret: Secret, others: list[Secret]) -> bool:
    earlier = bisect_left(others, secret.end, key=lambda other: other.start)
    return earlier > 0 and others[earlier - 1].end > secret.start


def _findings(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, rule number and end of whatever a rule finds."""
    data = text.encode(errors="surrogatepass")
    byte = place = 0  # One spot, as an offset in `data` and in `text`.
    covered: dict[int, tuple[int, int]] = {}  # A rule does not look again inside the secret that it last found.
    for lead in _lead_starts(data):
        place += len(data[byte:lead].decode(errors="surrogatepass"))
        byte = lead
        if MASKED in text[max(0, place - _LONGEST_MARKER) : place].rpartition("]")[2]:
            continue  # The word in a marker names no secret.
        for number in _leads().Match(data[byte : byte + _LEAD_BYTES]) or ():
            if place not in range(*covered.get(number, (0, 0))):
                for start, end in RULES[number].find(text, place):
                    covered[number] = start, end
                    yield start, number, end


def _lead_starts(data: bytes) -> Iterator[int]:
    at = 0
    while at < len(data):
        sure = at + _WINDOW_BYTES
        lead = _scanner().search(data, at, sure + _LEAD_BYTES)
        if lead and lead.start() < sure:
            at = lead.start() + 1
            yield at - 1
        else:
            at = sure


@cache
def _scanner() -> Any:
    return re2.compile(_LEADS, byte_options())


@cache
def _leads() -> Any:
    leads = re2.Set.MatchSet(byte_options())
    for rule in RULES:
        leads.Add(rule.lead.encode())
    leads.Compile()
    return leads
