"""Comments, tickets and pull requests that were sent, and must not be sent again."""

import re
from collections.abc import Iterable

from msgspec import Struct

from unabridged.events import Act
from unabridged.facts.actions import Action
from unabridged.facts.shell import Command

_THINGS = frozenset({"pr", "mr", "issue", "release", "repo", "gist"})
_DEEDS = frozenset({"create", "comment", "note", "review", "merge", "close", "reopen", "edit", "ready"})
_URL = re.compile(r'(?:^|"html_url": ?"|\{"url": ?"(?!https://api\.))(https?://[^\s"]+)', re.MULTILINE)
_REFUSED = re.compile(r"^(?:gh: |GraphQL: |HTTP [45]\d\d|.*\(HTTP [45]\d\d\)$)", re.MULTILINE)


class Post(Struct, frozen=True):
    action: Action
    target: str  # How it was sent, such as `gh pr comment 12`; empty for a tool other than the shell.
    text: str  # Its title, or else its body.
    url: str


def find_posts(actions: Iterable[Action]) -> list[Post]:
    posts = []
    for action in actions:
        if action.act is Act.POST:
            sent = [("", action.call.text)]
        elif "gh " in action.call.detail.command or "glab " in action.call.detail.command:
            sent = [(target, _message(command)) for command in action.commands if (target := _target(command))]
        else:
            continue
        if sent and action.succeeded and not _REFUSED.search(action.output):
            url = _URL.search(action.output) if len(sent) == 1 else None
            posts += [Post(action, target, text, url[1] if url else "") for target, text in sent]
    return posts


def _target(command: Command) -> str:
    words = command.words
    if command.program not in ("gh", "glab") or len(words) < 3 or "--help" in words:
        return ""
    if words[1] in _THINGS and words[2] in _DEEDS:
        return " ".join(words[:4] if words[3:] and not words[3].startswith("-") else words[:3])
    if words[1] == "api" and (_body_field(command) or command.option("-X", "--method") in ("POST", "PATCH", "PUT")):
        return next((word for word in command.operands if "/" in word), "gh api")
    return ""


def _message(command: Command) -> str:
    return command.option("--title", "-t") or command.option("--body", "-b", "--comment", "-m") or _body_field(command)


def _body_field(command: Command) -> str:
    return next((word.removeprefix("body=") for word in command.words if word.startswith("body=")), "")
