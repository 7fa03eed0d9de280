"""The `view` command."""

from pathlib import Path

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn, with_session
from unabridged.settings import load_settings


@click.command()
@options.target
@click.option("--output", type=options.FILE, help="Write it here rather than beside the archive.")
@click.option("--open/--no-open", "open_it", default=True, help="Show it in the browser.")
@options.as_json
def view(target: str, output: Path | None, open_it: bool, as_json: bool) -> None:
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
