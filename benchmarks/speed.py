"""Measures speed against its targets, as ratios within one run. Each process has a scratch HOME. It needs Linux.

    pip install embers-memory
    python benchmarks/speed.py FOLDER [PART ...] [--runs N]

FOLDER holds Claude Code logs. With no part named, all are run but `doors` and `million`. The last needs ripgrep,
8 GB of disk and some minutes. The units are those of the least that an `mcp` server can be: its start, and a call.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import crowd
from doors import DOORS, Connection, Cost, Home, cost_in, cpu_seconds, scratch_home, stdio_connection
from inputs import Logs, add_turn, log_of_hashes
from million import million
from timing import milliseconds, table
from unabridged import caching
from unabridged.archive.read import transcripts
from unabridged.compactor import Compactor
from unabridged.logs.parser import Parser
from unabridged.settings import Settings
from unabridged.text.screen import screen_text
from unabridged.text.tokens import count_total

BARE_SERVER = (sys.executable, Path(__file__).with_name("bare_server.py"))
SMALL, USUAL, LARGE = 20_000, 200_000, 2_000_000  # Tokens.
MB = 1 << 20
WARM_UP = "Warm up with `--some-flag` in src/app.py."
OPERATIONS = {
    "search, text": ("search", {"query": "func Test"}),
    "search, question": ("search", {"query": "what did the user say about the tests?"}),
    "search, the user's words": ("search", {"query": "test", "kind": "prompt"}),
    "search, what failed": ("search", {"query": "", "failed": True}),
    "search, one file": ("search", {"query": "", "file": "README.md"}),
    "search, one chapter": ("search", {"query": "the", "chapter": 1}),
    "compact": ("compact", {}),
    "prune": ("compact", {"mode": "prune"}),
    "toc": ("toc", {}),
    "probe": ("probe", {}),
    "questions": ("questions", {}),
}


class Row(NamedTuple):
    what: str
    by_cpu: str
    by_clock: str = ""
    cpu_ms: str = ""
    target: str = ""


def typical(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def ratio(what: str, cost: Cost, unit: Cost, target: str = "") -> Row:
    shares = (ours / theirs for ours, theirs in zip(cost, unit, strict=True))
    return Row(what, *(f"{each:,.0f}" if each >= 10 else f"{each:.2f}" for each in shares), f"{cost.cpu:,.0f}", target)


class Bench:
    def __init__(self, logs: Logs, runs: int) -> None:
        self.logs, self.runs = logs, range(runs)
        self._sizes: dict[int, int] = {}

    @cached_property
    def bare_call(self) -> Cost:
        with scratch_home() as home, stdio_connection(home, *BARE_SERVER) as bare:
            return typical(bare.cost("echo", text="hi") for _ in range(300))

    @cached_property
    def bare_start(self) -> Cost:
        return typical(start_of(*BARE_SERVER) for _ in self.runs)

    def log(self, tokens: int, run: int = 0) -> bytes:
        """Each run starts from another log. Its size in bytes is in proportion to that of `USUAL` tokens."""
        skip = 3 * run
        if skip not in self._sizes:
            size = 20 * USUAL
            for _ in range(3):
                entries = Parser(Path("log")).feed(self.logs.joined(size, skip), last=True).entries
                size = size * USUAL // max(USUAL // 4, count_total(screen_text(each.event.text) for each in entries))
            self._sizes[skip] = size
        return self.logs.joined(self._sizes[skip] * tokens // USUAL, skip)

    @contextmanager
    def served(self, tokens: int) -> Iterator[tuple[Home, Connection, str]]:
        """A server, and a session that has been compacted once."""
        with scratch_home() as home, stdio_connection(home) as connection:
            session = home.archive_logs(self.logs.place(home, self.log(tokens)))[0]["id"]
            connection.call("compact", session=session)
            yield home, connection, session

    def warm(self, connection: Connection, session: str, operation: str) -> Cost:
        """Of a call that is repeated while the session stays the same."""
        tool, arguments = OPERATIONS[operation]
        connection.call(tool, session=session, **arguments)
        return typical(connection.cost(tool, session=session, **arguments) for _ in self.runs)


def start_of(*command: object) -> Cost:
    """From spawning a server to its list of tools."""
    with scratch_home() as home:
        start = time.perf_counter()
        with stdio_connection(home, *command) as connection:
            connection.request("tools/list")
            return Cost(1000 * cpu_seconds(connection.pid), 1000 * (time.perf_counter() - start))


def starts(bench: Bench) -> Iterator[Row]:
    def compaction(run: int) -> Cost:
        with scratch_home() as home:
            log = bench.logs.place(home, bench.log(USUAL, run))
            event = {"hook_event_name": "compact", "session_id": log.stem, "transcript_path": str(log), "tokens": USUAL}
            done = home.run("unabridged", "hook", "claude-code", stdin=json.dumps(event))
            assert json.loads(done.output)["text"].startswith("# unabridged card")
            return Cost(1000 * done.cpu, 1000 * done.wall)

    whole = typical(map(compaction, bench.runs))
    yield ratio(f"a host's whole compaction at {USUAL:,} tokens, bare starts", whole, bench.bare_start, "0.7")
    yield ratio("the server's start, bare starts", typical(start_of() for _ in bench.runs), bench.bare_start)


def cards(bench: Bench) -> Iterator[Row]:
    """The server has made one small card, and has seen only the first record of the log."""

    def first_and_next(tokens: int, run: int) -> tuple[Cost, Cost]:
        with scratch_home() as home, stdio_connection(home) as connection:
            log = bench.logs.place(home, bench.log(tokens, run))
            whole = log.read_bytes()
            log.write_bytes(whole[: whole.find(b"\n", whole.find(b'"role"')) + 1])
            card = partial(connection.cost, "compact", session=home.archive_logs(log)[0]["id"])
            connection.call("compact", note=WARM_UP)
            log.write_bytes(whole)
            return card(), typical(add_turn(log, f"Go on, {turn}.") or card() for turn in range(3))

    for tokens, runs, targets in ((USUAL, bench.runs, ("200", "40")), (LARGE, [0], ("", "40"))):
        costs = map(typical, zip(*(first_and_next(tokens, run) for run in runs), strict=True))
        for which, cost, target in zip(("first", "next"), costs, targets, strict=True):
            yield ratio(f"the {which} card at {tokens:,} tokens, bare calls", cost, bench.bare_call, target)


def importing(bench: Bench) -> Iterator[Row]:
    def costs(folder: Path) -> tuple[Cost, Cost]:
        with scratch_home() as ours, scratch_home() as theirs:
            embers = theirs.cost("embers", "--db", theirs.archive, "ingest", folder)
            return ours.cost("unabridged", "import", folder), embers

    with scratch_home() as source:
        bench.logs.fill(source, 66 * MB)
        ours, embers = map(typical, zip(*(costs(source.path / ".claude/projects") for _ in bench.runs), strict=True))
    yield ratio("import of 66 MB, times as fast as embers", embers, ours, "2.5")._replace(cpu_ms=f"{ours.cpu:,.0f}")


def tools(bench: Bench) -> Iterator[Row]:
    targets = {"toc": "24", "probe": "41", "prune": "131", "questions": ""}
    with bench.served(USUAL) as (_, connection, session):
        costs = {name: bench.warm(connection, session, name) for name in targets}
    for name, target in targets.items():
        yield ratio(f"{name} at {USUAL:,} tokens, warm, bare calls", costs[name], bench.bare_call, target)
    with bench.served(4 * USUAL) as (_, connection, session):
        larger = bench.warm(connection, session, "questions")
    yield ratio("questions at 4 times the size, times the time", larger, costs["questions"], "5")


def memory(bench: Bench) -> Iterator[Row]:
    with scratch_home() as home, stdio_connection(home) as connection:
        sessions = home.archive_logs(*(bench.logs.place(home, log_of_hashes(seed)) for seed in range(200)))
        connection.call("compact", note=WARM_UP)
        before = connection.megabytes()
        for session in sessions:
            connection.call("compact", session=session["id"])
        growth, limit = connection.megabytes() - before, (transcripts.CACHE_BYTES + caching.CACHE_BYTES) // MB
    what = f"a server's growth from {before:.0f} MB, over cards of 200 sessions of hashes"
    yield Row(what, f"{growth:.0f} MB", target=f"{limit} MB")


def clients(_: Bench) -> Iterator[Row]:
    found = crowd.measure(50)
    assert not found.clients_with_an_error + found.lost_writes, found
    rates = f"{found.calls_a_cpu_second:.0f}", f"{found.calls_a_second:.0f}"
    yield Row("50 HTTP clients, calls a second", *rates, target="250")
    yield Row("50 HTTP clients, p95", "", f"{found.p95_ms / 1000:.1f} s", target="0.5 s")


def browsing(bench: Bench) -> Iterator[Row]:
    for tokens in (SMALL, USUAL):
        with bench.served(tokens) as (home, connection, session):
            for name in (name for name in OPERATIONS if name.startswith("search")):
                cost = bench.warm(connection, session, name)
                yield ratio(f"{name}, at {tokens:,} tokens, bare calls", cost, bench.bare_call)
            for command in (("status",), ("view", session, "--no-open")):
                cost = typical(home.cost("unabridged", *command) for _ in bench.runs)
                yield ratio(f"{command[0]} at {tokens:,} tokens, bare starts", cost, bench.bare_start)


def compactor(bench: Bench) -> Iterator[Row]:
    """A list of a log's prompts and other texts, fitted under its trigger and then over it."""
    for tokens in (SMALL, USUAL):
        entries = Parser(Path("log")).feed(bench.log(tokens), last=True).entries
        events = [entry.event for entry in entries if entry.event.text.strip()]
        messages = [{"role": "user" if each.user_words else "assistant", "content": each.text} for each in events]
        with scratch_home() as home:
            settings = Settings(archive=home.archive, log_folders=(home.path,))
            roomy, tight = (Compactor(each, project=home.path, settings=settings) for each in (LARGE, tokens // 2))
            with roomy, tight:
                roomy.fit([{"role": "user", "content": WARM_UP}], "warm-up")
                for what, fitter in (("a new list", roomy), ("one more turn", roomy), ("a compaction", tight)):
                    messages.append({"role": "user", "content": f"Go on with {what}."})
                    cost = cost_in(os.getpid(), partial(fitter.fit, messages, "thread"))
                    yield ratio(f"Compactor.fit, {what}, at {tokens:,} tokens, bare calls", cost, bench.bare_call)


def through_doors(bench: Bench) -> None:
    """Each cell is the first call of a new server, then the median of the next three, by the clock."""

    def cell(door: Callable, home: Home, tool: str, arguments: dict) -> str:
        with door(home) as call:
            cold, *warm = (milliseconds(lambda: call(tool, **arguments)) for _ in range(4))
        return f"{cold:,.0f} / {median(warm):,.1f}"

    for tokens in (SMALL, USUAL, LARGE):
        with bench.served(tokens) as (home, _, session):
            calls = {name: (tool, given | {"session": session}) for name, (tool, given) in OPERATIONS.items()}
            calls["read_event"] = "read_event", {"ref": f"{session}#9"}
            rows = [[name, *(cell(door, home, *call) for door in DOORS.values())] for name, call in calls.items()]
        table([f"{tokens:,} tokens, ms", *DOORS], rows)


PARTS = {
    "starts": starts,
    "cards": cards,
    "import": importing,
    "tools": tools,
    "memory": memory,
    "clients": clients,
    "browsing": browsing,
    "compactor": compactor,
}
OWN_TABLES = {"doors": through_doors, "million": lambda bench: million(bench.logs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join([*PARTS, *OWN_TABLES]))
    parser.add_argument("--runs", type=int, default=5, help="Each figure is the median of so many.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, *OWN_TABLES}:
        parser.error(f"there is no part {min(unknown)!r}")
    bench, chosen = Bench(Logs(arguments.folder), arguments.runs), arguments.parts or list(PARTS)
    if parts := [PARTS[name] for name in chosen if name in PARTS]:
        print("| | by CPU time | by the clock | CPU ms | target |\n" + "|---" * len(Row._fields) + "|")
        for row in (row for part in parts for row in part(bench)):
            print(f"| {' | '.join(row)} |", flush=True)
        print(f"\nA bare call: {bench.bare_call.cpu:.2f} ms of CPU, {bench.bare_call.wall:.2f} ms by the clock.")
        print(f"Load average {os.getloadavg()[1]:.1f}, on {os.cpu_count()} cores.\n")
    for name in filter(OWN_TABLES.__contains__, chosen):
        OWN_TABLES[name](bench)


if __name__ == "__main__":
    main()
