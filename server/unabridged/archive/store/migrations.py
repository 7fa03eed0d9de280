"""The archive's format, as numbered steps. A released step is never edited: append another."""

from unabridged.archive.store.connection import Connection
from unabridged.errors import ArchiveError

APPLICATION_ID = 0x756E6162  # "unab"

# Events and pages are keyed by `session << 32 | n`, so that one session's rows lie together,
# in the word index too.
_FIRST = (
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL,
        version INTEGER NOT NULL,
        format TEXT NOT NULL,
        size INTEGER NOT NULL,          -- bytes kept
        stamp TEXT NOT NULL,            -- the file's stat when it was last known to equal them
        bookmark BLOB NOT NULL,
        unknown TEXT NOT NULL,          -- JSON: records not understood, counted by type
        UNIQUE (path, version)
    )""",
    """CREATE TABLE blocks (
        source INTEGER NOT NULL,
        start INTEGER NOT NULL,
        size INTEGER NOT NULL,
        hash BLOB NOT NULL,             -- SHA-256 of the raw bytes
        data BLOB NOT NULL,             -- zstd
        UNIQUE (source, start)
    )""",
    """CREATE TABLE sessions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        handle TEXT NOT NULL UNIQUE,
        client TEXT NOT NULL,
        native_id TEXT NOT NULL,
        agent_id TEXT NOT NULL,
        parent_native_id TEXT NOT NULL, -- as the log names it; the parent may be imported later
        parent INTEGER,
        parent_seq INTEGER NOT NULL DEFAULT 0,
        link TEXT,
        project TEXT NOT NULL,
        title TEXT NOT NULL,
        events INTEGER NOT NULL DEFAULT 0,
        started REAL,
        updated REAL,
        forgotten INTEGER NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 0,
        text_size INTEGER NOT NULL DEFAULT 0,
        anchored INTEGER NOT NULL DEFAULT 0,  -- the last seq whose anchors are stored
        counted INTEGER NOT NULL DEFAULT 0,   -- the last seq in `tokens`
        tokens INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX sessions_by_native_id ON sessions (native_id)",
    "CREATE INDEX sessions_by_parent ON sessions (parent, parent_native_id)",
    "CREATE INDEX sessions_by_time ON sessions (updated)",
    """CREATE TABLE threads (           -- how far each conversation in a source has got in its session
        source INTEGER NOT NULL,
        thread TEXT NOT NULL,
        session INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        PRIMARY KEY (source, thread)
    ) WITHOUT ROWID""",
    "CREATE INDEX threads_by_session ON threads (session)",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        source INTEGER NOT NULL,
        start INTEGER NOT NULL,
        part INTEGER NOT NULL,
        spill INTEGER,                  -- the source that holds its text, if that is a side file
        -- The columns below are derived.
        position REAL NOT NULL,         -- display order
        key INTEGER,                    -- recognises it in another copy of its log; NULL if it has no log
        kind TEXT NOT NULL,
        time REAL,
        name TEXT NOT NULL,
        call_id TEXT NOT NULL,
        detail BLOB,                    -- MessagePack
        text_start INTEGER NOT NULL,
        text_size INTEGER NOT NULL
    )""",
    "CREATE INDEX events_by_key ON events (id >> 32, key)",
    "CREATE TABLE pages (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE VIRTUAL TABLE words       -- which events hold each word, but not where: a scan finds that
        USING fts5 (text, content='', detail=none, tokenize='porter unicode61 remove_diacritics 2')""",
    """CREATE TABLE anchors (
        session INTEGER NOT NULL,
        value TEXT NOT NULL,
        kind TEXT NOT NULL,
        seqs TEXT NOT NULL,             -- rising, parted by commas
        PRIMARY KEY (session, value)
    ) WITHOUT ROWID""",
    """CREATE TABLE compactions (
        session INTEGER NOT NULL,
        number INTEGER NOT NULL,
        first INTEGER NOT NULL,
        last INTEGER NOT NULL,
        mode TEXT NOT NULL,
        text TEXT NOT NULL,
        tokens_before INTEGER NOT NULL,
        tokens_after INTEGER NOT NULL,
        time REAL,
        summary_seq INTEGER,
        verdict BLOB,
        detail BLOB,
        UNIQUE (session, number)
    )""",
    """CREATE TABLE forgotten (         -- the keys of forgotten events, to know them in a fork's log
        session INTEGER NOT NULL,
        key INTEGER NOT NULL,
        PRIMARY KEY (session, key)
    ) WITHOUT ROWID""",
    """CREATE TABLE lists (             -- the message lists that a program last sent and got back
        session INTEGER PRIMARY KEY,
        slots BLOB NOT NULL             -- MessagePack: each message's hash and events
    )""",
)

