"""Secrets that a heading further up names: a column of a table, or the data of a Kubernetes Secret."""

from collections.abc import Iterator

from unabridged.text.secrets.rule import (
    BREAK,
    MARGIN,
    PASSWORD_WORDS,
    QUOTE,
    SecretRule,
    SecretSpan,
    compiled,
    line_before,
)
from unabridged.text.secrets.values import is_likely_password, is_password, is_word_password

_COLUMN = rf"(?i:{PASSWORD_WORDS}|secret|token|(?:api|access)[ _]?key)"
_LONGEST_ROW = 1000
_MANIFEST_REACH = 65536


def _in_column(text: str, start: int) -> Iterator[SecretSpan]:
    before = line_before(text, start, _LONGEST_ROW)
    after = compiled(rf"{_COLUMN}([\w \t|│,;\"*()-]{{0,300}}+)(?={BREAK})").match(text, start)
    if not after:
        return
    heading = compiled(r'^.*": ?"').sub("", before, count=1) + after[0]  # Less the JSON that it may be quoted in.
    before = heading[: -len(after[0])]
    divider = next((each for each in (r"[|│]", ",", ";", r"\t", "  +") if compiled(each).search(heading.strip())), None)
    if not divider or compiled(r"[={]|[,;]$").search(heading):
        return
    column, width = (len(compiled(divider).findall(part)) for part in (before, heading))
    at, lists_logins = after.end(), bool(compiled(r"(?i)(?:user|login|email|account).*password").search(heading))
    while row := compiled(rf"{BREAK}((?:(?!\\n)[^\n]){{1,{_LONGEST_ROW}}}+)").match(text, at):
        at = row.end()
        cells = _cells(text, *row.span(1), divider)
        if compiled(r"[\W\d]*").fullmatch(row[1]):  # A rule under the heading.
            continue
        if len(cells) < width + 1 or compiled(rf"{_COLUMN} *(?:$|{divider})").match(text, *cells[column]):
            return
        value = text[slice(*cells[column])]
        if is_likely_password(value) or (lists_logins and is_word_password(value)):
            yield cells[column]


def _cells(text: str, start: int, end: int, divider: str) -> list[SecretSpan]:
    """The spans of a row's cells, without their padding and quotes."""
    cell = compiled(rf"""(?: ?(?!{divider}) *)(?:(["'`])(.*?)\1 *?|(.*?) *?)(?:(?P<more>{divider})|$)""")
    cells = []
    while match := cell.match(text, start, end) or compiled(rf"()()()(?P<more>{divider})").match(text, start, end):
        cells.append(match.span(2 if match[1] else 3))
        if not match["more"]:
            break
        start = match.end()
    return cells


def _in_insert(text: str, start: int) -> Iterator[SecretSpan]:
    if not (insert := compiled(r"(?i)insert into [^\s(]{1,100}+ ?\(([^()]{1,1000}+)\)\s*+values").match(text, start)):
        return
    columns = [at for at, name in enumerate(insert[1].split(",")) if compiled(rf"{_COLUMN}\W*$").search(name)]
    at = insert.end()
    while columns and (
        row := compiled(r"[\s,]*+\(((?:'[^'\n]{0,999}+'|\([^()]{0,99}+\)|[^'()]){1,999}+)\)").match(text, at)
    ):
        at, cells = row.end(), _cells(text, *row.span(1), ",")
        for first, last in (cells[column] for column in columns if column < len(cells)):
            if text[first - 1] in "'\"" and is_password(text[first:last]):
                yield first, last


def _in_kubernetes_secret(text: str, kind: int) -> Iterator[SecretSpan]:
    """`kind` may stand before or after `data`."""
    low = max(0, kind - _MANIFEST_REACH)
    low = max(low, text.rfind("kind", low, kind))
    version = text.rfind("apiVersion", low, kind)
    low = max(low, version, text.rfind("---\n", low, kind))
    ends = "---\n|kind\\W{0,3}: " + ("|apiVersion" if version == low else "")
    end = compiled(rf"(?<!-)(?:{ends})").search(text, kind + 4, kind + _MANIFEST_REACH)
    high = end.start() if end else min(len(text), kind + _MANIFEST_REACH)
    entry = compiled(
        rf"[ ,{{]*+(?:{BREAK}{MARGIN})?(?P<indent> *+)(?P<key>(?:{QUOTE})?[\w.-]++(?:{QUOTE})?:(?: |(?=\W)))?"
        rf"(?:(?P<quote>{QUOTE})(?P<quoted>[^\n]*?)(?P=quote)|(?P<bare>(?:(?!\\n)[^\n])*+))"
    )
    for data in compiled(
        rf"(?<! )( *+)(?:{QUOTE})?(?:(?<=\\n)|\b)(?:data|stringData)(?:{QUOTE})?:(?P<json> ?\{{)?"
    ).finditer(text, low, high):
        at = data.end()
        while (item := entry.match(text, at, high)) and (
            item["key"] if data["json"] else len(item["indent"]) > len(data[1])
        ):
            at, group = item.end(), "quoted" if item["quote"] else "bare"
            if is_password(item[group]):
                yield item.span(group)


RULES = (
    SecretRule("secret", rf"{_COLUMN}[\"*]*(?: *[|\t]| *│|[,;]\"?\w|  +\w| *\n|\\n)", _in_column),
    SecretRule("secret", r"(?i:insert into )", _in_insert),
    SecretRule("secret", rf"kind(?:{QUOTE})?: ?(?:{QUOTE})?Secret\b", _in_kubernetes_secret),
)
