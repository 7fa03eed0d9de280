"""What was done, and what only the order of events shows."""

from collections.abc import Iterator

from unabridged.compaction.card.lines import Line, Section, listing, literal, quote, statement
from unabridged.compaction.card.paths import abbreviate, shared_folder
from unabridged.compaction.card.steps import step_lines
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action, changed_files, find_jobs
from unabridged.facts.checks import Check, diagnose, find_checks, latest_checks, open_errors
from unabridged.facts.git import find_branch, find_pushes, git_commands
from unabridged.facts.posts import Post, find_posts

_VERDICTS = {True: "passed", False: "failed", None: "showed no failure"}
_WITH_EFFECT = (Act.RUN, Act.POST, Act.DELEGATE, Act.ASK)
_MOST = 40  # Of any one kind of line, the newest.


def state_lines(story: Story) -> Iterator[Line]:
    checks = find_checks(story.actions)
    posts = find_posts(story.actions)
    yield from _git(story)
    yield from _posts(story, posts)
    yield from _checks(story, checks)
    yield from step_lines(story, {check.action.at for check in checks} | {post.action.at for post in posts})
    yield from _errors(story)
    yield from _jobs(story)
    yield from _unanswered(story)
    yield from _files(story, checks)


def _state(story: Story, action: Action, text: str, worth: float) -> Line:
    return statement(Section.STATE, action.at, f"{story.pointer(action.result or action.call)} {text}", worth)


def _git(story: Story) -> Iterator[Line]:
    if branch := find_branch(story.actions):
        yield statement(Section.STATE, -1, f"{story.lead(branch[1], 'branch')} {literal(branch[0])}", 12)
    pushes = find_pushes(story.actions)
    resets = [action for action in story.actions if action.succeeded and git_commands(action, "git reset")]
    pushed = pushes[-1].action.at if pushes else -1
    for rank, commit in enumerate(reversed(story.commits[-_MOST:])):
        said = f"[{commit.branch} {commit.sha}] {commit.subject}" if commit.sha and not rank else commit.subject
        sha = f" {commit.sha}" if commit.sha and rank else ""
        after = "; no later push seen" if commit.action.at > pushed else ""
        if not rank and resets and resets[-1].at > commit.action.at:
            after += f"; a reset followed at {story.pointer(resets[-1].call)}"
        yield _state(story, commit.action, f"commit{sha} {quote(said, 200)}{after}", 4 + 36 / (1 + rank))
    for push in pushes[-1:]:
        yield _state(story, push.action, f"last push {quote(push.line, 120)}" if push.line else "last push", 18)


def _posts(story: Story, posts: list[Post]) -> Iterator[Line]:
    for rank, post in enumerate(reversed(posts[-_MOST:])):
        how = quote(post.target, 100) if post.target else f"by {post.action.call.who}"
        created = "create" in (post.target or post.action.call.name).lower()
        text = f"{story.pointer(post.action.call)} sent {how}"
        text += f": {quote(post.text, 100)}" if post.text else ""
        text += f" {literal(post.url)}" if post.url and created else ""
        yield statement(Section.STATE, post.action.at, text, (10 if created else 1) + 16 / (1 + 1.5 * rank))
    if len(posts) > 2:
        calls = list(dict.fromkeys(story.pointer(post.action.call) for post in posts))
        text = f"Already sent, {len(posts)} posts in all: {'… ' * (len(calls) > 12)}{' '.join(calls[-12:])}"
        yield statement(Section.STATE, len(story.events), text, 14)


def _checks(story: Story, checks: list[Check]) -> Iterator[Line]:
    seen: set[str] = set()
    for check in reversed(latest_checks(checks)[-_MOST:]):
        recency = story.recency(check.action.at, 40)
        worth = (12 + 14 * recency if check.family not in seen else 10 * recency) * (
            1.5 if check.passed is False else 1
        )
        seen.add(check.family)
        text = f"ran {quote(check.command, 140)}, {_VERDICTS[check.passed]}"
        yield _state(story, check.action, text + _said(check.diagnostic), worth)


