"""The note that gives back what a summary dropped."""

from collections.abc import Iterator

from unabridged.audit.required import Evidence, take_turns
from unabridged.audit.verdict import GuardVerdict
from unabridged.compaction.card.lines import literal, quote
from unabridged.events import MARK, Ref

MOST_CHARACTERS = 1800
MOST_ANCHORS = 14
_MOST_INVENTED = 5
_MOST_CHECKS = 2


def salvage_note(
    verdict: GuardVerdict, span: Ref, *, most_characters: int = MOST_CHARACTERS, most_anchors: int = MOST_ANCHORS
) -> str:
    """Empty when the guard found nothing wrong."""
    if not verdict.reasons and not verdict.invented:
        return ""
    head = f'{MARK}salvage note for {span}\nWhat the summary lost. In full: read_event("{span.session}#N"), search.'
    dropped = [anchor_line(anchor, span.session) for anchor in verdict.missing[:most_anchors]]
    others = list(_other_lines(verdict, span.session))
    room = most_characters - len(head) - len(_rest(len(verdict.missing), span))
    kept = set()
    for line in take_turns(dropped, others):
        if len(line) < room:
            kept.add(line)
            room -= len(line) + 1
    left = len(verdict.missing) - len(kept.intersection(dropped))
    return "\n".join([head, *(line for line in (*dropped, *others) if line in kept)]) + _rest(left, span)


def anchor_line(anchor: Evidence, session: str) -> str:
    return f"{anchor.ref.seen_from(session)} {anchor.need}: {literal(anchor.value)}"


def _other_lines(verdict: GuardVerdict, session: str) -> Iterator[str]:
    for check in [check for check in verdict.checks if check.passed is False][:_MOST_CHECKS]:
        command, diagnostic = quote(check.command, 80), quote(check.diagnostic, 140)
        yield f"{check.ref.seen_from(session)} {command} last failed: {diagnostic}"
    if verdict.invented:
        stated = ", ".join(quote(value, 80) for value in verdict.invented[:_MOST_INVENTED])
        yield f"In the summary but nowhere in the history: {stated}"
    if verdict.reasons and not verdict.missing:
        yield f"The summary failed its checks: {', '.join(verdict.reasons)}"


def _rest(count: int, span: Ref) -> str:
    return f'\n{count} more: probe(session="{span.session}")' if count else ""
