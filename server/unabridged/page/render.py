"""An overview as HTML. All log text goes in through Jinja's autoescaping; only our own style and script are markup."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from unabridged.events import Chapter, Event, Kind, Outcome
from unabridged.page.context_size import LAYERS, context_sizes, event_tokens
from unabridged.page.excerpts import excerpt, longest_excerpt
from unabridged.page.gather import MOST_CHECKED, Overview
from unabridged.page.links import Links, element_id
from unabridged.page.outline import outline
from unabridged.page.plot import LONGEST_PAUSE, draw_plot
from unabridged.text.screen import shorten
from unabridged.text.shown import shown

_TROUBLE = (Outcome.FAILED, Outcome.REJECTED, Outcome.INTERRUPTED)


class Placed(NamedTuple):
    """A chapter, and the positions of its events."""

    chapter: Chapter
    start: int
    end: int


def render(overview: Overview) -> str:
    events, records = overview.events, [checked.record for checked in overview.compactions]
    tokens = event_tokens(events)
    sizes = context_sizes(events, tokens, [record for record in records if record.detail])
    places = {(event.session, event.seq): at for at, event in enumerate(events)}
    style, script = _asset("page.css"), _asset("page.js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            view=overview,
            style=style,
            script=script,
            policy=_policy(style, script),
            tokens=tokens,
            peak=max(map(sum, sizes), default=0),
            plot=draw_plot(events, sizes) if events else None,
            places=places,
            chapters=_place_chapters(overview.chapters, places),
            kinds=[kind for kind in Kind if any(event.kind is kind for event in events)],
            links=Links(events),
            longest=longest_excerpt([len(event.text) for event in events]),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        id=element_id, excerpt=excerpt, line=shorten, shown=shown, number="{:,}".format, brief=_brief, time=_time
    )
    environment.tests.update(chapter=lambda line: isinstance(line, Chapter), trouble=_is_trouble)
    environment.globals.update(outline=outline, LAYERS=LAYERS, LONGEST_PAUSE=LONGEST_PAUSE, MOST_CHECKED=MOST_CHECKED)
    return environment


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _policy(style: str, script: str) -> str:
    """Nothing may load or run but these two texts, even if escaping were to fail."""
    return (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _place_chapters(chapters: Sequence[Chapter], places: Mapping[tuple[str, int], int]) -> list[Placed]:
    starts = [places[chapter.ref.session, chapter.ref.first] for chapter in chapters[1:]]
    return list(map(Placed, chapters, [0, *starts], [*starts, len(places)]))


def _is_trouble(event: Event) -> bool:
    return event.detail.outcome in _TROUBLE


def _brief(number: int) -> str:
    return f"{number / 1e6:g}M" if number >= 1e6 else f"{number / 1e3:g}k" if number >= 1e3 else str(number)


def _time(seconds: float | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(pattern) if seconds else ""
