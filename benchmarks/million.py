"""Search in an archive of a million events, beside ripgrep on the logs. It is the `million` part of speed.py."""

import json
import random
import re
import subprocess
from collections.abc import Callable
from statistics import median, quantiles

from doors import Home, scratch_home, stdio_connection
from inputs import Logs, add_turn
from timing import milliseconds, table

EVENTS = 1_000_000
QUESTIONS = (
    "why did the tests fail?",
    "what did the user say about the commit message?",
    "which file has the session state?",
    "how should errors be logged?",
    "where is the config read?",
)
WORDS = ("error", "test file", "commit", "session state", "function return", "branch main", "timeout", "lint")


def build(logs: Logs, home: Home) -> list[str]:
    """Each session ends on a turn of its own, so that there is something rare to find."""
    sessions: list[dict] = []
    while sum(session["events"] for session in sessions) < EVENTS:
        paths = logs.fill(home, 200 << 20)
        for number, path in enumerate(paths, len(sessions)):
            add_turn(path, f"Ticket vwq{number}k names fetchLedger{number}Entries.")
        sessions += home.archive_logs(*paths)
    size = sum(path.stat().st_size for path in home.path.rglob("*.jsonl"))
    print(f"{sum(s['events'] for s in sessions):,} events in {len(sessions):,} sessions; {size / 1e9:.1f} GB of logs")
    return [session["id"] for session in sessions]


def measure(home: Home, sessions: list[str]) -> None:
    rng, rows = random.Random(1), []
    with stdio_connection(home) as connection:

        def search(query: str, **options: object) -> float:
            return milliseconds(lambda: connection.call("search", query=query, **options))

        def literal(session: str) -> str:
            page = json.loads(connection.call("read_event", ref=f"{session}#1-3", format="json"))
            return rng.choice(re.findall(r"\S{6,40}", " ".join(each["text"] for each in page["events"])) or ["none"])

        search("warm up", session=sessions[0])
        chosen = rng.sample(sessions, 200)
        for name, query in (("text", literal), ("question", lambda _: rng.choice(QUESTIONS))):
            rows.append(
                [f"one session, not seen before: {name}", *_spread([search(query(s), session=s) for s in chosen]), ""]
            )
        everything: dict[str, Callable[[], str]] = {
            "common words": lambda: rng.choice(WORDS),
            "a question": lambda: rng.choice(QUESTIONS),
            "a rare word": lambda: f"vwq{rng.randrange(len(sessions))}k",
            "the middle of a rare phrase": lambda: f"cket vwq{rng.randrange(len(sessions))}k nam",
            "the middle of a rare name": lambda: f"edger{rng.randrange(len(sessions))}Entr",
            "text that is nowhere": lambda: f"zzq{rng.randrange(99)}x",
        }
        for name, query in everything.items():
            ours = [search(query(), scope="all") for _ in range(20)]
            rows.append(
                [f"everything: {name}", *_spread(ours), f"{median(_ripgrep(home, query()) for _ in range(5)):,.0f}"]
            )
    table(["search over stdio", "median ms", "p95 ms", "ripgrep, median ms"], rows)


def _spread(times: list[float]) -> list[str]:
    return [f"{median(times):,.1f}", f"{quantiles(times, n=20, method='inclusive')[-1]:,.1f}"]


def _ripgrep(home: Home, query: str) -> float:
    """Counting is its quickest way through all the logs. Like ours, it ignores case."""
    command = ["rg", "--count", "--ignore-case", "--fixed-strings", query, home.path / ".claude" / "projects"]
    return milliseconds(lambda: home.start(*command, stdout=subprocess.DEVNULL).wait())


def million(logs: Logs) -> None:
    with scratch_home() as home:
        measure(home, build(logs, home))
