"""The real agent clients, as `.ci/e2e` installs them, each talking to a scripted model."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from support.scripted_model import ScriptedModel

TOOLS = Path(os.environ["E2E_TOOLS"])  # Read on import: each test then gets a clean environment.
PATIENCE = 240  # Seconds before a client counts as hung.


def tool(name):
    return str(TOOLS / "node_modules" / ".bin" / name)


def environment(**extra):
    """The test's clean environment, with no client on its PATH."""
    path = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS / "node" / "bin"), "/usr/bin", "/bin"])
    return {**os.environ, "PATH": path, **extra}


def run(*command, cwd=None, **variables):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


class Agent:
    """One conversation in `project`."""

    full = 0  # A context size at which this client compacts.

    def __init__(self, project):
        self.project = project
        self.model = ScriptedModel()
        self.session_id = None

    def turn(self, prompt, *steps):
        """Send a prompt, have the model take these steps, and return the requests that it received."""
        seen = len(self.model.requests)
        self.model.script.extend(steps)
        self.send(prompt)
        assert not self.model.script, "the client ended its turn early"
        return self.model.requests[seen:]

    def close(self):
        self.model.shutdown()
        self.model.server_close()


class ClaudeCode(Agent):
    name = "claude-code"
    full = 990_000
    process = None

    @staticmethod
    def configure(home):
        (home / ".claude").mkdir()
        (home / ".claude" / "settings.json").write_text('{"permissions": {"allow": ["Bash", "mcp__unabridged"]}}\n')

    def start(self):
        variables = {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "scripted", "MCP_TIMEOUT": "120000"}
        variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        return subprocess.Popen(
            [tool("claude"), "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"],
            cwd=self.project,
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def send(self, prompt):
        self.process = self.process or self.start()
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        try:
            result = next(line for line in map(json.loads, self.process.stdout) if line["type"] == "result")
        finally:
            watchdog.cancel()
        assert not result["is_error"], result
        self.session_id = result["session_id"]

    def close(self):
        if self.process:
            self.process.communicate(timeout=PATIENCE)
            self.process = None
        super().close()


class Codex(Agent):
    name = "codex"
    full = 90_000

    @staticmethod
    def configure(home):
        (home / ".codex").mkdir()
        (home / ".codex" / "config.toml").write_text(
            'model = "scripted"\nmodel_provider = "scripted"\nmodel_auto_compact_token_limit = 50000\n'
            'sandbox_mode = "danger-full-access"\ncheck_for_update_on_startup = false\n\n'
            "[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n"
        )

    def send(self, prompt):
        provider = f'{{name="scripted", base_url="{self.model.url}/v1", wire_api="responses"}}'
        # A person trusts hooks once, with /hooks. A test has no screen for that.
        options = ["--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        resume = ["resume", self.session_id] if self.session_id else []
        command = [tool("codex"), "exec", *options, "-c", f"model_providers.scripted={provider}", *resume, prompt]
        self.session_id = json.loads(run(*command, cwd=self.project).splitlines()[0])["thread_id"]


class Gemini(Agent):
    name = "gemini"
    full = 900_000

    @staticmethod
    def configure(home):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini" / "settings.json").write_text(json.dumps(settings, indent=2))

    def send(self, prompt):
        variables = {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "scripted"}
        resume = ["--resume", self.session_id] if self.session_id else []
        command = [tool("gemini"), "--model", "gemini-2.5-flash", "--yolo", "--output-format", "json", *resume]
        output = run(*command, "--prompt", prompt, cwd=self.project, GEMINI_CLI_TRUST_WORKSPACE="true", **variables)
        self.session_id = json.loads(output)["session_id"]
