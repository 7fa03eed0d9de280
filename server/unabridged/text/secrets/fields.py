"""Values that a setting, a variable, an option or an element names as a secret."""

from collections.abc import Iterator
from typing import NamedTuple

from unabridged.text.secrets.rule import (
    ARGUMENT,
    BREAK,
    MARGIN,
    PASSWORD_WORDS,
    QUOTE,
    QUOTED,
    SecretRule,
    SecretSpan,
    compiled,
    line_before,
    pattern_rule,
)
from unabridged.text.secrets.values import (
    is_about_secrets,
    is_evident_password,
    is_generated,
    is_likely_password,
    is_password,
    is_random,
    is_scrambled,
    is_word_password,
    is_words,
)

_PASSWORD = (
    rf"(?i:{PASSWORD_WORDS}|(?:_|\b|require|store|key|db|ssh|root|admin|bind)(?:pass|pwd?|psk)|masterauth)"
    rf"|Pass|Pwd|_PIN"
)
_KEY = (
    r"(?i:secret(?:string)?|token|_auth|(?:api|access|secret|private|account|signing|encryption|master|license|app|auth"
    r"|shared|client|subscription|jwt|hmac|aes)[_-]?key(?:_base|-data)?)|_KEY|_SALT|_CREDENTIALS?"
)
_VARIANT = r"(?:[_-]?(?:[0-9]|(?i:prod|production|staging|dev|old|new|value|b64|base64|confirmation)))?"
_TYPE = r"(?:\??: ?(?:str|string|String|&str|SecretStr)\??| string|\[[0-9]*\])"
_SIGN = rf"(?:{QUOTE}\]?|\*\*)?{_TYPE}?[ \t]*(?::=|=>|\?=|<-|[:=]|：)(?:\*\* )?[ \t]*"
# Text that is turned into bytes is key material, where other text under a key's name may be an entry's name.
_TO_BYTES = r"b|\[\]byte\(|Buffer\.from\(|bytes\(|Encoding\.\w+\.GetBytes\(|new TextEncoder\(\)\.encode\("
_AS_BYTES = r"\.(?:getBytes|toByteArray|as_bytes|encode)\("
_NEXT_LINE = rf"(?:[|>][-+]?|[(\\])?[ \t]*{BREAK}{MARGIN}[ \t]*"
# The name is itself a value, and the secret is that of the next field, as in Kubernetes, XML and Terraform.
_PAIR = (
    rf"(?:{QUOTE}|</\w+>)?(?::(?= ?[{{\n\\]))?[ \t,{{]*(?:{BREAK}{MARGIN}[ \t]*(?:\W{{0,2}}(?:type|description"
    rf"|sensitive)\W{{0,2}}[=:][^\n]{{0,200}}?{BREAK}{MARGIN} *){{0,3}})?"
    rf"(?:(?:{QUOTE})?(?:(?:android:)?[Vv]alue|ParameterValue|default)(?:{QUOTE})? *[:=] *|<(?:value|string)>"
    rf"|--(?:value"
    rf"|body|secret-string)[ =])"
)
_LINKS = {
    "pair": _PAIR,
    "default": r":[-=]",
    "sign": _SIGN,
    "element": rf"(?:{QUOTE})?>(?:<!\[CDATA\[)?",
    "argument": rf"(?:{QUOTE}[\])]?)?(?:, ?|\(| (?:\|\||\?\?|\?:|or) )",
    "space": r"[ \t]+",
}
_ANY_LINK = "|".join(f"(?P<{kind}>{link})" for kind, link in _LINKS.items())
_LINKED = rf"(?P<name>(?P<password>{_PASSWORD})|{_KEY}){_VARIANT}(?:{_ANY_LINK})"

