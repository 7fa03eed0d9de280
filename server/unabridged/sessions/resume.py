"""Makes the caller's conversation the continuation of an earlier one."""

from contextlib import suppress

from unabridged.archive.store.lineage import SessionUpTo, lineage, link
from unabridged.archive.store.sessions import get_session
from unabridged.errors import AmbiguousError, BadInputError
from unabridged.events import Link, Session
from unabridged.sessions import reach
from unabridged.sessions.caller import find_session
from unabridged.sessions.context import Context


async def resume_from(context: Context, parent: Session) -> Session:
    """The child: the caller's own session, or a new one for a caller that has no log."""
    own = None
    with suppress(AmbiguousError):  # The reply then names the new session, for the agent to pass.
        own = await find_session(context, None, besides=parent)
    async with context.archive.writing() as db:
        child = await get_session(db, own.session.handle) if own else await reach.new_session(context, db, parent)
        if parent.id in {stretch.session.id for stretch in await lineage(db, child)} or child.parent == parent.handle:
            return child
        if child.parent:
            raise BadInputError(
                f"This session, {child.handle}, already continues {child.parent}. "
                f"Resume {parent.handle} in a new chat, or read it without `resume`."
            )
        await link(db, child, SessionUpTo(parent, parent.events), Link.RESUME)
        return await get_session(db, child.handle)
