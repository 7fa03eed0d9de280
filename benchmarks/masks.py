"""Lists every value that masking hides in some logs, so that the false masks among them can be counted.

    python benchmarks/masks.py FOLDER...

Each line has the number of masks, of further places in the same log, the label, and the value in its surroundings.
It prints real secrets, if the logs hold any.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from unabridged.errors import UnabridgedError
from unabridged.logs.folders import find_logs
from unabridged.logs.parser import Parser
from unabridged.text.masking import find_secrets, mask_secrets
from unabridged.text.screen import screen_text


def texts_by_log(folders: list[str]) -> Iterator[list[str]]:
    for path in find_logs([Path(folder) for folder in folders])[0]:
        try:
            entries = Parser(path).feed(path.read_bytes(), last=True).entries
        except UnabridgedError as error:
            print(f"skipped: {error}", file=sys.stderr)
        else:
            yield [screen_text(entry.event.text) for entry in entries]


def main(folders: list[str]) -> None:
    events, masks, elsewhere, places = 0, Counter[str](), Counter[str](), {}
    for texts in texts_by_log(folders):
        events += len(texts)
        found: dict[str, str] = {}
        masked = "\n".join(mask_secrets(text, found) for text in texts)
        elsewhere.update({value: masked.count(value) for value in found})
        for text in texts:
            for start, end, label in find_secrets(text):
                value = text[start:end]
                masks[value] += 1
                places.setdefault(
                    value, f"{label} {text[max(0, start - 50) : start]}«{value[:60]}»{text[end : end + 20]}"
                )
    for value, place in places.items():
        print(masks[value], elsewhere[value], " ".join(place.split()))
    print(f"{events:,} events, {masks.total()} masks of {len(masks)} values, {elsewhere.total()} more elsewhere")


if __name__ == "__main__":
    main(sys.argv[1:])