_SECOND = (
    "ALTER TABLE sessions ADD COLUMN root TEXT",  # Its project's top folder. NULL until `place_sessions` has run.
    "ALTER TABLE sessions ADD COLUMN fingerprint TEXT NOT NULL DEFAULT ''",  # Knows that folder under a new name.
    "ALTER TABLE sessions ADD COLUMN token INTEGER NOT NULL DEFAULT 0",  # That it was made with; see `tokens.py`.
    "UPDATE sessions SET token = -1 WHERE client = 'messages' AND id NOT IN (SELECT session FROM threads)",
    "CREATE INDEX sessions_by_root ON sessions (root)",
    "CREATE INDEX sessions_by_fingerprint ON sessions (fingerprint, root)",
    """CREATE TABLE tokens (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        hash BLOB NOT NULL UNIQUE,      -- SHA-256 of the secret
        origin TEXT NOT NULL,
        inherits INTEGER NOT NULL,
        created REAL NOT NULL,
        removed INTEGER NOT NULL DEFAULT 0
    )""",
    # The DERIVATION under which each was last read or written.
    "ALTER TABLE sources ADD COLUMN derivation INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE sessions ADD COLUMN derivation INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE compactions ADD COLUMN derivation INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE sources ADD COLUMN problems TEXT NOT NULL DEFAULT '[]'",  # JSON: its bad records
    # A newer reader has replaced the event. It keeps its text for its ref's sake, and is in no history.
    "ALTER TABLE events ADD COLUMN superseded INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE threads RENAME COLUMN seq TO position",
    "ALTER TABLE sessions ADD COLUMN rearranged INTEGER NOT NULL DEFAULT 0",  # above this seq, position = seq
    "ALTER TABLE sessions ADD COLUMN hides INTEGER NOT NULL DEFAULT 0",  # events may be private or taken back
    "ALTER TABLE sessions ADD COLUMN named INTEGER NOT NULL DEFAULT 0",  # the log states its title
    "ALTER TABLE sessions ADD COLUMN revert_id TEXT NOT NULL DEFAULT ''",  # of the file that a Codex revert opened
    "ALTER TABLE sessions ADD COLUMN base_id TEXT NOT NULL DEFAULT ''",  # the Codex file that it goes on from
    "ALTER TABLE sessions ADD COLUMN base_offset INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sessions ADD COLUMN opening_key INTEGER",  # of the summary with which its log opens
    "ALTER TABLE sessions ADD COLUMN parent_position REAL",  # finer than parent_seq, where the parent was rearranged
    "ALTER TABLE sessions ADD COLUMN replaced_by INTEGER",  # the session in which its conversation now goes on
    "CREATE INDEX sessions_by_replacement ON sessions (replaced_by) WHERE replaced_by NOT NULL",
    "CREATE INDEX sessions_by_revert ON sessions (revert_id) WHERE revert_id != ''",
    "CREATE INDEX sessions_by_base ON sessions (base_id) WHERE base_id != ''",
    "CREATE INDEX sessions_by_opening ON sessions (opening_key) WHERE opening_key NOT NULL",
    """CREATE TABLE secrets (           -- values found in a session, to mask wherever else they stand
        session INTEGER NOT NULL,
        value BLOB NOT NULL,
        label TEXT NOT NULL,
        PRIMARY KEY (session, value)
    ) WITHOUT ROWID""",
    """CREATE TABLE vocabularies (      -- each session's distinct words, when its text had this revision and size
        session INTEGER PRIMARY KEY,
        revision INTEGER NOT NULL,
        text_size INTEGER NOT NULL,
        words TEXT NOT NULL             -- with a space on both sides of each
    )""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_FIRST, _SECOND)

# The version of all that is derived from a source's bytes. Raise it in a release that changes what
# a reader finds, what it keeps in a bookmark, or what is masked: older sessions are then read again.
DERIVATION = 2


async def format_version(db: Connection) -> int:
    """How many steps the archive has had. Refuses a database that is newer, or not ours."""
    application, version, tables = await db.row(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    )
    if application != APPLICATION_ID and (application or version or tables):
        raise ArchiveError(
            f"{db.path} is another program's database, and was not touched. Set UNABRIDGED_ARCHIVE to another file."
        )
    if version > len(MIGRATIONS):
        raise ArchiveError(
            f"The archive {db.path} has format {version}, newer than this release's {len(MIGRATIONS)}, "
            "and was not touched. Upgrade unabridged, and restart any server that is running."
        )
    return int(version)


async def migrate(db: Connection) -> None:
    """Run the missing steps. Call it under the write lock: another process may have got there first."""
    for step in MIGRATIONS[await format_version(db) :]:
        for statement in step:
            await db.rows(statement)
    await db.rows(f"PRAGMA application_id = {APPLICATION_ID}")
    await db.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")
