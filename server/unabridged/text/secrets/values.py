"""Whether a value that stands where a secret could is one, or only code, a label or a placeholder."""

import re

from unabridged.text.secrets.rule import compiled

_JUDGED = 128  # Characters of a value that decide what it is.
_LONGEST_KNOWN = 2048
_SHORTEST_KNOWN = 8

_PLACEHOLDER = (
    r"^(?:<[^<>]*>$|[{\[(]+[\w .:'\"$,-]*[}\])]+$|[<{\[(]\W*[A-Za-z _-]*$|\$\([a-zA-Z_./-]{2}|%[(\w]\w*(?:%"
    r"|\)s)$|%[sqv]$"
    r"|\$(?:[A-Z][A-Z0-9_]*|[a-z_]+[0-9]?|[0-9]|(?:[A-Z]?[a-z]{2,})+)(?:$|[/.:\[]|->)|[#@]\{\w{2}"
    r"|\$?\{[A-Za-z_.]{3,}(?:[}\[(:]|![rs])"
    r"|~?\.{0,2}/[a-z0-9_.-]+(?:/[\w.-]*)*$|/Users/|[A-Z]:\\|\w+://|(?:op|arn|env|file|vault|ENC)[:\[(]|\W*$)"
    r"|\[masked:|\$\{(?:[A-Z_]{3}|[a-z_]{2}[A-Za-z_.]|\w+\})|\{\{[ .\w]{2}|\.\.\.|…|\*\*\*"
    r"|(?i:xxxx|^your[-_ a-z]|[-_]here$|placeholder|redacted)"
)
_KEYWORD = (
    r"(?i)none|null|nil|true|false|undefined|yes|off|str|string|bytes|bool|boolean|int|number|any|unknown|text|varchar"
    r"|required|optional|empty|hidden|value|include|same-origin|flags?|options?|arguments?|and|the|for"
    r"|(?:u?int|float|[iuf])(?:8|16|32|64)|final|password|passwd|pass|pwd"
)
_ABOUT_SECRETS = "(?i)pass(?:word|wd|phrase)|secret|token|key|credential"
_WORDS = r"[A-Za-z]++(?:[-_.:/]++[A-Za-z]++)*+"
_HEX = r"(?:0x)?(?:[0-9a-f]{20,}|[0-9A-F]{20,})"
UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SYLLABLE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
# Names of standards, amounts, versions, dates, files, addresses, options and code.
_TECHNICAL = (
    r"(?i:(?<![a-z])(?:sha|md|utf|base|argon|pbkdf|aes|rfc|iso|oauth|[hre]s|ed|x|u?int|float|ipv|tls|cve|cwe"
    r"|http|python)"
    r"-?[0-9]+(?:id|i|d)?(?![0-9a-z])(?:$|[-_.]|(?-i:[A-Z][a-z]{2})))"
    r"|^(?i:[a-z]{1,3}[0-9]{1,2}[a-z]{0,2})$|^[0-9.,]+[-+]?[A-Za-z]+$|^[0-9]+-[a-z]|^[v^~>=<]*[0-9]+[.-][0-9]"
    r"|@[v^~]?[0-9]+\.[0-9]"
    r"|^[\w./@:~-]+\.[a-z]{1,5}(?:[:#][\w:-]*)?$|^[\w.~@-]*(?:/[a-z0-9_.-]+)+/?$|://|%[0-9.]*[sd]$|^--?[a-z]"
    r"|^[A-Z]+-[0-9]+$"
    r"|^[!&*@$]?(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[_.:]|[0-9]++(?![A-Za-z]))++[(\[<]"
    r"(?:$|[\w.'\"\[\]=,:*-]*[)\]>,]*$(?<![0-9A-Z])|['\"])"
    r"|^[a-z_.-]{3,}[0-9]*[=:]|\\[dwsn]|\[[aA0]-"
    r"|^[a-z_]+[0-9]?(?:\.[a-z_]+[0-9]?)+$|^[A-Z0-9]+(?:_[A-Z0-9]+)+$|^#[0-9a-fA-F]+$|</"
    r"|^[A-Za-z_]{2,}(?:\.[A-Z]?[a-z]{2,}\w*)+\(|^[a-z]+[0-9]*(?:_[a-z]+[0-9]*)+$"
    r"|^(?:[A-Z]?[a-z]{2,}+|[_.])++\((?:[a-z_]{3,}=|[A-Z][a-z]{2,}\(|[0-9]+(?:$|\)))|^(?i:n?(?:var)?char)\("
    r"|^[\w.]+\(\)\.[a-z]{2}"
)
_STATE = (  # "The password is expired."
    r".*(?:ed|ing|ly|ble|ive|[ae]nt|al|ous|ful|less|ion|ry|text|en)|(?:in)?(?:correct|valid|secure)|strong"
    r"|unique|random|secret|public|private|simple|default|unknown|stdin|below|above|elsewhere"
    r"|enough|longer|shorter|weaker|stronger"
)
# What stands beside "password" in talk about passwords.
_SUBJECT = (
    r"(?:^|[-_.])(?:auth|reset|polic|manag|protect|prompt|field|input|hash|stor|strength|length|login|check|valid|change"
    r"|recover|requir|expir|support|complex|rule|form|confirm|generat|encrypt|user|name|email|value|option|param|instead"
    r"|fallback|something|somewhere|anything|whatever|sensitive|coded|google|facebook|github|microsoft|backend"
    r"|without|through|because|before|during|inside|mismatch|(?:in|to|of|by|and|at|not|no|new|old|get|is|min|max)[-_])"
)


