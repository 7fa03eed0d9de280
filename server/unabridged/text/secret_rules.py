"""The shapes that secrets take, and the places where they stand."""

import re
from collections.abc import Callable
from typing import NamedTuple

from unabridged.text.secret_values import (
    JUDGED,
    is_assigned_secret,
    is_filled_in,
    is_generated,
    is_named_key,
    is_named_password,
    is_password,
    is_random,
)


class Rule(NamedTuple):
    label: str
    lead: str  # How it starts, for RE2, which sees the bytes of UTF-8.
    whole: str  # Matched by `re` from the same place. Its group `secret` is masked.
    holds: Callable[[re.Match[str]], bool]


def _rule(label: str, lead: str, whole: str, is_secret: Callable[[str], bool] = is_filled_in) -> Rule:
    return Rule(label, lead, whole, lambda match: is_secret(match["secret"][:JUDGED]))


def _key(label: str, prefix: str, length: int, is_secret: Callable[[str], bool] = is_filled_in) -> Rule:
    """A provider's key: its prefix, then at least `length` more characters."""
    whole = rf"{_WORD_START}(?<![a-z]-(?=sk-(?!ant-|proj-)))(?P<secret>(?:{prefix})[\w-]{{{length},4096}}+)"
    return _rule(label, rf"{_WORD_START}(?:{prefix})[\w-]{{10}}", whole, is_secret)


def _option(command: str, flag: str) -> Rule:
    """A password that a well-known command takes after a one-letter flag."""
    whole = rf"(?:{command})(?: [^\s|;&]++){{0,12}}? {flag}[\"']?(?P<secret>[^\s\"'`]{{3,256}}+)"
    return _rule("password", rf"(?:{command}) ", whole, is_password)


_WORD_START = r"(?:\\[nt]|%[23][0-9A-F]|_|\b)"  # Quoted JSON and URLs spell out what parts their words.

_FIELD = (
    r"(?i:pass(?:word|wd|phrase)|(?:_|\b)(?:pass|pwd)|_pw|secret|token|_auth"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license|app|auth)[_-]?key(?:_base)?)"
)
_SIGN = r"""(?:\\?["']\]?)?(?:: (?:str|string|String|&str))?[ \t]*(?::=|=>|[:=])[ \t]*"""
_CALL = r"[&*!:@]?[A-Za-z_][\w.:?]{0,128}+[(\[<]"  # or a subscript, or a generic type
_BARE = r"""[^\s"'`,;&)}\]\\\u2000-\U0010ffff]"""
_VALUE = (
    r"""(?:[bru]?(?P<quote>\"{3}|'{3}|\\?["']|`))?(?P<secret>(?(quote)"""
    r"""(?![\s,)+])(?:(?!(?P=quote))(?:\\["'\\]|[^\n])){3,4096}+(?=(?P=quote))"""
    # A separator is part of a bare value unless a space or another `name=` follows it.
    rf"|(?![=?<{{]|\$[({{]|{_CALL}){_BARE}{{3,4096}}+(?:[&;](?![\w.-]{{1,40}}(?: \w+)?=){_BARE}{{1,64}}+){{0,4}}))"
)

# Any other way of naming a value: an argument, an element, a table, a default, a sentence.
_LINK = r"""(?:[ \t"'`*:=>,(|\\\]-]|：)"""
_NAMING = rf"(?:[_-][A-Za-z0-9]+)*(?P<link>{_LINK}*(?:(?:\s+value|(?i:value|is)|是|为|為|は|：){_LINK}*|{_LINK}))"
_KEY_WORD = r"(?i:key|token|secret|credentials?|auth|bearer|sig(?:nature)?|session(?:id)?|sid|cookie)|密钥|令牌"
_PASSWORD_WORD = r"(?i:pass(?:word|wd|phrase))|密码|密碼|パスワード"
_JUMBLE = r"[\w+/.=-]*(?:[0-9][A-Za-z]+[0-9]|[a-z][A-Z]+[a-z][a-z]?[A-Z]+[a-z][a-z]?[A-Z])"

# Between the lines of a key stand line breaks, and perhaps line numbers, quotes or diff signs.
_GAP = r"(?:\\[rn]|[^A-Za-z\\]){0,24}?"
_PEM = (
    rf"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s*+[\w-]++: [^\n]*+){{0,4}}{_GAP}"
    rf"(?P<secret>[A-Za-z0-9+/=]{{16,}}+(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)*+"
    rf"(?:(?:{_GAP}[A-Za-z][A-Za-z0-9+/=]*+){{1,2}}(?={_GAP}-----END))?)"
)
_PROVIDERS = (
    r"sk-|xai-|gsk_|pplx-|r8_|tvly-|hf_|lin_api_|ntn_|sbp_|sb_secret_|do[opr]_v1_|shp(?:at|ss)_|nvapi-|glsa_|figd_"
    r"|hv[bs]\.|dapi|ATATT3|PMAK-|AGE-SECRET-KEY-"
)