_NOT_SECRET = (  # What stands before the name.
    r"(?i)(?:pub(?:lic|lishable)?|cache|idempotency|next|page|host|existing|pull|tls|primary|foreign|sort"
    r"|partition|storage"
    r"|continuation|(?:^|[^a-z])(?:eos|bos|pad|unk))[_ -]?$|\$\{$"
)
_OWNER = r"(?i)(?:db|database|sql|pg|redis|mongo|smtp|mail|ftp|ldap|ssh|admin|root|user|auth|login|mq|become|vault)$"
_DIRECTIVE = (
    r"\b(?:machine|login|wifi connect) \S+ +$|(?:^ENV|\bsetx|\bset -g?x|\bconfig(?:ure)? set|git config) [\w.]*$"
)
_ATTRIBUTE = r"[&*!:@$]?[A-Za-z_]\w{0,39}+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w{0,39}+)++[?!]?"
_VARIABLE = r"[&*!:@]?[A-Za-z_]+[0-9]?[?!]?|[A-Z]\w*[a-z](?:Key|Token)[A-Za-z]*"
_CALL = r"[&*!:@$]?[A-Za-z_](?:[\w.:?]|->){0,128}+!?[(\[<{]"  # or a subscript, or a generic type
_PATTERN_OR_NUMBER = r"\(\?:|\\[dw][*+]|a-z|^\(?\[.*\][*+]|^[0-9]+(?:\.[0-9]+){2,}$"  # A lexer's token, an OID.
_NEXT_SETTING = (
    r"[&;,](?:amp;)?(?:[a-z][a-z_.-]+|(?:[A-Z][a-z]+)+|[a-z]{2,}(?:[A-Z][a-z]+|SSL|TLS|ID)+|[A-Z_]{3,})"
    r"(?: \w+)?=|,\\{0,7}[\"']"
)
_OPENS_LINE = rf"{MARGIN}[ \t]*(?:- |export |set |ENV )?[\w.-]*"
_PHRASE = r"(?: [\w!#$%&*@^?.+][\w!#$%&*@^?.+-]*+){1,11}?(?= +# |[ \t]*(?:\n|\\n|\Z))"
_NO_PHRASE = (  # A sentence about the field, a declaration, or a command that an assignment stands before.
    r"(?i)(?:^| )(?:the|an?|is|are|to|of|for|if|or|and|not|in|as|be|must|your|with|then|str|string|await|new|[#&*+?]+"
    r"|psql|pg_\w+|mysql\w*|npm|npx|yarn|pnpm|node|python3?|docker|make|go|cargo|bundle|sh|bash|uv|pytest"
    r"|java|sshpass)(?: |$)"
)


class _Field(NamedTuple):
    name: str  # Only its telling end, such as `PASSWORD`.
    link: str  # The kind of thing that ties it to its value.
    sign: str
    before: str  # The rest of its line.
    holds_password: bool

    @property
    def is_variable(self) -> bool:
        """As in the environment, where a value needs no quotes."""
        return self.name.isupper() and self.sign in ("=", ": ")

    @property
    def opens_line(self) -> bool:
        return self.link == "sign" and bool(compiled(_OPENS_LINE).fullmatch(self.before))


def _named_value(text: str, start: int) -> Iterator[SecretSpan]:
    if not (match := compiled(_LINKED).match(text, start, start + 1000)):
        return
    link, at = match.lastgroup or "", match.end()
    field = _Field(match["name"], link, match[link], line_before(text, start), bool(match["password"]))
    if link != "default" and compiled(_NOT_SECRET).search(field.before[-16:]):
        return
    if field.before.endswith("$") and field.sign.strip() != "=" and link != "default":  # A variable is read, not set.
        return
    if link in ("sign", "pair") and (wrapped := compiled(_NEXT_LINE).match(text, at)):
        at, field = wrapped.end(), field._replace(link="block" if wrapped[0][0] in "|>" else "next line")
    if quoted := compiled(
        rf"(?:(?P<bytes>{_TO_BYTES})|[ru@NL]|\*\*|Some\(|String::from\(|SecretStr\()?(?!{QUOTE}[\s,)+]){QUOTED}"
    ).match(text, at):
        # In `input("Password: ")` the quote closes a string.
        is_bytes = link == "sign" and (quoted["bytes"] or compiled(_AS_BYTES).match(text, quoted.end()))
        if _is_quoted_secret(field, quoted["secret"]) or (is_bytes and _is_key_material(field, quoted["secret"])):
            yield quoted.span("secret")
    elif (end := _bare_end(field, text, at)) > at and _is_bare_secret(field, text[at:end], text[end : end + 3]):
        yield at, end


