"""Reading records without an archive."""

import json
from pathlib import Path

from unabridged.facts.branches import split_branches
from unabridged.logs.parser import Parser


def read_entries(records, path="/logs/log.jsonl"):
    """They are read twice, whole and a line at a time, and must come out the same and raise no warning."""
    lines = [json.dumps(record).encode() + b"\n" for record in records]
    whole = Parser(Path(path)).feed(b"".join(lines), last=True)
    assert (whole.problems, whole.unknown) == ([], {})
    batches = [Parser(Path(path)).feed(lines[0], last=True)]
    for line in lines[1:]:
        batches.append(Parser(Path(path), batches[-1].bookmark).feed(line, last=True))
    assert [entry for batch in batches for entry in batch.entries] == whole.entries
    return whole.entries


def read_events(records, path="/logs/log.jsonl"):
    return [entry.event for entry in read_entries(records, path)]


def live_events(records, path="/logs/log.jsonl"):
    return split_branches(read_events(records, path))[0]


def users_words(records, path="/logs/log.jsonl"):
    return [event.user_words for event in live_events(records, path) if event.user_words]
