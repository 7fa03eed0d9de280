"""Fit the card's weights to where the evidence for exams' answers stood.

    python benchmarks/fit.py EXAMS...

The exams are those of exam.py. Each offer of each card is one sample: how much evidence it holds for its tokens. A
Poisson regression predicts that from the offer's features, drawn towards the present weights. It prints the weights
that the evidence suggests, and how much of the evidence today's cards hold. Offers that keep a promise, such as
rules, prompts and computed facts, are left out, and their weights are never fitted.
"""

import math
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

import anyio

from exam import USUAL_SUMMARY, load, read_cut
from unabridged.compaction import weights
from unabridged.compaction.card.write import draft_card, write_card
from unabridged.compaction.features import term_values
from unabridged.compaction.select import Selection
from unabridged.facts.gather import find_facts

PULL = 12  # Towards the present weights: as much as this many pieces of evidence.
ROUNDS = 25
BUDGETS = (USUAL_SUMMARY // 2, USUAL_SUMMARY, 8000)


def plain(text: str) -> str:
    return re.sub(r"[\s*`\"\\]+", "", text).lower()


def points_of(exam: dict) -> list[list[str]]:
    return [[plain(quote) for quote in quotes] for each in exam["questions"] for quotes in each["evidence"] if quotes]


def samples(facts, points: list[list[str]]):
    """For each offer: its features, the evidence expected of it today but for a constant, and the evidence found."""
    draft = draft_card(facts, USUAL_SUMMARY)
    offers = [claim.offer() for claim in draft.competing if weights.PROMISES.isdisjoint(claim.features)]
    texts = [plain("".join(piece.text for piece in offer.pieces)) for offer in offers]
    found = [0.0] * len(offers)
    for quotes in points:
        holders = [n for n, text in enumerate(texts) if any(quote in text for quote in quotes)]
        for n in holders:  # What is told in many places needs only one of them.
            found[n] += len(holders) ** -0.5
    selection = Selection(term_values(facts.history.events), lambda _: 0)
    expected = [selection.score(offer) * sum(piece.size for piece in offer.pieces) for offer in offers]
    return [(offer.features, *rest) for offer, *rest in zip(offers, expected, found, strict=True)]


def fit(cuts) -> dict[str, tuple[float, float]]:
    """Each feature's factor, and the evidence behind it."""
    rows = [[features, expected, found] for cut in cuts for features, expected, found in cut]
    with_feature, start = defaultdict(list), 0
    for row in rows:
        for name, times in row[0].items():
            with_feature[name].append((row, times))
    shifts = dict.fromkeys(with_feature, 0.0)
    for _ in range(ROUNDS):
        for cut in cuts:  # Only the order within one card matters.
            own, start = rows[start : start + len(cut)], (start + len(cut)) % len(rows)
            scale = (1e-9 + sum(row[2] for row in own)) / (1e-9 + sum(row[1] for row in own))
            for row in own:
                row[1] *= scale
        for name in sorted(shifts):
            slope = sum((row[2] - row[1]) * times for row, times in with_feature[name]) - PULL * shifts[name]
            step = slope / (sum(row[1] * times**2 for row, times in with_feature[name]) + PULL)
            shifts[name] += (step := max(-0.3, min(0.3, step)))
            for row, times in with_feature[name]:
                row[1] *= math.exp(step * times)
    return {name: (math.exp(shift), sum(row[2] for row, _ in with_feature[name])) for name, shift in shifts.items()}


def held(facts, points: list[list[str]], budget: int) -> float:
    card = plain(write_card(facts, budget=budget).text)
    return mean(any(quote in card for quote in quotes) for quotes in points)


def main(files: list[str]) -> None:
    exams = [exam for file in files for exam in load(Path(file)).values()]
    cuts = [(find_facts(anyio.run(read_cut, exam["log"], exam["lines"])[0]), points_of(exam)) for exam in exams]
    for budget in BUDGETS:
        print(f"Evidence on a card of {budget} tokens: {mean(held(*cut, budget) for cut in cuts):.3f}")
    print("| feature | now | suggested | evidence |\n" + "|---" * 4 + "|")
    fitted = fit([samples(*cut) for cut in cuts])
    for name, weight in weights.FEATURES.items():
        if name in fitted:
            print(f"| {name} | {weight:.2f} | {weight * fitted[name][0]:.2f} | {fitted[name][1]:.0f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