def _bare_end(field: _Field, text: str, at: int) -> int:
    """Where a value with no quotes ends. Punctuation belongs to it unless it belongs to the surroundings."""
    if field.link == "element" or (field.link == "pair" and field.sign.endswith(">")):
        content = compiled(r"[^\n]{1,512}?(?=\]\]>|</)").match(text, at)
        return content.end() if content else at
    if not (word := compiled(r"(?:(?!\\{1,4}[nr](?![a-z0-9]))[^\s\u2000-\U0010ffff]){1,4096}+").match(text, at)):
        return at
    value, opens_line = word[0], field.opens_line or field.link in ("pair", "block")
    if value.endswith("..."):  # Cut short by its writer.
        return at
    if field.link == "default":
        value = value.partition("}")[0]
    if '"' in field.before or "\\n" in text[max(0, at - 200) : at]:
        value = value.partition("\\n")[0]
    if not (opens_line and (field.is_variable or " " in field.sign)):
        value = compiled(_NEXT_SETTING).split(value, maxsplit=1)[0]
    if not opens_line or not (field.is_variable or is_scrambled(value)):
        value = _without_closers(value, field.before)
    if opens_line and value == word[0] and (field.holds_password or "secret" in field.name.lower()):
        phrase = compiled(_PHRASE).match(text, word.end(), word.end() + 200)
        if phrase and not compiled(_NO_PHRASE).search(value + phrase[0]) and not is_random(value):
            return phrase.end()
    return at + len(value.rstrip(",;") if not field.is_variable else compiled(r'\\{0,7}"[,}\]]*$|[,;]$').sub("", value))


def _without_closers(value: str, before: str) -> str:
    for quote in "\"'`":
        if quote in before:
            value = compiled(rf"\\{{0,7}}{quote}(?!\w)").split(value, maxsplit=1)[0]
    return value.partition("</")[0].rstrip(",;.:)]}\"'`\\")


def _is_quoted_secret(field: _Field, value: str) -> bool:
    if field.link in ("argument", "space", "next line") and not _is_option(field):
        is_set = compiled(r"(?:set|with|define\(|getenv\(|\.get\(|\.put\(|Property\(|env[.(])\W{0,4}[\w.]*$").search(
            field.before
        )
        if is_set and (field.name.isupper() or field.sign == "(") and field.holds_password:
            return _is_secret(field, value) and not (is_words(value) and is_about_secrets(value))
        is_expected = field.holds_password or (
            is_set and field.name.isupper() and (field.name != "_KEY" or field.before.endswith("SECRET"))
        )
        return is_likely_password(value) and bool(is_expected or is_evident_password(value) or is_random(value))
    return _is_secret(field, value)


def _is_key_material(field: _Field, value: str) -> bool:
    is_named = compiled(r"(?i)secret|.{3}key").search(field.name)
    return bool(is_named) and len(value) >= 8 and " " not in value and is_password(value)


def _is_bare_secret(field: _Field, value: str, follows: str) -> bool:
    if field.link == "argument" or (value[0] in "=:" and not field.is_variable) or value.startswith(("?Set", "//")):
        return False
    if field.link == "next line":
        return (
            not follows.startswith(":")
            and "=" not in value.rstrip("=")
            and (is_evident_password(value) or is_random(value))
        )
    if field.link == "space" and not _is_option(field):
        is_directive = compiled(_DIRECTIVE).search(field.before) or field.name in (
            "requirepass",
            "masterauth",
        )
        if is_directive:
            return _is_secret(field, value)
        opens_line = compiled(_OPENS_LINE).fullmatch(field.before) and follows[:1] in ("", "\n", "\\", ";")
        return bool(
            field.holds_password and opens_line and (is_likely_password(value) or _is_indented_word(field, value))
        )
    if field.link == "space" and value[0] == "-":
        return False
    return not _is_code(field, value, follows) and _is_secret(field, value)


def _is_indented_word(field: _Field, value: str) -> bool:
    """As on a line of `.netrc` or `.msmtprc`."""
    return field.name == "password" and field.before[-1:].isspace() and is_word_password(value)


def _is_option(field: _Field) -> bool:
    return field.link == "space" and bool(
        compiled(r"(?:^|[\s\"'])--?(?:[a-zA-Z]+[-.]?){0,4}+$").search(field.before[-40:])
    )


