"""Git's own words. An exit code is often another command's, so what git printed comes first."""

import re

from msgspec import Struct

from unabridged.facts.actions import Action
from unabridged.facts.endings import CommandEnding
from unabridged.facts.shell import Command, Effect, positionals

COMMITTING = frozenset({"git commit", "git merge", "git cherry-pick", "git revert", "git rebase", "git am"})
_COMMITTED = re.compile(r"^\[(detached HEAD|\S+)(?: \([^)\n]+\))? ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
_FILE_COUNT = re.compile(r"^ ?(\d+) files? changed", re.MULTILINE)
_MODE = re.compile(r"^ (?:create|delete) mode \d+ (.+)", re.MULTILINE)
_PUSHED = re.compile(
    r"^ *((?:[+*] )?(?:[0-9a-f]{7,}\.{2,3}([0-9a-f]{7,})|\[new (?:branch|tag|reference)\]) +(\S+) -> (\S+))", re.M
)
_TRANSFER = re.compile(r"^(To|From) \S", re.MULTILINE)
_REFUSED = re.compile(
    r"^(?:fatal:|error:|nothing (?:added )?to commit|no changes added|Aborting|husky - .*(?:failed|exited)| ?! \[)",
    re.M,
)
_BRANCH = re.compile(
    r"^(?:On branch |(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch) ')([^\s']+)"
    r"|^(HEAD detached |You are in 'detached HEAD)",
    re.MULTILINE,
)
_SHORT_STATUS = re.compile(r"^## (?:No commits yet on )?([^\s.]+(?:\.[^\s.]+)*)(?:\.\.\.\S+.*)?$", re.MULTILINE)
_CURRENT_IN_LIST = re.compile(r"^\* ([\w./-]+)", re.MULTILINE)
_COMMIT_OPTIONS = frozenset(
    {"-m", "--message", "-F", "--file", "-C", "-c", "--author", "--date", "--fixup", "--squash", "--trailer", "-t"}
)
_MESSAGE_FLAG = re.compile(r"-[a-z]{0,4}m|--message")
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--orphan")


class MadeCommit(Struct, frozen=True):
    """A commit, as far as its making shows it."""

    sha: str
    subject: str
    branch: str
    files: int | None = None  # How many it changed.
    listed: tuple[str, ...] = ()  # Those that it created or deleted, from the repository's root.


class PushedRef(Struct, frozen=True):
    """One ref that a push moved."""

    line: str
    source: str  # The local branch or tag. HEAD stands for the current branch.
    tip: str = ""


def commits_made(action: Action) -> dict[int, list[MadeCommit]]:
    """By the place of the command that made them."""
    commands = {
        at: command
        for at, command in enumerate(action.commands)
        if command.verb in COMMITTING
        and command.effect is not Effect.READS
        and action.endings[at] is not CommandEnding.SKIPPED
    }
    made: dict[int, list[MadeCommit]] = {}
    loud = [at for at, command in commands.items() if not command.has("-q", "--quiet") and not command.is_captured]
    for shown in shown_commits(action.output) if loud else ():
        by_subject = [at for at in loud if at not in made and subject_of(commands[at])[:40] == shown.subject[:40]]
        free = [at for at in loud if at not in made and commands[at].verb not in ("git merge", "git rebase")]
        made.setdefault((by_subject or free or loud[-1:])[0], []).append(shown)
    for at, command in commands.items():
        if at not in made and command.verb == "git commit" and (quiet := _quiet_commit(action, at)):
            made[at] = [quiet]
    return made


def shown_commits(output: str) -> list[MadeCommit]:
    heads = list(_COMMITTED.finditer(output))
    found = []
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(output)], strict=False):
        count = _FILE_COUNT.search(output, head.end(), end)
        listed = tuple(_MODE.findall(output, head.end(), end))
        branch = "" if head[1] == "detached HEAD" else head[1]
        found.append(MadeCommit(head[2], head[3].strip(), branch, int(count[1]) if count else None, listed))
    return found


def _quiet_commit(action: Action, at: int) -> MadeCommit | None:
    command = action.commands[at]
    subject = subject_of(command)
    logs = any(each.verb in ("git log", "git show") for each in action.commands[at + 1 :])
    pattern = rf"^([0-9a-f]{{7,40}}) (?:\(.*?\) )?{re.escape(subject)}$"
    logged = re.search(pattern, action.output, re.MULTILINE) if logs and subject else None
    # A filter such as `tail` may have cut git's first line, and left the rest.
    is_last = bool(command.filters) and len(action.commands) - at == len(command.filters) + 1
    counted = is_last and (_FILE_COUNT.search(action.output) or _MODE.search(action.output))
    if worked(action, at) or ((logged or counted) and action.finished and not _REFUSED.search(action.output)):
        return MadeCommit(logged[1] if logged else "", subject, "")
    return None


def worked(action: Action, at: int) -> bool:
    return action.endings[at] is CommandEnding.WORKED and (
        action.exit_code is not None or not _REFUSED.search(action.output)
    )


def may_have_worked(action: Action, at: int) -> bool:
    return action.endings[at] not in (CommandEnding.FAILED, CommandEnding.SKIPPED)


