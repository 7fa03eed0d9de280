"""Cut a text into passages, and judge each by its wording alone."""

import math
import re
from functools import cached_property, lru_cache

from msgspec import Struct

from unabridged.text.sentences import Cues, byte_length, read_lines, split_sentences

_LONGEST = 320
_CHUNK = re.compile(rf".{{1,{_LONGEST}}}$|.{{1,{_LONGEST}}}[ ,，、；]|.{{1,{_LONGEST}}}")
_WORD = re.compile(r"[a-zà-ɏЀ-ӿ0-9_]{4,}|\d+|[぀-鿿가-힯]{2}")
_COMMON = frozenset(
    """about also been could does everything from have here into just keep like make more need only should some than
    that them then there these they this want were what when which will with would your""".split()  # noqa: SIM905
)
_FINDING = Cues(
    """because cause reason instead rather decide decided chose should must needs issue problem bug turns found
    means cannot can't doesn't isn't won't not never still remains remaining fixed pass passes passed fail fails
    failed failing done ready removed added recommend skip next blocked was""",
    "因为 因為 原因 决定 決定 改为 改為 改用 建议 建議 应该 應該 需要 发现 發現 完成"
    " 失败 失敗 通过 通過 最终 最終 结论 結論 下一步 尚未 理由 ため 必要 方針 完了"
    " 修正 問題 成功 残り 次に",
)
_LOOKING = re.compile(
    r"(?:let me|let's|i['’]ll|i will|i['’]m)(?: also| first| now| just| quickly)? "
    r"(?:check|look|read|see|search|find|verify|explor|examin|inspect|run|re-?read|understand|get|try)"
    r"|让我(?:先|再)?(?:看|查|检查|读)|確認します|見てみ"
)
_ANNOUNCING = ("now ", "let me ", "next, ")
_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*:? $|[A-Z][A-Z ]{3,40}:? $")
_SPECIFIC = re.compile(r"[\d`_]|[./]\w|(?<=[a-z,]) ?[A-Z]\w")
_ITEM = re.compile(r"[-*+•] |\d{1,2}[.)] |・")


class Passage(Struct, dict=True):
    text: str  # With the space that followed it.
    prose: bool
    heading: bool
    opens: bool  # It introduces what follows: a heading, a table's header, or a line that ends in a colon.
    # The passages to show with it, itself included. A list's item can mean the opposite without its "must not:".
    parts: tuple[int, ...]

    @property
    def asks(self) -> bool:
        return self.text.rstrip(" *").endswith(("?", "？"))

    @cached_property
    def specific(self) -> bool:
        """It holds a figure or a name that could not be guessed."""
        return _SPECIFIC.search(self.text, 3) is not None

    @cached_property
    def weight(self) -> float:
        """About 1 for a plain sentence; more for a finding or a choice; little for code, rulers or looking around."""
        lower = self.text.lower()
        size = min(1.0, math.pow(byte_length(lower.strip("-|=*#: ")) / (28 if self.heading else 40), 1.5))
        if not self.prose or (self.opens and lower.startswith("|")):
            return 0.3 * size
        if _LOOKING.search(lower) or (lower.startswith(_ANNOUNCING) and not self.specific and len(lower) < 50):
            return 0.35 * size
        return size * (1.5 if _FINDING.found_in(lower) else 1.3 if self.heading else 1.15 if self.specific else 1.0)


@lru_cache(maxsize=1024)
def split_passages(text: str) -> list[Passage]:
    """The next card quotes much the same texts, so the result is shared: do not change it."""
    passages: list[Passage] = []
    opener: tuple[int, ...] = ()
    in_table = False
    for line, prose in read_lines(text):
        row = prose and line.startswith("|")
        header, in_table = row and not in_table, row
        listed = not header and (row or _ITEM.match(line) is not None)
        heading = prose and _HEADING.match(line) is not None
        opens = heading or header or (prose and line.endswith((": ", "： ", ":** ")))
        pieces = split_sentences(line) if prose and not (heading or row) else [line]
        if len(line) > _LONGEST:
            pieces = [chunk for piece in pieces for chunk in _CHUNK.findall(piece)]
        for number, piece in enumerate(pieces, len(passages)):
            passages.append(Passage(piece, prose, heading, False, (*opener, number) if listed else (number,)))
        passages[-1].opens = opens
        if not listed:
            opener = (len(passages) - 1,) if opens else ()
    return passages


def key_words(text: str) -> set[str]:
    """What two texts share when they are about the same thing."""
    return set(_WORD.findall(text.lower())) - _COMMON
