"""Times every operation through every door, beside the peers, each in a scratch HOME.

    pip install embers-memory     # and put ripgrep on the PATH
    python benchmarks/speed.py FOLDER [import] [start] [cards] [doors] [million]

FOLDER holds Claude Code logs. With no part named, all are run; `million` needs 8 GB of disk and some minutes.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import anyio

from doors import DOORS, Home, scratch_home, stdio_connection
from inputs import Logs, add_turn
from million import million
from timing import milliseconds, table
from unabridged.archive.store.sessions import get_session
from unabridged.library import Library
from unabridged.logs.parser import Parser
from unabridged.settings import Settings
from unabridged.text.screen import screen_text
from unabridged.text.tokens import count_total

BARE_SERVER = (sys.executable, Path(__file__).with_name("bare_server.py"))
SIZES = {"small": 20_000, "large": 200_000, "ten times": 2_000_000}  # Tokens.
MB = 1 << 20


def importing(logs: Logs) -> None:
    commands = {
        "unabridged": lambda home, folder: ("unabridged", "import", folder),
        "embers": lambda home, folder: ("embers", "--db", home.archive, "ingest", folder),
    }
    rows = []
    for wanted in (66 * MB, 330 * MB):
        with scratch_home() as source:
            size = sum(path.stat().st_size for path in logs.fill(source, wanted))
            runs = {name: [] for name in commands}
            for name in list(commands) * 5:
                with scratch_home() as home:
                    done = home.run(*commands[name](home, source.path / ".claude" / "projects"))
                    runs[name].append(
                        (done.cpu, done.wall, sum(p.stat().st_size for p in home.path.glob("archive.db*")))
                    )
        for name, each in runs.items():
            cpu, wall, disk = map(median, zip(*each, strict=True))
            rows.append(
                [f"{size / MB:.0f} MB", name, f"{size / MB / cpu:.0f}", f"{size / MB / wall:.0f}", f"{disk / size:.3f}"]
            )
    table(["logs", "importer", "MB a CPU second", "MB a second", "archive over logs"], rows)
    against_json(logs.folder)


def against_json(folder: Path) -> None:
    """An import's CPU time, start-up aside, over that of a `json.loads` loop."""
    ratios = []
    for _ in range(9):
        with scratch_home() as home:
            empty = home.path / "empty"
            empty.mkdir()
            idle, busy = (home.run("unabridged", "import", each).cpu for each in (empty, folder))
            size = home.archive.stat().st_size
        start = time.process_time()
        for path in folder.rglob("*.jsonl"):
            for line in path.open("rb"):
                with suppress(ValueError):
                    json.loads(line)
        ratios.append((busy - idle) / (time.process_time() - start))
    share = size / sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
    print(f"The folder itself: {median(ratios):.1f} times a json.loads loop; the archive is {share:.3f} of it\n")


def starting(logs: Logs) -> None:
    def spawn(home: Home, command: tuple) -> tuple[float, float]:
        start = time.perf_counter()
        with stdio_connection(home, *command) as connection:
            connection.request("tools/list")
            seconds = time.perf_counter() - start
            connection.call("echo", text="hi") if command else connection.call("search", query="error", scope="all")
            status = Path(f"/proc/{connection.pid}/status").read_text()
        return seconds, int(status.split("VmRSS:")[1].split()[0]) / 1024

    with scratch_home() as home:
        home.archive_logs(*logs.fill(home, 66 * MB))
        runs = [[spawn(home, command) for command in (BARE_SERVER, ())] for _ in range(9)]
    rows = [
        [name, f"{median(s for s, _ in each):.2f}", f"{median(mb for _, mb in each):.0f}"]
        for name, each in zip(("bare mcp", "unabridged"), zip(*runs, strict=True), strict=True)
    ]
    table(["server", "spawn to tools/list, s", "MB after one call"], rows)


