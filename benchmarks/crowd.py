"""Many clients at once over HTTP on loopback: errors, lost writes and the ceiling.

    python benchmarks/crowd.py [CLIENTS ...]

Each client is an agent loop. Every round it adds a turn, sends its list to `compact`, searches for what it has just
said, and reads the hit. Afterwards a new server must find every turn that was acknowledged.
"""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from doors import Call, http_connection, http_server, scratch_home, stdio_door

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


def measure(clients: int) -> str:
    with scratch_home() as home:
        with http_server(home) as port, ThreadPoolExecutor(clients) as pool:
            converse(port, clients)  # Loads the vocabulary.
            start = time.perf_counter()
            runs = [pool.submit(converse, port, client) for client in range(clients)]
            done = {client: run.result() for client, run in enumerate(runs) if not run.exception()}
            seconds = time.perf_counter() - start
        with stdio_door(home) as call:
            lost = sum(lost_turns(call, client, session) for client, (session, _) in done.items())
    waits = [1000 * wait for _, each in done.values() for wait in each]
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    return f"| {clients} | {len(waits) / seconds:.0f} | {median:.0f} | {p95:.0f} | {clients - len(done)} | {lost} |"


if __name__ == "__main__":
    print(
        "| clients | calls a second | median ms | p95 ms | clients with an error | lost writes |\n" + "|---" * 6 + "|"
    )
    for count in sys.argv[1:] or (1, 10, 50, 200):
        print(measure(int(count)), flush=True)
