"""`questions`: a repeatable recall quiz on a session, and its marking."""

import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, NamedTuple

import anyio.to_thread
from pydantic import Field

from unabridged.archive.store.compactions import list_compactions
from unabridged.audit.questions import QuizQuestion, set_questions
from unabridged.errors import BadInputError
from unabridged.events import Event, Session
from unabridged.facts.branches import history_until
from unabridged.replies import Reply, ReplyPart, page
from unabridged.sessions.caller import need_session
from unabridged.sessions.cards import make_card
from unabridged.sessions.context import Context
from unabridged.sessions.history import facts_of, load_history
from unabridged.tools.arguments import tool

MOST_QUESTIONS = 100
_ID = re.compile(r"q[0-9]{1,3}of(?P<count>[0-9]{1,3})@(?P<last>[0-9]{1,9})(?:s(?P<seed>[0-9]{1,10}))?")


class QuestionPack(NamedTuple):
    """Every id names its pack, since a live session has grown by the time that the answers come."""

    size: int
    last: int
    seed: int

    def id(self, number: int) -> str:
        return f"q{number}of{self.size}@{self.last}" + (f"s{self.seed}" if self.seed else "")


class QuestionLine(ReplyPart):
    id: str
    topic: str
    question: str
    answer: str
    ref: str
    on_card: bool  # Whether the card alone holds the answer.
    correct: bool | None = None

    def line(self) -> str:
        if self.correct is None:
            return f"{self.id} ({'on' if self.on_card else 'not on'} the card) {self.question}"
        return f"{self.id} right" if self.correct else f"{self.id} wrong; see {self.ref}"


class QuestionsReply(Reply):
    session: str
    questions: list[QuestionLine]
    score: float | None = None
    next_offset: int | None = None

    def lines(self) -> Iterator[str]:
        if self.score is not None:
            yield f"Score {self.score:.2f} on {self.session}."
        elif self.questions:
            yield f"Questions on {self.session}. Call again with answers={{id: text}}."
        else:
            yield f"{self.session} has no file, error, command, rule or decision to ask about yet."
        yield from map(QuestionLine.line, self.questions)
        if self.next_offset is not None:
            yield f"More: call again with offset={self.next_offset}."


@dataclass(frozen=True)
class QuestionsRequest:
    session: str | None = None
    limit: Annotated[int, Field(ge=1, le=MOST_QUESTIONS)] = 12
    _: KW_ONLY
    answers: Annotated[dict[str, str] | None, Field(description="By id, to be marked")] = None
    seed: Annotated[int, Field(ge=0, lt=2**32, description="Draws other questions")] = 0
    offset: Annotated[int, Field(ge=0)] = 0


@tool(QuestionsRequest)
async def questions(context: Context, request: QuestionsRequest) -> QuestionsReply:
    """A recall quiz on a session."""
    current, notices = await need_session(context, request.session)
    history = await load_history(context, current)
    pack = (
        _pack_of(request.answers)
        if request.answers
        else QuestionPack(request.limit, _last_said(history.events, current), request.seed)
    )
    facts = await facts_of(context, history_until(history, pack.last))
    drawn = await anyio.to_thread.run_sync(set_questions, facts, pack.size, pack.seed)
    pack, card = pack._replace(size=len(drawn)), await _card(context, current) if drawn else ""
    lines = [_line(pack.id(number), each, card, request.answers) for number, each in enumerate(drawn, 1)]
    if unknown := sorted(set(request.answers or ()) - {line.id for line in lines}):
        raise _unknown(unknown[0])
    listed = page(lines[request.offset :], QuestionLine.line)
    return QuestionsReply(
        session=current.handle,
        questions=listed,
        score=None if request.answers is None else sum(bool(line.correct) for line in lines) / max(1, len(lines)),
        next_offset=request.offset + len(listed) if request.offset + len(listed) < len(lines) else None,
        notices=notices,
    )


def _last_said(history: list[Event], session: Session) -> int:
    return max((e.place for e in history if e.session == session.handle and not e.detail.echo), default=0)


def _pack_of(answers: dict[str, str]) -> QuestionPack:
    name = next(iter(answers))
    if not (match := _ID.fullmatch(name)):
        raise _unknown(name)
    return QuestionPack(min(int(match["count"]), MOST_QUESTIONS), int(match["last"]), int(match["seed"] or 0))


def _unknown(name: str) -> BadInputError:
    return BadInputError(f"There is no question {name[:40]!r}. Use the whole ids of one pack, such as q1of12@340.")


async def _card(context: Context, session: Session) -> str:
    """The last card issued, or else the one that would be."""
    cards = [each for each in await list_compactions(await context.archive.reading(), session) if each.mode == "card"]
    return cards[-1].text if cards and not cards[-1].outdated else (await make_card(context, session)).text


def _line(name: str, question: QuizQuestion, card: str, answers: dict[str, str] | None) -> QuestionLine:
    return QuestionLine(
        id=name,
        topic=question.topic,
        question=question.text,
        answer=question.answer,
        ref=str(question.ref),
        on_card=question.is_on(card),
        correct=None if answers is None else question.accepts(answers.get(name, "")),
    )
