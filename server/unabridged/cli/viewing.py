"""The `view` command."""

import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unabridged.cli import options
from unabridged.cli.output import say, session_of, show_json, warn, with_library, with_session
from unabridged.errors import BadInputError
from unabridged.settings import load_settings

if TYPE_CHECKING:
    from unabridged.library import Library


@click.command()
@click.argument("target", metavar="[FILE|SESSION]", default="")
@click.option("--serve", is_flag=True, help="Open the session in the served archive, and write no file.")
@click.option("--port", type=click.IntRange(0, 65535), help="Serve on this port rather than on a free one.")
@click.option("--output", type=options.FILE, help="Write the file here rather than beside the archive.")
@click.option("--open/--no-open", "open_it", default=True, help="Show it in the browser.")
@options.as_json
def view(target: str, serve: bool, port: int | None, output: Path | None, open_it: bool, as_json: bool) -> None:
    """Browse the archive, or write one session as an HTML file."""
    if target and not serve and port is None:
        _write(target, output, open_it, as_json)
    elif output:
        raise BadInputError("view: --output writes one session as a file. Name it, and leave out --serve and --port.")
    else:
        with_library(lambda library: _serve(library, target, port or 0, open_it, as_json))


def _write(target: str, output: Path | None, open_it: bool, as_json: bool) -> None:
    # Imported here, so that other commands do not pay for Jinja.
    from unabridged.page.saving import save_page
    from unabridged.page.snapshot import snapshot

    handle, html = with_session(target, snapshot)
    path = (output or load_settings().page_of(handle)).absolute()
    save_page(path, html)
    if as_json:
        show_json({"session": handle, "path": str(path)})
    else:
        say(str(path))
    if open_it:
        _browse(path.as_uri(), "file")


async def _serve(library: "Library", target: str, port: int, open_it: bool, as_json: bool) -> None:
    from unabridged.page.access import Access
    from unabridged.page.server import serve_page
    from unabridged.sessions.reach import named_session

    path = f"/sessions/{(await named_session(library, await session_of(library, target))).handle}" if target else "/"

    def announce(access: Access) -> None:
        url = access.address(path, access.token)
        if as_json:
            show_json({"url": url})
        else:
            say(url)
        sys.stdout.flush()
        warn("Serving the archive, to this machine alone and read-only. Press Ctrl-C to stop.")
        if open_it:  # Starting some browsers lasts until they are closed.
            threading.Thread(target=_browse, args=(access.address(path, access.ticket), "address"), daemon=True).start()

    await serve_page(library, port, announce)


def _browse(url: str, noun: str) -> None:
    import webbrowser

    if not webbrowser.open(url):
        warn(f"No browser was found. Open that {noun} in one.")
