"""Random values that stand near a word such as "key" or "token", or in a variable of the environment."""

from collections.abc import Iterator

from unabridged.text.secrets.mentions import OBJECT_ID, REACH, STATED, names_something_else
from unabridged.text.secrets.rule import SecretRule, SecretSpan, compiled, line_before
from unabridged.text.secrets.values import (
    UUID,
    is_filled_in,
    is_hex,
    is_random,
)

_FOREIGN_KEY = "(?:(?:к|К)люч|(?:т|Т)окен|密钥|秘钥|金鑰|令牌|キー|トークン|シークレット|토큰|키)"
_KEY = (
    r"(?i:key|token|secret|credentials?|auth|bearer|\bsig|signature|session|sid|salt|\bpat\b|hmac|jeton|chave"
    rf"|clave|chiave|clé|schlüssel)|{_FOREIGN_KEY}"
)
_VAGUE_KEY = r"(?i)key|auth|sig|signature|session|sid|salt|credentials?"
# A run of characters that no word has, for RE2.
_JUMBLE = r"(?:[A-Za-z][0-9]+[A-Za-z]|[a-z][A-Z][A-Z]+[a-z][A-Z])"
# It counts no words, because counting would multiply the states of RE2's automaton.
_SENTENCE = r"(?:[ ,\x80-\xff][\w ,'().\x80-\xff-]*)?"
_KEY_LEAD = (
    rf"(?:(?:(?i:key|token|secret|credentials?|jeton|chave|clave|chiave|clé|schlüssel)|{_FOREIGN_KEY}){_SENTENCE}"
    r"|(?i:(?:key|token|secret|auth)[_.-]?[a-z]*|bearer|\bsig|signature|session|sid|salt|\bpat|hmac))"
    rf"(?:[^\w]|\\n)+(?:[0-9]+[^\w]+)?[\w+/-]*{_JUMBLE}|{_FOREIGN_KEY}[\w+/-]*{_JUMBLE}"
)
_PUBLIC = (
    r"(?i)(?:pub(?:lic|lishable)?|cache|idempotency|next|page|host|site|primary|object|thinking|thought|gpg"
    r"|continuation)[_ -]?$"
)
_PATH = r"/[a-z]{3,}[/-]|^[a-z]{3,}/"
_JUDGED_KEY = 128
_CLOSE = 40
_KEY_VALUE = (
    r"(?<![\w+/])(?:(?<!\\)|[nt])"  # The letter of an escape is no part of the value.
    r"(?P<value>[\w+/][\w+/~%|-]{11,8192}+(?:[.:][\w+/~-]{6,8192}+){0,4}+=*+)"
)
_CLOSE_GAP = r"(?:s|[_.-]\w{1,12}|[A-Z][a-z]+)?(?:\W|\\[nt]|\b(?:is|value|string|[0-9]+)\b)++"
_PROSE_GAP = r"(?:[^\x00-\x7f]|[ ,(])(?:[\w ,'()-]|[^\x00-\x7f]|\.[\w ])*+(?::\s*+)?(?:```\w*\n|[`\"'*]*)"
_QUALIFIER = r"(?:(?i:api|access|secret|private|license|signing|encryption|master|app|my|our)[ _.-]?|[?&_.-]).$|[a-z]K$"


def _key_near(text: str, start: int) -> Iterator[SecretSpan]:
    word, before = compiled(_KEY).match(text, start), line_before(text, start, 24)
    if not word or compiled(_PUBLIC).search(before):
        return
    for found in compiled(_KEY_VALUE).finditer(text, word.end(), word.end() + REACH + _JUDGED_KEY):
        first = found.start("value")
        if first - word.end() > REACH:
            return
        if _is_key(found["value"], word[0], before, text[word.end() : first]):
            whole = compiled(_KEY_VALUE).match(text, found.start()) or found
            if not compiled(r"[(.@]\w").match(text, whole.end()):
                yield whole.span("value")
                return


def _is_key(value: str, word: str, before: str, gap: str) -> bool:
    """Hashes, ids and public keys are random too, so the vaguer the word, the closer its value must be."""
    is_uuid = bool(compiled(UUID).fullmatch(value))
    if not (is_random(value) or is_uuid) or not is_filled_in(value) or compiled(_PATH).search(value):
        return False
    is_close = len(gap) < _CLOSE and bool(compiled(_CLOSE_GAP).fullmatch(gap))
    if not (is_close or compiled(_PROSE_GAP).fullmatch(gap)) or names_something_else(gap):
        return False
    is_stated = not is_close and bool(compiled(STATED).search(gap.rstrip("\"'`")))
    if word.lower() in ("session", "sid", "signature"):
        is_parameter = gap == "=" and (before.endswith(("?", "&", "Amz-", ", ")) or word == "sid")
        return is_parameter or (word.lower() == "session" and is_close and not _is_id_shaped(value))
    if not _is_id_shaped(value):
        return True
    if compiled(_VAGUE_KEY).fullmatch(word) and not compiled(_QUALIFIER).search(before + word[0]):
        return (is_stated or " is " in gap or (is_close and not is_uuid)) and not compiled(OBJECT_ID).fullmatch(value)
    return is_close or is_stated or (len(value) >= 20 and not compiled(r"\b(?:in|at|of|from) \W?$").search(gap))


def _is_id_shaped(value: str) -> bool:
    return is_hex(value) or value.islower() or bool(compiled(f"{UUID}|(?-i:{OBJECT_ID})").fullmatch(value))


def _random_setting(text: str, start: int) -> Iterator[SecretSpan]:
    """A variable of the environment, or a parameter, may hold a key whatever it is called."""
    name = compiled(r"\w*$").findall(line_before(text, start, 64))[0]
    setting = compiled(r"""(\w++)(?:=|: )["']?(?P<value>[\w+/-]{20,512}+=*+)(?![.(]\w)""").match(text, start)
    if (
        not setting
        or names_something_else(name + setting[1])
        or compiled("PUB|CLIENT|SID|PRICE").search(name + setting[1])
    ):
        return
    value = setting["value"]
    is_key = setting[1] in ("appid", "secure") or not (_is_id_shaped(value) or compiled(_PATH).search(value))
    if is_key and is_random(value) and is_filled_in(value):
        yield setting.span("value")


RULES = (
    SecretRule("secret", _KEY_LEAD, _key_near),
    SecretRule("secret", rf"(?:[A-Z][A-Z]|appid)=[\"']?[\w+/-]*{_JUMBLE}|secure: ", _random_setting),
)
