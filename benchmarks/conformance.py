"""Run compaction-conformance-kit's fixed-budget benchmark on the card, beside the kit's own compactors.

    pip install compaction-conformance-kit
    python benchmarks/conformance.py

The adapter sees each turn's role and text only. As in the product, a later round is written from
the kept history and never from the previous card. The kit's own compactors have no such history.
"""

from compaction_kit.benchmark import budget_benchmark_to_markdown, run_budget_benchmark
from compaction_kit.compacted import CompactedContext
from compaction_kit.compactors import ChecklistCompactor, UpdateAwareChecklistCompactor

from unabridged.compaction.card.write import write_card
from unabridged.events import MARK, Event, History, Kind
from unabridged.facts.gather import find_facts

SESSION = "k3f9a2"
KINDS = {"system": Kind.INJECTED, "user": Kind.PROMPT, "assistant": Kind.REPLY, "tool": Kind.RESULT}


class CardCompactor:
    name = "unabridged-card"

    def __init__(self):
        self.history = []

    def compact(self, turns, round_num=1, budget_chars=12_000):
        for turn in turns:
            if not turn.text.startswith(MARK):
                self.history.append(Event(KINDS[turn.role], turn.text, session=SESSION, seq=len(self.history) + 1))
        facts = find_facts(History(SESSION, self.history))
        # The kit's budgets are characters and ours are tokens, so lower ours until the card fits.
        budget = budget_chars // 3
        while len(text := write_card(facts, budget=budget).text) > budget_chars:
            budget -= 1 + (len(text) - budget_chars) // 8
        return CompactedContext(text, self.name, round_num)


if __name__ == "__main__":
    compactors = (CardCompactor, UpdateAwareChecklistCompactor, ChecklistCompactor)
    print(budget_benchmark_to_markdown(run_budget_benchmark({compactor.name: compactor for compactor in compactors})))
