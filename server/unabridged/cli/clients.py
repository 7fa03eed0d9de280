"""The `install` and `hook` commands."""

from typing import Annotated

import typer

from unabridged.cli.output import Json, say, show_json

Name = Annotated[
    str, typer.Argument(metavar="CLIENT", help="claude-code, codex, gemini, cursor, vscode, claude-desktop or dsh.")
]


def install(
    name: Name,
    replace_summary: Annotated[
        bool, typer.Option("--replace-summary", help="Claude Code: add the plugin that compacts with no summariser.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Undo it all, or with --replace-summary, that.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the change without making it.")] = False,
    as_json: Json = False,
) -> None:
    """Add the server and its hooks to a client's configuration."""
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


def hook(name: Name) -> None:
    """Archive a conversation, and remind the agent of it after a compaction. Clients call this, with JSON on stdin."""
    from unabridged.clients.hook import run_hook

    run_hook([name])
