"""What the person asked for, and how each turn ended."""

import re
from collections.abc import Sequence

from msgspec import Struct

from unabridged.events import Event, Kind, Outcome
from unabridged.facts.types import Request, RequestStatus

_YES = (
    r"yes|yeah|yep|yup|y|sure|ok(?:ay)?|please do|do (?:it|that)|go ahead|go for it|sounds good|lgtm|approved?|agreed"
    r"|let'?s do (?:it|that)|sí|si|sim|oui|ja|да|давай|はい|お願いします|おねがい|好的?|可以|是的?|行|对|네|예|응"
)
_GO_ON = (
    r"continue|go on|keep going|carry on|proceed|resume|(?:try|go) again|retry|next|continua|continúa|continuez|weiter"
    r"|продолжай|继续|繼續|続けて(?:ください)?|続き|계속"
)
_GO_AHEAD = re.compile(rf"(?i)(?:(?:{_YES}|{_GO_ON}|please|thanks)[\s,.!。、，！]*){{1,4}}")
_CARRIES_ON = re.compile(rf"(?i)(?:please |ok,? )?(?:{_GO_ON})(?: please| from where you left off)?[\s.!。]*")
_OPENS_AS_ANSWER = re.compile(
    rf"(?i)(?:(?:{_YES}|no|nope|nah|non|nein|não|нет|いいえ|不用|아니요)(?:$|[,.!。、，！]| please| -)|yes |yeah "
    r"|(?:option |go with (?:option )?|#)?[1-9a-d](?:$|[.),]\s*$| please| and [1-9a-d]\b)|option [1-9a-d]\b"
    r"|the (?:first|second|third|last|former|latter)(?: one| option|$|[.,])|(?:both|neither)(?:$|[.,!]))"
)
_QUESTION_NEAR_END = 400  # Characters.
_WRITTEN_BY_MODEL = (Kind.REPLY, Kind.CALL, Kind.REASONING)


class _PromptGroup(Struct):
    """The prompts that the model works on together."""

    prompts: list[tuple[int, Event, bool]] = []  # Each with its index, and whether it is an aside.
    last_step: Event | None = None
    is_broken: bool = False

    @property
    def ending(self) -> Event | None:
        ends = self.last_step is not None and self.last_step.kind is Kind.REPLY and not self.is_broken
        return self.last_step if ends else None


def is_go_ahead(text: str) -> bool:
    """It says only "yes" or "go on", and asks for nothing new."""
    return len(text) < 60 and _GO_AHEAD.fullmatch(text.strip()) is not None


def find_requests(events: Sequence[Event]) -> list[Request]:
    turns: list[_PromptGroup] = []
    instructions: dict[int, list[Event]] = {}
    answers: dict[int, Event] = {}
    for at, event in enumerate(events):
        turn = turns[-1] if turns else None
        if event.kind is Kind.PROMPT and not event.detail.echo and event.text.strip():
            if turn and turn.ending and not event.detail.mid_turn and _is_answer(event.text, turn.ending.text):
                answers[at] = turn.ending
            if turn is None or not _joins(turn, event):
                turns.append(turn := _PromptGroup())
            turn.prompts.append((at, event, event.detail.mid_turn and bool(turn.prompts)))
            turn.last_step, turn.is_broken = None, False
        elif turn is None or event.detail.by_person:
            continue
        elif event.kind is Kind.CALL or (event.kind is Kind.REPLY and event.text.strip()):
            turn.last_step, turn.is_broken = event, False
        elif event.detail.instructs:
            instructions.setdefault(turn.prompts[-1][0], []).append(event)
        elif event.detail.outcome in (Outcome.INTERRUPTED, Outcome.REJECTED) and not event.detail.job:
            turn.is_broken = True
    return [
        Request(
            at, event, _status(turn, turns), is_aside, tuple(instructions.get(at, ())), answers.get(at), turn.ending
        )
        for turn in turns
        for at, event, is_aside in turn.prompts
    ]


def _joins(turn: _PromptGroup, prompt: Event) -> bool:
    """Whether a prompt leaves the requests before it standing."""
    if turn.ending:
        return False
    if _CARRIES_ON.fullmatch(prompt.text.strip()[:60]):
        return True
    return not turn.is_broken and (prompt.detail.mid_turn or turn.last_step is None)


def _status(turn: _PromptGroup, turns: list[_PromptGroup]) -> RequestStatus:
    if turn.ending:
        return RequestStatus.ANSWERED
    return RequestStatus.SUPERSEDED if turn.is_broken and turn is not turns[-1] else RequestStatus.OPEN


def _is_answer(prompt: str, reply: str) -> bool:
    end = reply[-_QUESTION_NEAR_END:].lower()
    asks = "?" in end or "？" in end or "let me know" in end
    # "OK, …" as often opens a new subject.
    opens_so = _OPENS_AS_ANSWER.match(prompt.strip()) is not None and not prompt.lstrip().lower().startswith("ok")
    return asks and (opens_so or is_go_ahead(prompt))


def _is_models(event: Event) -> bool:
    return event.kind in _WRITTEN_BY_MODEL and not event.detail.by_person


def find_unseen(events: Sequence[Event]) -> list[Event]:
    """What has come since the model last wrote. Its own notes, our replies and summaries are no news to it."""
    start = next((at + 1 for at in reversed(range(len(events))) if _is_models(events[at])), 0)
    news = (event for event in events[start:] if event.kind not in (Kind.NOTE, Kind.SUMMARY) and not event.detail.echo)
    return [event for event in news if event.kind is Kind.RESULT or event.text.strip()]
