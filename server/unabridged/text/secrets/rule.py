"""What a masking rule is, and the pieces of pattern that rules share."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

SecretSpan = tuple[int, int]

# Text is often quoted in JSON, once or more, which spells out its line breaks and escapes its quotes.
BREAK = r"(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n)"
QUOTE = r"""\\{0,7}["'`]"""
# What grep, a diff or a file viewer puts before a line.
MARGIN = r"(?:[\w./-]{1,200}?[:-][0-9]{1,7}[:-]|[ ]{0,8}[0-9]{1,7}(?:→|\t|[:-]| ?\|| ?│)|[+>]|-(?=  ))?"
# The group `secret` is what stands between the quotes, or else up to the next space.
QUOTED = (
    r"""(?P<quote>(?:\\?"){3}|'{3}|\\{0,7}["'`])"""
    r"""(?P<secret>(?:(?!(?P=quote))(?:\\["'\\]|[^\n])|''(?=\w)){1,4096}+)(?P=quote)"""
)
ARGUMENT = (
    r"""(?P<quote>\\{0,7}["'])?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){3,256}+(?=(?P=quote))"""
    r"""|(?!-)(?:(?!\\n|\\{0,7}["'`](?!\w)|[;,](?!\S))\S){3,256}+))"""
)

PASSWORD_WORDS = (
    r"pass(?:word|wd|phrase|code|wort)|kennwort|contrase(?:ñ|n)a|mot de passe|senha|wachtwoord|has(?:ł|l)o|lösenord"
    r"|(?:ş|Ş)ifre|parola|kata sandi|mật khẩu|(?:п|П)арол(?:ь|ем|я)"
    r"|密码|密碼|口令|パスワード|비밀번호|비번|पासवर्ड|كلمة (?:المرور|السر)"
)


class SecretRule(NamedTuple):
    label: str
    lead: str  # How a place worth a closer look starts, for RE2, which sees the bytes of UTF-8.
    find: Callable[
        [str, int], Iterable[SecretSpan]
    ]  # The secrets of the lead at that offset. It reads a bounded stretch.


def pattern_rule(label: str, lead: str, whole: str, is_secret: Callable[[str], object]) -> SecretRule:
    """Masks the group `secret` of `whole`, which is matched from where the lead starts."""

    def find(text: str, start: int) -> Iterator[SecretSpan]:
        if (match := compiled(whole).match(text, start)) and is_secret(match["secret"]):
            yield match.span("secret")

    return SecretRule(label, lead, find)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, because most runs need few of the patterns and a hook must start quickly."""
    return re.compile(pattern, re.ASCII)


def line_before(text: str, at: int, reach: int = 200) -> str:
    """What precedes `at` on its line."""
    return text[max(0, at - reach) : at].rpartition("\n")[2].rpartition("\\n")[2]
