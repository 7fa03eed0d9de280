"""All the facts of a conversation."""

from unabridged.events import History, Kind
from unabridged.facts.actions import find_actions
from unabridged.facts.checks import find_checks
from unabridged.facts.failures import find_failures
from unabridged.facts.jobs import ended_among, find_jobs
from unabridged.facts.mode import find_mode, recorded_branches
from unabridged.facts.notes import latest_note, standing_pins
from unabridged.facts.posts import find_posts
from unabridged.facts.repositories import find_work
from unabridged.facts.requests import find_requests, find_unseen
from unabridged.facts.rules import find_rules
from unabridged.facts.todos import find_todo_lists
from unabridged.facts.types import Facts, Leftovers


def find_facts(history: History) -> Facts:
    events = history.events
    actions = find_actions(events, history.subagents)
    requests, checks, work = find_requests(events), find_checks(actions), find_work(actions, recorded_branches(events))
    return Facts(
        history=history,
        actions=actions,
        requests=requests,
        rules=find_rules(events, actions),
        checks=checks,
        failures=find_failures(actions, checks, work.commits, work.pushes),
        changes=work.changes,
        writes=work.writes,
        commits=work.commits,
        pushes=work.pushes,
        posts=find_posts(actions),
        jobs=[job for job in find_jobs(actions) if not ended_among(history.taken_back, job)],
        todo_lists=find_todo_lists(actions, requests),
        pins=standing_pins(events),
        note=latest_note(events),
        mode=find_mode(events, actions, work.branches),
        leftovers=_leftovers(history),
        unseen=find_unseen(events),
    )


def _leftovers(history: History) -> Leftovers:
    if not history.taken_back:
        return Leftovers()
    # The live conversation may have heard the end of a job that those turns began.
    news = [event for event in history.events if event.detail.job and event.kind is not Kind.CALL]
    actions = find_actions([*history.taken_back, *news], history.subagents)
    work = find_work(actions)
    return Leftovers(work.commits, work.pushes, find_posts(actions), work.changes, find_jobs(actions), work.writes)
