"""Comments, tickets and pull requests that were sent, and must not be sent again."""

import re
from collections.abc import Iterable

from unabridged.events import Act
from unabridged.facts.actions import Action
from unabridged.facts.endings import CommandEnding
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Post

_THINGS = frozenset({"pr", "mr", "issue", "release", "repo", "gist"})
_DEEDS = frozenset({"create", "comment", "note", "review", "merge", "close", "reopen", "edit", "ready"})
_URL = re.compile(r'(?:^|"html_url": ?"|\{"url": ?"(?!https://api\.))(https?://[^\s"]+)', re.MULTILINE)
_REFUSED = re.compile(
    r"^(?:gh: |GraphQL: |HTTP [45]\d\d|.*\(HTTP [45]\d\d\)$|X |unknown (?:flag|command)|could not |failed to |error"
    r"|aborted: |must (?:provide|be)|a pull request for .* already exists|pull request create failed|To get started)",
    re.MULTILINE,
)
_TOOL_REFUSED = re.compile(r"""(?i)\s*(?:error\b|failed\b|\{\s*"(?:errors?"|(?:ok|success)": ?false))""")


def find_posts(actions: Iterable[Action]) -> list[Post]:
    posts = []
    for action in actions:
        if action.act is Act.POST and action.succeeded and not _TOOL_REFUSED.match(action.output):
            url = _URL.search(action.output)
            posts.append(Post(action, "", action.call.text, url[1] if url else ""))
        elif "gh" in action.call.detail.command or "glab" in action.call.detail.command:
            posts += _sent_by_shell(action)
    return posts


def _sent_by_shell(action: Action) -> list[Post]:
    tried = [(command, ending, target) for command, ending in action.ended() if (target := _target(command))]
    # Most print the address of what they made, which shows that they worked whatever the exit code hides.
    urls = _URL.findall(action.output) if tried else []
    talkers = [each for each in action.commands if each.program in ("gh", "glab") and not each.is_captured]
    are_theirs = len(urls) == len(tried) == len(talkers)
    is_clean = action.finished and not _REFUSED.search(action.output)
    posts = []
    for number, (command, ending, target) in enumerate(tried):
        is_proven = ending is CommandEnding.WORKED and action.exit_code is not None
        is_heard = ending is CommandEnding.RAN and action.succeeded and not command.is_captured and not command.outputs
        if is_proven or (
            is_clean
            and ending is not CommandEnding.FAILED
            and (ending is CommandEnding.WORKED or is_heard or are_theirs)
        ):
            posts.append(Post(action, target, _message(command), urls[number] if are_theirs else ""))
    return posts


def _target(command: Command) -> str:
    words = command.words
    if (
        command.program not in ("gh", "glab")
        or len(words) < 3
        or command.effect is Effect.READS
        or command.has("--help", "--dry-run", "--web")
    ):
        return ""
    if words[1] in _THINGS and words[2] in _DEEDS:
        named = words[:4] if words[3:] and not words[3].startswith("-") else words[:3]
        return " ".join([*named, *["--auto"] * command.has("--auto")])  # That only asks for a merge later on.
    if words[1] == "api" and (_body_field(command) or command.option("-X", "--method") in ("POST", "PATCH", "PUT")):
        return next((word for word in command.operands if "/" in word), "gh api")
    return ""


def _message(command: Command) -> str:
    body = "" if command.words[2] == "merge" else command.option("--body", "-b", "--comment", "-m")
    return command.option("--title", "-t") or body or _body_field(command) or command.stdin.strip()


def _body_field(command: Command) -> str:
    return next((word.removeprefix("body=") for word in command.words if word.startswith("body=")), "")
