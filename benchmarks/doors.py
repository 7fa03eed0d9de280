"""The ways into the installed product, each in a scratch HOME and with no client library in the timing."""

import asyncio
import http.client
import json
import os
import re
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

# Calls a tool by name, and gives the reply's text.
Call = Callable[..., str]

TOKEN = "a-token-for-benchmarks"
_SYSTEM_VARIABLE = re.compile(r"SYSTEMROOT|COMSPEC|PATHEXT|TEMP|WINE\w+")  # What Windows, or Wine, cannot do without.
_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class Finished(NamedTuple):
    output: str
    wall: float
    cpu: float


class Cost(NamedTuple):
    """In milliseconds. On a busy machine, only the CPU time means much."""

    cpu: float
    wall: float


def cpu_seconds(pid: int) -> float:
    """Of all the threads of a running process. The clock's id is made as Linux's `clock_getcpuclockid` makes it."""
    return time.clock_gettime(~pid << 3 | 2)


def cost_in(pid: int, work: Callable[[], object]) -> Cost:
    """What `work` costs that process."""
    cpu, start = cpu_seconds(pid), time.perf_counter()
    work()
    return Cost(1000 * (cpu_seconds(pid) - cpu), 1000 * (time.perf_counter() - start))


def clean_environment(home: Path) -> dict[str, str]:
    """All that the product needs, with its archive and every folder of the user's inside `home`."""
    variables = {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "HOME": home,
        "LANG": "C.UTF-8",
        "UNABRIDGED_ARCHIVE": home / "archive.db",
    }
    if os.name == "nt":
        variables |= {name: value for name, value in os.environ.items() if _SYSTEM_VARIABLE.fullmatch(name)}
        roaming, local = home / "AppData" / "Roaming", home / "AppData" / "Local"
        variables |= {"USERPROFILE": home, "APPDATA": roaming, "LOCALAPPDATA": local}
        # Without these, platformdirs asks the system, which names the real user's folders.
        variables |= {"WIN_PD_OVERRIDE_APPDATA": roaming, "WIN_PD_OVERRIDE_LOCAL_APPDATA": local}
    return {name: str(value) for name, value in variables.items()}


class Home:
    """A scratch HOME with a clean environment and an archive of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive = path / "archive.db"
        self.env = clean_environment(path) | {"UNABRIDGED_TOKEN": TOKEN}

    def start(self, *command: object, **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(list(map(str, command)), env=self.env, cwd=self.path, **options)

    def run(self, *command: object, stdin: str = "") -> Finished:
        before, start = sum(os.times()[2:4]), time.perf_counter()
        process = self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate(stdin.encode())
        if process.returncode:
            raise SystemExit(f"{command[:2]} failed: {errors.decode()[-500:]}")
        return Finished(output.decode(errors="replace"), time.perf_counter() - start, sum(os.times()[2:4]) - before)

    def cost(self, *command: object, stdin: str = "") -> Cost:
        done = self.run(*command, stdin=stdin)
        return Cost(1000 * done.cpu, 1000 * done.wall)

    def archive_logs(self, *paths: Path) -> list[dict[str, Any]]:
        return json.loads(self.run("unabridged", "import", *paths, "--json").output)["sessions"]


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder).resolve())


class Connection:
    """Bare JSON-RPC. `exchange` sends one request and gives its reply."""

    def __init__(self, exchange: Callable[[bytes], bytes], pid: int = 0) -> None:
        self.exchange, self.pid = exchange, pid

    def request(self, method: str, **params: Any) -> dict[str, Any]:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = json.loads(self.exchange(json.dumps(message).encode()))
        if "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(f"{method} failed: {reply}")
        return reply["result"]

    def call(self, tool: str, **arguments: Any) -> str:
        return self.request("tools/call", name=tool, arguments=arguments)["content"][0]["text"]

    def cost(self, tool: str, **arguments: Any) -> Cost:
        return cost_in(self.pid, lambda: self.call(tool, **arguments))

    def megabytes(self) -> float:
        """The server's resident memory."""
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


@contextmanager
def stdio_connection(home: Home, *command: object, client: str = "benchmark") -> Iterator[Connection]:
    with home.start(*command or ("unabridged", "serve"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def exchange(request: bytes) -> bytes:
            server.stdin.write(request + b"\n")
            server.stdin.flush()
            return server.stdout.readline()

        connection = Connection(exchange, server.pid)
        connection.request("initialize", **_HELLO | {"clientInfo": {"name": client, "version": "1"}})
        server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        yield connection


@contextmanager
def http_process(home: Home) -> Iterator[tuple[int, int]]:
    """Gives the port, on loopback, and the server's process id."""
    with home.start("unabridged", "serve", "--http", "--port", "0", stderr=subprocess.PIPE) as server:
        try:
            yield int(re.search(rb":(\d+)/mcp", server.stderr.readline())[1]), server.pid
        finally:
            server.terminate()


@contextmanager
def http_connection(port: int) -> Iterator[Connection]:
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json", "Accept": "application/json"}
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as link:

        def exchange(request: bytes) -> bytes:
            link.request("POST", "/mcp", request, headers)
            return link.getresponse().read()

        connection = Connection(exchange)
        connection.request("initialize", **_HELLO)
        yield connection


@contextmanager
def stdio_door(home: Home) -> Iterator[Call]:
    with stdio_connection(home) as connection:
        yield connection.call


@contextmanager
def python_door(home: Home) -> Iterator[Call]:
    from unittest.mock import patch

    from unabridged.library import Library

    with patch.dict(os.environ, home.env, clear=True), asyncio.Runner() as runner:
        library = Library()
        try:
            yield lambda tool, **arguments: runner.run(getattr(library, tool)(**arguments)).render()
        finally:
            runner.run(library.archive.close())


@contextmanager
def command_door(home: Home) -> Iterator[Call]:
    def call(tool: str, **arguments: Any) -> str:
        operand = arguments.pop(next(name for name in ("query", "ref", "session") if name in arguments))
        options = [f"--{name}" if value is True else f"--{name}={value}" for name, value in arguments.items()]
        return home.run("unabridged", tool.removesuffix("_event"), *options, "--", operand).output

    yield call


# A client over HTTP reaches no log, so crowd.py times that door.
DOORS = {"Python": python_door, "stdio": stdio_door, "command": command_door}
