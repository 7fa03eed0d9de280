"""Values that only stand near the word "password", in any language, and so must look like one."""

from collections.abc import Iterator

from unabridged.text.secrets.mentions import OBJECT_ID, REACH, STATED, names_something_else
from unabridged.text.secrets.rule import BREAK, MARGIN, PASSWORD_WORDS, SecretRule, SecretSpan, compiled, line_before
from unabridged.text.secrets.values import (
    is_about_secrets,
    is_chosen_password,
    is_evident_password,
    is_key,
    is_likely_password,
    is_password,
    is_random,
    is_state,
    is_word_password,
)

_PASSWORD = rf"(?i:{PASSWORD_WORDS}|\b(?:pwd?|creds|mdp|clave)\b)"
_LOGIN = r"(?i:\b(?:credentials?|log ?in|sign in|pass|secret|user(?:name)?|auth)\b)"
_LOGIN_LEAD = (
    rf"{_LOGIN}(?::| (?:with|as|using|is|are|to)\b| \S+ /) [\w@.:/ -]*[A-Za-z][_-]?[0-9!#$%&*@^]"
    rf"|{_LOGIN}(?::| (?:with|as|using|is|are)\b) [\w@.: -]*/ ?\w"
    r"|\b(?:pass|secret) (?:is )?[\w-]*[A-Za-z][_-]?[0-9!#$%&*@^]|\bpass: "
)
_WORD = (
    r"""(?<!\w)(?:\*\*|\\{0,7}["'`]|[“‘«「])(?P<quoted>[^\s"'`*](?:[^\n"'`”’»」]{2,100}?))"""
    r"""(?:\*\*|\\{0,7}["'`]|[”’»」])(?!\w)"""
    r"""|\\{1,4}n|\*\*|(?:(?!\(\\?["']|\\{1,4}n|\\{0,7}"[,:}\]])[!-~\xc0-\u017f]){1,256}+"""
)
_DEFINED = r"(?: (?:for|of|to|on) [\w .@-]{1,40})? (?:is|ist|lautet|es|est|é|è):? |[是为為は] ?"
_GIVEN = (
    r"(?i)\b(?:(?:with|using|use|try)(?: the)?|(?:user(?:name)?|login|as|email):? \S+(?: and|,)?) (?:password|pw|pass)$"
)
_NAMED_AFTERWARDS = (
    r" \w+ \w+ (?:\w+ )?(?:(?P<password>pass(?:word|phrase))|(?i:api.?key)|token)"
    r"(?! [a-z]+(?<!and)(?<!for)(?<!to)\b)"
)


def _password_near(text: str, start: int) -> Iterator[SecretSpan]:
    word = compiled(rf"(?:(?P<password>{_PASSWORD})|{_LOGIN})(?P<rest>(?<=\w)[\w-]{{0,40}}+[\"']?)?").match(text, start)
    if not word or compiled(r"\.\w|@[a-z]").match(text, word.end()):
        return
    rest = word["rest"] or ""  # Of a longer name, such as `password_hash`.
    mention = line_before(text, start, 60) + word[0]
    for first, last, is_quoted in _words_after(text, word.end()):
        gap, value = text[word.end() : first].rstrip("\\\"'`*“‘«「"), text[first:last]
        ends_line = text[last : last + 1] in ("", "\n")
        user = compiled(r"[a-z][a-z_.@-]{2,40}[0-9]*[:/]").match(value)  # As in `admin:…`.
        if (
            user
            and compiled(r"(?i)cred|log|sign").match(word[0])
            and _is_login_password(value[user.end() :], gap in (": ", " with ", " are "))
        ):
            yield first + user.end(), last
        elif names_something_else(rest + gap):
            continue
        elif _is_handed_over(mention, gap, ends_line) and is_chosen_password(value):
            yield first, last
        elif not word["password"]:
            is_paired = is_likely_password(value) and (
                gap.endswith(" / ") or (word[0] in ("secret", "pass") and gap in (" ", " is "))
            )
            if compiled(r"(?:^| /|\band|\bwith|\bis|:) $").search(gap) and _is_login_password(value, is_paired):
                yield first, last
        elif (
            _is_told(value, gap, is_quoted, text[last : last + 40])
            if rest in ("", "'", "s")
            else _is_argument(value, gap)
        ):
            yield first, last


