"""The facts, in words: the working mode, checks, failures, jobs, commits, posts and changed files."""

from collections.abc import Sequence

from unabridged.compaction import weights
from unabridged.compaction.card.draft import BY_PERSON, Draft, why_unfinished
from unabridged.compaction.card.lines import Line, Listing, Section, literal, quote
from unabridged.compaction.features import doublings
from unabridged.compaction.select import Features
from unabridged.events import Act, Event
from unabridged.facts.actions import Action
from unabridged.facts.changes import is_edited_since, may_be_remade
from unabridged.facts.paths import file_name
from unabridged.facts.types import Check, CheckKind, Commit, Failure, FileChange, Job, Leftovers, Post, Push

_VERDICTS = {True: "passed", False: "failed", None: "no verdict seen"}
_MOST = 40  # Of any one kind of fact, the newest.
_CALLS_UNTIL_PAST = 12  # After so many, the agent has moved on from a failure or a job.
_MOST_FILES = 200
_MOST_POINTERS = 12
_LONGEST_COMMAND = 200  # Characters.
_LONGEST_OLD = 90  # Of a command that failed before the last two requests.
_LONGEST_EVIDENCE = 160
_LONGEST_TITLE = 110
_LONGEST_GOAL = 500


def add_state(draft: Draft) -> None:
    _add_mode(draft)
    _add_checks(draft)
    _add_failures(draft)
    for job in reversed(draft.facts.jobs[-_MOST:]):
        line = _line(draft, job.action, _job(draft, job))
        if job.perhaps_ended_by:
            draft.offer(line, {"fact": 1, **draft.age(job.action.at)})
        else:
            draft.reserve("running", line, pointer=f"{draft.pointer(job.action.call)} (a job with no end seen)")
    _add_git(draft)
    _add_posts(draft)
    _add_changes(draft)
    _add_leftovers(draft)


def _line(draft: Draft, action: Action, text: str, event: Event | None = None) -> Line:
    by = "subagent " if action.by_subagent else ""
    pointer = draft.pointer(event or action.result or action.call)
    person = BY_PERSON if action.call.detail.by_person else ""
    return draft.statement(Section.STATE, action.at, f"{pointer}{person} {by}{text}")


def _fact(draft: Draft, action: Action, rank: int) -> Features:
    features = {"fact": 1, **draft.age(action.at), **({"rank": doublings(rank)} if rank else {"latest": 1})}
    return features | {"subagent's": 1} if action.by_subagent else features


def _add_mode(draft: Draft) -> None:
    mode = draft.facts.mode
    said = []
    if mode.planning:
        said.append(f"{draft.pointer(mode.planning)} plan mode is on, as last seen: read and plan, change nothing")
    if mode.goal:
        said.append(f"{draft.pointer(mode.goal.event)} active goal: {quote(mode.goal.value, _LONGEST_GOAL)}")
    if mode.folder:
        name = "folder (… in paths)" if draft.folder == mode.folder.value else "folder"
        said.append(f"{draft.pointer(mode.folder.event)} {name}: {literal(mode.folder.value)}")
    for name, stated in (
        ("worktree", mode.worktree),
        ("its branch" if mode.worktree else "last known branch", mode.branch),
    ):
        if stated:
            said.append(f"{draft.pointer(stated.event)} {name}: {literal(stated.value)}")
    for number, text in enumerate(said):
        line = draft.statement(Section.STATE, number - len(said), text)
        draft.reserve("working mode", line, pointer=f"{text.split()[0]} (the working mode)")
    if draft.folder and not (mode.folder and draft.folder == mode.folder.value):
        draft.reserve("working mode", draft.statement(Section.STATE, -0.5, f"… in paths is {literal(draft.folder)}"))


