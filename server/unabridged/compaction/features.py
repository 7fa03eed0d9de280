"""What can be told about a text without a model: the terms that it holds, and what its wording does."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from types import MappingProxyType

from unabridged.caching import WORD_BYTES, cached
from unabridged.compaction import weights
from unabridged.compaction.select import Features
from unabridged.events import Event
from unabridged.text.sentences import byte_length
from unabridged.text.words import key_words

_STEM = 6  # Letters. "configure" and "configuration" are one term.
_NAME_MARK = "`"  # Tells a name from a word with the same letters.
_RECOUNT_AFTER = 64  # New texts of one kind.
_READ_FOR_TERMS = 3000  # Characters of one event.
_NO_PLAIN_WORD = r"(?=\w)(?![A-Za-z][a-z]*+(?!\.?\w))"  # Only for speed: most words are plain.
_NAME = re.compile(
    rf"--[a-z][\w-]+|\b{_NO_PLAIN_WORD}(?:\w+(?:[._]\w+)+|[A-Za-z][a-z0-9]*[A-Z]\w*|[a-z]*\d\w+)", re.ASCII
)

_ORDERS = "update|add|fix|run|check|create|remove|replace|move|write|verify|rebuild|restart|commit|push|test|wire"
# Matched against lower-case text.
_CUES = {
    "cause": r"\b(?:because|cause[ds]?|reasons?|due to|turns? out|culprit|that's why|which is why|identified|the real"
    r"|(?:issue|problem|bug|catch|gap)s?(?: here)?(?: is| was| are|:)|found (?:it|that|the)|the fix|ignor\w+|blocked)\b"
    r"|因为|因為|原因|根因|发现|發現|导致|導致|问题是|理由|ため|判明",
    "constraint": r"\b(?:so that|means|instead|rather than|decided|doesn't|does not|isn't|aren't|wasn't|can't|cannot"
    r"|won't|missing|requires?|needs?|should)\b|不能|需要|应该|應該|できない|必要",
    "outcome": r"\b(?:fixed|pass(?:es|ed)?|fail(?:s|ed|ing|ures?)?|merged|works|verified|confirmed|verdict|approved?"
    r"|added|removed|implemented|pre-existing|now (?:uses?|has|is|are|\w+s))\b|→"
    r"|完成|失败|失敗|通过|通過|结论|結論|完了|修正|成功",
    "work ahead": r"\b(?:remain(?:s|ing)?|still|not yet|next|todo|pending|follow-ups?|blocked|outstanding|must"
    r"|acceptance|done when|verif(?:y|ication)|important)\b"
    r"|下一步|尚未|剩余|剩餘|待办|验收|驗收|残り|次に|未対応|完了条件",
    "correction": r"^\W*(?:no|nope|wait|actually)\b|\b(?:wrong|revert|undo|i meant|my mistake|you're right|correction"
    r"|changed? to|no longer)\b|不对|不對|不是|改成|其实|其實|違う|ではなく|じゃなく|やっぱり",
    "step": rf"^(?:(?:also|then|next|first),? )?(?:{_ORDERS}) ",
    "question": r"[?？]\**$",
    "item": r"^(?:[-*+•]|\d{1,2}[.)]) ",
    "table row": r"^\|",
    "guess": r"\b(?:maybe|might|perhaps|probably|possibly|likely|could be|may be|i suspect|i wonder|seems?|hmm)\b"
    r"|可能|也许|也許|かもしれ|おそらく",
}
_CUE_PATTERNS = {name: re.compile(pattern) for name, pattern in _CUES.items()}
_NARRATION = re.compile(
    r"\W*(?:(?:now|next|first|then|finally|ok(?:ay)?|good|great|perfect|also|and|so|but|wait|actually)\W+){0,2}"
    r"(?:let me|let's|i'll|i will|i need to (?:check|see|look|read|find|verify|understand)|i'm (?:going to|about to"
    r"|(?:now |also )?\w+ing)|(?:checking|running|looking|reading|waiting|starting|launching|creating|updating)\b)"
    rf"|now,? (?:the|for|on to|\w+ing|i need to|{_ORDERS})\b"
    r"|.{0,40}(?:让我|讓我|我来|我先|接下来)|.{0,80}(?:確認します|見てみま|しましょう|していきます)"
)
_BARE_OPENING = re.compile(r"let me|let's|^now")
_GIVES_REASON = re.compile(r"because|since|so that|\(.{20,}\)")
_PLEASANTRY = re.compile(
    r"\W*(?:(?:done|good|great|perfect|excellent|thanks|thank you|ok(?:ay)?|sure|got it"
    r"|understood|noted|acknowledged|clean)\W*$"
    r"|(?:\w+\W+)?(?:now )?i (?:now )?(?:have|understand|see) (?:a |the |all |every|enough).{0,50}$|let me know|★"
    r"|(?:good|great) (?:question|catch|point|call)\W*$|no response requested)"
)


@cached(WORD_BYTES)
def terms_in(text: str) -> frozenset[str]:
    """Its words, by their stems, and its exact names and figures."""
    return frozenset([word[:_STEM] for word in key_words(text) if not word.isdigit()]) | names_in(text)


@cached(WORD_BYTES)
def names_in(text: str) -> frozenset[str]:
    return frozenset([_NAME_MARK + name for name in _NAME.findall(text)])


def spelling(name: str) -> str:
    """A term from `names_in`, as it stands in the text."""
    return name.removeprefix(_NAME_MARK)


def term_values(events: Sequence[Event]) -> Callable[[str], float]:
    """How much each term matters to this conversation: most where the person and the agent keep using it."""
    texts: dict[str, list[str]] = {kind: [] for kind in weights.TERM_USE}
    for event in events:
        if event.kind in texts and not event.detail.echo:
            texts[event.kind].append(event.text[:_READ_FOR_TERMS])
    weighted = [(weights.TERM_USE[kind], _count_uses(each).get) for kind, each in texts.items()]

    def value(term: str) -> float:
        use = max(sum([weight * count(term, 0) for weight, count in weighted]) - weights.TERM_ONCE, weights.TERM_LEAST)
        return math.sqrt(min(use, weights.TERM_MOST)) * (weights.NAME if term[0] == _NAME_MARK else 1)

    return value


def _count_uses(texts: Sequence[str]) -> dict[str, int]:
    """How many of the texts hold each term. All but the newest few were counted for the last card."""
    settled = len(texts) - len(texts) % _RECOUNT_AFTER
    counts: Counter[str] = Counter()
    counts.update(_settled_uses(tuple(texts[:settled])).copy())
    counts.update(_terms_of(texts[settled:]))
    return counts


@cached(WORD_BYTES)
def _settled_uses(texts: tuple[str, ...]) -> MappingProxyType[str, int]:
    return MappingProxyType(dict(Counter(_terms_of(texts))))


def _terms_of(texts: Sequence[str]) -> Iterator[str]:
    return chain.from_iterable(map(terms_in, texts))


@cached()
def wording(sentence: str) -> Features:
    """What a sentence of prose does, going by its words."""
    return MappingProxyType(_wording(sentence))


def _wording(sentence: str) -> Features:
    lower = sentence.lower().replace("’", "'").strip()
    if _PLEASANTRY.match(lower):
        return {"pleasantry": 1}
    found = {name: 1.0 for name, pattern in _CUE_PATTERNS.items() if pattern.search(lower)}
    if _NARRATION.match(lower):
        is_bare = byte_length(lower) < weights.BARE_NARRATION or _BARE_OPENING.search(lower[:30])
        if is_bare and not _GIVES_REASON.search(lower):
            return {"narration": 1}
        found["intention"] = 1
    found |= {"few words": 1} if byte_length(lower) < weights.FEW_WORDS else {}
    return found | {"names something": 1} if _NAME.search(sentence) else found


def doublings(amount: float, unit: float = 1) -> float:
    """0 for nothing, 1 for one unit, 2 for three units, and so on."""
    return math.log2(1 + amount / unit)
