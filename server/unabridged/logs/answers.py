"""The person's own words inside a tool's result: answers to questions, and reasons for a refusal."""

import re
from itertools import pairwise

from unabridged.events import PLAIN, Detail
from unabridged.logs.values import Json, first_string, mapping, objects, string, unwrap

# Each client's whole sentence, since a tool's own error may well begin "User denied".
_REFUSAL = re.compile(
    r"The user doesn't want to (?:proceed with this tool use|take this action right now)\b"
    r"|(?:Error: )?The user rejected (?:permission to use this specific tool call|this tool call)"
    r"|The user chose to skip the tool call|The user denied this operation\.|User rejected tool use$"
    r"|Permission to use \S+(?: with command .*)? has been denied|Claude requested permissions to "
    r"|\[Operation Cancelled\] Reason: User|(?:exec command |patch )?rejected by user$"
)
_REASON = re.compile(
    r"(?:the user said|following reason for the rejection|with the following feedback|\. User feedback):\s*"
)
_REASON_CHARS = 400  # How far into a refusal its reason may start.
_AFTER_REASON = ("\n\nNote: The user's next message", "<system-reminder>")

_LISTED = re.compile(r"(?:User has answered your questions?|Your questions have been answered|The user answered): ")
_AFTER_LIST = re.compile(r"\. (?:You can now|Read the answers carefully)[^\n]*(?:\s*<system-reminder>.*)?\Z", re.DOTALL)
_LISTED_QUESTION = re.compile(r'(?:^|(?<=, ))"((?:(?!", ")[^\n]){1,2000}?)"=')
_SINGLE = re.compile(r"User (?:selected|responded): |<answer>\s*")
_LIST_CHARS = 40_000

AskedQuestion = tuple[str, str]  # The key under which its answer may come, and its text.


def is_refusal(text: str) -> bool:
    return _REFUSAL.match(text) is not None


def refusal_reason(text: str) -> str:
    lead = _REASON.search(text, 0, _REASON_CHARS)
    reason = text[lead.end() :] if lead else ""
    for addition in _AFTER_REASON:
        reason = reason.partition(addition)[0]
    return reason.strip()


def questions_put(arguments: Json) -> tuple[AskedQuestion, ...]:
    asked = objects(arguments.get("questions")) or [arguments]
    return tuple((first_string(each, "id", "header"), first_string(each, "question", "prompt")) for each in asked)


def describe_answers(questions: tuple[AskedQuestion, ...], text: str) -> Detail:
    """Each answer with its own question. The questions are the agent's words, so `said` leaves them out."""
    if opening := _LISTED.match(text):
        pairs = _listed(questions, _AFTER_LIST.sub("", text[opening.end() : _LIST_CHARS]))
    elif (opening := _SINGLE.match(text)) and len(questions) == 1:
        pairs = [(questions[0][1], text[opening.end() :].partition("</answer>")[0].strip())]
    else:
        pairs = _keyed(questions, mapping(unwrap(text)).get("answers"))
    answers = tuple((question, answer) for question, answer in pairs if answer)
    return Detail(said="\n".join(answer for _, answer in answers), answers=answers) if answers else PLAIN


def _listed(questions: tuple[AskedQuestion, ...], listing: str) -> list[tuple[str, str]]:
    """Read `"Q"="A", "Q"="A"`. Nothing is escaped there, so the call's questions mark the cuts where they can."""
    marks = sorted((at, text) for _, text in questions if (at := listing.find(f'"{text}"=')) >= 0)
    marks = marks or [(found.start(), found[1]) for found in _LISTED_QUESTION.finditer(listing)]
    return [
        (question, _chosen(listing[start + len(f'"{question}"=') : end]))
        for (start, question), (end, _) in pairwise([*marks, (len(listing), "")])
    ]


def _chosen(text: str) -> str:
    """An answer and the notes typed beside it, without the option's preview, which the agent wrote."""
    text, *notes = re.split(r" (?:user )?notes: (?=\S)", text.removesuffix(", "), maxsplit=1)
    if notes and not (text.endswith(('"', ")")) or " selected preview:" in text):  # The words are in the answer.
        text, notes = f"{text} notes: {notes[0]}", []
    choice = text.partition(" selected preview:")[0].removesuffix(".")
    choice = choice[1:].removesuffix('"') if choice.startswith('"') else ""
    return "\n".join(dict.fromkeys(filter(None, [choice, *notes])))


def _keyed(questions: tuple[AskedQuestion, ...], answers: object) -> list[tuple[str, str]]:
    """Read answers that come as JSON, under each question's id, header, text or number."""
    texts = {str(number): text for number, (_, text) in enumerate(questions)}
    texts |= {key: text for name, text in questions for key in (name, text)}
    listed = {first_string(each, "id") or str(number): each for number, each in enumerate(objects(answers))}
    pairs = []
    for key, answer in (listed or mapping(answers)).items():
        fields = mapping(answer)
        chosen = fields.get("answers") or fields.get("selected") or answer
        words = [*(chosen if isinstance(chosen, list) else [chosen]), fields.get("custom"), fields.get("freeText")]
        said = (string(each).removeprefix("user_note: ") for each in words)
        pairs.append((texts.get(key, ""), "\n".join(filter(None, said))))
    return pairs