def _add_checks(draft: Draft) -> None:
    checks = draft.facts.checks
    cures = {id(_last_word(check)) for check in checks if check.passed is False}
    # A repeat stands for an earlier run only if it ended alike: one with no verdict must not hide a failure.
    alike = {(check.command, check.folder, check.passed): check for check in checks if check.covered_by is None}
    standing = list(alike.values())
    standing.sort(key=lambda check: check.action.order)
    ranks = dict.fromkeys(CheckKind, 0)
    for check in reversed(standing):
        if check.passed is not False and ranks[check.kind] >= _MOST:
            continue
        line = _line(draft, check.action, _check(draft, check), check.action.source_of(check.evidence))
        if check.passed is False:
            pointer = draft.pointer(check.action.result or check.action.call)
            draft.reserve("open failure", line, pointer=f"{pointer} (a failed check)")
        elif id(check) in cures:  # Some quote may still tell of the failure that it settled.
            draft.reserve("open failure", line)
        unknown = {"no verdict": 1} if check.passed is None else {}
        draft.offer(line, {**_fact(draft, check.action, ranks[check.kind]), **unknown})
        ranks[check.kind] += 1


def _last_word(check: Check) -> Check:
    while check.covered_by:
        check = check.covered_by
    return check


def _check(draft: Draft, check: Check) -> str:
    action = check.action
    verb = "ran" if action.finished else "tried"
    text = f"{verb} {quote(draft.brief(check.command), _LONGEST_COMMAND)}, {_VERDICTS[check.passed]}"
    is_silent = action.succeeded and not action.output.strip() and not any(each.is_captured for each in action.commands)
    if check.passed is None and is_silent:
        text = text.removesuffix(_VERDICTS[None]) + "no output seen"
    elif not action.finished:
        text += f" ({why_unfinished(action)})"
    folder = draft.facts.mode.folder
    if is_edited_since(check, draft.facts.changes, folder.value if folder else ""):
        text += f" (before later edits{_later_pass(draft, check)})"
    return text + _evidence(draft, check.evidence)


def _later_pass(draft: Draft, check: Check) -> str:
    """A run that is not shown to cover a failure may still have, so the reader is sent to it."""
    for later in reversed(draft.facts.checks) if check.passed is False else ():
        is_alike = (later.kind is CheckKind.TEST) == (check.kind is CheckKind.TEST)  # A linter may also compile.
        if later.passed and is_alike and later.action.order > check.action.order:
            return f"; compare the later run {draft.pointer(later.action.result or later.action.call)}"
    return ""


def _evidence(draft: Draft, lines: Sequence[str]) -> str:
    quotes = [
        quote(draft.brief(line).strip("= "), _LONGEST_EVIDENCE)
        for line in (lines if len(lines) <= 2 else (lines[0], lines[-1]))
    ]
    return f": {' '.join(quotes)}" if quotes else ""


def _add_failures(draft: Draft) -> None:
    failures = draft.facts.failures[-2 * _MOST :]
    recent = min((request.at for request in draft.facts.requests[-2:]), default=0)
    for rank, failure in enumerate(reversed([each for each in failures if not (each.settled_by or each.retried_by)])):
        action = failure.action
        is_old = action.at < recent
        what = _failure(draft, failure, _LONGEST_OLD if is_old else _LONGEST_COMMAND)
        evidence = _evidence(draft, failure.evidence[-1:] if is_old else failure.evidence)
        # Work that went on past a failure has often got round it, in a way that no rule could match.
        is_passed_by = len(draft.facts.actions) - action.order > _CALLS_UNTIL_PAST
        standing = "failed at the time" if is_passed_by else "failed"
        line = _line(draft, action, f"{what} {standing}{evidence}", action.source_of(failure.evidence))
        if rank < weights.FRESH_FAILURES and not action.by_subagent:
            draft.reserve(
                "older failure" if is_old else "open failure",
                line,
                pointer=f"{draft.pointer(action.result or action.call)} (a failure)",
            )
        draft.offer(line, {**_fact(draft, action, rank + 1), "old failure": 1})
    # What was refused once will be refused again, if it is tried in the same way.
    for failure in failures:
        retry = failure.settled_by or failure.retried_by
        if retry and not failure.action.by_subagent and failure.action.act is not Act.EDIT:
            text = f"{_failure(draft, failure)} gave{_evidence(draft, failure.evidence[:2]) or ' an error'}"
            if failure.settled_by:  # A call that is only much alike may have had another purpose, so it is not named.
                is_same = retry.call.text == failure.action.call.text
                text += f"; settled by {draft.pointer(retry.call)} {'the same' if is_same else draft.describe(retry)}"
            features = {"fact": 1, "settled" if failure.settled_by else "retried": 1, **draft.age(failure.action.at)}
            draft.offer(_line(draft, failure.action, text), features)


