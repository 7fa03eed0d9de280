"""The session of a thread. A thread's id belongs to its caller: to the token, or else to the project."""

from unabridged.archive.ingest.supplied import name_thread, thread_sessions
from unabridged.archive.store.sessions import SessionFilter
from unabridged.errors import NotFoundError
from unabridged.events import Session
from unabridged.sessions import reach
from unabridged.sessions.context import Context


async def need_thread(context: Context, thread: str, *, start: bool = False, named: Session | None = None) -> Session:
    """`named` is the session whose card the caller holds. It leads back to a thread once its program has moved."""
    db, own = await context.archive.reading(), await reach.of_project(context)
    if found := await thread_sessions(db, thread, own):
        return found[0]
    if named and named in await thread_sessions(db, thread, SessionFilter()) and await reach.may_write(context, named):
        return named
    if not start:
        raise NotFoundError(f"There is no thread {thread!r} yet. Start it by giving `compact` its `messages`.")
    async with context.archive.writing() as db:
        if found := await thread_sessions(db, thread, own):  # Another call got there first.
            return found[0]
        session = await reach.new_session(context, db)  # Its handle is random, so the id does not give it away.
        await name_thread(db, session, thread)
        return session
