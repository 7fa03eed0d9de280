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
from unabridged.events import Event
from unabridged.logs.folders import find_logs
from unabridged.logs.outcomes import program_output
from unabridged.logs.parser import Parser
from unabridged.text.masking import Secret, find_secrets, mask_secrets
from unabridged.text.screen import screen_text
from unabridged.text.secrets.printers import printed_secrets
from unabridged.text.secrets.values import distinctive_values


def with_secrets(event: Event) -> tuple[str, list[Secret]]:
    text = screen_text(event.text)
    secrets = find_secrets(text)
    for value in printed_secrets(program_output(mask_secrets(text))) if event.detail.prints_secret else ():
        secrets.append(Secret(text.index(value), text.index(value) + len(value), "secret"))
    return text, secrets


def texts_by_log(folders: list[str]) -> Iterator[list[tuple[str, list[Secret]]]]:
    for path in find_logs([Path(folder) for folder in folders])[0]:
        try:
            entries = Parser(path).feed(path.read_bytes(), last=True).entries
        except UnabridgedError as error:
            print(f"skipped: {error}", file=sys.stderr)
        else:
            yield [with_secrets(entry.event) for entry in entries]


def main(folders: list[str]) -> None:
    events, masks, elsewhere, places = 0, Counter[str](), Counter[str](), {}
    for texts in texts_by_log(folders):
        events += len(texts)
        found = {
            v for text, secrets in texts for s in secrets for v in distinctive_values(text[s.start : s.end], s.label)
        }
        masked = "\n".join(mask_secrets(text) for text, _ in texts)
        elsewhere.update({value: masked.count(value) for value in found})
        for text, secrets in texts:
            for start, end, label in secrets:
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