def _failure(draft: Draft, failure: Failure, length: int = _LONGEST_COMMAND) -> str:
    return quote(draft.brief(failure.command), length) if failure.command else draft.describe(failure.action)


def _job(draft: Draft, job: Job) -> str:
    news = f", with news at {draft.pointer(job.last_heard)}" if job.last_heard is not job.action.result else ""
    name = f" {literal(job.id)}" if job.id else ""
    if stopper := job.perhaps_ended_by:
        deed = "sent it Ctrl-C" if stopper.act is Act.POLL else "may have stopped it"
        news += f", though {draft.pointer(stopper.call)} {deed}"
    heard = draft.index(job.last_heard) if not job.action.by_subagent else job.action.at
    is_unwatched = any(action.at > heard for action in draft.facts.actions[-_CALLS_UNTIL_PAST - 1 : -_CALLS_UNTIL_PAST])
    news += ", but it may have ended since" if is_unwatched and not job.perhaps_ended_by else ""
    what = (
        quote(draft.brief(job.command), _LONGEST_COMMAND) if job.command and not job.id else draft.describe(job.action)
    )
    return f"background job{name}, no end seen{news}: {what}"


def _add_git(draft: Draft) -> None:
    for rank, commit in enumerate(reversed(draft.facts.commits[-_MOST:])):
        line = _line(draft, commit.action, _commit(draft, commit, with_branch=not rank))
        draft.offer(line, _fact(draft, commit.action, rank))
    told = [commit.pushed_by for commit in draft.facts.commits[-1:]]
    for push in (push for push in draft.facts.pushes[-1:] if push.action not in told):
        draft.offer(_line(draft, push.action, _push(push)), _fact(draft, push.action, 1))


def _commit(draft: Draft, commit: Commit, *, with_branch: bool) -> str:
    on = f"on {literal(commit.branch)}" if commit.branch and with_branch else ""
    subject = quote(commit.subject, _LONGEST_TITLE) if commit.subject else ""
    text = " ".join(filter(None, ["commit", commit.sha, on, subject]))
    undoer, pusher = commit.undone_by, commit.pushed_by
    if undoer and commit.is_undone and not (pusher and pusher.order < undoer.order):
        is_reset = any(command.verb == "git reset" for command in undoer.commands)
        rewriting = "reset away" if is_reset else "rewritten under a new hash"
        return f"{text}, {rewriting} by {draft.pointer(undoer.call)}" + (", then pushed" if pusher else "")
    text += ", pushed" if pusher else _unpushed(draft, commit)
    text += f" only as part of {literal(commit.pushed_with)}" if commit.pushed_with else ""
    if look := commit.outdated_at:
        text += f"; {draft.pointer(look.result or look.call)} lists later commits"
        text += ", and no push is seen after it" if pusher and not _last_push(draft, look) else ""
    how = "replaced it" if commit.is_undone else "may have replaced it"
    return text + (f"; {draft.pointer(undoer.call)} {how}" if undoer else "")


