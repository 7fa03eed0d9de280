"""Sentences, and the standing rules among the person's own."""

import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from unabridged.events import Event

_SCANNED = 20_000
# Not after a list's number, an ellipsis or "e.g.".
_SENTENCE_END = re.compile(r"[.!?](?:(?<=[^\s\d.][^\s.].) (?![a-z])|(?<=[a-z]{3}.) )|[。！？](?![」』）*\"]) ?")
_RULE = re.compile(
    r"\b(?:never|always|must|(?<!\bi )(?<!\bwe )(?:don['’]?t|do not)|avoid|no longer|from now on|make sure|prefers?"
    r"|only use|use only|stop \w+ing|remember|not allowed|forbidden|should(?: not|n['’]?t)|let['’]?s not"
    r"|keep (?:it|each|every|all|the)|every time|at most|no more than|until|deadline"
    r"|nunca|siempre|sempre|jamais|toujours|niemals|immer|никогда|всегда|нельзя)\b"
    r"|不要|不得|不能|不准|不许|不許|别再|別再|禁止|必须|必須|务必|務必|一定要|始终|始終|永远|永遠|记住|記住|只能|请勿|請勿"
    r"|ないで|必ず|常に|絶対|べき|てはいけ|てはなら|こと[。\s]*$|하지 ?마|반드시|항상|절대"
)
_PASTED = re.compile(r"""^(?:[$>{}\[<|+@"]|//|at \S+[(:]|File "|\d+[-:/]\d+[-:/]|[A-Z]{4,}\b[ :]\S*[\d/])|[{}]$|\);$""")


class Rule(Struct, frozen=True):
    event: Event
    text: str


def split_sentences(line: str) -> list[str]:
    """Joined again, they give the line."""
    ends = [end.end() for end in _SENTENCE_END.finditer(line)]
    return [line[start:end] for start, end in pairwise([0, *ends, len(line)]) if start < end]


def read_sentences(text: str) -> list[tuple[str, bool]]:
    """The sentences at both ends of a text, each with whether it is prose rather than code or pasted output.

    Each keeps the space that followed it. Line breaks and indents become one space.
    """
    if len(text) > _SCANNED:
        text = f"{text[: _SCANNED * 3 // 4]}\n…\n{text[-_SCANNED // 4 :]}"
    sentences: list[tuple[str, bool]] = []
    fenced = False
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        fence = line.startswith("```")
        if fence or fenced or _PASTED.search(line):
            sentences.append((line + " ", False))
        else:
            sentences += [(sentence, True) for sentence in split_sentences(line + " ")]
        fenced ^= fence and line.count("```") == 1
    return sentences


def is_rule(sentence: str) -> bool:
    """Whether a sentence forbids, demands or prefers something."""
    return not sentence.rstrip().endswith(("?", "？")) and _RULE.search(sentence.lower()) is not None


def find_rules(events: Iterable[Event]) -> list[Rule]:
    return [
        Rule(event, sentence.strip())
        for event in events
        if event.user_words and not event.detail.echo
        for sentence, prose in read_sentences(event.user_words)
        if prose and is_rule(sentence)
    ]
