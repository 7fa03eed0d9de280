"""All that could go on a card, before anything is chosen. Each section's module adds to it."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property
from typing import NamedTuple

from unabridged.compaction import weights
from unabridged.compaction.card.lines import Line, Quotation, Section, quote
from unabridged.compaction.features import doublings, names_in, wording
from unabridged.compaction.passages import QuotablePassage, split_passages
from unabridged.compaction.select import Features, Offer, Piece
from unabridged.events import Act, Event, Kind, Ref
from unabridged.facts.actions import Action
from unabridged.facts.quoting import quoted_command
from unabridged.facts.types import Facts, RequestStatus

BY_PERSON = " (typed by the person)"
_LONGEST_COMMAND = 200  # Characters.
_LONGEST_CALL = 120
_LONGEST_TEXT = 40_000
_MOST_PASSAGES = 200  # Of one text, that compete.
_WORTH_SHORTENING = 16  # A folder this long is written once.
_BOLD = re.compile(r"(?<![\w*/`])\*\*(?![\s/])([^*]+?)(?<![\s/])\*\*(?![\w*/])")
_SLASH = re.compile(r"[/\\]")
_ENTERED = re.compile(r"\bcd (/\S+)")
_RECENT_CHECKS = 10
_RECENT_CALLS = 300
_NEAR_ENOUGH = 0.8  # Of the best saving. The working folder is the one that a reader expects.


class Claim(NamedTuple):
    """Some parts of a line."""

    line: Line
    numbers: Sequence[int]
    features: Features
    pointer: str = ""  # For a reserved one: what to say if it does not fit.

    def offer(self) -> Offer:
        return Offer(self.line.pieces(self.numbers), self.features)


class Draft:
    def __init__(self, facts: Facts, budget: int, *, goes_on: bool = False) -> None:
        self.facts = facts
        self.events = facts.history.events
        self.budget = budget
        self.goes_on = goes_on  # Newer turns follow the card, so nothing in it is the latest.
        self.most_texts = weights.LENGTH_UNIT + budget // weights.TOKENS_A_TEXT
        self.lines: list[Line] = []
        self.quotations: dict[Ref, Quotation] = {}
        self.answers: dict[Ref, list[Quotation]] = {}  # An event that answers several questions has a line for each.
        self.long_prompts: list[tuple[Quotation, str]] = []  # With their pointers.
        self.reserved: dict[str, list[Claim]] = {name: [] for name in weights.RESERVED}
        self.competing: list[Claim] = []
        self.task = next((request for request in reversed(facts.requests) if not request.is_aside), None)
        self.is_under_way = self.task is not None and self.task.status is RequestStatus.OPEN
        self.action_of = {action.result.ref: action for action in facts.actions if action.result}  # By its result.
        self._indexes = {event.ref: at for at, event in enumerate(self.events)}
        self.folder = _shared_folder(facts)  # Written once, and then as "…".

    @cached_property
    def spoken_names(self) -> frozenset[str]:
        """The exact names that the person or the agent has put into words."""
        spoken = [event for event in self.events if event.kind in (Kind.PROMPT, Kind.REPLY)]
        return frozenset().union(*(names_in(event.text[:_LONGEST_TEXT]) for event in spoken[-4 * self.most_texts :]))

    @cached_property
    def recent_names(self) -> frozenset[str]:
        """Those of their last few prompts and replies."""
        spoken = [event for event in self.events if event.kind in (Kind.PROMPT, Kind.REPLY)]
        return frozenset().union(*(names_in(event.text[:_LONGEST_TEXT]) for event in spoken[-weights.LENGTH_UNIT :]))

    def pointer(self, event: Event) -> str:
        return event.ref.seen_from(self.facts.history.session)

    def index(self, event: Event) -> int:
        """Its index among the live events. One that is not among them comes last."""
        return self._indexes.get(event.ref, len(self.events))

    def age(self, at: int) -> Features:
        return {"age": doublings(max(0, len(self.events) - 1 - at), weights.AGE_UNIT)}

    def in_current_turn(self, at: int) -> bool:
        return self.task is None or at >= self.task.at

    def brief(self, text: str) -> str:
        """A command or path, with the shared folder as "…"."""
        if not self.folder:
            return text
        if self.facts.mode.folder and self.facts.mode.folder.value == self.folder:
            text = text.replace(f"cd {self.folder} && ", "… ")
        for ending in "/\\ ":
            text = text.replace(self.folder + ending, "…" + ending)
        return text

    def _tidy(self, passage: QuotablePassage) -> str:
        """Without what only costs tokens: the marks of bold type, and the shared folder."""
        if not passage.is_prose:
            return passage.text
        return self.brief(_BOLD.sub(r"\1", passage.text) if "**" in passage.text else passage.text)

    def describe(self, action: Action) -> str:
        """A call in a few words: its command as typed, or its tool and arguments."""
        if action.call.detail.command:
            return (
                quote(self.brief(quoted_command(action)), _LONGEST_COMMAND) + BY_PERSON * action.call.detail.by_person
            )
        paths = action.call.detail.paths
        if paths and action.act in (Act.READ, Act.EDIT):
            what = "a read" if action.act is Act.READ else "an edit"
            return f"{what} of {quote(self.brief(' '.join(paths)), _LONGEST_COMMAND)}"
        return f"{action.call.who} {quote(self.brief(action.call.text), _LONGEST_CALL)}"

    def statement(self, section: Section, place: float, text: str) -> Line:
        return self.add(Line(section, place, text))

    def add(self, line: Line) -> Line:
        self.lines.append(line)
        return line

    def quotation(
        self, event: Event, section: Section, label: str = "", passages: Sequence[QuotablePassage] | None = None
    ) -> Quotation:
        """An event has one line. The first to ask for it says where it stands and what it is called."""
        if event.ref not in self.quotations:
            if passages is None:
                passages = passages_of(event.text)
            lead = f"{self.pointer(event)} {label or event.who}"
            line = Quotation(section, self.index(event), lead, passages, says_something='"' in label)
            if event.kind is not Kind.PROMPT and not event.user_words:
                line.tidy = self._tidy
            self.quotations[event.ref] = line
            self.add(line)
        return self.quotations[event.ref]

    def lines_kept(self, kept: Container[Piece]) -> list[Line]:
        return sorted((line for line in self.lines if line.lead in kept), key=lambda line: line.place)

    def reserve(self, name: str, line: Line, numbers: Sequence[int] = (), pointer: str = "") -> None:
        self.reserved[name].append(Claim(line, numbers, {name: 1}, pointer))

    def offer(self, line: Line, features: Features, numbers: Sequence[int] = ()) -> None:
        self.competing.append(Claim(line, numbers, features))

    def offer_passages(self, line: Quotation, features: Features, *, ignoring: Sequence[str] = ()) -> None:
        """Offer each passage with those that it needs, by where it stands and what it says."""
        passages = line.passages
        shared = {**features, "length": doublings(len(passages), weights.LENGTH_UNIT)}
        units: dict[tuple[int, ...], dict[str, float]] = {}
        telling = []
        for number in _both_ends(len(passages)):
            passage = passages[number]
            if not passage.introduces:
                own = _in_its_place(_own_features(passages, number), features)
                own = {name: times for name, times in own.items() if name not in ignoring} | shared
                # Passages that are kept together are as good as the best of them.
                units[passage.unit] = _merged(units[passage.unit], own) if passage.unit in units else own
                telling += [] if own.keys() & {"narration", "pleasantry", "pasted"} else [passage.unit]
            elif passage.text.startswith("#") and features.keys() & {"plan", "document"}:
                units[number,] = {"heading": 1, **shared, "length": 0}
        for name, unit in zip(("opening", "closing"), dict.fromkeys(telling[:1] + telling[-1:]), strict=False):
            units[unit][name] = 1
        self.competing += [Claim(line, unit, each) for unit, each in units.items()]


def why_unfinished(action: Action) -> str:
    """Clients give one kind of result for a call that was cut short and for one that never began."""
    return "interrupted or blocked" if action.result else "no result seen"


def passages_of(text: str) -> tuple[QuotablePassage, ...]:
    """Of a very long text, only both ends are read."""
    half = _LONGEST_TEXT // 2
    return split_passages(text if len(text) <= _LONGEST_TEXT else f"{text[:half]} …\n… {text[-half:]}")


def _shared_folder(facts: Facts) -> str:
    """The folder that saves most by being written once. Empty if none saves enough."""
    working = facts.mode.folder.value.rstrip("/\\") if facts.mode.folder else ""
    paths = {path for action in facts.actions[-_RECENT_CALLS:] for path in action.call.detail.paths}
    told = [each.command for each in facts.checks[-_RECENT_CHECKS:]] + [each.command for each in facts.jobs]
    told += [each.command for each in facts.failures[-_RECENT_CHECKS:]]
    entered = [f"{folder}/" for command in told for folder in _ENTERED.findall(command)]
    counts = Counter(
        path[: slash.start()] for path in (*paths, *entered) for slash in _SLASH.finditer(path, _WORTH_SHORTENING)
    )
    savings = {folder: len(folder) * (count - 1) for folder, count in counts.items() if count > 1}
    best = max(sorted(savings), key=savings.__getitem__, default="")
    is_near = len(working) >= _WORTH_SHORTENING and savings.get(working, 0) >= _NEAR_ENOUGH * savings.get(best, 0)
    return working if is_near else best


def _both_ends(count: int) -> Sequence[int]:
    tail = _MOST_PASSAGES // 4
    return range(count) if count <= _MOST_PASSAGES else [*range(_MOST_PASSAGES - tail), *range(count - tail, count)]


def _own_features(passages: Sequence[QuotablePassage], number: int) -> dict[str, float]:
    passage = passages[number]
    own = dict(wording(passage.text)) if passage.is_prose else {"pasted": 1.0}
    own |= {} if passage.starts_line else {"later sentence": 1}
    if (opener := passages[passage.unit[0]]).introduces:  # What stands under "Remaining:" is work ahead.
        own |= {name: 1 for name in wording(opener.text) if weights.FEATURES[name] > 1}
        if passage.unit[0] == number - 1 and not opener.text.startswith("#") and own.pop("pasted", 0):
            own["announced"] = 1
    return own


def _in_its_place(own: dict[str, float], place: Features) -> dict[str, float]:
    """The same words mean more or less by where they stand."""
    if "step" in own and "mid-turn" in place:  # There the agent gives orders only to itself.
        return {"narration": 1}
    if "earlier turn" in place or "last turn" in place:
        # Once its turn has ended, a remark on the way keeps only if it found something, and then it keeps long.
        is_finding = not own.keys().isdisjoint(("cause", "constraint", "correction"))
        own |= {"finding": 1, "age of a finding": place["age"]} if is_finding else {"passing remark": 1}
    if "pasted" in own and "prompt" in place:  # The person's words count for much, and what they paste does not.
        own["pasted"] = 2
    if "intention" in own and ("earlier turn" in place or "last turn" in place or "before an edit" in place):
        own["earlier intention"] = 1
    return own


def _merged(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    return {
        name: times
        for name, times in (first | second).items()
        if weights.FEATURES[name] > 1 or (name in first and name in second)
    }
