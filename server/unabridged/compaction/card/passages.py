"""Cut a text into passages, and judge each by its wording alone."""

import re
from typing import NamedTuple

from unabridged.compaction.work.rules import read_sentences

_LONGEST = 320
_CHUNK = re.compile(rf".{{1,{_LONGEST}}}$|.{{1,{_LONGEST}}}[ ,，、；]|.{{1,{_LONGEST}}}")
_WORD = re.compile(r"[a-zà-ɏЀ-ӿ0-9_]{4,}|\d+|[぀-鿿가-힯]{2}")
_COMMON = frozenset(
    "about also been could does from have here into just like make more need only should some than that them then "  # noqa: SIM905
    "there these they this want were what when which will with would your keep everything".split()
)
_FINDING = re.compile(
    r"\b(?:because|cause|reason|instead|rather than|decided?|chose|should|must|needs?|the (?:fix|issue|problem|bug)"
    r"|turns out|found|means|cannot|can't|doesn't|isn't|not|never|still|remain(?:s|ing)|fixed|pass(?:es|ed)?"
    r"|fail(?:s|ed|ing)?|done|ready|removed|added|recommend|skip|next|blocked|was|won't)\b"
    r"|因为|因為|原因|决定|決定|改为|改為|改用|建议|建議|应该|應該|需要|发现|發現|完成|失败|失敗|通过|通過|最终|最終|结论|結論|下一步|尚未"
    r"|理由|ため|必要|方針|完了|修正|問題|成功|残り|次に"
)
_LOOKING = re.compile(
    r"\b(?:let me|let's|i'll|i will|i’ll|i'm|i’m)(?: also| first| now| just| quickly)? "
    r"(?:check|look|read|see|search|find|verify|explore|examine|inspect|run|re-?read|understand|get|try)"
    r"|让我(?:先|再)?(?:看|查|检查|读)|確認します|見てみ"
)
_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*:? $|[A-Z][A-Z ]{3,40}:? $|[^.]{3,40}[:：] $")


class Passage(NamedTuple):
    text: str  # With the space that followed it.
    prose: bool

    @property
    def heading(self) -> bool:
        return _HEADING.match(self.text) is not None

    @property
    def asks(self) -> bool:
        return self.text.rstrip(" *").endswith(("?", "？"))

    @property
    def weight(self) -> float:
        """About 1 for a plain sentence; more for a finding or a choice; little for code, rulers or looking around."""
        lower = self.text.lower()
        size = min(1.0, len(lower.strip("-|=*#: ").encode(errors="replace")) / 40)
        if not self.prose:
            return 0.3 * size
        if _LOOKING.search(lower):
            return 0.35 * size
        return size * (1.5 if _FINDING.search(lower) else 1.0) * (0.6 if lower.endswith(": ") and self.heading else 1.0)


def split_passages(text: str) -> list[Passage]:
    return [
        Passage(chunk, prose)
        for sentence, prose in read_sentences(text)
        for chunk in (_CHUNK.findall(sentence) if len(sentence) > _LONGEST else (sentence,))
    ]


def key_words(text: str) -> set[str]:
    """What two texts share when they are about the same thing."""
    return set(_WORD.findall(text.lower())) - _COMMON