def _is_secret(field: _Field, value: str) -> bool:
    name = field.name.lstrip("_")
    if not is_password(value) or _is_label(value, name):
        return False
    is_owned = (field.name.isupper() and field.name[0] == "_") or compiled(_OWNER).search(field.before[-16:])
    if name.lower() in ("pass", "pw", "pwd") and not is_owned:  # Tests pass too.
        return (is_likely_password(value) and value[0] != "*") or (field.sign == "=" and field.before.endswith(";"))
    if field.holds_password:
        return not (name == "PASS" and value.isdigit() and len(value) < 6)
    if name in ("KEY", "SALT", "CREDENTIAL", "CREDENTIALS"):  # Most such constants name an entry of a map.
        return is_random(value) or is_evident_password(value.replace(" ", ""))
    if compiled(_PATTERN_OR_NUMBER).search(value):
        return False
    if "secret" in name.lower():  # A person may have chosen it, but two words are a remark.
        return len(value) >= 8 and value.count(" ") != 1
    return is_generated(value) or (name.isupper() and len(value) >= 8 and " " not in value)


def _is_label(value: str, name: str) -> bool:
    """A message about the field, as in "Password is required", or a name for it."""
    if " " in value:
        return is_about_secrets(value) and not is_likely_password(value.split()[-1])
    if not is_words(value):
        return False
    return is_about_secrets(value) if value.isupper() else name == "TOKEN" and value.endswith("_token")


def _is_code(field: _Field, value: str, follows: str) -> bool:
    """Whether an unquoted value is an expression, and not a literal."""
    first = value.partition(" ")[0]
    if call := compiled(_CALL).match(value):
        is_named = compiled(r"\W?(?:[A-Z]?[a-z]{2,}+|[A-Z]{3,}+|[a-z]\.|[_.:?>-]|64|32|256)++\W{1,2}").fullmatch(
            call[0]
        )
        is_closed = compiled(r"[(\[<{](?:$|[\"'`])|[)\]>}]\W*$").search(value + follows[:1].strip())
        return bool(is_named and (is_closed or not is_evident_password(value[call.end() :]))) or not (
            field.is_variable or is_scrambled(value)
        )
    if field.link != "sign" or field.is_variable:
        return bool(compiled(_ATTRIBUTE).fullmatch(value)) and is_about_secrets(value)
    if first[0] in "[{(<":
        return not is_scrambled(first)
    if compiled(_ATTRIBUTE).fullmatch(first):
        is_chosen = compiled("[0-9]{2}").search(first) and is_likely_password(first)
        return is_about_secrets(first) or not (is_chosen or is_random(first))
    if not compiled(_VARIABLE).fullmatch(first):
        return False
    if first[-1].isdigit():
        return follows[:1] in (",", ")") or is_about_secrets(first)
    if is_random(first):
        return False
    # A bare word is a variable in code, but a value where it ends a line of settings.
    ends_line = compiled(r"\n|\\n|\Z| +# ").match(follows)
    if " " in value:
        return not ends_line
    if ends_line and field.sign == " = " and compiled(rf"{MARGIN}[\w-]*").fullmatch(field.before):  # As in an INI file.
        return not (field.holds_password and first.isalpha() and is_word_password(first))
    is_in_string = field.sign == "=" and bool(compiled(r"(?:[;&?]|--[\w-]*|\buser=\w+ )$").search(field.before))
    is_setting = field.sign in ("=", ": ") or (
        field.opens_line and "." in field.before and "self." not in field.before and "this." not in field.before
    )
    return not (is_in_string or (ends_line and is_setting and first.isalpha() and first.islower()))


_PAIR_LEAD = (
    r"(?:</\w+>|\\n|[^A-Za-z])+(?:[Vv]alue|ParameterValue|default|type|description|sensitive|android:|string>"
    r"|body)"
)
_SPACED_LEAD = r"(?i:password|passwd|passphrase|(?:require|store|key|[_-])pass|(?:bind|root)pw|masterauth) "
_LINK_LEAD = rf"{_SIGN}[^= \t]|{_PAIR_LEAD}|(?:{QUOTE})?>|{_LINKS['argument']}{QUOTE}| +(?:{QUOTE}|[\w-]*[A-Za-z][0-9])"
# The same pair as `_PAIR`, in the other order.
_VALUE_FIRST = (
    rf"- value: {ARGUMENT}(?:{QUOTE})?{BREAK}{MARGIN} *name: \W?\w{{0,64}}(?:PASSWORD|SECRET|TOKEN|API_KEY)\b"
)
RULES = (
    pattern_rule("secret", "- value: ", _VALUE_FIRST, is_password),
    SecretRule(
        "secret",
        rf"(?:{_PASSWORD}|{_KEY}){_VARIANT}(?:{_LINK_LEAD})|{_SPACED_LEAD}",
        _named_value,
    ),
)