def _unpushed(draft: Draft, commit: Commit) -> str:
    push = _last_push(draft, commit.action)
    if taken_back := _taken_back_since(draft.facts.leftovers.pushes, commit.action):
        return f"; perhaps sent by the push at {draft.pointer(taken_back.call)}"
    return f"; not shown to be sent by the push tried at {draft.pointer(push.call)}" if push else "; no push of it seen"


def _taken_back_since(deeds: Sequence[Commit | Push], live: Action) -> Action | None:
    """The last of some deeds of turns that were taken back, unless it is known to have come before `live`."""
    last = deeds[-1].action if deeds else None
    is_earlier = last and last.call.session == live.call.session and last.call.place < live.call.place
    return None if is_earlier else last


def _last_push(draft: Draft, start: Action) -> Action | None:
    """The last attempt at a push from `start` on, whatever came of it."""
    later = (action for action in reversed(draft.facts.actions[start.order :]) if "push" in action.call.detail.command)
    return next((action for action in later if any(each.verb == "git push" for each in action.commands)), None)


def _push(push: Push) -> str:
    return f"push {quote(push.line, _LONGEST_TITLE)}" if push.line else "push"


def _add_posts(draft: Draft) -> None:
    posts = draft.facts.posts
    for rank, post in enumerate(reversed(posts[-_MOST:])):
        line = _line(draft, post.action, _post(post), post.action.call)
        draft.offer(line, _fact(draft, post.action, 0 if _creates(post) and rank < weights.LAST_STEPS else rank))
    if len(posts) > 2:
        calls = list(dict.fromkeys(draft.pointer(post.action.call) for post in posts))
        text = f"Already sent: {_newest(calls)}"
        draft.offer(draft.statement(Section.STATE, len(draft.events), text), {"fact": 1})


def _newest(pointers: list[str]) -> str:
    return "… " * (len(pointers) > _MOST_POINTERS) + " ".join(pointers[-_MOST_POINTERS:])


def _creates(post: Post) -> bool:
    return "create" in (post.target or post.action.call.name).lower()


def _post(post: Post) -> str:
    text = f"sent {quote(post.target, _LONGEST_TITLE)}" if post.target else f"sent by {post.action.call.who}"
    text += f": {quote(post.text, _LONGEST_TITLE)}" if post.text else ""
    return text + (f" {literal(post.url)}" if post.url and _creates(post) else "")


def _add_changes(draft: Draft) -> None:
    facts = draft.facts
    tests = [check.action for check in facts.checks if check.kind is CheckKind.TEST and check.action.finished]
    groups: dict[str, list[FileChange]] = {}
    for change in facts.changes[-_MOST_FILES:]:
        groups.setdefault(_standing(draft, change, tests[-1] if tests else None), []).append(change)
    for number, (lead, changes) in enumerate(groups.items()):
        _offer_files(
            draft, len(draft.events) + 1 + number, lead, changes, {"committed": 1} if changes[0].committed_by else {}
        )
    since = max([each.order for each in tests[-1:]] + [each.action.order for each in facts.commits[-1:]], default=-1)
    if later := [draft.pointer(action.call) for action in facts.writes if action.order > since]:
        text = f"Calls that may have changed other files: {_newest(later)}"
        draft.offer(draft.statement(Section.STATE, 2 * len(draft.events), text), {"fact": 1})
    # A subagent, or a tool that we do not know, may have edited unseen.
    only_looked = facts.actions and all(action.only_reads for action in facts.actions)
    if only_looked and not draft.goes_on and facts.leftovers == Leftovers():
        text = "No edit or commit seen."
        draft.offer(draft.statement(Section.STATE, len(draft.events), text), {"fact": 1})


