"""The person's words: requests, answers, refusals and rules."""

from collections import Counter
from collections.abc import Sequence

from unabridged.compaction import weights
from unabridged.compaction.card.draft import Draft, passages_of
from unabridged.compaction.card.lines import Quotation, Section, quote
from unabridged.compaction.features import doublings, wording
from unabridged.compaction.passages import split_passages
from unabridged.events import Act, Event, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.types import Request, RequestStatus, Rule
from unabridged.text.sentences import byte_length

_LONGEST_QUESTION = 200  # Characters.
_SAYS_NOTHING = 20  # Bytes. An old prompt this short, such as "go on", is not worth its line.


def add_prompts(draft: Draft) -> None:
    requests = draft.facts.requests
    times = Counter(request.event.text for request in requests)
    newest = {request.event.text: request for request in requests}
    for rank, request in enumerate(reversed(requests)):
        event = request.event
        is_task = request is draft.task
        passages = split_passages(event.text) if is_task else None
        line = draft.quotation(event, Section.GOAL, _label(draft, request), passages)
        if is_task:
            _reserve_task(draft, line, event)
        elif newest[event.text] is not request:
            continue
        features = {
            "prompt": 1,
            "age of a prompt": draft.age(request.at)["age"],
            "repeats": doublings(times[event.text] - 1),
        }
        features |= (
            {"first prompt": 1, "age of a prompt": 0} if request is requests[0] else {}
        )  # It mostly sets the task.
        features |= {"current turn": 2} if draft.in_current_turn(request.at) else {}
        _offer_prompt(draft, line, event, features, rank)


def _label(draft: Draft, request: Request) -> str:
    who = request.event.who
    if request.is_aside:
        return f"{who}, in mid-turn"
    if request is draft.task:
        if request is not draft.facts.requests[-1]:  # What came in mid-turn may be a request too.
            return f"{who}, {'before the turns below' if draft.goes_on else 'request of the latest turn'}"
        return f"{who}, {'last before the turns below' if draft.goes_on else 'latest request'}"
    return f"{who}, no closing reply before the next prompt" if request.status is RequestStatus.SUPERSEDED else who


def _reserve_task(draft: Draft, line: Quotation, event: Event) -> None:
    is_unanswered = not draft.goes_on and event in draft.facts.unseen
    name = "unanswered" if is_unanswered else "open request"
    draft.reserve(name, line, line.whole, f"{draft.pointer(event)} (the latest turn's request)")
    for passage in line.passages[:1]:
        draft.reserve("open request", line, passage.unit[:1])


def _offer_prompt(draft: Draft, line: Quotation, event: Event, features: dict[str, float], rank: int) -> None:
    if event in draft.facts.unseen and not draft.goes_on:
        draft.reserve("unanswered", line, line.whole)
    if len(event.text) <= weights.SHORT_PROMPT:
        is_routine = features["repeats"] > 1 or byte_length(event.text) < _SAYS_NOTHING
        if rank < weights.LAST_STEPS or not is_routine:
            draft.reserve("short prompt", line, line.whole, draft.pointer(event))
        said = {name: 1 for name in wording(event.text) if weights.FEATURES[name] > 1}
        draft.offer(line, said | features, line.whole)
    else:
        draft.long_prompts.append((line, draft.pointer(event)))
    if len(event.text) > weights.ONE_THOUGHT and (rank < draft.most_texts or "first prompt" in features):
        draft.offer_passages(line, features, ignoring=("narration", "guess"))


def add_answers(draft: Draft) -> None:
    """What the person said through a tool: an answer to its question, or a refusal."""
    for action in draft.facts.actions:
        if (result := action.result) is None or action.by_subagent:
            continue
        features = {"answer": 1, **draft.age(action.at)}
        speaker = "user (supplied by the agent)" if result.detail.voice else "user"
        if action.outcome is Outcome.REJECTED:
            # A host's permission rule refuses in the same words as a person does.
            attempt = _attempt(draft, action)
            label = f"{speaker} refused {attempt}, saying" if result.detail.said else f"no permission for {attempt}"
            line = draft.quotation(result, Section.DECISIONS, label, passages_of(result.detail.said))
            draft.offer(line, features, line.whole)
            draft.offer_passages(line, features, ignoring=("narration", "guess"))
        elif result.detail.answers:
            _add_pairs(draft, result, speaker, features)
        elif result.detail.said:
            line = draft.quotation(result, Section.GOAL, f"{speaker} replied", passages_of(result.detail.said))
            draft.offer(line, features, line.whole)


