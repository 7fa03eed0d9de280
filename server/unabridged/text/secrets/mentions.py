"""Values that only stand near a word such as "password" or "token", in any language, so must look like a secret."""

from collections.abc import Iterator

from unabridged.text.secrets.rule import BREAK, MARGIN, PASSWORD_WORDS, Rule, Span, compiled, line_before
from unabridged.text.secrets.values import (
    UUID,
    is_about_secrets,
    is_evident_password,
    is_filled_in,
    is_hex,
    is_likely_password,
    is_password,
    is_random,
)

_REACH = 100  # Characters between the word and the start of the value.
_PASSWORD = rf"(?i:{PASSWORD_WORDS}|\b(?:pwd?|creds|mdp|clave)\b)"
_LOGIN = r"(?i:\b(?:credentials?|log ?in|sign in|pass|secret|user(?:name)?|auth)\b)"
_FOREIGN_KEY = "(?:(?:к|К)люч|(?:т|Т)окен|密钥|秘钥|金鑰|令牌|キー|トークン|シークレット|토큰|키)"
_KEY = (
    r"(?i:key|token|secret|credentials?|auth|bearer|\bsig|signature|session|sid|salt|\bpat\b|hmac|jeton|chave"
    r"|clave|chiave"
    rf"|clé|schlüssel)|{_FOREIGN_KEY}"
)
_VAGUE_KEY = r"(?i)key|auth|sig|signature|session|sid|salt|credentials?"
# A run of characters that no word has, for RE2.
_JUMBLE = r"(?:[A-Za-z][0-9]+[A-Za-z]|[a-z][A-Z][A-Z]+[a-z][A-Z])"
# It counts no words, because counting would multiply the states of RE2's automaton.
_SENTENCE = r"(?:[ ,\x80-\xff][A-Za-z ,'().\x80-\xff-]*)?"
_KEY_LEAD = (
    rf"(?:(?i:key|token|secret|credentials?|jeton|chave|clave|chiave|clé|schlüssel){_SENTENCE}"
    rf"|{_FOREIGN_KEY}{_SENTENCE}"
    r"|(?i:(?:key|token|secret|auth)[_.-]?[a-z]*|bearer|\bsig|signature|session|sid|salt|\bpat|hmac))"
    rf"(?:[^\w]|\\n)+(?:[0-9]+[^\w]+)?[\w+/-]*{_JUMBLE}|{_FOREIGN_KEY}[\w+/-]*{_JUMBLE}"
)
_STATED = (
    r"(?i)(?:\b(?:is|was|to|be|now|s|ist|lautet|es|est|era)|(?:^| )(?:é|è|là|это|—|-)|[:=：是为為はが는은]|->|→)"
    r"[ *]*(?:now |still |just )?$"
)
_WORD = (
    r"""(?<!\w)(?:\*\*|\\{0,7}["'`]|[“‘«「])(?P<quoted>[^\s"'`*](?:[^\n"'`”’»」]{2,100}?))(?:\*\*|\\{0,7}["'`]|[”’»」])(?!\w)"""
    r"""|\\{1,4}n|\*\*|(?:(?!\\{1,4}n|\\{0,7}"[,:}\]])[!-~\xc0-\u017f]){1,256}+"""
)
_STATE = (  # "The password is expired."
    r".*(?:ed|ing|ly|ble|ive|[ae]nt|al|ous|ful|less|ion|ry|text|en)|(?:in)?(?:correct|valid|secure)|strong"
    r"|unique|random"
    r"|secret|public|private|simple|default|unknown|stdin|below|above|elsewhere|enough|longer|shorter|weaker|stronger"
)
_NAMES_SOMETHING_ELSE = (
    r"(?i)(?:\b|_|(?-i:(?=[A-Z])))(?:ids?|uuid|guid|hash(?:er)?|sha\d*|md5|commit|digest|checksum|integrity"
    r"|etag|fingerprint"
    r"|file|path|name|branch|version|revision|request|trace|nonce|ssh-\w+)(?:\b|_)"
)
_PUBLIC = (
    r"(?i)(?:pub(?:lic|lishable)?|cache|idempotency|next|page|host|site|primary|object|thinking|thought|gpg"
    r"|continuation)[_ -]?$"
)
_OBJECT_ID = r"(?!(?:live|test|prod|key|tok|api|pat|sk)_)(?:[a-z]{2,8}_)+[A-Za-z0-9]+"  # As in `call_…` and `msg_…`.
_PATH = r"/[a-z]{3,}[/-]|^[a-z]{3,}/"
_DEFINED = r"(?: (?:for|of|to|on) [\w .@-]{1,40})? (?:is|ist|lautet|es|est|é|è):? |[是为為は] ?"
_NAMED_AFTERWARDS = (
    r" \w+ \w+ (?:\w+ )?(?:(?P<password>pass(?:word|phrase))|(?i:api.?key)|token)"
    r"(?! [a-z]+(?<!and)(?<!for)(?<!to)\b)"
)
_LOGIN_LEAD = (
    rf"{_LOGIN}(?::| (?:with|as|using|is|are|to)\b| \S+ /) [\w@.:/ -]*[A-Za-z][_-]?[0-9!#$%&*@^]"
    r"|\b(?:pass|secret) (?:is )?[\w-]*[A-Za-z][_-]?[0-9!#$%&*@^]"
)

