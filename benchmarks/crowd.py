"""Many clients at once over HTTP on loopback: errors, lost writes and the ceiling.

    python benchmarks/crowd.py [CLIENTS ...]

Each client is an agent loop. Every round it adds a turn, sends its list to `compact`, searches for what it has just
said, and reads the hit. Afterwards a new server must find every turn that was acknowledged.
"""

import json
import statistics
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from doors import Call, cost_in, http_connection, http_process, scratch_home, stdio_door
from timing import table

ROUNDS = 10


def converse(port: int, client: int) -> tuple[str, list[float]]:
    """The client's session, and how long each of its calls took."""
    waits, messages, session = [], [], None
    with http_connection(port) as connection:

        def call(tool: str, **arguments: object) -> dict:
            start = time.perf_counter()
            reply = connection.call(tool, format="json", **arguments)
            waits.append(time.perf_counter() - start)
            return json.loads(reply)

        for turn in range(ROUNDS):
            answer = " ".join(f"Checked shelf {client * turn + shelf} and found it in order." for shelf in range(80))
            messages += [{"role": "user", "content": mark(client, turn)}, {"role": "assistant", "content": answer}]
            reply = call("compact", session=session, messages=messages)
            session, messages = reply["session"], reply["messages"]
            hit = call("search", query=mark(client, turn), session=session)["hits"][0]
            call("read_event", ref=f"{hit['session']}#{hit['seq']}")
    return session, waits


def mark(client: int, turn: int) -> str:
    return f"Count crate c{client}-{turn}."


def lost_turns(call: Call, client: int, session: str) -> int:
    return sum(mark(client, turn) not in call("read_event", ref=f"{session}#{2 * turn + 1}") for turn in range(ROUNDS))


class Crowd(NamedTuple):
    clients: int
    calls_a_second: float
    calls_a_cpu_second: float  # Of the server's.
    median_ms: float
    p95_ms: float
    clients_with_an_error: int
    lost_writes: int


def measure(clients: int) -> Crowd:
    with scratch_home() as home:
        with http_process(home) as (port, pid), ThreadPoolExecutor(clients) as pool:
            converse(port, clients)  # Loads the vocabulary.
            runs = []
            cost = cost_in(pid, lambda: runs.extend(wait_for_all(pool, port, clients)))
        done = {client: run.result() for client, run in enumerate(runs) if not run.exception()}
        with stdio_door(home) as call:
            lost = sum(lost_turns(call, client, session) for client, (session, _) in done.items())
    waits = [1000 * seconds for _, each in done.values() for seconds in each]
    rates = (1000 * len(waits) / milliseconds for milliseconds in (cost.wall, cost.cpu))
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    return Crowd(clients, *rates, median, p95, clients - len(done), lost)


def wait_for_all(pool: ThreadPoolExecutor, port: int, clients: int) -> list[Future]:
    runs = [pool.submit(converse, port, client) for client in range(clients)]
    wait(runs)
    return runs


if __name__ == "__main__":
    crowds = [measure(int(count)) for count in sys.argv[1:] or (1, 10, 50, 200)]
    table([name.replace("_", " ") for name in Crowd._fields], [[f"{n:,.0f}" for n in each] for each in crowds])
