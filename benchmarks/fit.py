"""Fit the card's weights to where the evidence for exams' answers stood.

    python benchmarks/fit.py EXAMS...

The exams are those of exam.py. Each weight in turn is tried higher and lower, and a change stays if cards then hold the
evidence for more of the answers' points. It prints each change, for weights.py. Weights that keep a promise, such as
those of rules and narration, are never changed.
"""

import re
import sys
from functools import cache
from pathlib import Path
from statistics import mean

import anyio

from exam import load, read_cut
from unabridged.compaction import weights
from unabridged.compaction.card.draft import Claim
from unabridged.compaction.card.write import draft_card, piece_tokens, reserve
from unabridged.compaction.features import term_values
from unabridged.compaction.select import Selection
from unabridged.facts.gather import find_facts

BUDGETS = (1400, 2900)  # About half a client's summary, and all of it, less a card's head.
STEP = 1.6
FADING_STEP = 1.14  # These weights count several times over.
LEAST_GAIN = 0.003  # A smaller one is taken for noise.
LEAST_USES = 300  # A feature of fewer offers is left alone.


@cache
def plain(text: str) -> str:
    return re.sub(r"[\s*`\"\\]+", "", text).lower()


class Cut:
    """One exam's history, drafted once so that only the choosing is done again."""

    def __init__(self, history, exam: dict) -> None:
        self.points = [
            [plain(q) for q in quotes] for each in exam["questions"] for quotes in each["evidence"] if quotes
        ]
        self.draft = draft_card(find_facts(history), BUDGETS[-1])
        self.offers = list(map(Claim.offer, self.draft.competing))
        self.values = cache(term_values(history.events))

    def held(self) -> float:
        """The share of the points that have some evidence on the card, over all budgets."""
        selection, offers, shares = Selection(self.values, piece_tokens), self.offers, []
        reserve(self.draft, selection, BUDGETS[0])
        for budget in BUDGETS:
            selection.compete(offers, budget)
            offers, selection.passed_over = [each.offer for each in selection.passed_over], []
            card = "".join(plain(piece.text) for each in selection.chosen for piece in each.offer.pieces)
            shares.append(mean(any(quote in card for quote in quotes) for quotes in self.points))
        return mean(shares)


def fit(cuts: list[Cut]) -> None:
    best = mean(cut.held() for cut in cuts)
    print(f"Evidence held: {best:.3f}", flush=True)
    for name in sorted(weights.FEATURES.keys() - weights.PROMISES, key=lambda name: (name not in weights.FADING, name)):
        if sum(name in offer.features for cut in cuts for offer in cut.offers) < LEAST_USES:
            continue
        old, step = weights.FEATURES[name], FADING_STEP if name in weights.FADING else STEP
        tried = {old: best + LEAST_GAIN}
        for weight in (round(old * step, 2), round(old / step, 2)):
            weights.FEATURES[name] = weight
            tried[weight] = mean(cut.held() for cut in cuts)
        weights.FEATURES[name] = chosen = max(tried, key=tried.get)
        if chosen != old:
            best = tried[chosen]
            print(f"{name}: {old} to {chosen}, which holds {best:.3f}", flush=True)


if __name__ == "__main__":
    exams = [exam for file in sys.argv[1:] for exam in load(Path(file)).values()]
    fit([Cut(anyio.run(read_cut, exam["log"], exam["lines"])[0], exam) for exam in exams])
