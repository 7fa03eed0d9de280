"""The `view` command."""

from pathlib import Path
from typing import Annotated

import typer

from unabridged.cli.output import Json, Target, say, show_json, warn, with_session
from unabridged.settings import load_settings


def view(
    target: Target,
    output: Annotated[Path | None, typer.Option(help="Write it here rather than beside the archive.")] = None,
    open_it: Annotated[bool, typer.Option("--open/--no-open", help="Show it in the browser.")] = True,
    as_json: Json = False,
) -> None:
    """Write a session as one HTML file, and open it."""
    # Imported here, so that other commands do not pay for Jinja.
    import webbrowser

    from unabridged.page.gather import gather
    from unabridged.page.render import render
    from unabridged.page.saving import save_page

    overview = with_session(target, gather)
    handle = overview.session.handle
    path = (output or load_settings().page_of(handle)).absolute()
    save_page(path, render(overview))
    if as_json:
        show_json({"session": handle, "path": str(path)})
    else:
        say(str(path))
    if open_it and not webbrowser.open(path.as_uri()):
        warn("No browser was found. Open that file in one.")
