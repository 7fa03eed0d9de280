"""Whether a value that stands where a secret could is one, or only code, a label or a placeholder."""

import re

JUDGED = 128  # Characters of a value that decide what it is.

_PLACEHOLDER = re.compile(
    r"^(?:[<{\[(]|\$[A-Z_{(]|\$[a-z_]+$|%[(\w]\w*[%)]|%[sqv]$|[#@]\{|~?\.{0,2}/[\w.-]+/|\w+://|\W*$)"
    r"|\$\{|\{\{|\.\.\.|…|\*\*\*|(?i:xxxx|^your[-_ a-z]|[-_]here$|placeholder|redacted)"
)
_KEYWORD = re.compile(
    r"none|null|nil|true|false|undefined|yes|off|str|string|bytes|bool|boolean|int|number|any|unknown|text|varchar"
    r"|required|optional|empty|hidden|value|include|same-origin|flags?|options?|arguments?|and|the|for|(?:u?int|float|[iuf])(?:8|16|32|64)",
    re.IGNORECASE,
)
_ABOUT_SECRETS = re.compile("pass(?:word|wd|phrase)|secret|token|key|credential", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[&*!:@]?[A-Za-z_]\w{0,39}+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w{0,39}+)++[?!]?")
_VARIABLE = re.compile(r"[&*!:@]?[A-Za-z_]+[0-9]?[?!]?|[A-Z]\w*[a-z](?:Key|Token)[A-Za-z]*")
_WORDS = re.compile(r"[A-Za-z]++(?:[-_.:/]++[A-Za-z]++)*+")


def is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def is_password(value: str) -> bool:
    """A person chose it, so it may be any word but the name of the field."""
    return is_filled_in(value) and not _KEYWORD.fullmatch(value) and value.lower() not in ("password", "passwd", "pass")


def is_generated(value: str) -> bool:
    """A program made it, so it is long and does not read as words."""
    if len(value) < 8 or " " in value or not value.isascii() or not is_filled_in(value):
        return False
    if not _WORDS.fullmatch(value):
        return True
    return max(map(len, re.split("[-_.:/]", value))) >= 16 and not _ABOUT_SECRETS.search(value)


def is_assigned_secret(match: re.Match[str]) -> bool:
    """Tell `password = "hunter2"` and `API_TOKEN=abc123def` from `password = get_password()`."""
    key, value = match["key"], match["secret"][:JUDGED]
    if not is_password(value) or _is_label(value, key) or (not match["quote"] and _is_code(match)):
        return False
    if "pass" in key.lower() or "pwd" in key.lower():
        return not (key == "_pass" and value.isdigit())  # That one counts tests.
    is_declared = key.isupper() or "secret" in key.lower()
    return is_generated(value) or (is_declared and len(value) >= 8 and " " not in value)


def _is_label(value: str, key: str) -> bool:
    """A message about the field, as in "Password is required", or a name for it."""
    if " " in value:
        return bool(_ABOUT_SECRETS.search(value))
    if not _WORDS.fullmatch(value):
        return False
    return bool(_ABOUT_SECRETS.search(value)) if value.isupper() else key == "TOKEN" and value.endswith("_token")


def _is_code(match: re.Match[str]) -> bool:
    """Whether an unquoted value is an expression, and not a literal."""
    value, sign = match["secret"], match["sign"]
    if sign == " " or (match["key"].isupper() and sign in ("=", ": ")):  # A flag, or an environment variable.
        return bool(_ATTRIBUTE.fullmatch(value) and _ABOUT_SECRETS.search(value))
    if not _VARIABLE.fullmatch(value):
        return bool(_ATTRIBUTE.fullmatch(value))
    follows = match.string[match.end() : match.end() + 1]
    if value[-1].isdigit():
        return follows in (",", ")") or bool(_ABOUT_SECRETS.search(value))
    # A bare word is a variable in code, but a value where it ends a line of YAML or of settings.
    is_setting = follows in ("", "\n") and sign in ("=", ": ") and value.isalpha() and value.islower()
    return not is_setting and not (len(value) >= 32 and value.isalpha() and is_generated(value))
