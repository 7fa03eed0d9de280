"""The sentences of a long prompt that are unlike the rest. However it is worded, such a one is often a rule."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from unabridged.facts.revocations import topics_of

_LONG_PROMPT = 12  # Sentences.
_MOST_ASIDES = 2
_LONGEST_ASIDE = 160  # Characters.
_PERSONAL = re.compile(
    r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur|[Yy]our?|[Pp]lease|[Ii]ch|mi[cr]h?|[Ww]ir|[Bb]itte|[Jj]e|moi|[Nn]ous|favore?|[Ee]u"
    r"|[Яя]|мне|меня|[Мм]ы|[Пп]ожалуйста)\b|[我你请私僕]|ください|주세요|저는|저희"
)


def find_asides(sentences: Sequence[str]) -> set[str]:
    """The rare one that speaks of "me" or to "you", and the rare one on a subject of its own."""
    if len(sentences) < _LONG_PROMPT:
        return set()
    uses = Counter(topic for text in sentences for topic in topics_of(text))
    personal = _if_rare(text for text in sentences if _PERSONAL.search(text))
    apart = _if_rare(text for text in sentences if _is_apart(topics_of(text), uses))
    # The first and the last say what is wanted this time.
    inner = (personal | apart) - {sentences[0], sentences[-1]}
    return {text for text in inner if len(text) <= _LONGEST_ASIDE and text.endswith((".", "!", "。", "！"))}


def _if_rare(sentences: Iterator[str]) -> set[str]:
    found = list(islice(sentences, _MOST_ASIDES + 1))
    return set(found) if len(found) <= _MOST_ASIDES else set()


def _is_apart(topics: frozenset[str], uses: Counter[str]) -> bool:
    return len(topics) > 1 and all(uses[topic] == 1 for topic in topics)
