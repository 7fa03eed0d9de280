"""The program that a command really runs, behind `sudo`, `timeout`, `npx` and their like."""

import re

from msgspec import Struct

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_EXTENSION = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)
_PYTHON = re.compile(r"python[\d.]*|py")
# Each with those of its flags that take a value. How these run a program makes no difference to what it does.
_PLAIN = {
    "builtin": "",
    "command": "",
    "cross-env": "",
    "env": "-u -C",
    "exec": "",
    "gtimeout": "-k -s",
    "nice": "-n",
    "nohup": "",
    "setsid": "",
    "stdbuf": "",
    "sudo": "-u -g",
    "time": "-f -o",
    "timeout": "-k -s",
    "xargs": "-I -n -P -L -d -a",
    "xvfb-run": "",
}
_UV_FLAGS = "--with --python -p --package --project --directory --extra --group --env-file --from"
_DOCKER_FLAGS = "-e --env -w --workdir -u --user -v --volume"
# What these are told, such as a version or a package, can make a difference.
_LAUNCHERS = {
    "bun x": "",
    "bundle exec": "",
    "bunx": "",
    "conda run": "-n -p",
    "docker exec": _DOCKER_FLAGS,
    "hatch run": "",
    "npm exec": "-w --workspace",
    "npx": "-p --package -w --workspace",
    "pdm run": "",
    "pipenv run": "",
    "pipx run": "",
    "pnpm dlx": "",
    "pnpm exec": "",
    "poetry run": "",
    "uv run": _UV_FLAGS,
    "uvx": _UV_FLAGS,
    "yarn dlx": "",
    "yarn exec": "",
}
_IDLE_FLAGS = frozenset({"--", "-y", "--yes", "-q", "--quiet", "--no-install", "--no-sync", "--frozen", "-it", "-i"})
_UNTIL_DASHES = frozenset({"doppler", "dotenv", "dotenvx", "op", "infisical", "aws-vault", "mise", "kubectl"})
_REMOTE = frozenset({"docker", "kubectl"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd"})
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,3}c|-command|/c", re.IGNORECASE)


class Unwrapped(Struct):
    words: list[str]
    settings: list[str] = []
    folder: str = ""  # That a flag such as git's `-C` names.
    is_fed: bool = False  # `xargs` adds operands that the line does not show.
    is_remote: bool = False

    @property
    def script(self) -> str:
        """The command line that it hands to a shell, if it does."""
        if self.words[0] in _SHELLS:
            for at, word in enumerate(self.words[1:-1], 1):
                if _SCRIPT_FLAG.fullmatch(word):
                    return self.words[at + 1] if self.words[0].endswith("sh") else " ".join(self.words[at + 1 :])
        return ""


def unwrap(words: list[str]) -> Unwrapped:
    found = Unwrapped(list(words))
    while True:
        while len(found.words) > 1 and _ASSIGNMENT.match(found.words[0]):
            found.settings.append(found.words.pop(0))
        found.words[0] = program_name(found.words[0])
        if not _peel(found):
            break
    if found.words[0] == "cargo" and len(found.words) > 2 and found.words[1].startswith("+"):
        found.settings.append(found.words.pop(1))  # The toolchain.
    while found.words[0] == "git" and len(found.words) > 2 and found.words[1] in ("-C", "-c", "--no-pager"):
        flag = found.words.pop(1)
        value = "" if flag == "--no-pager" else found.words.pop(1)
        found.folder = value if flag == "-C" else found.folder
    return found


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2]
    bare = _EXTENSION.sub("", name)
    # Windows ignores case, and PowerShell's names are written Verb-Noun.
    return bare.lower() if bare != name or (name[:1].isupper() and "-" in name) else name


def _peel(found: Unwrapped) -> bool:
    """Take one wrapper off, if there is one with a command behind it."""
    words, program = found.words, found.words[0]
    launcher = program if program in _LAUNCHERS else " ".join(words[:2])
    if program in _PLAIN and words[:2] not in (["command", "-v"], ["command", "-V"]):
        start = _after_flags(words, 1, _PLAIN[program]) + program.endswith("timeout")
        told = words[1:start] if program == "env" else []
    elif launcher in _LAUNCHERS:
        first = launcher.count(" ") + 1
        start = _after_flags(words, first, _LAUNCHERS[launcher]) + (program == "docker")
        told = [word for word in words[first:start] if word not in _IDLE_FLAGS]
    elif _PYTHON.fullmatch(program) and words[1:2] == ["-m"]:
        start, told = 2, [program] * ("." in program)
    elif program in _UNTIL_DASHES and "--" in words and words[:2] != ["mise", "run"]:
        start = words.index("--") + 1
        told = words[: start - 1]
    else:
        return False
    if start >= len(words):
        return False
    found.words = words[start:]
    found.settings += [" ".join(told)] if told else []
    found.is_fed |= program == "xargs"
    found.is_remote |= program in _REMOTE
    return True


def _after_flags(words: list[str], at: int, valued: str) -> int:
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in valued.split() else 1
    return at