def _standing(draft: Draft, change: FileChange, last_test: Action | None) -> str:
    verb = "Removed" if change.is_removal else "Edited"
    if change.action.result is None:
        return f"{verb}, if the call worked (no result seen)"
    if change.is_removal and may_be_remade(change, draft.facts):
        return "Removed, but perhaps made again by that call or a later one"
    if change.committed_by:
        return f"{verb} and committed"
    if change.is_scratch:
        return f"{verb} in a temporary folder or the client's own"
    if change.undone_by:
        certainty = "then" if change.is_undone else "but perhaps"
        return f"{verb}, {certainty} undone by {draft.pointer(change.undone_by.call)}"
    if look := change.clean_at:
        status = draft.pointer(look.result or look.call)
        return f"{verb}, and not listed (committed, undone or ignored) by git status {status}"
    return _uncommitted(draft, change, verb, last_test)


def _uncommitted(draft: Draft, change: FileChange, verb: str, last_test: Action | None) -> str:
    """The standing of a change that still holds, and that no commit is shown to have taken."""
    commits = draft.facts.commits
    if look := change.others_commit_at:
        return f"{verb}, and perhaps committed by someone else: see {draft.pointer(look.result or look.call)}"
    if taken_back := _taken_back_since(draft.facts.leftovers.commits, change.action):
        return f"{verb}, and perhaps committed by {draft.pointer(taken_back.call)}"
    if commits and change.action.order <= commits[-1].action.order:
        return f"{verb} earlier, not shown to be in a commit"
    committed = "since the last commit seen" if commits else "with no commit seen"
    if last_test is None or change.action is last_test:
        return f"{verb} {committed}"
    when = "after" if change.action.order > last_test.order else "before"
    return f"{verb} {committed}, {when} the test run {draft.pointer(last_test.result or last_test.call)}"


def _offer_files(draft: Draft, place: int, lead: str, changes: list[FileChange], features: Features) -> None:
    newest, pointed = changes[-1], {change.path for change in changes[-weights.LENGTH_UNIT :]}
    changes = sorted(changes, key=lambda change: change.path.removesuffix(file_name(change.path)))
    items = [_file_item(draft, change, with_pointer=change.path in pointed) for change in changes]
    line = draft.add(Listing(Section.STATE, place, lead, items))
    crowd = {"length": doublings(len(changes), weights.LENGTH_UNIT)}
    for number, change in enumerate(changes):
        latest = {"latest": 1} if change is newest and not features else {}
        draft.offer(
            line,
            {"fact": 1, "changed file": 1, **latest, **features, **crowd, **draft.age(change.action.at)},
            (number,),
        )


def _file_item(draft: Draft, change: FileChange, *, with_pointer: bool) -> tuple[str, str]:
    """In a long list only the newest have pointers: `search` finds the others by their file."""
    path, pointer = draft.brief(change.path), f" {draft.pointer(change.action.call)}" if with_pointer else ""
    if literal(path) != path:
        return "", literal(path) + pointer
    return path.removesuffix(file_name(path)), file_name(path) + pointer


def _add_leftovers(draft: Draft) -> None:
    """A rewind takes back words. It cannot take back a commit, a push or a post."""
    left = draft.facts.leftovers
    deeds = [(each, f"ran {draft.describe(each)}") for each in left.writes[-_MOST_POINTERS:]]
    deeds += [(each.action, f"commit {each.sha} {quote(each.subject, _LONGEST_TITLE)}") for each in left.commits]
    deeds += [(each.action, _push(each)) for each in left.pushes] + [(each.action, _post(each)) for each in left.posts]
    deeds += [(each.action, _job(draft, each)) for each in left.jobs]
    place = 2 * len(draft.events) + 1
    for action, text in deeds[-_MOST:]:
        said = f"{draft.pointer(action.result or action.call)} done in a turn that was taken back: {text}"
        draft.offer(draft.statement(Section.STATE, place + _MOST, said), {"fact": 1, "taken back": 1})
    if left.changes:
        lead = "Edited in turns that were taken back, and perhaps restored"
        _offer_files(draft, place + _MOST + 1, lead, left.changes[-_MOST_FILES:], {"taken back": 1})
