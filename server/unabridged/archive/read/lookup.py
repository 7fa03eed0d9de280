"""Events for a search: by their words, and by id."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unabridged.archive.read.scopes import Extent
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import STORED_COLUMNS, StoredEvent, as_stored
from unabridged.archive.store.pages import LAST_SEQ, SEQ_BITS, row_id, session_of
from unabridged.events import Detail, Event, Kind, Session, pair_calls

# With more sessions than this, one walk through the index beats a seek for each.
_MOST_SEEKS = 32
PAIR_DISTANCE = 500  # The most events between a call and its result.


class Filter(NamedTuple):
    kind: Kind | None = None
    tool: str | None = None
    since: float | None = None
    until: float | None = None
    private_too: bool = False  # Also the events that are for the archive's owner alone.

    @property
    def values(self) -> tuple[object, ...]:
        """The parameters of `_PASSES`."""
        return self.kind, self.tool, self.since, self.until

    def admits(self, detail: Detail) -> bool:
        return not detail.echo and (self.private_too or not detail.private)


# An MCP tool's name has its server's in front.
_PASSES = """(?1 IS NULL OR kind = ?1) AND (?3 IS NULL OR time >= ?3) AND (?4 IS NULL OR time < ?4)
    AND (?2 IS NULL OR kind IN ('call', 'result') AND instr('__' || lower(name) || '__', '__' || lower(?2) || '__'))"""
_AMONG_SESSIONS = f"{session_of('words.rowid')} IN (SELECT value FROM json_each(?2))"


async def events_by_id(db: Connection, ids: Iterable[int], only: Filter) -> dict[int, StoredEvent]:
    """Those that pass the filter and are not echoes of our own words, in the order given and without their text."""
    rows = await db.rows(
        f"""SELECT e.id, handle, {STORED_COLUMNS} FROM json_each(?5) CROSS JOIN events AS e ON e.id = value
            CROSS JOIN sessions AS s ON s.id = e.id >> {SEQ_BITS} WHERE {_PASSES}""",
        *(*only.values, json.dumps(list(ids))),
    )
    found = ((event_id, as_stored(handle, columns)) for event_id, handle, *columns in rows)
    return {event_id: stored for event_id, stored in found if only.admits(stored.event.detail)}


async def newest_ids(db: Connection, extent: Extent, only: Filter) -> list[int]:
    """The events that have text and pass the filter, newest first. Prompts bring the results that may hold answers."""
    return await db.column(
        f"""SELECT id FROM events WHERE id BETWEEN ?5 AND ?6 AND text_size AND NOT superseded AND {_PASSES}
            AND (?7 IS NOT 'prompt' OR kind = 'prompt' OR instr(detail, CAST('said' AS BLOB)))
            ORDER BY position DESC""",
        *(only._replace(kind=None) if only.kind is Kind.PROMPT else only).values,
        *(extent.ids.start, extent.ids[-1], only.kind),
    )


async def placed_within(db: Connection, session: Session, first: int, last: int) -> list[StoredEvent]:
    """Events that an upgrade found or moved among those from `first` to `last`, and whose seqs lie elsewhere."""
    rows = await db.rows(
        f"""SELECT {STORED_COLUMNS} FROM events AS e
            WHERE id BETWEEN ?1 AND ?1 + (SELECT rearranged FROM sessions WHERE id = ?2) AND NOT superseded
            AND round(position) BETWEEN ?3 AND ?4 AND id - ?1 NOT BETWEEN ?3 AND ?4""",
        *(row_id(session.id, 0), session.id, first, last),
    )
    return [as_stored(session.handle, row) for row in rows]


async def calls_of(db: Connection, result_ids: Sequence[int]) -> dict[int, Event]:
    """The call that each of these results answers, without its text."""
    rows = await db.rows(
        f"""SELECT r.id, {STORED_COLUMNS} FROM (
                SELECT events.id, call_id AS wanted
                FROM json_each(?) AS asked CROSS JOIN events ON events.id = asked.value
            ) AS r CROSS JOIN events AS e ON e.id BETWEEN r.id - {PAIR_DISTANCE} AND r.id
            WHERE (call_id = wanted OR kind = 'prompt') AND NOT superseded ORDER BY r.id, position""",
        json.dumps(result_ids),
    )
    before: dict[int, list[Event]] = {}
    for result_id, *columns in rows:
        before.setdefault(result_id, []).append(as_stored("", columns).event)
    return {
        result_id: step.call
        for result_id, events in before.items()
        for step in pair_calls(events)
        if step.result and step.result.seq == result_id & LAST_SEQ
    }


async def text_spans(
    db: Connection, expression: str, extents: Sequence[Extent], most: int
) -> list[tuple[int, int, int]]:
    """The id of each event that holds the expression, with its text's start and stop. At most `most`, by id."""
    return await db.rows(
        f"""SELECT e.id, text_start, text_start + text_size + 1 FROM words CROSS JOIN events AS e ON e.id = words.rowid
            WHERE words MATCH ?1 AND {_AMONG_SESSIONS} LIMIT ?3""",
        *(expression, _session_ids(extents), most),
    )


