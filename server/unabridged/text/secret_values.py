"""Whether a value that stands where a secret could is one, or only code, a label or a placeholder."""

import re

JUDGED = 128  # Characters of a value that decide what it is.

_PLACEHOLDER = re.compile(
    r"^(?:[<{\[(].*[>}\])]$|[<{\[(]\W*[A-Za-z _-]*$|\[masked:|\$[_{(]|\$[A-Z](?:[A-Z0-9_]*+(?![a-z])|[a-z]{2})|\$[a-z_]+$|%[(\w]\w*[%)]|%[sqv]$|[#@]\{|~?\.{0,2}/[\w.-]+/|\w+://|\W*$)"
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
_LINE_END = re.compile(r"\n|\Z| +# ")
_HEX = re.compile(r"[0-9a-f]{32,}|[0-9A-F]{32,}")
_SYLLABLES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_OBJECT_ID = re.compile(r"(?:[a-z]{2,8}_)+[A-Za-z0-9]+")  # As in `call_…` and `msg_…`.
_NOT_SECRET = re.compile(
    r"(?:pub(?:lic|lishable)?|cache|idempotency|next|page|host)[_ -]?(?:key|token)$"
    r"|[_-](?:id|hash(?:er)?|sha\d*|file|path|name|url|algorithm|encoding|length|test)s?$",
    re.IGNORECASE,
)
_TECHNICAL = re.compile(
    r"^(?i:sha|md|utf|base|argon|pbkdf|aes|rfc|iso)-?[0-9]|^[0-9]+-[a-z]|[=_/]|\.[a-z]|%[0-9.]*[sd]"
)
_VAGUE_WORDS = ("key", "sig", "signature", "session", "sessionid", "sid", "auth")


def distinctive_values(secret: str, label: str) -> list[str]:
    """What of a secret could stand nowhere by chance, unlike the password `postgres`."""
    if label == "private-key":
        return re.findall(r"[A-Za-z0-9+/]{40,128}", secret)
    is_distinctive = 8 <= len(secret) <= 512 and not _WORDS.fullmatch(secret) and not secret.isdigit()
    return [secret] if is_distinctive or is_random(secret[:JUDGED]) else []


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


def is_random(value: str) -> bool:
    """No name is cut into such short runs of capitals, small letters and digits."""
    if _HEX.fullmatch(value):
        return True
    longest = max(re.split(r"[-_/.+]", value), key=len)
    is_mixed = not longest.islower() and not longest.isupper()
    return len(longest) >= 12 and is_mixed and len(_SYLLABLES.findall(value)) * 2.9 > len(value)


def is_named_key(match: re.Match[str]) -> bool:
    """Random text after a word such as "token". Hashes, ids and public keys follow the vaguer words too."""
    key, value = match["key"], match["secret"][:JUDGED]
    before = match.string[max(0, match.start() - 24) : match.start()]
    name = before + match.string[match.start() : match.start("link")]
    if not is_random(value) or not is_filled_in(value) or _NOT_SECRET.search(name):
        return False
    if key.lower() not in _VAGUE_WORDS:
        return True
    is_declared = before.endswith(("?", "&")) or (before.endswith(("_", "-")) and not key.islower())
    return is_declared or "Cookie: " in before or not (_HEX.fullmatch(value) or _OBJECT_ID.fullmatch(value))


def is_named_password(match: re.Match[str]) -> bool:
    """Loosely tied to the word "password", a value must itself look like one, and unlike `sha256` or `user2.name`."""
    link, value = match["link"], match["secret"]
    name = match.string[match.start() : match.start("link")]
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if not has_both or not is_password(value) or _NOT_SECRET.search(name) or _TECHNICAL.search(value):
        return False
    has_symbol = re.search(r"[!#$%&*@^]", value.rstrip("!")) is not None
    is_stated = re.search(r"\bis |[是为為は：]", link) or link.endswith(("'", '"', "`", ">"))
    return bool(has_symbol or is_stated or ((name.isupper() or not name.isascii()) and "=" in link))


def is_assigned_secret(match: re.Match[str]) -> bool:
    """Tell `password = "hunter2"` and `API_TOKEN=abc123def` from `password = get_password()`."""
    key, value = match["key"], match["secret"][:JUDGED]
    if not is_password(value) or _is_label(value, key) or (not match["quote"] and _is_code(match)):
        return False
    if key.lstrip("_") in ("pass", "Pass") or (key == "PASS" and match["sign"] != "="):  # Tests pass too.
        return _is_chosen(value) and (key[0] == "_" or bool(match["quote"]))
    if "pass" in key.lower() or "pw" in key.lower():
        return not (key.endswith("PASS") and value.isdigit() and len(value) < 6)
    is_declared = key.isupper() or "secret" in key.lower()
    return is_generated(value) or (is_declared and len(value) >= 8 and " " not in value)


def _is_chosen(value: str) -> bool:
    return " " not in value and len(value) >= 6 and any(map(str.isalpha, value)) and not _TECHNICAL.search(value)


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
    is_setting = (
        _LINE_END.match(match.string, match.end()) and sign in ("=", ": ") and value.isalpha() and value.islower()
    )
    return not is_setting and not (len(value) >= 32 and value.isalpha() and is_generated(value))