_JUDGED_KEY = 128
_CLOSE = 40
_KEY_VALUE = (
    r"(?<![\w+/])(?:(?<!\\)|[nt])"  # The letter of an escape is no part of the value.
    r"(?P<value>[\w+/][\w+/~%|-]{11,8192}+(?:[.:][\w+/~-]{6,8192}+){0,4}+=*+)"
)
_CLOSE_GAP = r"(?:s|[_.-]\w{1,12}|[A-Z][a-z]+)?(?:\W|\\[nt]|\b(?:is|value|string|[0-9]+)\b)++"
_PROSE_GAP = r"(?:[^\x00-\x7f]|[ ,(])(?:[\w ,'()-]|[^\x00-\x7f]|\.[\w ])*+(?::\s*+)?(?:```\w*\n|[`\"'*]*)"
_QUALIFIER = r"(?:(?i:api|access|secret|private|license|signing|encryption|master|app|my|our)[ _.-]?|[?&_.-]).$|[a-z]K$"


def _password_near(text: str, start: int) -> Iterator[Span]:
    word = compiled(rf"(?:(?P<password>{_PASSWORD})|{_LOGIN})(?P<rest>(?<=\w)[\w-]{{0,40}}+[\"']?)?").match(text, start)
    if not word or compiled(r"\.\w|@[a-z]").match(text, word.end()):
        return
    rest = word["rest"] or ""  # Of a longer name, such as `password_hash`.
    for first, last, is_quoted in _words_after(text, word.end()):
        gap, value = text[word.end() : first].rstrip("\\\"'`*“‘«「"), text[first:last]
        user = compiled(r"[a-z][a-z_.@-]{2,40}[0-9]*[:/]").match(value)  # As in `admin:…`.
        if (
            user
            and compiled(r"(?i)cred|log|sign").match(word[0])
            and _is_login_password(value[user.end() :], gap == ": ")
        ):
            yield first + user.end(), last
        elif compiled(_NAMES_SOMETHING_ELSE).search(rest + gap[-12:]):
            continue
        elif not word["password"]:
            is_paired = gap.endswith(" / ") or (word[0] in ("secret", "pass") and gap in (" ", " is "))
            if compiled(r"(?:^| /|\band|\bwith|\bis|:) $").search(gap) and _is_login_password(value, is_paired):
                yield first, last
        elif _is_told(value, gap, is_quoted, text[last : last + 1]) if rest in ("", "'") else _is_argument(value, gap):
            yield first, last


def _is_login_password(value: str, is_paired: bool) -> bool:
    if compiled(_OBJECT_ID).fullmatch(value) and is_random(value):
        return False
    return is_likely_password(value) if is_paired else is_evident_password(value)


def _is_argument(value: str, gap: str) -> bool:
    """After a name in code, as in `find("password").type("…")`."""
    if is_about_secrets(value.rstrip("0123456789")[-8:]):
        return False
    return (
        is_likely_password(value) if compiled(r"(?:keys|Keys|type|fill)\($").search(gap) else is_evident_password(value)
    )


def _is_told(value: str, gap: str, is_quoted: bool, follows: str) -> bool:
    """Whether a word that follows "password" after `gap` is that password."""
    if "\n" in gap or "\\n" in gap:
        return is_likely_password(value)
    if not compiled(_STATED).search(gap) and gap.strip(" \t|"):
        return is_evident_password(value)
    return is_likely_password(value) or (
        bool(compiled(_DEFINED).fullmatch(gap))
        and _is_password_of_words(value, is_quoted, " is" in gap and follows in ".,\n")
    )


def _is_password_of_words(value: str, is_quoted: bool, ends_sentence: bool) -> bool:
    """Tells "the password is swordfish." from "the password is expired."."""
    if not is_password(value) or is_about_secrets(value):
        return False
    if compiled(r"[A-Za-z]+(?:[-_.][A-Za-z]+){2,}|[0-9]{6,}|(?:[A-Z][a-z]+){2,}").fullmatch(value):
        return not compiled(r"-(?:in|to|of|by|and|at)-").search(value)
    if compiled(_STATE).fullmatch(value):
        return is_quoted and " " in value
    return is_quoted or (ends_sentence and bool(compiled(r"[a-z]{6,}").fullmatch(value)))


