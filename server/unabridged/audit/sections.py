"""The five sections of a summary, under any usual Markdown dress."""

import re
from itertools import pairwise

from unabridged.compaction.card.lines import Section

_TITLES = {
    Section.GOAL: r"goals?(?: ?(?:and|&|&amp;|/) ?intent)?|目[标標][与與和及]意[图圖]",
    Section.DECISIONS: r"(?:key )?decisions|[关關][键鍵][决決]策",
    Section.STATE: r"current state|[当當]前[状狀][态態]",
    Section.NEXT: r"next steps?|下一步",
    Section.ANCHORS: r"anchors|[锚錨][点點]",
}
FIVE = tuple(_TITLES)
_ANY_TITLE = "|".join(f"(?P<{section.name}>{title})" for section, title in _TITLES.items())
_HEADING = re.compile(
    r"^(?:<[a-z0-9]{1,8}>|[^\w\n]|[_\d一二三四五]){0,24}+"  # Hashes, bullets, numbers, emphasis, emoji.
    rf"(?:{_ANY_TITLE})"
    r"(?: ?[(（][^)）\n]{1,40}[)）]| ?/ ?[\w ]{1,24})?"  # A gloss, or the title in a second language.
    r"(?:</[a-z0-9]{1,8}>|[*_`\]】# \t]){0,16}+(?:$|[:：]|(?<=[*_] )[-–—]|(?<=】))",
    re.IGNORECASE | re.MULTILINE,
)


def split_sections(summary: str) -> dict[Section, str]:
    """The text under each of the five headings that the summary has."""
    sections: dict[Section, str] = {}
    for heading, following in pairwise([*_HEADING.finditer(summary), None]):
        if heading:
            body = summary[heading.end() : following.start() if following else None]
            section = Section[heading.lastgroup or ""]
            sections[section] = sections.get(section, "") + _before_peer(body, heading[0])
    return sections


def _before_peer(body: str, heading: str) -> str:
    """A heading that is not one of the five ends the section too, unless it is a lower one."""
    level = len(heading) - len(heading.lstrip("#"))
    peer = re.search(rf"\n#{{1,{level}}} ", body) if level else None
    return body[: peer.start()] if peer else body
