"""The standing rules among the person's own words."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from unabridged.events import Event
from unabridged.text.sentences import Cues, read_sentences

# These give an order only near the start of a clause, and not after "I" or "they".
_ORDER = re.compile(
    r"(?:^|[,;:(-] ?|\band |\bbut )(?:(?!i |they |it )[\w*]+ )?\**(?<!we )"
    r"(?:don['’]?t|do not|never(?! ?mind)|always|only|avoid|make sure|remember|no more"
    r"|stop \w+ing|keep(?! it up))\b"
)
_DEMAND = re.compile(
    r"\b(?:must(?!(?: have|['’]ve) (?:been|felt)| be (?:so|really))|mustn['’]t"
    r"|(?:should|can|may) (?:not|never|always|only)"
    r"|shouldn['’]?t|(?:we|you) (?:always|never)|prefer(?:s|red)?|(?:don['’]?t|do not|never) want"
    r"|from now on|forbidden|not allowed|let['’]?s not|at most|no more than|(?:continue|go on|going|wait) until)\b"
)
_OTHER_LANGUAGES = Cues(
    "nunca siempre sempre evita evite jamais toujours niemals immer никогда всегда нельзя",
    "不要 不得 不能 不准 不许 不許 别再 別再 禁止 必须 必須 务必 務必 一定要 始终 始終 永远 永遠"
    " 记住 記住 只能 请勿 請勿 ないで 必ず 常に 絶対 べき てはいけ てはなら こと。"
    " 하지.?마 반드시 항상 절대",
)


class Rule(Struct, frozen=True):
    event: Event
    text: str


@lru_cache(maxsize=4096)
def is_rule(sentence: str) -> bool:
    """Whether a sentence forbids, demands or prefers something."""
    lower = sentence.lower().rstrip()
    if lower.endswith(("?", "？")):
        return False
    return bool(_ORDER.search(lower) or _DEMAND.search(lower)) or _OTHER_LANGUAGES.found_in(lower)


def find_rules(events: Iterable[Event]) -> list[Rule]:
    return [
        Rule(event, sentence.strip())
        for event in events
        if event.user_words and not event.detail.echo
        for sentence, prose in read_sentences(event.user_words)
        if prose and is_rule(sentence)
    ]
