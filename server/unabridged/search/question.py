"""What a plain question asks for: its telling words, and any speaker or date that it names."""

import calendar
import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from unabridged.events import Kind
from unabridged.search.stop_words import CJK_FILLERS, STOP_WORDS
from unabridged.text.words import words_in

_MOST_WORDS = 24
_DAY = 86_400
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
    topic = CJK_FILLERS.sub(" ", re.sub(rf"{re.escape(about[0])}[a-z]*", " ", query) if about else query)
    every = words_in(topic)
    named = {speaker for speaker in speakers if any(word in every for word in words_in(speaker)[:1])}
    # A speaker's name stands mostly in what the others say to them.
    passed_over = STOP_WORDS.union(*map(words_in, named))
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
