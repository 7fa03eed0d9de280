"""The `token` commands."""

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn, with_library


@click.group()
def token() -> None:
    """Manage the bearer tokens of `serve --http`. Each reaches only the sessions made with it."""


@token.command()
@click.argument("name")
@click.option("--renew", is_flag=True, help="Replace the secret of an existing token. It keeps its sessions.")
@options.as_json
def add(name: str, renew: bool, as_json: bool) -> None:
    """Make a token, and print it."""
    secret = with_library(lambda library: library.add_token(name, renew=renew))
    if as_json:
        show_json({"name": name, "token": secret})
    else:
        say(secret)
        warn("Copy it now: the archive keeps only its hash.")


@token.command("list")
@options.as_json
def list_tokens(as_json: bool) -> None:
    """List the tokens by name."""
    lines = with_library(lambda library: library.list_tokens())
    if as_json:
        show_json({"tokens": lines})
    elif lines:
        say("\n".join(f"{line.name} made {line.created}, {line.sessions} session(s)" for line in lines))
    else:
        warn("There are no tokens. Make one with `unabridged token add NAME`.")


@token.command()
@click.argument("name")
@options.as_json
def remove(name: str, as_json: bool) -> None:
    """Refuse a token from now on, in a running server too."""
    with_library(lambda library: library.remove_token(name))
    show_json({"removed": name}) if as_json else say(f"Removed {name}. Its sessions stay in the archive.")
