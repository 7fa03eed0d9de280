"""The `install` and `hook` commands."""

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json


@click.command()
@click.argument("name", metavar="CLIENT")
@click.option("--replace-summary", is_flag=True, help="Claude Code: add the plugin that compacts with no summariser.")
@click.option("--remove", is_flag=True, help="Undo it all, or with --replace-summary, only that.")
@click.option("--dry-run", is_flag=True, help="Show the change without making it.")
@options.as_json
def install(name: str, replace_summary: bool, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Set up a client: claude-code, codex, gemini, cursor, vscode, claude-desktop or dsh."""
    # Imported here, so that other commands do not pay for the TOML and YAML editors.
    from unabridged.clients.install import apply, plan_install, plan_removal
    from unabridged.clients.known import get_client

    client = get_client(name)
    if remove:
        changes = plan_removal(client, only_plugin=replace_summary)
    else:
        changes = plan_install(client, replace_summary=replace_summary)
    for change in () if dry_run else changes:
        apply(change)
    if as_json:
        show_json({"written": not dry_run, "changes": [{"path": str(c.path), "diff": c.diff()} for c in changes]})
    elif not changes:
        say(f"Nothing to change for {name}.")
    else:
        done = f"Removed from {name}. The archive stays." if remove else f"{name} is set up. {client.advice}"
        say("\n".join([*(change.diff() for change in changes), "Nothing was written." if dry_run else done]))


@click.command()
@click.argument("name", metavar="CLIENT")
def hook(name: str) -> None:
    """Archive a conversation, and remind the agent of it after a compaction. Clients call this, with JSON on stdin."""
    from unabridged.clients.hook import run_hook

    run_hook([name])
