"""A repeatable recall quiz, set and marked by code."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from unabridged.audit.mentions import Recorded, mentions, places
from unabridged.audit.required import take_turns, whole_anchors
from unabridged.compaction.card.lines import quote
from unabridged.compaction.card.paths import file_name
from unabridged.events import Act, AnchorKind, Event, Kind, Outcome, Ref
from unabridged.facts.actions import Action, changed_files, find_actions
from unabridged.facts.checks import diagnose, find_checks
from unabridged.facts.git import find_commits
from unabridged.facts.rules import find_rules, is_rule
from unabridged.text.anchors import anchors_in
from unabridged.text.masking import MASKED
from unabridged.text.sentences import read_sentences

BLANK = "____"
_SIDE = 70  # Characters shown on each side of the blank.
_LEAST_CONTEXT = 12
_LONGEST_ANSWER = 80
_PADDING = 160  # What a reply may say beside the answer. Any more could be a list of guesses.
_WORD = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ]{5,}(?:-[A-Za-z]+)*|\d{2,}|[\u30a1-\u30fc]{3,12}|[\u4e00-\u9fff\uac00-\ud7af]{2,4}")
_DECISION = re.compile(
    r"\b(?:decided?|decision|chose|chosen|go(?:ing)? with|instead|rather than|because|switch(?:ed|ing)? to|let's use)\b"
    r"|决定|決定|改为|改為|改用|选择|選擇|採用|采用|方針|代わりに",
    re.IGNORECASE,
)


class Question(Struct, frozen=True):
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
Draft = Callable[[Recorded], Question | None]


def set_questions(history: Sequence[Event], count: int, seed: int) -> list[Question]:
    """Up to `count` questions, the topics taking turns. None gives away its own answer or another's."""
    recorded, actions, order = Recorded(history), find_actions(history), random.Random(seed)
    topics = _files(actions), _errors(actions), _commands(actions), _rules(history), _decisions(history, actions)
    drafts = [order.sample(each, len(each)) for each in map(list, topics)]
    pack: list[Question] = []
    for question in take_turns(*(_settled(each, recorded, pack) for each in drafts)):
        if len(pack) == count:
            break
        if _fits(question, pack):
            pack.append(question)
    return pack


def _settled(drafts: Iterable[Draft], recorded: Recorded, pack: list[Question]) -> Iterator[Question]:
    return (question for draft in drafts if (question := draft(recorded)) and _fits(question, pack))


def _fits(new: Question, pack: list[Question]) -> bool:
    answer, text = new.answer.lower(), new.text.lower()
    return answer not in text and not any(
        answer == old.answer.lower()
        or text == old.text.lower()
        or answer in old.text.lower()
        or old.answer.lower() in text
        for old in pack
    )


def _files(actions: Sequence[Action]) -> Iterator[Draft]:
    edits = [action for action in actions if action.act is Act.EDIT and action.succeeded]
    for path, edit in changed_files(actions).items():
        if len(edit.call.detail.paths) == 1 and path in edit.call.text:
            yield partial(_which_file, edit, edits)


def _which_file(edit: Action, edits: Sequence[Action], _: Recorded) -> Question | None:
    paths = edit.call.detail.paths
    others = "\n".join(other.call.text for other in edits if other.call.detail.paths != paths)
    names = [value for value, kind in anchors_in(edit.call.text).items() if kind is AnchorKind.SYMBOL]
    clue = next((name for name in names if name not in others and name not in paths[0]), "")
    if clue:
        text = f"Which file did the agent change in an edit that involved {quote(clue)}?"
    elif edit is edits[-1]:
        text = "Which file did the agent edit last?"
    else:
        return None
    return Question("file", text, file_name(paths[0]), edit.call.ref, clue)


def _errors(actions: Sequence[Action]) -> Iterator[Draft]:
    failed = {check.action.at for check in find_checks(actions) if check.passed is False}
    for action in actions:
        if action.result and (action.outcome is Outcome.FAILED or action.at in failed):
            for line in diagnose(action.output)[:1]:
                yield partial(_cloze, "error", "this error", action.result, line)


def _commands(actions: Sequence[Action]) -> Iterator[Draft]:
    for action in actions:
        for command in action.commands if action.finished else ():
            if not command.only_looks:
                yield partial(_cloze, "command", "this command", action.call, command.text.partition("\n")[0])


def _rules(history: Sequence[Event]) -> Iterator[Draft]:
    for rule in find_rules(history):
        yield partial(_cloze, "rule", "the user's rule", rule.event, rule.text)


def _decisions(history: Sequence[Event], actions: Sequence[Action]) -> Iterator[Draft]:
    for commit in find_commits(actions):
        yield partial(_cloze, "decision", "this commit's subject", commit.action.call, commit.subject)
    for event in history:
        text = event.text if event.kind is Kind.REPLY else event.user_words
        if not event.detail.echo and (event.detail.said or _DECISION.search(text)):
            whose = "the user's" if event.user_words else "the agent's"
            for sentence, prose in read_sentences(text):
                if prose and (event.detail.said or _DECISION.search(sentence)):
                    yield partial(_cloze, "decision", f"{whose} decision", event, sentence.strip())


def _cloze(topic: str, what: str, event: Event, line: str, recorded: Recorded) -> Question | None:
    """Blank out the line's most telling part, if the history fills that blank in only one way."""
    if line not in event.text or MASKED in line or BLANK in line:
        return None
    words = sorted((word for word in _WORD.findall(line) if not is_rule(word)), key=len, reverse=True)
    for answer in [*whole_anchors(line), *words[:3]]:
        before, _, after = line.partition(answer)
        before, after = before[-_SIDE:], after[:_SIDE]
        if (
            _is_fair(before, answer, after)
            and mentions(line, answer)
            and _has_one_answer(recorded.text, before, answer, after)
        ):
            text = f"What fills the blank in {what}? {quote(before + BLANK + after)}"
            return Question(topic, text, answer, event.ref, before[-_LEAST_CONTEXT:] + answer)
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


def _plain(text: str) -> str:
    """Without what quoting on a card changes."""
    return re.sub(r"[\s\\]+", "", text)
