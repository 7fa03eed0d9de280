"""How soon the page shows a session of 50,000 events, and how soon its filter answers a key.

python benchmarks/page.py    (needs Linux, `pip install playwright`, and chromium on the PATH)
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from timing import milliseconds, table

EVENTS = 50_000
STEPS_A_TURN = 12
TYPED = "needle 4321"
_CPU_FIELDS = slice(11, 15)  # In /proc: a process's own time, and that of its children that have ended.
_SETTLED = "main[aria-busy=false]"
# Lasts from the key to the frame after its rows are drawn.
_KEY = """async text => {
    const words = document.getElementById("words");
    words.value = text;
    words.dispatchEvent(new Event("input"));
    do await new Promise(requestAnimationFrame); while (document.querySelector("main").ariaBusy === "true");
}"""


def messages() -> Iterator[dict]:
    """An invented session, with about 500 characters of text an event."""
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)]
    for step in range(EVENTS):
        if step % STEPS_A_TURN == 0:
            yield {"role": "user", "content": " ".join(rng.choices(words, k=20))}
        call = {"type": "tool_use", "id": f"t{step}", "name": "Bash", "input": {"command": f"cat {rng.choice(words)}"}}
        yield {"role": "assistant", "content": [call], "usage": {"input_tokens": 20_000 + 5 * step}}
        output = " ".join([*rng.choices(words, k=140), f"needle {step}"])
        yield {"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"t{step}", "content": output}]}


def write_log(path: Path) -> Path:
    with path.open("w") as file:
        for number, message in zip(range(EVENTS), messages(), strict=False):
            record = {"type": message["role"], "sessionId": "s", "uuid": f"u{number}", "cwd": "/shop"}
            print(json.dumps(record | {"message": message}), file=file)
    return path


def cpu_seconds() -> float:
    """Of the server and the browser, which descend from this process. Load moves it less than the clock."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    ours = [os.getpid()]
    for parent in ours:
        ours += [pid for pid, fields in stats.items() if int(fields[1]) == parent]
    return sum(int(ticks) for pid in ours[1:] for ticks in stats[pid][_CPU_FIELDS]) / os.sysconf("SC_CLK_TCK")


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    before = cpu_seconds()
    return milliseconds(work) / 1000, cpu_seconds() - before


def measure(page: Page, name: str, url: str) -> list[str]:
    page.goto("about:blank")
    events = cost(lambda: (page.goto(url, wait_until="commit"), page.wait_for_selector(_SETTLED)))
    rest = cost(lambda: page.wait_for_selector("#context"))
    keys = [cost(partial(page.evaluate, _KEY, TYPED[:length])) for length in range(1, len(TYPED) + 1)]
    assert page.locator(".event").count() == 1
    clocks, cpus = zip(*keys, strict=True)
    costs = events, rest, (median(clocks), median(cpus)), (max(clocks), max(cpus))
    return [name, *(f"{clock:.2f} ({cpu:.2f})" for clock, cpu in costs)]


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        env = {"HOME": home, "UNABRIDGED_ARCHIVE": f"{home}/archive.db"}
        view = [shutil.which("unabridged"), "view", "--no-open", "--json"]
        saved = json.loads(subprocess.check_output([*view, write_log(Path(home, "s.jsonl"))], env=env))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(0)
        with subprocess.Popen(view, stdout=subprocess.PIPE, env=env) as server:
            try:
                page.goto(url := json.loads(server.stdout.readline())["url"])
                page.wait_for_selector(_SETTLED)
                url = url.partition("#")[0] + f"sessions/{saved['session']}"
                rows = [measure(page, "served, first time", url), measure(page, "served, again", url)]
            finally:
                server.terminate()
        rows.append(measure(page, "file", Path(saved["path"]).as_uri()))
    print(f"Load average: {os.getloadavg()[0]:.0f}\n")
    table(["seconds (CPU)", "events shown", "then plot and chapters", "a key, median", "a key, slowest"], rows)


if __name__ == "__main__":
    main()