def _named_afterwards(text: str, start: int) -> Iterator[Span]:
    """As in "use … as the password"."""
    before = line_before(text, start)
    if told := compiled(r"""(?:^|[\s"'`])([^\s"'`]{6,}+)["'`]?$""").search(before):
        name = compiled(_NAMED_AFTERWARDS).match(text, start, start + _REACH)
        is_key = is_random(told[1]) or compiled(UUID).fullmatch(told[1])
        if name and (is_likely_password(told[1]) if name["password"] else is_key):
            yield start - len(before) + told.start(1), start - len(before) + told.end(1)


def _random_setting(text: str, start: int) -> Iterator[Span]:
    """A variable of the environment, or a parameter, may hold a key whatever it is called."""
    name = compiled(r"\w*$").findall(line_before(text, start, 64))[0]
    setting = compiled(r"""(\w++)(?:=|: )["']?(?P<value>[\w+/-]{20,512}+=*+)(?![.(]\w)""").match(text, start)
    if not setting or compiled(f"{_NAMES_SOMETHING_ELSE}|PUB|CLIENT$|SID$|PRICE").search(name + setting[1]):
        return
    value = setting["value"]
    is_key = setting[1] in ("appid", "secure") or not (_is_id_shaped(value) or compiled(_PATH).search(value))
    if is_key and is_random(value) and is_filled_in(value):
        yield setting.span("value")


def _words_after(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    """Each word's span, and whether it was quoted: to the end of the line, or of the next if this one announces it."""
    line = compiled(rf"(?:(?!\\n)[^\n]){{0,{_REACH}}}+").match(text, at)
    reach = line.end() if line else at
    if below := compiled(
        rf"(?:(?<=[:：])|(?<=\bis)|(?<=word)) *{BREAK}{{1,2}}(?:```\w*\n)?{MARGIN}[ \t]*(?=\S+ *(?:\n|\Z))"
    ).match(text, reach, reach + 400):
        reach = below.end() + 1
    for word in compiled(_WORD).finditer(text, at, reach + 256):
        if word.start() >= reach:
            return
        if word["quoted"]:
            yield *word.span("quoted"), True
        elif len(word[0]) >= 6:
            value = word[0].lstrip("(:=\"'`")
            first = word.end() - len(value)
            yield first, first + len(value.rstrip(".,;:?)\"'`\\")), False


def _key_near(text: str, start: int) -> Iterator[Span]:
    word, before = compiled(_KEY).match(text, start), line_before(text, start, 24)
    if not word or compiled(_PUBLIC).search(before):
        return
    for found in compiled(_KEY_VALUE).finditer(text, word.end(), word.end() + _REACH + _JUDGED_KEY):
        first = found.start("value")
        if first - word.end() > _REACH:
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
    if not (is_close or compiled(_PROSE_GAP).fullmatch(gap)) or compiled(_NAMES_SOMETHING_ELSE).search(gap):
        return False
    is_stated = not is_close and bool(compiled(_STATED).search(gap.rstrip("\"'`")))
    if word.lower() in ("session", "sid", "signature"):
        is_parameter = gap == "=" and (before.endswith(("?", "&", "Amz-")) or word == "sid")
        return is_parameter or (word.lower() == "session" and is_close and not _is_id_shaped(value))
    if not _is_id_shaped(value):
        return True
    if compiled(_VAGUE_KEY).fullmatch(word) and not compiled(_QUALIFIER).search(before + word[0]):
        return (is_stated or " is " in gap or (is_close and not is_uuid)) and not compiled(_OBJECT_ID).fullmatch(value)
    return is_close or is_stated or (len(value) >= 20 and not compiled(r"\b(?:in|at|of|from) \W?$").search(gap))


def _is_id_shaped(value: str) -> bool:
    return is_hex(value) or value.islower() or bool(compiled(f"{UUID}|(?-i:{_OBJECT_ID})").fullmatch(value))


RULES = (
    Rule("password", _PASSWORD, _password_near),
    Rule("password", _LOGIN_LEAD, _password_near),
    Rule("secret", _KEY_LEAD, _key_near),
    Rule("secret", r" (?:as|is|for) (?:the|my|our|your) (?:\w+ )?(?:(?i:api.?key)|pass[wp]|token)", _named_afterwards),
    Rule("secret", rf"(?:[A-Z][A-Z]|appid)=[\"']?[\w+/-]*{_JUMBLE}|secure: ", _random_setting),
)
