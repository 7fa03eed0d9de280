"""How a standing rule is worded, as opposed to an order for the task in hand, a question or a remark."""

import re
from enum import IntEnum

from unabridged.facts.wording.asian import ARABIC, CHINESE_AND_JAPANESE, HINDI, KOREAN
from unabridged.facts.wording.english import ENGLISH
from unabridged.facts.wording.european import CYRILLIC, LATIN_SCRIPT
from unabridged.facts.wording.patterns import Wording, unaccented
from unabridged.text.sentences import word_set

_LONGEST = 600  # Characters. Of a longer sentence only the start is read.
_RAMBLING = 400  # A sentence longer than this is likelier pasted, or a train of thought.


class RuleForm(IntEnum):
    NONE = 0
    SUGGESTS = 1  # Only its form is that of a rule.
    EXPLICIT = 2  # It forbids, demands or says how long it holds.


_MARKUP = re.compile(r"^(?:[-*•>#]+ |\d{1,3}[.)] |\[[ x]\] )+|\*\*|__")
_FILLER = re.compile(
    r"(?:(?:please|also|and|but|so|oh|ok(?:ay)?|just|btw|by the way|yes|yeah|no(?=,)|then|note|important|fyi|ps"
    r"|reminder|one more thing|again|actually|hey|good|great|thanks|kindly|heads up|for context|por favor|porfa|bitte"
    r"|und|ubrigens|et|au fait|s'il (?:te|vous) plait|stp|y|ademas|por cierto|e|per favore|ah|пожалуйста|и|кстати)"
    r"[,:!]? )+"
)
_ASKS_FOR_A_HABIT = re.compile(
    r"(?:can|could|would|will) you (?:please )?(?:always|never|stop \w+ing|not|avoid|only|mind not|refrain)\b"
)
_ASKS_POLITELY = re.compile(
    r"(?:can|could|would) you (?:please )?(?=(?:keep|stick|use(?! the| my)|be(?! able)|reply|answer|respond|call me)\b)"
)
# As in "I read on my phone, so keep tables narrow".
_AFTER_A_REASON = re.compile(
    r"(?:[,;:]| so| also| donc| asi que| entao| quindi) (?:please )?"
    r"(?=(?:keep|use(?! the)|(?<=so )no|nothing|stick|only|be|write|reply|answer|usa|utilise|nutze|keine"
    r"|sin|sem|sans|senza) )"
)
_SCRIPTS = (
    (re.compile("[\u0400-\u04ff]"), CYRILLIC),
    (re.compile("[\uac00-\ud7af]"), KOREAN),
    (re.compile("[\u0600-\u06ff]"), ARABIC),
    (re.compile("[\u0900-\u097f]"), HINDI),
    (re.compile("[\u3040-\u9fff]"), CHINESE_AND_JAPANESE),
)
_ONLY_ENGLISH = word_set("the and is are you with this that of to it for be")


def _slips(word: str) -> set[str]:
    """With an inner letter left out or doubled, or two letters swapped."""
    inner = range(1, len(word) - 1)
    return {word[:at] + kept + word[at + 2 :] for at in inner for kept in _mistyped(word[at], word[at + 1])}


def _mistyped(first: str, second: str) -> tuple[str, ...]:
    return second, second + first, first * 2 + second


_SPELLINGS = {
    **{slip: word for word in ("always", "never", "before", "prefer", "should", "please") for slip in _slips(word)},
    **{word.replace("'", ""): word for word in ("don't", "can't", "shouldn't", "mustn't", "you're", "aren't")},
} | {"pls": "please", "plz": "please", "u": "you", "ur": "your", "b4": "before", "w/o": "without", "dnt": "don't"}


def form_of(sentence: str, least: RuleForm) -> RuleForm:
    """A form weaker than `least` is not looked for."""
    typed = unaccented(_MARKUP.sub("", sentence[:_LONGEST].lower().replace("’", "'"))).split()
    words = " ".join(map(_SPELLINGS.get, typed, typed))
    if filler := _FILLER.match(words):
        words = words[filler.end() :]
    if _ASKS_FOR_A_HABIT.match(words):
        return RuleForm.EXPLICIT
    if asking := _ASKS_POLITELY.match(words):
        words = words[asking.end() :].rstrip("?")
    if words.endswith(("?", "？", "吗", "嗎", "か。")) or words.startswith(("why ", "what ", "how ", "|", "│", "/")):
        return RuleForm.NONE
    words = words.rpartition("? ")[2]
    wordings = _wordings(words, typed)
    for wording in wordings:
        words = wording.remarks.struck_from(words)
    is_rambling = len(sentence) > _RAMBLING
    if any(wording.explicit.found_in(words) for wording in wordings):
        return RuleForm.SUGGESTS if is_rambling else RuleForm.EXPLICIT
    if is_rambling or least is RuleForm.EXPLICIT:
        return RuleForm.NONE
    clauses = [words, *(words[reason.end() :] for reason in _AFTER_A_REASON.finditer(words))]
    is_likely = any(wording.likely.found_in(clause) for wording in wordings for clause in clauses)
    return RuleForm.SUGGESTS if is_likely else RuleForm.NONE


def _wordings(words: str, typed: list[str]) -> list[Wording]:
    """Those of the languages that a sentence may be in."""
    others = [] if words.isascii() else [wording for script, wording in _SCRIPTS if script.search(words)]
    if not _ONLY_ENGLISH.isdisjoint(typed):
        return [ENGLISH, *others]
    return others or [LATIN_SCRIPT, ENGLISH]
