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
_LOGIN = r"(?i:\b(?:credentials?|log ?in|sign in|pass|user(?:name)?|auth)\b)"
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
    r"(?i)(?:\b(?:is|was|to|be|now|it's|ist|lautet|es|est|era)|(?:^| )(?:é|è|это|—|-)|[:=：是为為はが는은]|->|→)"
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
_OBJECT_ID = r"(?:[a-z]{2,8}_)+[A-Za-z0-9]+"  # As in `call_…` and `msg_…`.


def _password_near(text: str, start: int) -> Iterator[Span]:
    word = compiled(rf"(?:(?P<password>{_PASSWORD})|{_LOGIN})(?:[\w-]{{0,40}}+[\"']?)").match(text, start)
    if not word or compiled(r"\.\w|@[a-z]").match(text, word.end()):
        return
    if word["password"]:
        yield from _password_before(text, start)
    for first, last, is_quoted in _words_after(text, word.end()):
        gap, value = text[word.end() : first].rstrip("\\\"'`*“‘«「"), text[first:last]
        user = compiled(r"[a-z][a-z_.@-]{2,40}[0-9]*[:/]").match(value)  # As in `admin:…`.
        if (
            user
            and is_evident_password(value[user.end() :])
            and (word[0].lower().startswith("cred") or not word["password"])
        ):
            yield first + user.end(), last
            continue
        if compiled(_NAMES_SOMETHING_ELSE).search(word[0][len(word["password"] or "") :] + gap[-12:]):
            continue
        if not word["password"]:
            is_secret = (
                is_evident_password(value)
                and bool(compiled(r"(?:^| /|\band|\bwith|:) $").search(gap))
                and not compiled(_OBJECT_ID).fullmatch(value)
            )
        elif word[0] != word["password"]:
            is_secret = is_evident_password(value) and not is_about_secrets(value.rstrip("0123456789")[-8:])
        else:
            is_secret = _is_told(value, gap, is_quoted, text[last : last + 2])
        if is_secret:
            yield first, last


def _is_told(value: str, gap: str, is_quoted: bool, follows: str) -> bool:
    """Whether a word that follows "password" after `gap` is that password."""
    if "\n" in gap or "\\n" in gap:
        return is_evident_password(value)
    is_stated = compiled(_STATED).search(gap)
    if is_stated or not gap.strip(" \t|"):
        if is_likely_password(value):
            return bool(is_stated) or not compiled(r"[a-z]+[0-9]").fullmatch(value) or len(gap) == 1
        if not compiled(
            r"(?: (?:for|of|to|on) [\w .@-]{1,40})? (?:is|ist|lautet|es|est|é|è):? |[是为為は] ?"
        ).fullmatch(gap):
            return False
        if (
            not is_password(value)
            or is_about_secrets(value)
            or (compiled(_STATE).fullmatch(value.rpartition(" ")[2]) and "-" not in value)
        ):
            return False
        is_phrase = compiled(r"[A-Za-z]+(?:[-_.][A-Za-z]+){2,}|[0-9]{6,}|(?:[A-Z][a-z]+){2,}").fullmatch(value)
        ends_sentence = compiled(r"[a-z]{6,}").fullmatch(value) and " is" in gap and follows[:1] in ("", ".", ",", "\n")
        return bool(is_quoted or is_phrase or ends_sentence)
    return is_evident_password(value)


def _password_before(text: str, start: int) -> Iterator[Span]:
    """As in "use … as the password"."""
    before = line_before(text, start, _REACH)
    told = compiled(r"""(?:^|[\s"'`])([^\s"'`]{6,}+)["'`]? (?:as|is|for|als|como|comme) (?:\w+ ){0,3}$""").search(
        before
    )
    if told and is_evident_password(told[1]):
        yield start - len(before) + told.start(1), start - len(before) + told.end(1)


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
    if not (word := compiled(_KEY).match(text, start)):
        return
    before = line_before(text, start, 24)
    if compiled(_PUBLIC).search(before):
        return
    candidates = compiled(
        r"(?<![\w+/])(?:(?<!\\)|[nt])(?P<value>[\w+/][\w+/~%|-]{11,8192}+(?:[.:][\w+/~-]{6,8192}+){0,4}+=*+)"
    )
    for found in (
        candidates.finditer(text, word.end(), word.end() + _REACH + 8192) if _has_candidate(text, word.end()) else ()
    ):
        first, last = found.span("value")
        gap = text[word.end() : first]
        if len(gap) > _REACH:
            return
        if not compiled(r"[(.@]\w").match(text, last) and _is_key(found["value"], word[0], before, gap):
            yield first, last
            return


def _has_candidate(text: str, at: int) -> bool:
    return bool(compiled(r"[\w+/~%|-]{12}").search(text, at, at + _REACH + 12))


def _is_key(value: str, word: str, before: str, gap: str) -> bool:
    """Hashes, ids and public keys are random too, so the vaguer the word, the closer its value must be."""
    is_id_shaped = (
        is_hex(value)
        or bool(compiled(UUID).fullmatch(value) or compiled(_OBJECT_ID).fullmatch(value))
        or value.islower()
    )
    if (
        not (is_random(value) or compiled(UUID).fullmatch(value))
        or not is_filled_in(value)
        or compiled(r"/[a-z]{3,}[/-]|^[a-z]{3,}/").search(value)
    ):
        return False
    is_close = (
        compiled(
            rf"(?:s|[_.-]\w{{1,12}}|[A-Z][a-z]+)?(?:\W|\\[nt]|{MARGIN}|\b(?:is|value|string)\b){{1,24}}?"
        ).fullmatch(gap)
        if len(gap) < 40
        else None
    )
    is_prose = compiled(
        r"(?:[^\x00-\x7f]|[ ,(])(?:[\w ,'()-]|[^\x00-\x7f]|\.\w|\. )*+(?::\s*+)?(?:```\w*\n|[`\"'*]*)"
    ).fullmatch(gap)
    if not (is_close or is_prose) or compiled(_NAMES_SOMETHING_ELSE).search(gap):
        return False
    if not compiled(_VAGUE_KEY).fullmatch(word):
        return (
            bool(is_close)
            or not is_id_shaped
            or (len(value) >= 32 and not compiled(r"\b(?:in|at|of|from) \W?$").search(gap))
        )
    if word.lower() in ("session", "sid", "signature"):
        is_parameter = gap == "=" and (before.endswith(("?", "&", "Amz-")) or word == "sid")
        return is_parameter or (word.lower() == "session" and bool(is_close) and not is_id_shaped)
    is_qualified = compiled(
        r"(?i)(?:api|access|secret|private|license|signing|encryption|master|app|my|our)[ _.-]?$|[?&]$|[-_.]$"
    ).search(before)
    return (
        bool(is_qualified)
        or (word == "Key" and before[-1:].isalpha() and bool(is_close))
        or not is_id_shaped
        or (is_hex(value) and len(value) == 32)
    )


RULES = (
    Rule("password", _PASSWORD, _password_near),
    Rule(
        "password",
        rf"{_LOGIN}(?::| (?:with|as|using|is|are|to)\b| \S+ /) [\w@.:/ -]*[A-Za-z][0-9!#$%&*@^]",
        _password_near,
    ),
    Rule("secret", _KEY_LEAD, _key_near),
)