def _is_handed_over(mention: str, gap: str, ends_line: bool) -> bool:
    """Whether the wording gives a password to use, so that even plain words are one."""
    if compiled(r"(?i)(?::| (?:with|as|using|is|are))? [`'\"]?[\w@.+-]+[`'\"]? / ").fullmatch(gap):
        return bool(compiled(r"(?i)(?:log ?in|sign in|cred\w+|/ ?pass\w*)$").search(mention))
    if compiled(r"(?: for [\w@. -]{1,40})?: |'?s ").fullmatch(gap):
        return bool(compiled(r"(?i)(?:^|[ ,])(?:pw|pass|password'?s?)$").search(mention)) and ends_line
    if gap in (" to ", " is now ") or compiled(r" (?:for|of) [\w @.-]{1,40} to ").fullmatch(gap):
        return bool(compiled(r"(?i)\b(?:(?:re)?set|changed?|updated?) [\w' ]{0,30}password$").search(mention))
    return gap == " " and bool(compiled(_GIVEN).search(mention))


def _is_login_password(value: str, is_paired: bool) -> bool:
    if compiled(OBJECT_ID).fullmatch(value) and is_random(value):
        return False
    return is_chosen_password(value) if is_paired else is_evident_password(value)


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
    if not compiled(STATED).search(gap) and gap.strip(" \t|"):
        return is_evident_password(value)
    if is_likely_password(value) or (compiled(r"[ \t|]{2,}").fullmatch(gap) and _is_cell(value, follows)):
        return True
    return bool(compiled(_DEFINED).fullmatch(gap)) and (
        _is_password_of_words(value, is_quoted, " is" in gap and follows[:1] in ".,\n")
        or (len(value) >= 9 and is_word_password(value))
    )


def _is_cell(value: str, follows: str) -> bool:
    """In a table of names and values. A capital would begin a heading or a description."""
    return value.islower() and is_word_password(value) and compiled(r" *(?:\||\n|\\n|\Z)").match(follows) is not None


def _is_password_of_words(value: str, is_quoted: bool, ends_sentence: bool) -> bool:
    """Tells "the password is swordfish." from "the password is expired."."""
    if not is_password(value) or is_about_secrets(value):
        return False
    if compiled(r"[A-Za-z]+(?:[-_.][A-Za-z]+){2,}|[0-9]{6,}|(?:[A-Z][a-z]+){2,}").fullmatch(value):
        return not compiled(r"-(?:in|to|of|by|and|at)-").search(value)
    if is_state(value):
        return is_quoted and " " in value
    return is_quoted or (ends_sentence and bool(compiled(r"[a-z]{6,}").fullmatch(value)))


def _named_afterwards(text: str, start: int) -> Iterator[SecretSpan]:
    """As in "use … as the password"."""
    before = line_before(text, start)
    if told := compiled(r"""(?:^|[\s"'`])([^\s"'`]{6,}+)["'`]?$""").search(before):
        name = compiled(_NAMED_AFTERWARDS).match(text, start, start + REACH)
        is_secret = is_chosen_password if compiled(r"\b[Uu]se \S+$").search(before) else is_likely_password
        if name and (is_secret(told[1]) if name["password"] else is_key(told[1])):
            yield start - len(before) + told.start(1), start - len(before) + told.end(1)


def _words_after(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    """Each word's span, and whether it was quoted: to the end of the line, or of the next if this one announces it."""
    line = compiled(rf"(?:(?!\\n)[^\n]){{0,{REACH}}}+").match(text, at)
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


RULES = (
    SecretRule("password", _PASSWORD, _password_near),
    SecretRule("password", _LOGIN_LEAD, _password_near),
    SecretRule(
        "secret", r" (?:as|is|for) (?:the|my|our|your) (?:\w+ )?(?:(?i:api.?key)|pass[wp]|token)", _named_afterwards
    ),
)
