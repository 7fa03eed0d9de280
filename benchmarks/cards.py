"""Names that the next calls used: how many a card holds, against the client's summary or the newest text.

    python benchmarks/cards.py FOLDER...

At a client's own compaction the card gets as many tokens as the summary had. Elsewhere both get 2,000.
"""

import sys
from statistics import mean

import anyio

from sessions import cuts, is_shown, names_in, sessions_in, used_next
from unabridged.compaction.card.write import write_card
from unabridged.events import Event, Kind
from unabridged.text.anchors import find_anchors
from unabridged.text.tokens import count_tokens

BUDGET = 2000


def newest(events: list[Event]) -> str:
    text = "\n".join(event.text for event in events if is_shown(event))[-10 * BUDGET :]
    while (tokens := count_tokens(text)) > BUDGET:
        text = text[tokens - BUDGET :]
    return text


def shares(events: list[Event], cut: int, rival: str, budget: int) -> tuple[float, float]:
    before, needed = events[:cut], used_next(events, cut)
    card = write_card(before, find_anchors(before), session=events[0].session, budget=budget).text
    return tuple(len(needed & names_in(text)) / len(needed) for text in (card, rival))


async def main(folders: list[str]) -> None:
    native, midway = [], []
    async for _, _, events in sessions_in(folders):
        for at, event in enumerate(events):
            if event.kind is Kind.SUMMARY and event.text and at > 30 and len(used_next(events, at)) >= 5:
                native.append(shares(events, at, event.text, count_tokens(event.text)))
        midway += [shares(events, cut, newest(events[:cut]), BUDGET) for cut in cuts(events, (0.3, 0.6, 0.9))]
    for name, rows in (("the client's summary", native), ("the newest text", midway)):
        if rows:
            card, rival = map(mean, zip(*rows, strict=True))
            print(f"{len(rows)} cuts: the card holds {card:.2f}, and {name} {rival:.2f}")


if __name__ == "__main__":
    anyio.run(main, sys.argv[1:])
