"""Changes, commits and pushes, replayed in order to learn which commit took which file and which push which commit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from unabridged.caching import cached_by_arguments
from unabridged.events import Act
from unabridged.facts import git
from unabridged.facts.actions import Action
from unabridged.facts.changes import (
    TouchedFile,
    is_scratch,
    touched_by_command,
    touched_by_tool,
    unproven_edits,
    writes_unnamed,
)
from unabridged.facts.coverage import scope_of
from unabridged.facts.endings import CommandEnding
from unabridged.facts.git_reports import GitReport, report_of
from unabridged.facts.paths import below, file_name, is_absolute, is_within, resolve
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Commit, FileChange, Push, StatedValue

# `git add .` passes over what is ignored, and the log does not hold the rules. These often are.
_OFTEN_IGNORED = re.compile(
    r"(?:^|/)(?:\.(?!github/|gitignore)|(?:node_modules|dist|build|target|out|tmp|venv|coverage|worktrees)/)"
    r"|\.(?:log|local|env|db|tmp)\b"
)
_MOST_IN_PLAY = 300  # Commits that a push or reset is checked against. Older ones stay as they stand.
_BACK = re.compile(r"(?:HEAD|@)(?:~(\d{1,4})|([~^]+))")


class RepositoryWork(Struct, frozen=True):
    changes: list[FileChange]
    writes: list[Action]
    commits: list[Commit]
    pushes: list[Push]
    branches: dict[str, StatedValue]  # By folder. The value is empty where it is no longer known.


@dataclass(eq=False)
class _TrackedCommit:
    action: Action
    made: git.MadeCommit
    folder: str
    branch: str
    pushed_by: Action | None = None
    undone_by: Action | None = None
    is_undone: bool = False
    later_branches: set[str] = field(default_factory=set)  # Made from its own while it was there.
    pushed_with: str = ""
    outdated_at: Action | None = None
    is_current: bool = True  # Its folder has not changed branch since.
    is_gone: bool = False  # A reset or amend took it off its branch.


@dataclass(eq=False)
class _TrackedChange:
    action: Action
    touch: TouchedFile
    may_be_new: bool  # Git may not track it yet.
    staged_in: str | None = None  # The folder of the `git add` that took it.
    is_named: bool = False  # That `git add` named this very file.
    commit: _TrackedCommit | None = None
    undone_by: Action | None = None
    is_undone: bool = False
    clean_at: Action | None = None
    others_commit_at: Action | None = None


def find_work(actions: Sequence[Action], recorded: Sequence[tuple[int, str, StatedValue]] = ()) -> RepositoryWork:
    """`recorded` holds the branches that the client noted, each with its index and folder."""
    replay, notes = _RepositoryTracker(), list(reversed(recorded))
    # Some clients log no results at all. An edit that they show is then all that there is to go by.
    is_unrecorded = len(actions) > 3 and not any(action.result for action in actions)
    for action in actions:
        while notes and notes[-1][0] <= action.at:
            replay.set_branch(*notes.pop()[1:])
        if action.act is Act.EDIT and (action.succeeded or is_unrecorded):
            replay.change(action, touched_by_tool(action))
        elif action.act is Act.RUN and (not action.only_reads or "git" in action.call.detail.command):
            replay.run(action)
    for _, folder, branch in reversed(notes):
        replay.set_branch(folder, branch)
    replay.writes.update(() if is_unrecorded else unproven_edits(list(actions)))
    return replay.work()


@cached_by_arguments()
def _same_repository(one: str, other: str) -> bool:
    """As far as two folders' names can show. A worktree that lies inside another has its own branch and files."""
    inner, outer = (one, other) if len(one) > len(other) else (other, one)
    return is_within(inner, outer) and "worktree" not in below(inner, outer)


