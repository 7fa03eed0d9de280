"""What a plain question asks for: its telling words, and any speaker or date that it names."""

import calendar
import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from unabridged.events import Kind
from unabridged.text.words import words_in

_MOST_WORDS = 24
_DAY = 86_400
# These say nothing about a question's topic.
_GRAMMAR_WORDS = """
    a about above across after again against all also am an and any anything are as at be because been before being
    below between both but by can could d did do does doing done down during each ever few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just ll m many may me might
    more most much must my myself no nor not now of off on once only or other our ours out over own please re s said
    same say says shall she should so some something such t tell than that the their theirs them themselves then there
    these they this those through to too under until up us ve very was we were what when where which while who whom
    whose why will with would you your yours
"""
_STOP_WORDS = frozenset(_GRAMMAR_WORDS.split())

# Question words and particles. Left in, they would pair up with the characters beside them.
_CJK_FILLERS = re.compile(
    "为什么|為什麼|什么|什麼|怎么样?|怎麼樣?|如何|哪[些个個里裡]?|是否|关于|關於|我们|我們|[说說]了|[的了吗嗎呢吧]"
    "|について|ですか|ましたか|でしたか|ますか|何[をがと]|どの|どこ|どう|なぜ|いつ|言[いっ]"
)
_PROSE = re.compile(r"[^\W\d_][^\WA-Z\d_]*|[^\W_]+(?:[ '’][^\W_]+)+|.*[?？]", re.DOTALL)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    rf"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
    r"(?: (?P<later_day>\d\d?)(?:st|nd|rd|th)?)?,? ?(?P<year>(?:19|20)\d\d)\b",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(?P<year>(?:19|20)\d\d)[-/年](?P<month>\d\d?)(?:[-/月](?P<day>\d\d?))?")
_ABOUT_USER = re.compile(
    r"\b(?:user|human) (?:sa(?:y|id)|ask|want|mention|request|t(?:ell|old)|wr[io]te)|用户|ユーザー", re.I
)
_ABOUT_AGENT = re.compile(r"\b(?:agent|assistant) (?:sa(?:y|id)|suggest|recommend|propos|explain|answer|repl)", re.I)


class SearchQuestion(NamedTuple):
    words: list[str]
    speakers: set[str]
    kind: Kind | None  # Whose turns it asks about.
    period: tuple[float, float] | None


def is_prose(query: str) -> bool:
    """Whether it is made of words, unlike a path, a flag or a name from code."""
    return _PROSE.fullmatch(query.strip()) is not None


def read_question(query: str, speakers: Collection[str]) -> SearchQuestion:
    about = _ABOUT_USER.search(query) or _ABOUT_AGENT.search(query)
    kind = about and (Kind.PROMPT if about.re is _ABOUT_USER else Kind.REPLY)
    topic = _CJK_FILLERS.sub(" ", re.sub(rf"{re.escape(about[0])}[a-z]*", " ", query) if about else query)
    every = words_in(topic)
    named = {speaker for speaker in speakers if any(word in every for word in words_in(speaker)[:1])}
    # A speaker's name stands mostly in what the others say to them.
    passed_over = _STOP_WORDS.union(*map(words_in, named))
    words = [word for word in every if word not in passed_over] or every or words_in(query)
    return SearchQuestion(words[:_MOST_WORDS], named, kind, _period(query))


def _period(query: str) -> tuple[float, float] | None:
    """The day or month that the query names, with a margin: people tell of things a few days on."""
    if match := _DATE.search(query):
        month, day = _MONTHS.index(match["month"].lower()) + 1, match["day"] or match["later_day"]
    elif match := _NUMERIC_DATE.search(query):
        month, day = int(match["month"]), match["day"]
    else:
        return None
    try:
        start = datetime(int(match["year"]), month, int(day or 1), tzinfo=UTC)
    except ValueError:
        return None
    days = 1 if day else calendar.monthrange(start.year, month)[1]
    return start.timestamp() - _DAY, start.timestamp() + (days + 3) * _DAY
