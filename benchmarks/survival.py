"""What the archive survives, with real processes.

    python benchmarks/survival.py

Each run gives its figures, or raises at the first thing that is lost, doubled or refused.
"""

import hashlib
import json
import os
import random
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from doors import Connection, Home, scratch_home, stdio_connection
from synthetic import write_log

MB = 1 << 20
_CONTENT = (
    "SELECT handle, events, text_size, parent FROM sessions",
    "SELECT handle, e.id & 0xffffffff, start, part, key, text_start FROM events e JOIN sessions s ON s.id = e.id >> 32",
    "SELECT handle, p.id & 0xffffffff, data FROM pages p JOIN sessions s ON s.id = p.id >> 32",
    "SELECT handle, w.id & 0xffffffff, sz FROM words_docsize w JOIN sessions s ON s.id = w.id >> 32",
    "SELECT path, version, start, hash FROM blocks JOIN sources ON id = source",
    "SELECT handle, number, text, tokens_before FROM compactions JOIN sessions ON id = session",
    "SELECT handle, value, seqs FROM anchors JOIN sessions ON id = session",
)


def content(home: Home) -> list[set[tuple]]:
    """All that an archive holds, whatever order it came in."""
    with closing(sqlite3.connect(home.archive)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [set(db.execute(query)) for query in _CONTENT]


def assert_same(home: Home, calm: Home) -> None:
    for query, found, expected in zip(_CONTENT, content(home), content(calm), strict=True):
        assert found == expected, (
            f"{query}: {len(found)} rows for {len(expected)}, as in {min(found ^ expected)!r:.300}"
        )


def kills(count: int, size: int = 10 * MB, seed: int = 1) -> str:
    """Kill an import or a compaction at a random moment, after an earlier log was acknowledged."""
    rng, torn, landed = random.Random(seed), 0, 0
    with scratch_home() as calm:
        first, second, third = (
            write_log(calm.path / f"{n}.jsonl", n, s) for n, s in enumerate([MB // 8, size, MB // 2])
        )
        commands = [("unabridged", "import", second), ("unabridged", "compact", third)]
        calm.run("unabridged", "compact", first)
        start, acknowledged = calm.archive.read_bytes(), content(calm)
        idle = calm.run("unabridged", "--version").wall
        spans = [calm.run(*command).wall for command in commands]
        while landed < count:
            with scratch_home() as home:
                home.archive.write_bytes(start)
                victim = rng.randrange(len(commands))
                process = home.start(*commands[victim], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                time.sleep(rng.uniform(min(idle, spans[victim] / 2), spans[victim]))
                process.kill()
                if process.wait() == 0:
                    continue  # It had finished.
                landed += 1
                torn += Path(f"{home.archive}-journal").exists()
                home.run("unabridged", "sessions")
                assert all(before <= after for before, after in zip(acknowledged, content(home), strict=True))
                for command in commands:
                    home.run(*command)
                assert_same(home, calm)
    return f"{landed} kills, {torn} of them inside a transaction: nothing lost, and every rerun identical"


def crowd(processes: int = 8, size: int = 6 * MB) -> str:
    """Importers start at once on a missing archive, each with one log in common and one of its own."""
    with scratch_home() as calm, scratch_home() as home, ThreadPoolExecutor(processes + 2) as pool:
        shared, *own = (write_log(calm.path / f"{n}.jsonl", n, size) for n in range(processes + 1))
        calm.archive_logs(shared, *own)

        def search(connection: Connection) -> int:
            calls = 0
            while not calls or not all(each.done() for each in imports):
                connection.call("search", query="Look into", scope="all")
                calls += 1
            return calls

        with stdio_connection(home) as first, stdio_connection(home) as second:  # Neither opens the archive yet.
            imports = [pool.submit(home.archive_logs, shared, log) for log in own]
            searches = sum(pool.map(search, (first, second)))
        assert all(len(each.result()) == 2 for each in imports)
        assert_same(home, calm)
    return f"{processes} importers and {searches} searches at once: no error, nothing doubled or lost"


def giant(size: int = 1024 * MB) -> int:
    """The peak memory of an import, in MB."""
    with scratch_home() as home:
        log = write_log(home.path / "giant.jsonl", 1, size)
        process = home.start("unabridged", "import", log, "--json", stdout=subprocess.PIPE)
        assert json.loads(process.stdout.read())["problems"] == []
        peak = os.wait4(process.pid, 0)[2].ru_maxrss // 1024
        with (
            home.start("unabridged", "export", "--source", log, stdout=subprocess.PIPE) as export,
            log.open("rb") as file,
        ):
            assert hashlib.file_digest(export.stdout, "sha256").digest() == hashlib.file_digest(file, "sha256").digest()
    return peak


if __name__ == "__main__":
    print(f"a 1 GB log imports in {giant()} MB of memory", flush=True)
    print(crowd(), flush=True)
    print(kills(200))
