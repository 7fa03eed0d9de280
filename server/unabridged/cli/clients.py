"""The `install`, `status` and `hook` commands. Each loads its code itself, so that other commands do not pay for it."""

import sys
from typing import TYPE_CHECKING

import click

from unabridged.cli import options
from unabridged.cli.importing import import_with_progress, print_report
from unabridged.cli.output import say, show_json
from unabridged.errors import BadInputError
from unabridged.logs.folders import find_logs
from unabridged.settings import load_settings

if TYPE_CHECKING:
    from unabridged.clients.install import InstallPlan


@click.command()
@click.argument("name", metavar="[HOST]", default="")
@click.option(
    "--replace-summary/--keep-summary",
    "replacing",
    default=None,
    help="Whether a card replaces the host's summary. By default it does wherever a failure falls back to that.",
)
@click.option("--remove", is_flag=True, help="Undo it all, or with --replace-summary, only that.")
@click.option("--dry-run", is_flag=True, help="Show the change without making it.")
@click.option("--yes", is_flag=True, help="With no HOST, do not ask.")
@options.as_json
def install(name: str, replacing: bool | None, remove: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Set up a host, such as claude-code or codex. With no HOST: every host on this machine, after asking."""
    from unabridged.clients.install import apply, plan_hosts

    plans = plan_hosts(name, replacing, remove=remove)
    changes = [change for plan in plans for change in plan.changes]
    if changes and not as_json:
        say("\n".join(change.diff() for change in changes))
    is_written = not dry_run and bool(name or yes or not changes or _agrees(plans))
    for change in changes if is_written else ():
        apply(change)
    if as_json:
        diffs = [{"path": str(change.path), "diff": change.diff()} for change in changes]
        show_json({"written": is_written, "modes": {plan.host.name: plan.mode for plan in plans}, "changes": diffs})
    else:
        say("\n".join(map(_outcome, plans)) if is_written else "Nothing was written.")
    for plan in plans:
        if plan.obstacle:
            raise BadInputError(plan.obstacle)
    if is_written and changes and not (remove or as_json):
        _offer_import(may_ask=sys.stdin.isatty() and not yes)


def _offer_import(*, may_ask: bool) -> None:
    logs = len(find_logs((), load_settings().log_folders).files)
    if logs and may_ask and click.confirm(f"Import your {logs:,} earlier log(s) now, to search them?", True, err=True):
        print_report(import_with_progress())
    elif logs:
        say(f"To search your {logs:,} earlier log(s), archive them with `unabridged import`.")


def _agrees(plans: list["InstallPlan"]) -> bool:
    names = ", ".join(plan.host.name for plan in plans if plan.changes)
    try:
        return click.confirm(f"Make these changes for {names}?", err=True)
    except click.Abort:
        raise BadInputError("Nothing was written, since no answer came. To go ahead unasked, add --yes.") from None


def _outcome(plan: "InstallPlan") -> str:
    name = plan.host.name
    if not plan.changes:
        return f"Nothing to change for {name}."
    if plan.mode is None:
        return f"Removed from {name}. The archive stays."
    return f"{name} is set up: {plan.mode.meaning}. {plan.host.advice(plan.mode)}"


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show whether it is working: each host's mode, and how its latest compactions went."""
    from unabridged.clients.status import host_statuses

    statuses = host_statuses()
    if as_json:
        show_json({"hosts": statuses})
    else:
        say("\n".join(line for each in statuses for line in each.lines()) or "No host was found on this machine.")


@click.command()
@click.argument("name", metavar="HOST")
def hook(name: str) -> None:
    """Archive a conversation, and hand it over at a compaction. Hosts call this, with JSON on stdin."""
    from unabridged.clients.hook import run_hook

    run_hook([name])