def session_of(logs: Logs, tokens: int, skip: int = 0) -> bytes:
    """A log that has about this many tokens on screen."""
    size = tokens * 20
    for _ in range(4):
        data = logs.joined(size, skip)
        entries = Parser(Path("log")).feed(data, last=True).entries
        size = int(size * tokens / max(tokens // 4, count_total(screen_text(entry.event.text) for entry in entries)))
    return data


def cards(logs: Logs) -> None:
    """The server has made one small card, and has seen only the first record of the log."""
    rows = []
    for name, tokens in SIZES.items():
        runs = []
        for skip in (0, 3, 6, 9, 12):
            with scratch_home() as home, stdio_connection(home) as connection:
                log = logs.place(home, session_of(logs, tokens, skip))
                whole = log.read_bytes()
                log.write_bytes(whole[: whole.find(b"\n", whole.find(b'"role"')) + 1])
                session = home.archive_logs(log)[0]["id"]
                connection.call("compact", note="Warm up with `--some-flag` in src/app.py.")
                log.write_bytes(whole)

                def card(session: str = session, call: Callable = connection.call) -> dict:
                    return json.loads(call("compact", session=session, format="json"))

                first = milliseconds(card)
                following = median(add_turn(log, f"Go on, {n}.") or milliseconds(card) for n in range(5))
                runs.append((card()["tokens_before"], first, following))
        rows.append([name, *(f"{median(column):,.0f}" for column in zip(*runs, strict=True))])
    table(["session", "tokens", "first card, import included, ms", "next card, ms"], rows)


def operations(session: str) -> dict[str, tuple[str, dict]]:
    return {
        "search, text": ("search", {"query": "func Test", "session": session}),
        "search, question": ("search", {"query": "what did the user say about the tests?", "session": session}),
        "read_event": ("read_event", {"ref": f"{session}#9"}),
        "compact": ("compact", {"session": session}),
        "prune": ("compact", {"session": session, "mode": "prune"}),
        "toc": ("toc", {"session": session}),
        "probe": ("probe", {"session": session}),
        "questions": ("questions", {"session": session}),
    }


def through_doors(logs: Logs) -> None:
    """Each cell is the first call of a new server, then the median of the next three."""
    with scratch_home() as home, stdio_connection(home, *BARE_SERVER) as bare:
        print(
            f"A bare SDK call: {median(milliseconds(lambda: bare.call('echo', text='hi')) for _ in range(500)):.2f} ms"
        )
    for name, tokens in SIZES.items():
        with scratch_home() as home:
            log = logs.place(home, session_of(logs, tokens))
            session = home.archive_logs(log)[0]["id"]
            home.run("unabridged", "compact", session)
            rows = [
                [label, *(_cold_and_warm(door, home, tool, arguments) for door in DOORS.values())]
                for label, (tool, arguments) in operations(session).items()
            ]
            table([f"{name}, ms", *DOORS], rows)
            print(f"Catch-up when nothing changed: {anyio.run(_catch_up, home, session):.3f} ms")
            print("Hook: {:.0f} ms to archive a turn, {:.0f} ms with a card\n".format(*_hook(home, log)), flush=True)


def _cold_and_warm(door: Callable, home: Home, tool: str, arguments: dict) -> str:
    with door(home) as call:
        cold, *warm = (milliseconds(lambda: call(tool, **arguments)) for _ in range(4))
    return f"{cold:,.0f} / {median(warm):,.1f}"


async def _catch_up(home: Home, handle: str) -> float:
    async with Library(Settings(archive=home.archive, log_folders=(home.path,))) as library:
        session = await get_session(await library.archive.reading(), handle)
        for _ in range(2):
            start = time.perf_counter()
            for _ in range(1000):
                await library.follower.follow_session(session, None)
    return time.perf_counter() - start


def _hook(home: Home, log: Path) -> tuple[float, float]:
    def hook(name: str) -> float:
        event = {"hook_event_name": name, "session_id": log.stem, "transcript_path": str(log)}
        done = home.run("unabridged", "hook", "codex", stdin=json.dumps(event))
        assert ("unabridged card" in done.output) == (name == "SessionStart")
        return 1000 * done.wall

    runs = [add_turn(log, "Go on.") or (hook("PreCompact"), hook("SessionStart")) for _ in range(5)]
    return tuple(map(median, zip(*runs, strict=True)))


PARTS = {"import": importing, "start": starting, "cards": cards, "doors": through_doors, "million": million}

if __name__ == "__main__":
    found = Logs(Path(sys.argv[1]))
    for part in sys.argv[2:] or PARTS:
        PARTS[part](found)
