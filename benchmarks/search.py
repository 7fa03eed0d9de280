"""How well one search finds things.

    python benchmarks/search.py strings FOLDER...    pieces of text that stand in one event of a log
    python benchmarks/search.py questions FOLDER     recall@10 on labelled chats

A labelled chat is a JSON file: {"messages": [...], "questions": [{"question": "...", "evidence": [3, 17]}]}, where the
evidence counts messages from 1.
"""

import json
import random
import sys
from pathlib import Path
from statistics import mean

import anyio

from doors import scratch_home, stdio_door
from sessions import sessions_in

PIECES = 100  # Tried for each session.


async def strings(*folders: str) -> None:
    rng, found = random.Random(1), []
    async for library, handle, events in sessions_in(list(folders)):
        everything = "\0".join(event.text for event in events)
        for event in rng.choices(events, k=PIECES):
            start = rng.randrange(len(event.text) + 1)
            piece = event.text[start : start + rng.choice([2, 6, 15, 60])]
            if piece and everything.count(piece) == 1 and not event.detail.echo:
                hits = (await library.search(piece, handle, limit=5)).hits
                found.append(any((hit.session, hit.seq) == (handle, event.seq) for hit in hits))
    print(f"{sum(found)} of {len(found)} pieces found")


async def questions(folder: str) -> None:
    shares = []
    with scratch_home() as home, stdio_door(home) as call:
        for path in sorted(Path(folder).glob("*.json")):
            session = home.archive_logs(path.resolve())[0]["id"]
            for case in json.loads(path.read_bytes())["questions"]:
                hits = json.loads(call("search", query=case["question"], session=session, format="json"))["hits"]
                top = {hit["seq"] for hit in hits}
                shares.append(mean(seq in top for seq in case["evidence"]))
    print(f"recall@10 is {mean(shares):.3f} over {len(shares)} questions")


if __name__ == "__main__":
    anyio.run({"strings": strings, "questions": questions}[sys.argv[1]], *sys.argv[2:])
