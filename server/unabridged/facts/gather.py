"""All the facts of a conversation."""

from unabridged.events import Act, Event, History, Kind
from unabridged.facts import checks, git, posts, rules, todos
from unabridged.facts import types as t
from unabridged.facts.actions import Action, changed_files, find_actions, find_jobs
from unabridged.facts.quoting import quoted_command


def find_facts(history: History) -> t.Facts:
    events, actions, gone = history.events, find_actions(history.events), find_actions(history.taken_back)
    notes = [event for event in events if event.kind is Kind.NOTE]
    pins = {note.text: note for note in notes if note.detail.act}
    branch = git.find_branch(actions)
    places = {id(event): at for at, event in enumerate(events)}
    wrote = max((at for at, event in enumerate(events) if event.kind in (Kind.REPLY, Kind.CALL)), default=-1)
    return t.Facts(
        history=history,
        actions=actions,
        requests=_requests(events),
        rules=[t.Rule(places[id(rule.event)], rule.event, rule.text) for rule in rules.find_rules(events)],
        checks=[
            t.Check(
                check.action, t.CheckKind(check.family), quoted_command(check.action), check.passed, check.diagnostic
            )
            for check in checks.latest_checks(checks.find_checks(actions))
        ],
        failures=[t.Failure(a, quoted_command(a), checks.diagnose(a.output)) for a in checks.open_errors(actions)],
        changes=_changes(actions),
        writes=[],
        commits=_commits(actions),
        pushes=_pushes(actions),
        posts=_posts(actions),
        jobs=[t.Job(a, a.result.detail.job, a.result) for a in find_jobs(actions) if a.result],
        todo_lists=[t.TodoList(each.action, each.todos) for each in todos.todo_lists(actions)],
        pins=[pin for pin in pins.values() if pin.detail.act is Act.PIN],
        note=next((note for note in reversed(notes) if not note.detail.act), None),
        mode=t.WorkingMode(branch=t.Stated(*branch) if branch else None),
        leftovers=t.Leftovers(_commits(gone), _pushes(gone), _posts(gone), _changes(gone)),
        unseen=[event for event in events[wrote + 1 :] if not event.detail.echo],
    )


def _requests(events: list[Event]) -> list[t.Request]:
    starts = [at for at, event in enumerate(events) if event.kind is Kind.PROMPT and not event.detail.echo]
    requests = []
    for at, end in zip(starts, [*starts[1:], len(events)], strict=False):
        steps = [event for event in events[at:end] if event.kind in (Kind.REPLY, Kind.CALL)]
        ending = steps[-1] if steps and steps[-1].kind is Kind.REPLY else None
        unended = t.RequestStatus.OPEN if end == len(events) else t.RequestStatus.SUPERSEDED
        requests.append(t.Request(at, events[at], t.RequestStatus.ANSWERED if ending else unended, ending=ending))
    return requests


def _changes(actions: list[Action]) -> list[t.FileChange]:
    return [t.FileChange(action, path) for path, action in changed_files(actions).items()]


def _commits(actions: list[Action]) -> list[t.Commit]:
    return [t.Commit(each.action, each.sha, each.subject, each.branch) for each in git.find_commits(actions)]


def _pushes(actions: list[Action]) -> list[t.Push]:
    return [t.Push(each.action, each.line) for each in git.find_pushes(actions)]


def _posts(actions: list[Action]) -> list[t.Post]:
    return [t.Post(each.action, each.target, each.text, each.url) for each in posts.find_posts(actions)]
