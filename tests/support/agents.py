"""Runs the real hosts, as `.ci/e2e` installs them. Each has an `Agent` of its own in its file under e2e/."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from support.doors import command
from support.scripted_model import ScriptedModel

TOOLS = Path(os.environ["E2E_TOOLS"])  # Read on import: each test then gets a clean environment.
PATIENCE = 240  # Seconds before a client counts as hung.


def tool(name):
    return str(TOOLS / "node_modules" / ".bin" / name)


def environment(**extra):
    """The test's clean environment, with no client on its PATH."""
    path = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS / "node" / "bin"), "/usr/bin", "/bin"])
    temporary = Path.home() / "tmp"
    temporary.mkdir(exist_ok=True)
    return {**os.environ, "PATH": path, "TMPDIR": str(temporary), **extra}


def run(*words, cwd=None, **variables):
    done = subprocess.run(
        words,
        cwd=cwd,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, f"{words} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


class JsonLines:
    """A host that stays running, and speaks JSON a line at a time."""

    def __init__(self, *words, cwd, **variables):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(words, cwd=cwd, env=environment(**variables), text=True, **pipes)

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def until(self, is_wanted):
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        try:
            found = next(filter(is_wanted, map(json.loads, self.process.stdout)), None)
        finally:
            watchdog.cancel()
        assert found, "the host ended, or hung"
        return found

    def close(self):
        self.process.communicate(timeout=PATIENCE)


class Agent:
    """One conversation in `project`, with a scripted model."""

    name = ""  # As `install` takes it.
    full = 0  # A context size at which this host compacts.

    def __init__(self, project):
        self.project = project
        self.model = ScriptedModel()
        self.session_id = None

    @staticmethod
    def configure(home):
        """Point the host at the scripted model. It grants no permission."""

    @classmethod
    def install(cls, *options):
        command("install", cls.name, *options)

    def send(self, prompt):
        """Give the host a prompt, and wait for the end of its turn."""
        raise NotImplementedError

    def compact(self):
        """Have the host compact now, or at the latest before its next request."""
        self.turn("/compact")

    def turn(self, prompt, *steps):
        """Send a prompt, have the model take these steps, and return the requests that it received."""
        seen = len(self.model.requests)
        self.model.script.extend(steps)
        self.send(prompt)
        assert not self.model.script, "the host ended its turn early"
        return self.model.requests[seen:]

    def close(self):
        self.model.shutdown()
        self.model.server_close()