def _attempt(draft: Draft, action: Action) -> str:
    if action.act is Act.PLAN:
        return f"the plan {draft.pointer(action.call)}"
    return f"{draft.describe(action)}, which never ran"


def _add_pairs(draft: Draft, result: Event, speaker: str, features: dict[str, float]) -> None:
    for question, answer in result.detail.answers:
        lead = f"{draft.pointer(result)} {speaker}, asked {quote(question, _LONGEST_QUESTION)}"
        line = Quotation(Section.GOAL, draft.index(result), lead, passages_of(answer), says_something=True)
        draft.answers.setdefault(result.ref, []).append(line)
        draft.offer(draft.add(line), features, line.whole)


def add_rules(draft: Draft) -> None:
    """Call it last: it looks for each rule in the lines that the other sections have made."""
    rules = list({rule.text: rule for rule in draft.facts.rules}.values())
    for rule in draft.facts.rules:
        for line, numbers in _places(draft, rule.event, rule.text) if rule.revoked_by else ():
            _tie_to_revocations(draft, rule, line, numbers)
    ranks: Counter[tuple[str, int]] = Counter()
    for rule in reversed(rules):
        for line, numbers in _places(draft, rule.event, rule.text):
            rank = ranks[rule.event.session, rule.event.seq] = ranks[rule.event.session, rule.event.seq] + 1
            _offer_rule(draft, rule, line, numbers, rank - 1)


def _offer_rule(draft: Draft, rule: Rule, line: Quotation, numbers: Sequence[int], rank: int) -> None:
    features = {"rule" if rule.is_explicit else "likely rule": 1.0, "rank": doublings(rank, weights.LENGTH_UNIT)}
    features |= {"revoked": 1} if rule.revoked_by else {}
    if not rule.event.user_words:
        source = "plan" if rule.event.detail.act is Act.PLAN else "instructions"
        features["not the person's"] = 1
        length = doublings(len(line.passages), weights.LENGTH_UNIT)
        draft.offer(
            line, {**features, source: 1, "length": length, "age of a prompt": draft.age(rule.at)["age"]}, numbers
        )
        return
    if len(rule.event.user_words) <= weights.ONE_THOUGHT:  # "Never exceed it" needs the sentence before.
        numbers = line.whole
    if rule.is_explicit and not rule.revoked_by and rank < weights.LENGTH_UNIT:
        draft.reserve("rule", line, numbers)
    draft.offer(line, features | {"prompt": 1}, numbers)


def _tie_to_revocations(draft: Draft, rule: Rule, line: Quotation, numbers: Sequence[int]) -> None:
    """However its words come to be quoted, those that lift it come too."""
    pieces = []
    for revocation in rule.revoked_by:
        places = _places(draft, revocation.event, revocation.text)
        pieces += [piece for later, parts in places for piece in later.pieces(parts)]
        if not places:
            said = f"{draft.pointer(revocation.event)} user: {quote(revocation.text)}"
            pieces.append(draft.statement(Section.GOAL, draft.index(revocation.event), said).lead)
    for number in numbers:
        line.companions[number] = (*line.companions.get(number, ()), *pieces)


def _places(draft: Draft, event: Event, sentence: str) -> list[tuple[Quotation, list[int]]]:
    """The passages that hold a sentence of an event, with those that they need."""
    sentence = " ".join(sentence.split())
    lines = draft.answers.get(event.ref) or filter(None, [draft.quotations.get(event.ref)])
    places = []
    for line in lines:
        found = [number for number, passage in enumerate(line.passages) if sentence in passage.text]
        found = found or [number for number, each in enumerate(line.passages) if _is_part(each.text, sentence)]
        # "Never:" means nothing without the items under it.
        opened = {number for number in found if line.passages[number].introduces}
        units = [each.unit for number, each in enumerate(line.passages) if number in found or opened & {*each.unit}]
        if numbers := sorted({number for unit in units for number in unit}):
            places.append((line, numbers))
    return places


def _is_part(passage: str, sentence: str) -> bool:
    return len(passage) > _SAYS_NOTHING // 2 and passage.strip() in sentence
