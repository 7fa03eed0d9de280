"""Our own advice is worded for a model, as tool calls. In a terminal it must be a command that can be typed."""

import re
import shlex

_CALL = re.compile(r'\b(compact|toc|read_event|search|probe|questions)\(((?:\w+=(?:"[^"]*"|[\w-]+)(?:, )?)+)\)')
_PAIR = re.compile(r'(\w+)=("[^"]*"|[\w-]+)')
_SETTING = re.compile(r'(?<![\w"\'`/-])(offset|budget|mode|limit|compaction|chapter|seed|preview)=("[^"]*"|\w+)')
_NAMED = re.compile(
    r"`(anchor|answers|budget|chapter|compaction|find|limit|note|offset|operations|pair|pin|project|regex|requirement"
    r"|scope|since|summary|unpin|until)`"
)
_OPERANDS = ("session", "ref", "query")


def for_terminal(advice: str) -> str:
    """Never give it a log's text: that must stay as it is."""
    advice = advice.replace("toc(recent=true) or ", "").replace("toc(recent=true)", "`unabridged sessions`")
    advice = _CALL.sub(_command, advice).replace("See toc.", "See `unabridged toc`.")
    return _NAMED.sub(r"--\1", _SETTING.sub(lambda pair: _flag(*pair.groups()), advice))


def _command(call: re.Match[str]) -> str:
    pairs = _PAIR.findall(call[2])
    operand = next((pair for pair in pairs if pair[0] in _OPERANDS), None)
    words = [_word(operand[1])] if operand else []
    words += [_flag(*pair) for pair in pairs if pair is not operand]
    return " ".join(["unabridged", call[1].removesuffix("_event"), *words])


def _flag(name: str, value: str) -> str:
    flag = "--" + name.replace("_", "-")
    return flag if value == "true" else f"{flag} {_word(value)}"


def _word(value: str) -> str:
    word = value.strip('"')
    return word if re.fullmatch(r"\w+#[\d-]+", word) else shlex.quote(word)
