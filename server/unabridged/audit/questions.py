"""A repeatable recall quiz, set and marked by code."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from unabridged.audit.mentions import HistoryText, mentions, places
from unabridged.audit.required import take_turns, whole_anchors
from unabridged.caching import cached
from unabridged.compaction.card.lines import quote
from unabridged.events import Act, AnchorKind, Event, Kind, Ref
from unabridged.facts.actions import Action
from unabridged.facts.endings import CommandEnding
from unabridged.facts.paths import file_name
from unabridged.facts.rules import is_rule
from unabridged.facts.shell import Effect
from unabridged.facts.types import Facts, FileChange
from unabridged.text.anchors import anchors_in
from unabridged.text.masking import MASKED
from unabridged.text.sentences import read_sentences

BLANK = "____"
_SIDE = 70  # Characters shown on each side of the blank.
_LEAST_CONTEXT = 12
_LONGEST_ANSWER = 80
_MOST_DRAFTS = 150  # Of one topic. With a fixed number of scans, the time grows only as the history does.
_MOST_TRIES = 8  # Blanks or clues that are tried for one question.
_PADDING = 160  # What a reply may say beside the answer. Any more could be a list of guesses.
_WORD = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ]{5,}(?:-[A-Za-z]+)*|\d{2,}|[\u30a1-\u30fc]{3,12}|[\u4e00-\u9fff\uac00-\ud7af]{2,4}")
_DECISION = re.compile(
    r"\b(?:decided?|decision|chose|chosen|go(?:ing)? with|instead|rather than|because|switch(?:ed|ing)? to|let's use)\b"
    r"|决定|決定|改为|改為|改用|选择|選擇|採用|采用|方針|代わりに",
    re.IGNORECASE,
)


class QuizQuestion(Struct, frozen=True):
    topic: str
    text: str
    answer: str
    ref: Ref
    clue: str  # What a card must also hold for its reader to connect the answer with the question.

    def is_on(self, card: str) -> bool:
        return mentions(card, self.answer) and _plain(self.clue) in _plain(card)

    def accepts(self, reply: str) -> bool:
        """Literals must match exactly; a plain word may differ in case."""
        if len(reply) > len(self.answer) + _PADDING:
            return False
        is_word = not anchors_in(self.answer)
        return mentions(reply, self.answer) or (is_word and mentions(reply.lower(), self.answer.lower()))


# Settling a question costs a scan of the history, so each is drafted only when its turn comes.
QuestionMaker = Callable[[HistoryText], QuizQuestion | None]


def set_questions(facts: Facts, count: int, seed: int) -> list[QuizQuestion]:
    """Up to `count` questions, the topics taking turns. None gives away its own answer or another's."""
    recorded, order = HistoryText(facts.history.events), random.Random(seed)
    topics = [list(topic(facts)) for topic in (_files, _errors, _commands, _rules, _decisions)]
    drafts = [order.sample(each, min(len(each), _MOST_DRAFTS)) for each in topics]
    pack: list[QuizQuestion] = []
    for question in take_turns(*(_settled(each, recorded, pack) for each in drafts)):
        if len(pack) == count:
            break
        if _fits(question, pack):
            pack.append(question)
    return pack


def _settled(
    drafts: Iterable[QuestionMaker], recorded: HistoryText, pack: list[QuizQuestion]
) -> Iterator[QuizQuestion]:
    return (question for draft in drafts if (question := draft(recorded)) and _fits(question, pack))


def _fits(new: QuizQuestion, pack: list[QuizQuestion]) -> bool:
    answer, text = new.answer.lower(), new.text.lower()
    return answer not in text and not any(
        answer == old.answer.lower()
        or text == old.text.lower()
        or answer in old.text.lower()
        or old.answer.lower() in text
        for old in pack
    )


def _files(facts: Facts) -> Iterator[QuestionMaker]:
    edits = [action for action in facts.actions if action.act is Act.EDIT and action.succeeded]
    for change in facts.changes:
        call = change.action.call
        if len(call.detail.paths) == 1 and change.spelled in call.text and not change.action.by_subagent:
            yield partial(_which_file, change, edits, change is facts.changes[-1])


