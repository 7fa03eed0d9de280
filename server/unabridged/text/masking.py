"""Secrets in text, replaced by markers that say what stood there.

Every event passes through here at import. One RE2 pass finds the few places where a secret could
start, and only those are looked at closely.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from unabridged.text.secret_values import JUDGED, is_assigned_secret, is_filled_in, is_generated, is_password

MASKED = "[masked:"


class _Rule(NamedTuple):
    label: str
    lead: str  # How it starts, in the syntax that RE2 and `re` share.
    whole: str  # Matched from the same place. Its group `secret` is masked.
    holds: Callable[[re.Match[str]], bool]


def _rule(label: str, lead: str, whole: str, is_secret: Callable[[str], bool] = is_filled_in) -> _Rule:
    return _Rule(label, lead, whole, lambda match: is_secret(match["secret"][:JUDGED]))


def _key(label: str, prefix: str, length: int, is_secret: Callable[[str], bool] = is_filled_in) -> _Rule:
    """A provider's key: its prefix, then at least `length` more characters."""
    whole = rf"(?<!\w-)(?P<secret>(?:{prefix})[\w-]{{{length},4096}}+)"
    return _rule(label, rf"{_WORD_START}(?:{prefix})[\w-]{{6}}", _WORD_START + whole, is_secret)


_WORD_START = r"(?:\\[nt]|\b)"  # Text that quotes JSON holds its line breaks as two characters.
_FIELD = (
    r"(?i:pass(?:word|wd|phrase)|_pass|[_;]pwd|secret|token|_auth"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license|app|auth)[_-]?key(?:_base)?)"
)
_SIGN = r"""(?:\\?["']\]?)?(?:: (?:str|string|String|&str))? *(?::=|=>|[:=]) *"""
_CALL = r"[&*!:@]?[A-Za-z_][\w.:?]{0,128}+[(\[<]"  # or a subscript, or a generic type
_BARE = r"""[^\s"'`,;&)}\]\\\u2000-\U0010ffff]"""
_VALUE = (
    r"""(?P<quote>\\?["'])?(?P<secret>(?(quote)(?![\s,)+])(?:(?!(?P=quote))[^\n]){3,4096}+(?=(?P=quote))"""
    rf"|(?![=?<{{]|\$[({{]|{_CALL}){_BARE}{{3,4096}}+(?:&(?![\w.-]{{1,40}}=){_BARE}{{1,64}}+){{0,4}}))"
)
# Between the lines of a key stand line breaks, and perhaps line numbers, quotes or diff signs.
_GAP = r"(?:\\[rn]|[^A-Za-z\\]){0,24}?"
_PEM = (
    rf"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s*+[\w-]++: [^\n]*+){{0,4}}{_GAP}"
    rf"(?P<secret>[A-Za-z0-9+/=]{{16,}}+(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)*+"
    rf"(?:(?:{_GAP}[A-Za-z][A-Za-z0-9+/=]*+){{1,2}}(?={_GAP}-----END))?)"
)
_RULES = (
    _rule("private-key", r"-----BEGIN [A-Z ]*PRIVATE KEY", _PEM, bool),
    _key("github-token", "gh[pousr]_|github_pat_", 20),
    _key("gitlab-token", "gl(?:pat|rt|dt|ptt)-", 20),
    _key("anthropic-key", "sk-ant-", 16),
    _key("api-key", "sk-|xai-|gsk_|pplx-|r8_|tvly-|hf_|lin_api_|ntn_|sbp_|dop_v1_|shp(?:at|ss)_", 20, is_generated),
    _key("stripe-key", "[sr]k_(?:live|test)_|whsec_", 16),
    _key("slack-token", "xox[abeprs]-|xapp-", 10),
    _key("google-key", r"AIza|GOCSPX-|ya29\.", 24),
    _key("package-token", "npm_|pypi-Ag|dckr_pat_", 27, is_generated),
    _key("sendgrid-key", r"SG\.[\w-]{22}\.", 16),
    _rule("aws-key", r"A[KS]IA[A-Z0-9]{6}", r"(?<![A-Z0-9+/])(?P<secret>A[KS]IA[A-Z0-9]{16})\b"),
    _rule("jwt", rf"{_WORD_START}eyJ[\w-]+\.", rf"{_WORD_START}(?P<secret>eyJ[\w-]{{6,}}+\.[\w-]{{8,}}+\.[\w-]*+)"),
    _rule("webhook", r"hooks\.slack\.com/services/|discord\.com/api/webhooks/", r"[a-z./]++(?P<secret>[\w/-]{20,}+)"),
    _rule("password", r"://[^\s:/@]*:[^\s/@]+@", r"://[^:]*+:(?P<secret>[^\s/\"'<>]{1,256})@", is_password),
    _rule("password", r" (?:-u|--user) [\"']?[\w.@-]+:[A-Za-z]", r"[^:]++:(?P<secret>[^\s\"']{6,256}+)", is_password),
    _rule("password", r"(?:mysql|mysqldump|mariadb) -", r".{0,200}? -p[\"']?(?P<secret>[^\s\"']{3,256}+)"),
    _rule("token", r"[Bb]earer [\w.~+/-]{8}", r"\w+ (?P<secret>[\w.~+/-]{0,4096}[\w~+/]=*)", is_generated),
    _rule(
        "authorization",
        rf"(?i:authorization){_SIGN}\\?[\"']?(?i:basic|token|apikey) ",
        rf"\w+{_SIGN}\\?[\"']?\w+ (?P<secret>[\w.~+/-]{{8,4096}}+=*)",
        is_password,
    ),
    _Rule(
        "secret",
        rf"--(?:[a-z]+-)?{_FIELD} [^\s-]",
        rf"--(?:[a-z]+-)?(?P<key>{_FIELD})(?P<sign> ){_VALUE}",
        is_assigned_secret,
    ),
    _Rule("secret", rf"{_FIELD}{_SIGN}[^\s=]", rf"(?P<key>{_FIELD})(?P<sign>{_SIGN}){_VALUE}", is_assigned_secret),
)


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced by a marker such as `[masked:github-token]`."""
    parts: list[str] = []
    done = 0
    for start, end, label in _secrets(text):
        parts += text[done:start], f"{MASKED}{label}]"
        done = end
    return "".join([*parts, text[done:]]) if parts else text


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    data = text.encode("latin-1", "replace")  # One byte a character, so that RE2's offsets are the text's.
    at = 0
    while lead := _scanner().search(data, at):
        at = lead.start() + 1
        if found := _secret_at(text, lead.start()):
            start, at, label = found
            # `GITHUB_TOKEN=ghp_…` is best named by its value, which may also run on further.
            inner = _secret_at(text, start) if start > lead.start() else None
            if inner and inner[0] == start:
                at, label = max(at, inner[1]), inner[2]
            yield start, at, label


def _secret_at(text: str, start: int) -> tuple[int, int, str] | None:
    lead = _leads().match(text, start, start + 8192)
    if lead is None or lead.lastindex is None:
        return None
    rule = _RULES[lead.lastindex - 1]
    match = _whole(rule.whole).match(text, start)
    return (*match.span("secret"), rule.label) if match and rule.holds(match) else None


@cache
def _scanner() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile("|".join(rule.lead for rule in _RULES).encode(), options)


@cache
def _leads() -> re.Pattern[str]:
    return re.compile("|".join(f"({rule.lead})" for rule in _RULES), re.ASCII)


@cache
def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