def ran_cleanly(action: Action, at: int) -> bool:
    """Enough for `git add` and its like, which always say so when they fail."""
    return worked(action, at) or (action.endings[at] is CommandEnding.RAN and not _REFUSED.search(action.output))


def subject_of(commit: Command) -> str:
    words = commit.words
    message = next((words[at + 1] for at, word in enumerate(words[:-1]) if _MESSAGE_FLAG.fullmatch(word)), "")
    message = message or commit.option("--message") or (commit.stdin if commit.has("-F", "--file") else "")
    subject = message.strip().partition("\n")[0].strip()
    return "" if "$" in subject else subject


def pathspecs(command: Command) -> list[str]:
    return positionals(command.words[2:], _COMMIT_OPTIONS if command.verb == "git commit" else ("--source", "-m"))


def refs_pushed(action: Action, at: int) -> list[PushedRef]:
    """Empty unless the push is seen to have worked."""
    command = action.commands[at]
    if command.has("--dry-run", "-n", "--delete", "-d") or action.endings[at] is CommandEnding.SKIPPED:
        return []
    refspecs = positionals(command.words[2:], ("-o", "--repo"))[1:] if command.program == "git" else []
    sources = [spec.lstrip("+").partition(":")[0].removeprefix("refs/heads/") for spec in refspecs]
    shown = [PushedRef(line[1], line[3], line[2] or "") for line in _PUSHED.finditer(action.output) if _is_sent(line)]
    if sum(each.verb == "git push" for each in action.commands) > 1 and sources:
        shown = [moved for moved in shown if moved.source in sources]
    if shown or not worked(action, at):
        return shown
    line = "Everything up-to-date" if "Everything up-to-date" in action.output else ""
    return [
        PushedRef(line, source)
        for source in sources or ["" if command.has("--tags") else "HEAD"]
        if source or not sources
    ]


def _is_sent(line: re.Match[str]) -> bool:
    """A fetch prints its lines in the same way."""
    headings = _TRANSFER.findall(line.string, 0, line.start())
    return headings[-1] == "To" if headings else not line[4].startswith(("origin/", "upstream/", "FETCH_HEAD"))


def branch_after(action: Action, at: int) -> str | None:
    """The branch that a command shows its folder to be on: empty if it may have changed to one unknown."""
    command = action.commands[at]
    if command.verb in ("git checkout", "git switch") or command.words[:3] == ("gh", "pr", "checkout"):
        return _switched_to(action, at)
    if command.verb == "git branch" and command.has("-m", "-M") and may_have_worked(action, at):
        return command.operands[-1] if len(command.operands) == 2 and worked(action, at) else ""
    gits = [each for each in action.commands if each.program == "git"]
    if command.is_captured or action.endings[at] is CommandEnding.SKIPPED or len({each.folder for each in gits}) > 1:
        return None
    if command.verb == "git status" and not any(each.verb in ("git checkout", "git switch") for each in gits):
        if shown := _BRANCH.search(action.output):
            return shown[1] or ""
        shown = _SHORT_STATUS.search(action.output) if command.has("-b", "--branch") else None
        return shown[1] if shown else None
    is_only_listing = command.verb == "git branch" and command.effect is Effect.READS and len(gits) == 1
    if listed := is_only_listing and _CURRENT_IN_LIST.search(action.output):
        return listed[1]
    asks = command.has("--show-current") or command.words[1:] == ("rev-parse", "--abbrev-ref", "HEAD")
    if asks and worked(action, at) and all(each is command or each.program == "cd" for each in action.commands):
        return action.output.strip() if re.fullmatch(r"(?!HEAD\b)[\w./-]+\s*", action.output) else None
    return None


def branch_after_script(action: Action, command: Command) -> str | None:
    """As `branch_after`, for another program whose output shows git changing branch."""
    if command.effect is not Effect.UNKNOWN or "Switched to" not in action.output:
        return None
    shown = [line[1] for line in _BRANCH.finditer(action.output) if line[0].startswith("Switched")]
    if not shown or any(
        each.verb in ("git checkout", "git switch") or each.program == "gh" for each in action.commands
    ):
        return None
    # A script of the project's own works on the project. Any other program may have been in another repository.
    is_own = any(word.endswith((".sh", ".ps1")) for word in command.words[:2]) and len(shown) == 1
    return shown[0] if is_own else ""


def _switched_to(action: Action, at: int) -> str | None:
    command = action.commands[at]
    if "--" in command.words or "." in command.words or not may_have_worked(action, at):
        return None
    named = command.option(*_NEW_BRANCH) or (command.operands[1:] or [""])[-1]
    shown = [line[1] or "" for line in _BRANCH.finditer(action.output)]
    if named in shown or (command.has(*_NEW_BRANCH) and worked(action, at)):
        return named
    if re.search(r"^Updated \d+ paths? from", action.output, re.MULTILINE) or re.search(r"\.[a-z]{1,4}$", named):
        return None
    is_only = sum(each.verb == command.verb for each in action.commands) == 1
    return shown[-1] if shown and is_only else ""
