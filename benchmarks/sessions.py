"""Sessions to measure on, read from any folder of logs."""

import re
from collections.abc import AsyncIterator
from pathlib import Path

from doors import scratch_home
from unabridged.events import Event, Kind
from unabridged.library import Library
from unabridged.sessions.caller import need_session
from unabridged.settings import Settings

# Flags, file names, names from code and commits. It is kept apart from the product's anchors, which it judges.
_NAME = re.compile(
    r"(?<![\w-])(?:--[a-z][a-z-]{3,}|[\w-]{2,}\.(?:py|go|[jt]sx?|mdx?|json|ya?ml|toml|h?e?exs?|rs|sh|css|html|sql)\b"
    r"|[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+"
    r"|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b)",
    re.ASCII,
)
_NEXT_CALLS = 30


async def sessions_in(folders: list[str]) -> AsyncIterator[tuple[Library, str, list[Event]]]:
    """Each session's library, handle and events."""
    with scratch_home() as home:
        async with Library(Settings(archive=home.archive)) as library:
            report = await library.import_logs(*map(Path, folders))
            for handle in dict.fromkeys(session.id for session in report.sessions):
                session = (await need_session(library, handle)).session
                yield library, handle, (await library.transcripts.of(session)).events


def names_in(text: str) -> set[str]:
    return {name for name in _NAME.findall(text) if 6 <= len(name) <= 80}


def used_next(events: list[Event], cut: int) -> set[str]:
    """The names from before the cut that the next calls used. The keys of a call's arguments do not count."""
    calls = [event.text for event in events[cut:] if event.kind is Kind.CALL][:_NEXT_CALLS]
    values = re.sub(r"(?m)^\w+: ", "", "\n".join(calls))
    return names_in(values) & names_in("\n".join(event.text for event in events[:cut] if is_shown(event)))


def is_shown(event: Event) -> bool:
    return event.kind not in (Kind.SUMMARY, Kind.REASONING)


def cuts(events: list[Event], shares: tuple[float, ...]) -> list[int]:
    """Places after a result, with enough before and after them."""
    steps = [at for at in range(100, len(events) - 30) if events[at - 1].kind is Kind.RESULT != events[at].kind]
    chosen = {steps[int(share * len(steps))] for share in shares} if steps else ()
    return [at for at in sorted(chosen) if len(used_next(events, at)) >= 5]