RULES = (
    _rule("private-key", r"-----BEGIN [A-Z ]*PRIVATE KEY", _PEM, bool),
    _key("github-token", "gh[pousr]_|github_pat_", 20),
    _key("gitlab-token", "gl(?:pat|rt|dt|ptt)-", 20),
    _key("anthropic-key", "sk-ant-", 16),
    _key("api-key", _PROVIDERS, 20, is_generated),
    _key("stripe-key", "[sr]k_(?:live|test)_|whsec_", 16),
    _key("slack-token", "xox[abeprs]-|xapp-", 10),
    _key("google-key", r"AIza|GOCSPX-|ya29\.", 24),
    _key("package-token", "npm_|pypi-Ag|dckr_pat_", 27, is_generated),
    _key("sendgrid-key", r"SG\.[\w-]{22}\.", 16),
    _rule("aws-key", r"A[KS]IA[A-Z0-9]{6}", r"(?<![A-Z0-9+/])(?P<secret>A[KS]IA[A-Z0-9]{16})\b"),
    _rule("telegram-token", r"[0-9]:AA[\w-]{8}", r"[0-9]:(?P<secret>AA[\w-]{30,40}+)"),
    _rule("jwt", rf"{_WORD_START}eyJ[\w-]+\.", rf"{_WORD_START}(?P<secret>eyJ[\w-]{{6,}}+\.[\w-]{{8,}}+\.[\w-]*+)"),
    _rule("webhook", r"hooks\.slack\.com/services/|discord\.com/api/webhooks/", r"[a-z./]++(?P<secret>[\w/-]{20,}+)"),
    _rule("password", r"://[^\s:/@]*:[^\s/@]+@", r"://[^:]*+:(?P<secret>[^\s/\"'<>]{1,256})@", is_password),
    # Generated passwords hold slashes, which people forget to escape. After a port, a slash starts the path.
    _rule("password", r"://\w+:[\w+]+/[\w+/=]*@", r"://\w++:(?![0-9]++/)(?P<secret>[\w+/=]{8,256}+)@"),
    _rule("token", r"://[\w-]{20}", r"://(?P<secret>[\w-]{20,256}+):?@", is_random),
    _rule("password", r" (?:-u|--user) [\"']?[\w.@-]+:[A-Za-z]", r"[^:]++:(?P<secret>[^\s\"']{6,256}+)", is_password),
    _option("mysql|mysqldump|mariadb", "-p"),
    _option("sshpass", "(?<=sshpass )-p ?"),
    _option("(?:docker|podman|az) login", "-p "),
    _option("redis-cli", "-a "),
    _rule("password", r"(?:PASSWORD|IDENTIFIED BY) '", r"[A-Z ]++'(?P<secret>[^\s']{3,256}+)'", is_password),
    _rule("token", r"[Bb]earer [\w.~+/-]{8}", r"\w+ (?P<secret>[\w.~+/-]{0,4096}[\w~+/]=*)", is_generated),
    _rule(
        "authorization",
        rf"(?i:authorization){_SIGN}\\?[\"']?(?i:basic|token|apikey) ",
        rf"\w+{_SIGN}\\?[\"']?\w+ (?P<secret>[\w.~+/-]{{8,4096}}+=*)",
        is_password,
    ),
    Rule(
        "secret",
        rf"--(?:[a-z]+-)?{_FIELD} [^\s-]",
        rf"--(?:[a-z]+-)?(?P<key>{_FIELD})(?P<sign> ){_VALUE}",
        is_assigned_secret,
    ),
    Rule("secret", rf"{_FIELD}{_SIGN}[^\s=]", rf"(?P<key>{_FIELD})(?P<sign>{_SIGN}){_VALUE}", is_assigned_secret),
    Rule(
        "secret",
        rf"(?:{_KEY_WORD}){_NAMING}{_JUMBLE}",
        rf"(?P<key>{_KEY_WORD}){_NAMING}(?P<secret>[\w+/-]{{20,8192}}+(?:\.[\w+/-]{{16,8192}}+)*+(?:=|%3D)*+)(?![(.]\w)",
        is_named_key,
    ),
    Rule(
        "password",
        rf"(?:{_PASSWORD_WORD}){_NAMING}[!-~]*[0-9]",
        rf"(?:{_PASSWORD_WORD}){_NAMING}(?P<secret>[\w!#$%&*+=?@^~][\w!#$%&*+./=?@^~-]{{4,128}}[\w!#$%&+=@^~])(?![\w(\[])",
        is_named_password,
    ),
)
