"""Cached functions give what they would work out, and keep within their limit."""

import hashlib
import tracemalloc

from unabridged import caching
from unabridged.compaction.features import names_in, terms_in
from unabridged.compaction.passages import split_output
from unabridged.facts.command_lines import read_command_line


def test_a_result_in_use_outlasts_any_number_of_others(monkeypatch):
    monkeypatch.setattr(caching, "CACHE_BYTES", 100_000)
    asked = []

    @caching.cached_by_arguments()
    def joined(first, second):
        asked.append(first)
        return first + second

    for number in range(2000):
        assert (joined("in ", "use"), joined(str(number), "!")) == ("in use", f"{number}!")
    assert joined("0", "!") == "0!"
    assert (asked.count("in "), asked.count("0")) == (1, 2)


def test_texts_full_of_hashes_keep_within_the_limit(monkeypatch):
    monkeypatch.setattr(caching, "CACHE_BYTES", limit := 2 << 20)
    tracemalloc.start()
    try:
        for text in range(250):
            hashes = [hashlib.sha256(b"%d %d" % (text, line)).hexdigest() for line in range(40)]
            for read in (terms_in, names_in, split_output):
                assert len(read("\n".join(hashes))) >= 30
            read_command_line("; ".join(f"git show {each}" for each in hashes[:5]))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert limit // 8 < held < limit
