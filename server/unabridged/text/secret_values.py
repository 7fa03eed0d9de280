"""Whether a value that stands where a secret could is one, or only code, a label or a placeholder."""

import re

_PLACEHOLDER = re.compile(
    r"^(?:[<{\[(]|\$[A-Z_{(]|\$[a-z_]+$|%[(\w]\w*[%)]|%[sqv]$|[#@]\{|~?\.{0,2}/[\w.-]+/|\w+://|\W*$)"
    r"|\$\{|\{\{|\.\.\.|…|\*\*\*|(?i:xxxx|^your[-_ a-z]|[-_]here$|placeholder|redacted)"
)
_KEYWORD = re.compile(
    r"none|null|nil|true|false|undefined|yes|off|str|string|bytes|bool|boolean|int|number|any|unknown|text|varchar"
    r"|required|optional|empty|hidden|value|include|same-origin|(?:u?int|float|[iuf])(?:8|16|32|64)",
    re.IGNORECASE,
)
_ABOUT_SECRETS = re.compile("pass(?:word|wd|phrase)|secret|token|key|credential", re.IGNORECASE)
# An attribute, call, subscript or generic type.
_EXPRESSION = re.compile(r"[&*!:@]?[A-Za-z_]\w*+(?:(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*+)++[?!]?|[\w.:?]*+[(\[<].*)")
_VARIABLE = re.compile(r"[&*!:@]?_*[A-Za-z][A-Za-z_]*[0-9]?[?!]?")
_WORDS = re.compile(r"[A-Za-z]++(?:[-_.:/]++[A-Za-z]++)*+")


def is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def is_password(value: str) -> bool:
    """A person chose it, so it may be any word but the name of the field."""
    return is_filled_in(value) and not _KEYWORD.fullmatch(value) and value.lower() not in ("password", "pass")


def is_generated(value: str) -> bool:
    """A program made it, so it is long and does not read as words."""
    if len(value) < 8 or " " in value or not value.isascii() or not is_filled_in(value):
        return False
    if not _WORDS.fullmatch(value):
        return True
    return max(map(len, re.split("[-_.:/]", value))) >= 16 and not _ABOUT_SECRETS.search(value)


def is_assigned_secret(match: re.Match[str]) -> bool:
    """Tell `password = "hunter2"` and `API_TOKEN=abc123def` from `password = get_password()`."""
    key, value = match["key"], match["secret"]
    if not is_password(value) or (not match["quote"] and _is_code(match)):
        return False
    if _is_label(value):
        return False
    if "pass" in key.lower() or "pwd" in key.lower():
        return True
    return is_generated(value) or ((key.isupper() or "secret" in key.lower()) and len(value) >= 8 and " " not in value)


def _is_label(value: str) -> bool:
    """A message about the field, as in "Password is required", or the name of a variable that holds it."""
    return bool(_ABOUT_SECRETS.search(value)) and (" " in value or (value.isupper() and bool(_WORDS.fullmatch(value))))


def _is_code(match: re.Match[str]) -> bool:
    value, sign = match["secret"], match["sign"]
    is_environment = match["key"].isupper() and sign in ("=", ": ")
    if _EXPRESSION.fullmatch(value):
        return max(map(len, re.split(r"[\W_]", value))) < 32  # No name is as long as a dotted token's parts.
    if not _VARIABLE.fullmatch(value) or is_environment or sign == " ":
        return False
    if len(value) >= 24 and value.isalnum() and is_generated(value):
        return False
    # A bare word is a variable in code, but a value at the end of a line of YAML or of settings.
    follows = match.string[match.end() : match.end() + 1]
    has_digit = value[-1].isdigit()
    is_setting = follows in ("", "\n") and sign in ("=", ": ") and value.isalpha() and value.islower()
    if has_digit:
        return follows in (",", ")") or bool(_ABOUT_SECRETS.search(value))
    return not is_setting or value == match["key"]