def _which_file(change: FileChange, edits: Sequence[Action], is_last: bool, _: HistoryText) -> QuizQuestion | None:
    call, name = change.action.call, file_name(change.path)
    others = "\n".join(other.call.text for other in edits if other.call.detail.paths != call.detail.paths)
    symbols = [value for value, kind in anchors_in(call.text).items() if kind is AnchorKind.SYMBOL]
    clue = next((each for each in symbols[:_MOST_TRIES] if each not in others and each not in change.path), "")
    if clue:
        return QuizQuestion(
            "file", f"Which file did the agent change in an edit that involved {quote(clue)}?", name, call.ref, clue
        )
    return QuizQuestion("file", "Which file did the agent edit last?", name, call.ref, "") if is_last else None


def _errors(facts: Facts) -> Iterator[QuestionMaker]:
    failed = [(check.action, check.evidence) for check in facts.checks if check.passed is False]
    failed += [(failure.action, failure.evidence) for failure in facts.failures]
    results = {
        lines[0]: action.result for action, lines in failed if lines and action.result and not action.by_subagent
    }
    for line, result in results.items():
        yield partial(_cloze, "error", "this error", result, line)


def _commands(facts: Facts) -> Iterator[QuestionMaker]:
    calls = {
        command.text.partition("\n")[0]: action.call
        for action in facts.actions
        if not action.only_reads and not action.by_subagent
        for command, ending in action.ended()
        if command.effect is not Effect.READS and ending is not CommandEnding.DOUBTFUL
    }
    for line, call in calls.items():
        yield partial(_cloze, "command", "this command", call, line)


def _rules(facts: Facts) -> Iterator[QuestionMaker]:
    for rule in facts.rules:
        if rule.is_explicit and rule.event.user_words and not rule.revoked_by:
            yield partial(_cloze, "rule", "the user's rule", rule.event, rule.text)


def _decisions(facts: Facts) -> Iterator[QuestionMaker]:
    for commit in facts.commits:
        if not commit.action.by_subagent:
            yield partial(_cloze, "decision", "this commit's subject", commit.action.call, commit.subject)
    for event in facts.history.events:
        text = event.text if event.kind is Kind.REPLY else event.user_words
        if not event.detail.echo and (event.detail.said or _DECISION.search(text)):
            whose = "the user's" if event.user_words else "the agent's"
            for sentence, prose in read_sentences(text):
                if prose and (event.detail.said or _DECISION.search(sentence)):
                    yield partial(_cloze, "decision", f"{whose} decision", event, sentence.strip())


def _cloze(topic: str, what: str, event: Event, line: str, recorded: HistoryText) -> QuizQuestion | None:
    """Blank out the line's most telling part, if the history fills that blank in only one way."""
    if line not in event.text or MASKED in line or BLANK in line:
        return None
    words = sorted((word for word in _WORD.findall(line) if not is_rule(word)), key=len, reverse=True)
    for answer in [*whole_anchors(line), *words[:3]][:_MOST_TRIES]:
        before, _, after = line.partition(answer)
        before, after = before[-_SIDE:], after[:_SIDE]
        if (
            _is_fair(before, answer, after)
            and mentions(line, answer)
            and _has_one_answer(recorded.text, before, answer, after)
        ):
            text = f"What fills the blank in {what}? {quote(before + BLANK + after)}"
            return QuizQuestion(topic, text, answer, event.ref, before[-_LEAST_CONTEXT:] + answer)
    return None


def _is_fair(before: str, answer: str, after: str) -> bool:
    enough = len(before.strip().encode()) >= 3 and len((before + after).encode()) >= _LEAST_CONTEXT
    return enough and len(answer) <= _LONGEST_ANSWER and answer.lower() not in (before + after).lower()


def _has_one_answer(text: str, before: str, answer: str, after: str) -> bool:
    for at in places(text, before):
        start = at + len(before)
        rest = text[start : start + _LONGEST_ANSWER + len(after)].partition("\n")[0]
        if after in rest and not rest.startswith(answer + after):
            return False
    return True


@cached()
def _plain(text: str) -> str:
    """Without what quoting on a card changes."""
    return re.sub(r"[\s\\]+", "", text)
