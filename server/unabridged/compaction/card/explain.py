"""Why each line of a card is in, and which nearly were."""

import heapq
import math

from unabridged.compaction import weights
from unabridged.compaction.select import Scored, Selection
from unabridged.text.screen import shorten

_NEAR_MISSES = 20
_SHOWN = 100  # Characters of each offer.


def explain(selection: Selection) -> str:
    missed = (each for each in selection.passed_over if not selection.holds(each.offer))
    return "\n".join(
        [
            "Kept, in the order chosen. A score is worth for each token, with the weights that made it:",
            *map(_line, selection.chosen),
            "Nearly kept:",
            *map(_line, heapq.nlargest(_NEAR_MISSES, missed, key=lambda each: each.score)),
        ]
    )


def _line(scored: Scored) -> str:
    features = scored.offer.features
    text = shorten(" ".join(piece.text for piece in scored.offer.pieces), _SHOWN)
    if math.isinf(scored.score):
        return f"reserved ({', '.join(features)}) {text}"
    reasons = ", ".join(f"{name} x{weights.FEATURES[name] ** times:.2f}" for name, times in features.items() if times)
    return f"{scored.score:.2f} ({reasons}) {text}"