def is_filled_in(value: str) -> bool:
    return not compiled(_PLACEHOLDER).search(value[:_JUDGED])


def is_about_secrets(value: str) -> bool:
    return bool(compiled(_ABOUT_SECRETS).search(value))


def is_words(value: str) -> bool:
    return bool(compiled(_WORDS).fullmatch(value))


def is_hex(value: str) -> bool:
    return bool(compiled(_HEX).fullmatch(value))


def is_password(value: str) -> bool:
    """For a place that holds nothing but passwords. A person chose it, so it may be nearly any word."""
    return len(value) >= 3 and is_filled_in(value) and not compiled(_KEYWORD).fullmatch(value)


def is_likely_password(value: str) -> bool:
    """For a place that often holds a password: more than a word, as `hunter2` is."""
    if len(value) < 6 or " " in value or not is_password(value):
        return False
    if is_random(value):
        return True
    has_more = compiled(r"[0-9]|[\w][!#$%&*@^+~?]+\w|[A-Z].*[a-z].*[!#$%]$").search(value)
    return bool(has_more and compiled("[A-Za-z]").search(value) and not compiled(_TECHNICAL).search(value[:_JUDGED]))


def is_state(value: str) -> bool:
    return bool(compiled(_STATE).fullmatch(value))


def is_word_password(value: str) -> bool:
    """For a place that holds a password or else talk about one: `swordfish` and `red_fox7`, but not `expired`."""
    if len(value) < 8 or not compiled(r"[A-Za-z]++(?:[-_.][A-Za-z]++)*+[-_]?[0-9]*+").fullmatch(value):
        return False
    if not is_password(value) or is_about_secrets(value) or compiled(_SUBJECT).search(value.lower()):
        return False
    return not (value.isupper() or value.count(".") == 1 or (value.isalpha() and is_state(value.lower())))


def is_chosen_password(value: str) -> bool:
    """For a place that nearly always holds a password."""
    return is_likely_password(value) or is_word_password(value)


def is_evident_password(value: str) -> bool:
    """For a place that seldom holds a password: it mixes kinds of character as no name does."""
    if len(value) < 8 or not is_likely_password(value):
        return False
    has_digit, has_symbol = (compiled(kind).search(value) for kind in ("[0-9]", "[!#$%&*@^]"))
    is_mixed = not value.islower() and not value.isupper()
    if has_symbol:
        return bool(has_digit) or (is_mixed and _is_jumbled(value))
    if is_random(value):
        return not is_hex(value)
    return (
        is_mixed
        and bool(has_digit)
        and (_is_jumbled(value) or bool(compiled("[0-9]{2}|[a-z][0-9][a-z]").search(value)))
    )


def is_generated(value: str) -> bool:
    """A program made it, so it is long and does not read as words."""
    value = value[:_JUDGED]
    if len(value) < 8 or " " in value or not value.isascii() or not is_filled_in(value):
        return False
    if not is_words(value):
        return True
    return is_random(value) or (max(map(len, re.split("[-_.:/]", value))) >= 16 and not is_about_secrets(value))


def is_random(value: str) -> bool:
    """No name is cut into such short runs of capitals, small letters and digits."""
    value = value[:_JUDGED]
    if is_hex(value):
        return not value.isdigit()
    if not compiled(r"[\w+/.=~%:|-]{12,}").fullmatch(value):
        return False
    longest = max(compiled(r"[\W_]").split(value), key=len)
    if value.islower() or value.isupper():
        return len(longest) >= 16 and len(compiled("[0-9]+").findall(longest)) >= 3
    return len(longest) >= 8 and not longest.islower() and _is_jumbled(value) and not longest.isdigit()


def is_key(value: str) -> bool:
    """For a place that holds keys, where even a UUID is one."""
    return is_filled_in(value) and (is_random(value) or bool(compiled(UUID).fullmatch(value)))


def is_scrambled(value: str) -> bool:
    """Like `is_random`, for what a password generator makes, brackets and all."""
    return len(value) >= 10 and not compiled("[\"' ]").search(value) and _is_jumbled(value[:_JUDGED])


def distinctive_values(secret: str, label: str) -> list[str]:
    """What of a secret could stand nowhere by chance, unlike the password `postgres` or `test1234`."""
    if label == "private-key":
        return compiled(r"[A-Za-z0-9+/]{40,128}").findall(secret)
    if not _SHORTEST_KNOWN <= len(secret) <= _LONGEST_KNOWN:
        return []
    is_stock = compiled(r"(?i)(?:test|admin|user|pass(?:word)?|secret|postgres|mysql|redis|root|demo|dev)[-_]?[0-9]*")
    is_phrase = len(secret) >= 20 and len(re.split("[ -]", secret)) >= 4 and not is_about_secrets(secret)
    is_distinctive = (
        label not in ("secret", "password", "token")
        or is_phrase
        or compiled(UUID).fullmatch(secret)
        or (is_likely_password(secret) and not is_stock.fullmatch(secret))
        or (not is_words(secret) and _is_jumbled(secret) and not secret.islower() and not secret.isupper())
    )
    return [secret] if is_distinctive else []


def _is_jumbled(value: str) -> bool:
    syllables = compiled(_SYLLABLE).findall(value)
    return len(syllables) * 2.9 > sum(map(len, syllables))
