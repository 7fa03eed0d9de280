"""Prints a seeded sample of anchors with their surroundings, to be labelled for precision.

    python benchmarks/anchors.py SEED FOLDER...

An anchor is right if it is a whole literal of the stated kind, such as an agent might need word for word.
"""

import random
import re
import sys

import anyio

from sessions import sessions_in
from unabridged.text.anchors import find_anchors

SAMPLE = 200


async def main(seed: int, folders: list[str]) -> None:
    found = {}
    async for _, _, events in sessions_in(folders):
        found |= {(each.value, each.kind): events[each.seqs[0] - 1].text for each in find_anchors(events)}
    for number, (value, kind) in enumerate(random.Random(seed).sample(sorted(found), SAMPLE), 1):
        text = found[value, kind]
        whole = re.search(rf"(?<![\w.-]){re.escape(value)}(?![\w-]|\.\w)", text, re.ASCII)
        at = whole.start() if whole else text.find(value)
        before, after = text[:at], text[at + len(value) :]
        print(number, kind, " ".join(f"{before[-24:]}«{value}»{after[:16]}".split()))


if __name__ == "__main__":
    anyio.run(main, int(sys.argv[1]), sys.argv[2:])