async def sessions_holding(db: Connection, expression: str, extents: Sequence[Extent]) -> set[int]:
    return set(
        await db.column(
            f"SELECT DISTINCT {session_of('rowid')} FROM words WHERE words MATCH ?1 AND {_AMONG_SESSIONS}",
            *(expression, _session_ids(extents)),
        )
    )


def _session_ids(extents: Sequence[Extent]) -> str:
    return json.dumps([extent.session_id for extent in extents])


def term(text: str) -> str:
    """A word as the index is asked for it. Quoted, no text can be taken for its syntax."""
    return '"' + text.replace('"', " ") + '"'


def all_of(expressions: Iterable[str]) -> str:
    return "(" + " AND ".join(expressions) + ")"


async def holders(
    db: Connection, expressions: Sequence[str], extents: Sequence[Extent], only: Filter, limit: int
) -> list[dict[int, int]]:
    """For each expression, the last `limit` events that hold it: their sizes by id."""
    spans, sessions = _spans(extents), None
    if len(spans) > _MOST_SEEKS:
        spans, sessions = [(spans[-1][0], spans[0][1])], _session_ids(extents)
    rows = await db.rows(
        f"""SELECT asked.key, (
                SELECT json_array(json_group_array(id), json_group_array(text_size)) FROM (
                    SELECT e.id, text_size FROM words CROSS JOIN events AS e ON e.id = words.rowid
                    WHERE words MATCH asked.value AND words.rowid BETWEEN span.value ->> 0 AND span.value ->> 1
                    AND (?7 IS NULL OR words.rowid >> {SEQ_BITS} IN (SELECT value FROM json_each(?7))) AND {_PASSES}
                    ORDER BY words.rowid DESC LIMIT ?8))
            FROM json_each(?5) AS asked, json_each(?6) AS span""",
        *(*only.values, json.dumps(expressions), json.dumps(spans), sessions, limit),
    )
    found: list[dict[int, int]] = [{} for _ in expressions]
    for number, columns in rows:
        found[number].update(zip(*json.loads(columns), strict=True))
    return found


async def events_between(db: Connection, extents: Sequence[Extent], since: float, until: float) -> list[int]:
    """The ids of the prompts and replies written in a period."""
    rows = await db.rows(
        """SELECT DISTINCT e.id FROM json_each(?) CROSS JOIN events AS e ON e.id BETWEEN value ->> 0 AND value ->> 1
           WHERE time >= ? AND time < ? AND kind IN ('prompt', 'reply')""",
        *(json.dumps(_spans(extents[:_MOST_SEEKS])), since, until),
    )
    return [event_id for (event_id,) in rows]


async def speakers(db: Connection, extent: Extent) -> set[str]:
    """The names that the log gives to those who speak in it, going by its last turns."""
    rows = await db.rows(
        """SELECT DISTINCT name FROM (SELECT name, kind FROM events WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 500)
           WHERE kind IN ('prompt', 'reply') AND name != ''""",
        *(extent.ids.start, extent.ids[-1]),
    )
    return {name for (name,) in rows}


def _spans(extents: Sequence[Extent]) -> list[tuple[int, int]]:
    return sorted(((extent.ids.start, extent.ids[-1]) for extent in extents), reverse=True)