def _errors(story: Story) -> Iterator[Line]:
    errors = open_errors(story.actions)[-_MOST:]
    for action in errors:
        if said := _said(diagnose(action.output)):
            what = quote(action.call.detail.command, 100) if action.commands else _call(action)
            yield _state(
                story, action, f"{what} failed, no later success seen{said}", 30 * story.recency(action.at, 12)
            )
    # What a hook refused once it will refuse again, even if that commit went through in the end.
    committed = {commit.action.at for commit in story.commits}
    for action in story.actions:
        failed = action.outcome is Outcome.FAILED and action.at not in committed and action not in errors
        if failed and (commands := git_commands(action, "git commit", "git push")):
            text = f"{commands[0].verb} failed, and was tried again{_said(diagnose(action.output))}"
            yield _state(story, action, text, 6 + 6 * story.recency(action.at, 60))


def _said(lines: tuple[str, ...]) -> str:
    return ": " + " ".join(quote(line.strip("= "), 160) for line in lines) if lines else ""


def _jobs(story: Story) -> Iterator[Line]:
    heard = {event.detail.job: at for at, event in enumerate(story.events) if event.detail.job}
    for action in find_jobs(story.actions)[-_MOST:]:
        job = action.result.detail.job if action.result else ""
        at = heard.get(job, action.at)
        news = f", last heard of at {story.pointer(story.events[at])}" if story.events[at] is not action.result else ""
        text = f"background job {literal(job)}, no end seen{news}: {_purpose(action)}"
        yield _state(story, action, text, 4 + 30 * story.recency(at, 40))


def _purpose(action: Action) -> str:
    """The command that does the work, and the call's other arguments, which often describe it."""
    working = [command.text for command in action.commands if not command.only_looks][:1]
    if not working:
        return quote(action.call.text, 160)
    rest = action.call.text.removeprefix(action.call.detail.command).strip()
    return quote(working[0], 120) + (f" {quote(rest, 60)}" if rest else "")


def _call(action: Action) -> str:
    return f"{action.call.who} {quote(action.call.text, 120)}"


def _files(story: Story, checks: list[Check]) -> Iterator[Line]:
    files = changed_files(story.actions)
    if not files:
        return
    folder, end = shared_folder(files), len(story.events)
    committed = story.commits[-1].action.at if story.commits else -1
    tested = next((check.action for check in reversed(checks) if check.family == "test"), None)
    groups: dict[str, list[tuple[str, float]]] = {}
    for path, action in reversed(files.items()):
        if action.at < committed:
            lead, worth = "Edited before the last commit:", 2.0
        else:
            lead, worth = _unsettled(committed >= 0, tested, action), 9.0
        item = f"{literal(abbreviate(path, folder))} {story.pointer(action.call)}"
        groups.setdefault(lead, []).append((item, worth * (1 + 2 * story.recency(action.at, 30))))
    for number, (lead, items) in enumerate(groups.items()):
        yield listing(Section.STATE, end + 2 + number, lead, items)
    if folder:
        best = max(worth for items in groups.values() for _, worth in items)
        yield statement(Section.STATE, end + 1, f"Below, … is {literal(folder[:-1])}", best)


def _unsettled(any_commit: bool, tested: Action | None, edit: Action) -> str:
    commit = "since the last commit" if any_commit else "with no commit seen"
    if tested is None:
        return f"Edited {commit}, and no test run seen:"
    return f"Edited {commit}, {'after' if edit.at > tested.at else 'before'} the last test run:"


def _unanswered(story: Story) -> Iterator[Line]:
    """Calls that may or may not have taken effect."""
    for action in story.actions:
        if (not action.result or action.outcome is Outcome.INTERRUPTED) and action.act in _WITH_EFFECT:
            ending = "interrupted" if action.result else "no result seen"
            half_life = 40 if git_commands(action, "git commit", "git push") else 3
            yield _state(story, action, f"{_call(action)}, {ending}", 16 * story.recency(action.at, half_life))