@dataclass
class _RepositoryTracker:
    changes: dict[str, _TrackedChange] = field(default_factory=dict)
    pending: dict[str, _TrackedChange] = field(default_factory=dict)  # Those that no commit has taken.
    commits: list[_TrackedCommit] = field(default_factory=list)
    pushes: list[Push] = field(default_factory=list)
    writes: set[Action] = field(default_factory=set)
    branches: dict[str, StatedValue] = field(default_factory=dict)
    stashes: list[list[_TrackedChange]] = field(default_factory=list)
    heads: dict[str, str] = field(default_factory=dict)  # The newest commit seen in each folder, until git moves it.
    has_relative_paths: bool = False

    def work(self) -> RepositoryWork:
        commits = {
            each: Commit(
                each.action,
                each.made.sha,
                each.made.subject,
                each.branch,
                each.pushed_by,
                each.undone_by,
                each.is_undone,
                each.pushed_with,
                each.outdated_at,
            )
            for each in self.commits
        }
        changes = [
            FileChange(
                each.action,
                each.touch.path,
                each.touch.write.is_removal,
                commits[each.commit] if each.commit else None,
                each.undone_by,
                each.touch.write.path,
                each.is_undone,
                each.clean_at,
                each.others_commit_at,
                is_scratch(each.action, each.touch),
            )
            for each in self.changes.values()
            if not self._left_nothing(each)
        ]
        writes = sorted(self.writes, key=lambda action: action.order)
        return RepositoryWork(changes, writes, list(commits.values()), self.pushes, self.branches)

    def _left_nothing(self, change: _TrackedChange) -> bool:
        """It removed a temporary file, or one that the work had made and has since moved on from."""
        is_past = change.may_be_new and any(each.action.order > change.action.order for each in self.commits[-1:])
        return change.touch.write.is_removal and (is_past or is_scratch(change.action, change.touch))

    def _forget_removals(self, command: Command, folder: str) -> None:
        """A folder that is made again is no longer gone."""
        if command.program == "mkdir" or command.verb in ("git clone", "git worktree"):
            names = [name for word in command.operands for name in (word, file_name(word).removesuffix(".git"))]
            for key in {resolve(folder, name) for name in names}.intersection(self.changes):
                if self.changes[key].touch.write.is_removal:
                    del self.changes[key]
                    self.pending.pop(key, None)

    def change(self, action: Action, touches: list[TouchedFile]) -> None:
        for touch in touches:
            key = self._known_as(touch.key)
            earlier = self.changes.pop(key, None)
            for inner in [each for each in self.changes if is_within(each, key)] if touch.write.is_removal else ():
                del self.changes[inner]
                self.pending.pop(inner, None)
            may_be_new = earlier.may_be_new and not earlier.commit if earlier else touch.write.may_create
            self.changes[key] = self.pending[key] = _TrackedChange(action, touch, may_be_new)

    def _known_as(self, key: str) -> str:
        """Where the log names no folder, a relative path may be a file that is known by its whole path."""
        self.has_relative_paths |= not is_absolute(key)
        if key in self.changes or not self.has_relative_paths:
            return key
        if is_absolute(key):
            same = [each for each in self.changes if not is_absolute(each) and key.endswith(f"/{each}")]
        else:
            same = [each for each in self.changes if is_absolute(each) and each.endswith(f"/{key}")]
        return same[0] if len(same) == 1 else key

    def run(self, action: Action) -> None:
        made = git.commits_made(action) if "git" in action.call.detail.command else {}
        for at, command in enumerate(action.commands):
            ending, folder = action.endings[at], action.folder_of(command)
            if ending is CommandEnding.SKIPPED:
                continue
            if command.effect is not Effect.READS:
                self.change(action, touched_by_command(action, command, ending))
                self._forget_removals(command, folder)
                is_check = command.effect is Effect.UNKNOWN and scope_of(command, folder)
                if not is_check and writes_unnamed(action, command, ending):
                    self.writes.add(action)
                if not is_check and (branch := git.branch_after_script(action, command)) is not None:
                    self.set_branch(folder, StatedValue(branch, action.result or action.call), is_switch=True)
            if command.program in ("git", "gh") and not command.is_remote:
                self._git(action, at, folder, made)
        if not made and not action.only_reads:
            self._doubt_remade(action)

    def _doubt_remade(self, action: Action) -> None:
        """A script, or a line that could not be read, shows the newest commit's subject under another hash."""
        for shown in git.shown_commits(action.output) if self.commits else ():
            for commit in self._commits_in(action.folder)[-1:]:
                if shown.subject == commit.made.subject and commit.made.sha[:7] not in ("", shown.sha[:7]):
                    commit.undone_by, commit.is_gone = action, True

    def _git(self, action: Action, at: int, folder: str, made: dict[int, list[git.MadeCommit]]) -> None:
        command = action.commands[at]
        if (branch := git.branch_after(action, at)) is not None:
            is_offshoot = branch and command.has("-b", "-c") and command.operands[1:] == [branch]
            for commit in self._commits_in(folder) if is_offshoot and command.effect is not Effect.READS else ():
                commit.later_branches.add(branch)
            self.set_branch(
                folder, StatedValue(branch, action.result or action.call), is_switch=command.effect is not Effect.READS
            )
        if command.effect is Effect.READS:
            self._learn(action, folder, report_of(action, at))
            return
        if command.verb not in ("git add", "git push", "git fetch"):
            self.heads.clear()
        if command.verb == "git push" or (command.program == "gh" and command.has("--push")):
            self._push(action, at, folder)
        elif command.verb in ("git add", "git rm", "git mv"):
            # A commit that waited for it shows that it worked.
            if git.ran_cleanly(action, at) or any(at in action.commands[later].needs for later in made):
                self._stage(command, folder)
        elif command.verb in _UNDOERS and (git.may_have_worked(action, at) or "CONFLICT" in action.output):
            _UNDOERS[command.verb](self, action, command, folder)
        for each in made.get(at, ()):
            self._commit(action, command, folder, each)

    def _learn(self, action: Action, folder: str, report: GitReport) -> None:
        if report == GitReport():
            return
        for change, _ in self._matching(report.staged, folder):
            change.staged_in, change.is_named = folder, True
        known = {commit.made.sha[:7] for commit in self.commits}
        has_moved = (
            bool(report.head) and self.heads.get(folder, report.head) != report.head and report.head not in known
        )
        for commit in self._commits_in(folder)[-1:] if report.head and report.head not in known else ():
            if commit.made.sha and re.search(rf"^(?:commit )?{commit.made.sha[:7]}", action.output, re.MULTILINE):
                commit.outdated_at = action
        self.heads |= {folder: report.head} if report.head else {}
        for change, _ in self._matching(["."], folder):
            key, inner = change.touch.key, below(change.touch.key, folder)
            if report.lists_all_changes:
                # Git names only the folder of files that are all new.
                names = [file_name(key), *(f"{part}/" for part in inner.split("/")[:-1] if change.may_be_new)]
                is_listed = any(name in action.output for name in names) or "./" in action.output.split()
                change.clean_at = None if is_listed or "worktree" in inner else change.clean_at or action
            # Once the agent has made commits, one that holds the file may well be its own.
            if has_moved or (not self.commits and key.endswith(report.committed)):
                change.others_commit_at = change.others_commit_at or action

    def set_branch(self, folder: str, branch: StatedValue, *, is_switch: bool = False) -> None:
        known = self.branch_in(folder)
        if known == branch.value and known:
            return
        for commit in self._commits_in(folder):
            commit.is_current &= not known and bool(branch.value) and not is_switch
        for other in [folder, *(each for each in self.branches if _same_repository(each, folder))]:
            self.branches[other] = branch

    def branch_in(self, folder: str) -> str:
        return next((each.value for other, each in self.branches.items() if _same_repository(other, folder)), "")

    def _commits_in(self, folder: str) -> list[_TrackedCommit]:
        """Those of the folder's current branch."""
        branch = self.branch_in(folder)
        return [
            each
            for each in self.commits[-_MOST_IN_PLAY:]
            if not each.is_gone and (each.branch == branch if each.branch and branch else each.is_current)
            if _same_repository(each.folder, folder)
        ]

    def _matching(self, specs: Sequence[str], folder: str) -> list[tuple[_TrackedChange, bool]]:
        """The pending changes under these paths, each with whether it is named itself."""
        paths = {self._known_as(resolve(folder, spec)) for spec in specs}
        return [
            (change, key in paths)
            for key, change in self.pending.items()
            if key in paths or any(is_within(key, path) for path in paths)
        ]

    def _stage(self, command: Command, folder: str) -> None:
        specs = git.pathspecs(command)
        if command.has("-p", "--patch", "-i", "-N", "--intent-to-add") or any(spec[:1] == ":" for spec in specs):
            return
        for change, is_named in self._matching(specs or ["."] * command.has("-A", "--all", "-u"), folder):
            is_new = change.may_be_new and command.has("-u", "--update")
            if not is_new and (is_named or not _OFTEN_IGNORED.search(below(change.touch.key, folder))):
                change.staged_in, change.is_named = folder, is_named or change.is_named

    def _commit(self, action: Action, command: Command, folder: str, made: git.MadeCommit) -> None:
        if made.branch:
            self.set_branch(folder, StatedValue(made.branch, action.result or action.call))
        commit = _TrackedCommit(action, made, folder, self.branch_in(folder))
        for amended in self._commits_in(folder)[-1:] if command.has("--amend") else ():
            amended.undone_by, amended.is_gone, amended.is_undone = action, True, True
            if not made.subject and command.has("--no-edit"):
                commit.made = git.MadeCommit(made.sha, amended.made.subject, made.branch)
            for change in self.changes.values():
                change.commit = commit if change.commit is amended else change.commit
        self.commits.append(commit)
        if command.verb == "git commit":
            taken = self._taken(command, folder, made)
            for change in taken:
                change.commit = commit
            self.pending = {key: change for key, change in self.pending.items() if change.commit is None}

    def _taken(self, command: Command, folder: str, made: git.MadeCommit) -> list[_TrackedChange]:
        if specs := git.pathspecs(command):
            found = [pair for pair in self._matching(specs, folder) if pair[1] or not pair[0].may_be_new]
        else:
            staged = [each for each in self.pending.values() if each.staged_in is not None]
            found = [(each, each.is_named) for each in staged if _same_repository(each.staged_in or "", folder)]
        for change, _ in self._matching(["."], folder) if command.has("-a", "--all") else ():
            is_plain = not change.may_be_new and not _OFTEN_IGNORED.search(below(change.touch.key, folder))
            found += [(change, False)] if is_plain and change.staged_in is None else []
        found = [pair for pair in found if not pair[0].undone_by]
        # If git counts fewer files than we do, some of them were ignored or unchanged, and it does not say which.
        # Removals are left out of the count, since git sees a move as one file.
        for group in (found, [pair for pair in found if pair[1]]):
            if made.files is None or sum(not change.touch.write.is_removal for change, _ in group) <= made.files:
                return [change for change, _ in group if not (change.may_be_new and change.touch.write.is_removal)]
        listed = {resolve(folder, path) for path in made.listed}
        return [change for change, _ in found if change.touch.key in listed]

    def _push(self, action: Action, at: int, folder: str) -> None:
        for moved in git.refs_pushed(action, at):
            self.pushes.append(Push(action, moved.line))
            tips = [each for each in self.commits[-_MOST_IN_PLAY:] if moved.tip and each.made.sha[:7] == moved.tip[:7]]
            home = tips[-1].folder if tips else folder
            branch = tips[-1].branch if tips and tips[-1].branch else moved.source
            if branch in ("HEAD", self.branch_in(home)) and branch:
                sent = self._commits_in(home)
            else:
                sent = [
                    each for each in self.commits if each.branch == branch != "" and _same_repository(each.folder, home)
                ]
                # A bare `git push` sends the current branch, whose name may only now be known.
                is_bare = len(action.commands[at].operands) < 3 and not self.branch_in(home) and "tag" not in moved.line
                sent += self._commits_in(home) if is_bare and branch else []
            self._mark_pushed(action, sent, self.branch_in(home) if branch == "HEAD" else branch)

    def _mark_pushed(self, push: Action, sent: list[_TrackedCommit], branch: str) -> None:
        for commit in sent:
            if not commit.is_gone and (commit.pushed_with or not commit.pushed_by):
                commit.pushed_by, commit.pushed_with = push, ""
        for commit in self.commits[-_MOST_IN_PLAY:]:
            if branch in commit.later_branches and not commit.pushed_by and not commit.undone_by:
                commit.pushed_by, commit.pushed_with = push, branch

    def reset(self, action: Action, command: Command, folder: str) -> None:
        operands = command.operands[1:]
        is_of_paths = (
            "--" in command.words or len(operands) > 1 or any(self._matching([each], folder) for each in operands)
        )
        undone = [] if is_of_paths or operands in ([], ["HEAD"]) else self._left_by_reset(operands[0], folder)
        for commit in undone:
            commit.undone_by, commit.is_gone = action, True
            commit.is_undone = _surely_worked(action, command) and _BACK.fullmatch(operands[0]) is not None
        for key, change in self.changes.items():
            if change.commit in undone:
                change.commit, self.pending[key] = None, change
        for change in self.pending.values():
            if not command.has("--soft"):
                change.staged_in, change.is_named = None, False
        if command.has("--hard"):
            self._undo(action, command, [change for change, _ in self._matching(["."], folder)])

    def _left_by_reset(self, revision: str, folder: str) -> list[_TrackedCommit]:
        commits = self._commits_in(folder)
        if back := _BACK.fullmatch(revision):
            return commits[max(0, len(commits) - (int(back[1]) if back[1] else len(back[2]))) :]
        kept = [at for at, each in enumerate(commits) if each.made.sha and revision[:7] == each.made.sha[:7]]
        if revision.endswith((f"/{self.branch_in(folder)}", "@{u}")):
            return [each for each in commits if not each.pushed_by]
        return commits[kept[-1] + 1 :] if kept else commits

    def rebase(self, action: Action, command: Command, folder: str) -> None:
        rebases = command.verb == "git rebase" or command.has("--rebase", "-r")
        if rebases and not command.has("--abort") and "up to date" not in action.output:
            # One that starts from a commit of the branch's own leaves those before it as they are.
            is_partial = command.has("-i", "--interactive", "--autosquash", "--onto", "--continue", "--skip")
            is_whole = not is_partial and "Successfully rebased" in action.output
            for commit in self._commits_in(folder):
                if command.verb == "git rebase" or not commit.pushed_by:
                    commit.undone_by = commit.undone_by or action
                    commit.is_undone |= not commit.pushed_by and is_whole

    def restore(self, action: Action, command: Command, folder: str) -> None:
        specs = git.pathspecs(command) + ["."] * (command.verb == "git clean" or command.has("-f", "--force"))
        if command.has("-b", "-B", "-n"):
            return
        matched = [change for change, _ in self._matching(specs, folder)]
        if command.has("--staged", "-S") and not command.has("--worktree", "-W"):
            for change in matched:
                change.staged_in, change.is_named = None, False
        else:
            self._undo(action, command, [each for each in matched if each.may_be_new or command.verb != "git clean"])

    def stash(self, action: Action, command: Command, folder: str) -> None:
        deed, *specs = git.pathspecs(command) or ["push"]
        if deed in ("pop", "apply"):
            for change in self.stashes.pop() if self.stashes and not specs and "CONFLICT" not in action.output else ():
                change.undone_by, change.is_undone, change.clean_at = None, False, None
        elif deed not in ("drop", "clear", "branch"):
            specs = specs if deed == "push" else []
            self.stashes.append([each for each, _ in self._matching(specs or ["."], folder) if not each.undone_by])
            self._undo(action, command, self.stashes[-1])

    def _undo(self, action: Action, command: Command, changes: list[_TrackedChange]) -> None:
        is_sure = command.verb in ("git checkout", "git restore") and _surely_worked(action, command)
        named = {resolve(action.folder_of(command), spec) for spec in git.pathspecs(command)}
        for change in changes:
            # Git refuses to restore a file by name unless it tracks it, and restores what is staged as it is.
            change.is_undone |= is_sure and change.touch.key in named and change.staged_in is None
            change.undone_by, change.staged_in, change.is_named = change.undone_by or action, None, False


def _surely_worked(action: Action, command: Command) -> bool:
    return git.worked(action, action.commands.index(command))


_UNDOERS: dict[str, Callable[[_RepositoryTracker, Action, Command, str], None]] = {
    "git reset": _RepositoryTracker.reset,
    "git rebase": _RepositoryTracker.rebase,
    "git pull": _RepositoryTracker.rebase,
    "git checkout": _RepositoryTracker.restore,
    "git restore": _RepositoryTracker.restore,
    "git clean": _RepositoryTracker.restore,
    "git stash": _RepositoryTracker.stash,
}
