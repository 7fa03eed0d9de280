"""The page's markup. All log text goes in through Jinja's autoescaping; only our own style and script are not."""

import base64
import hashlib
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from unabridged.events import Kind
from unabridged.page.context_size import LAYERS
from unabridged.page.links import element_id
from unabridged.page.overview import Overview
from unabridged.page.plot import LONGEST_PAUSE
from unabridged.page.timeline import Timeline
from unabridged.text.screen import shorten
from unabridged.text.shown import shown

_SCRIPTS = ("text.js", "sources.js", "places.js", "events.js", "keyboard.js", "session.js", "archive.js", "start.js")


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.html").render(**values)


def render_document(template: str, *, served: bool, **values: object) -> str:
    style, script = _assets()
    return render(template, served=served, style=style, script=script, policy=policy(served=served), **values)


def render_overview(timeline: Timeline, overview: Overview, **values: object) -> dict[str, object]:
    """The markup, with what the script needs to know of the events."""
    chapters, said, failed = overview.highlights
    return {
        "html": render("overview", timeline=timeline, view=overview, **values),
        "chapters": [(element_id(first.ref), chapter.title, chapter.label) for chapter, first in chapters],
        "groups": {"said": sorted(map(element_id, said)), "failed": sorted(map(element_id, failed))},
    }


def policy(*, served: bool) -> str:
    """Nothing may run but our own two texts, even if escaping were to fail, and nothing may load but our answers."""
    style, script = map(_digest, _assets())
    return (
        f"default-src 'none'; style-src '{style}'; script-src '{script}'; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'; trusted-types markup" + ("; connect-src 'self'" if served else "")
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(id=element_id, line=shorten, shown=shown, number="{:,}".format, brief=_brief, time=_time)
    environment.globals.update(LAYERS=LAYERS, LONGEST_PAUSE=LONGEST_PAUSE, KINDS=list(Kind))
    return environment


@cache
def _assets() -> tuple[str, str]:
    """The style and the script."""
    folder = files(__package__) / "assets"
    script = "\n".join(['"use strict";', *((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS)])
    return (folder / "page.css").read_text(encoding="utf-8"), script


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _brief(number: int) -> str:
    return f"{number / 1e6:g}M" if number >= 1e6 else f"{number / 1e3:g}k" if number >= 1e3 else str(number)


def _time(seconds: float | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(pattern) if seconds else ""
