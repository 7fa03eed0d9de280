"""The makers' own checkers: the Inspector, the conformance suite and the bundle tool."""

import json
import re
import threading
import zipfile
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from support.agents import TOOLS, environment, run, tool
from support.doors import EXAMPLE, ROOT, command, http_server
from unabridged import __version__

TOKEN = "a-token-for-the-tests"
SCENARIOS = "server-initialize ping completion-complete tools-list resources-list prompts-list dns-rebinding-protection"


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_follows_a_pointer_on_a_card_to_the_exact_text(monkeypatch, era):
    def inspect(method, *options):
        config = ["--config", ROOT / "mcp.json", "--server", "unabridged", "--protocol-era", era]
        return json.loads(run(tool("mcp-inspector"), "--cli", *config, "--method", method, *options))

    def call(name, argument):
        return inspect("tools/call", "--tool-name", name, "--tool-arg", argument)["content"][0]["text"]

    monkeypatch.delenv("UNABRIDGED_ARCHIVE")  # The Inspector passes on little more than HOME.
    session = json.loads(command("import", EXAMPLE, "--json").stdout)["sessions"][0]["id"]
    assert len(inspect("tools/list", "--strict")["tools"]) == 6
    seq, quote = re.search(
        r'^#(\d+) user[^"]*"([^"…\\]+)', call("compact", f"session={session}"), re.MULTILINE
    ).groups()
    assert quote in " ".join(call("read_event", f"ref={session}#{seq}").split())  # A quote is one line.
    chapter = inspect("resources/read", "--uri", f"unabridged://{session}/chapters/1")
    assert chapter["contents"][0]["text"].startswith(f"{session}#1 user")


class WithToken(BaseHTTPRequestHandler):
    """The suite cannot send a token, so this adds one and changes nothing else."""

    def do_POST(self):
        server = HTTPConnection(self.server.behind)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.request(self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {TOKEN}"})
        reply = server.getresponse()
        data = reply.read()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.getheader("Content-Type", "text/plain"))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def test_the_conformance_suite_passes_where_it_needs_no_fixture(monkeypatch):
    monkeypatch.setenv("UNABRIDGED_TOKEN", TOKEN)
    with http_server() as url, ThreadingHTTPServer(("127.0.0.1", 0), WithToken) as proxy:
        proxy.behind = urlsplit(url).netloc
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for scenario in SCENARIOS.split():
            front = f"http://127.0.0.1:{proxy.server_port}/mcp"
            assert re.search(
                r"Passed: ([1-9])/\1, 0 failed",
                run(tool("conformance"), "server", "--url", front, "--scenario", scenario),
            )
        proxy.shutdown()


def test_the_desktop_bundle_is_valid_and_packs(home):
    manifest = ROOT / "server" / "mcpb" / "manifest.json"
    assert json.loads(manifest.read_bytes())["version"] == __version__
    run("bash", manifest.with_name("pack"), home / "a.mcpb", PATH=f"{TOOLS}/node_modules/.bin:{environment()['PATH']}")
    with zipfile.ZipFile(home / "a.mcpb") as bundle:
        bundle.extractall(home / "bundle")
    assert "passes" in run(tool("mcpb"), "validate", home / "bundle" / "manifest.json")
    assert (home / "bundle" / "server" / "unabridged" / "text" / "o200k_base.msgpack.zst").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_outside_the_checkout_and_compacts_with_no_network(home, source):
    wheels = TOOLS / "wheels"
    run("python", "-m", "venv", home / "venv")
    run("git", "config", "--global", "safe.directory", "*")
    wanted = f"git+{ROOT.as_uri()}" if source == "git" else wheels / f"unabridged-{__version__}-py3-none-any.whl"
    run(home / "venv/bin/pip", "install", "-q", "--no-compile", "--no-index", "--find-links", wheels, wanted)
    assert run(home / "venv/bin/unabridged", "compact", EXAMPLE).startswith("# unabridged card")
