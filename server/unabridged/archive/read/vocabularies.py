"""Each session's distinct words, which tell without reading its text that a fragment is not in it.

The word index cannot: it holds stems, and finds only whole words. A vocabulary is about a tenth of the text. It is
made after the first search that needed it, so that an import pays nothing for it.
"""

import json
import string
from collections.abc import Sequence

from unabridged.archive.read.scopes import Extent
from unabridged.archive.read.texts import Texts
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive

# A question mark stays on its word. Otherwise a question, whose words are all common, would rule out no session.
_IN_WORDS = (string.ascii_letters + string.digits + "?").encode() + bytes(range(0x80, 0x100))
_TO_WORDS = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(0x100)).lower()
_SPLIT_AT_ONCE = 256 << 10  # Bytes. Splitting holds the interpreter, which other calls are waiting for.
_STORED_AT_ONCE = 8 << 20  # Bytes of text.
_MOST_PARTS = 4


async def sessions_lacking(db: Connection, extents: Sequence[Extent], parts: Sequence[str]) -> dict[int, bool]:
    """For each session with a current vocabulary, whether it lacks one of `parts`.

    A part is a piece of a word, with ASCII letters in lower case. A space before or after it marks the word's edge.
    """
    longest = sorted(parts, key=lambda part: ("?" in part, len(part)), reverse=True)[:_MOST_PARTS]
    rows = await db.rows(
        f"""SELECT session, CASE WHEN {" AND ".join(["words GLOB ?"] * len(longest))} THEN 0 ELSE 1 END
            FROM json_each(?) CROSS JOIN vocabularies
            ON session = value ->> 0 AND revision = value ->> 1 AND text_size = value ->> 2""",
        *(f"*{part.replace('?', '[?]')}*" for part in longest),
        json.dumps([(extent.session_id, extent.revision, extent.size) for extent in extents]),
    )
    return dict(rows)


async def store_vocabularies(archive: Archive, texts: Texts, extents: Sequence[Extent]) -> None:
    rows, size = [], 0
    for extent in extents:
        words: set[bytes] = set()
        for slab in await texts.slabs([extent._replace(first=1, last=extent.events)], _STORED_AT_ONCE):
            words.update(*(found for _, _, found in await texts.scan(slab, _words_in)))
        rows.append((extent.session_id, extent.revision, extent.size, b" ".join([b"", *words, b""]).decode()))
        size += extent.size
        if size >= _STORED_AT_ONCE or extent is extents[-1]:
            async with archive.writing() as db:
                # The revision has risen if the session was meanwhile forgotten, or masked anew.
                await db.run_each(
                    """INSERT OR REPLACE INTO vocabularies SELECT id, revision, ?3, ?4 FROM sessions
                       WHERE id = ?1 AND revision = ?2""",
                    rows,
                )
            rows, size = [], 0


def _words_in(text: bytes) -> set[bytes]:
    spaced, words, start = text.translate(_TO_WORDS), set[bytes](), 0
    while start < len(spaced):
        stop = spaced.find(b" ", start + _SPLIT_AT_ONCE) + 1 or len(spaced)
        words.update(spaced[start:stop].split())
        start = stop
    return words
