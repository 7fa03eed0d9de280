"""`compact`: find the session, archive what the call brings, and give what replaces the history."""

from dataclasses import replace

from unabridged.archive.ingest.supplied import append_records, unsaved_events
from unabridged.archive.store.sessions import get_session
from unabridged.errors import BadInputError
from unabridged.events import Session
from unabridged.logs.callers import known_agent
from unabridged.sessions import reach
from unabridged.sessions.caller import FoundSession, find_session, need_session
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.sessions.threads import need_thread
from unabridged.tools.arguments import tool
from unabridged.tools.compact.notes import note_records
from unabridged.tools.compact.of_list import compact_list
from unabridged.tools.compact.of_session import compact_session
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.request import CompactCall, CompactRequest
from unabridged.tools.compact.supplied import archive_messages

_NO_LOG = "This chat has no log, so only its note and `messages` are archived. Pass this `session` from now on."
_NOT_OURS = f"This is only a preview, since that is not a session of this project. {reach.HOW_TO_WIDEN}"
# Stands in for the session that a chat with no log would get, had it not asked for a preview.
_UNSAVED = Session(0, "preview", "messages", "", "", 0, None, None, None, 0, 0, 0, False)


@tool(CompactRequest)
async def compact(context: Context, request: CompactRequest) -> CompactReply:
    """Archive the conversation verbatim and get a small card of quotes and refs to replace it."""
    session, notices = await _find(context, request) or (None, [])
    if session and not (
        request.messages or request.has_notes or request.preview or await reach.may_write(context, session)
    ):
        request, notices = replace(request, preview=True), [*notices, _NOT_OURS]
    # A model can only retype its history, so what it sends is never taken for the person's own words.
    relayed = not context.caller.structured or known_agent(context.caller.client) is not None
    if relayed and not session and (request.messages or not request.preview):
        notices = [_NO_LOG]
    supplied = await archive_messages(context, request, session, relayed=relayed) if request.messages else None
    call = await _keep_notes(context, request, supplied.session if supplied else session)
    reply = await (compact_list(call, supplied) if supplied and not relayed else compact_session(call))
    reply.notices += notices
    return reply


async def _find(context: Context, request: CompactRequest) -> FoundSession | None:
    """None where the call starts a session, or its `messages` say which one they go on with."""
    if request.thread and request.session:
        raise BadInputError("compact: a `thread` names its session. Leave out `session`.")
    if request.messages and not request.session:
        return None
    if request.thread:
        return FoundSession(
            await need_thread(context, request.thread, start=request.has_notes and not request.preview), []
        )
    return await (find_session if request.note or request.pin else need_session)(context, request.session, patient=True)


async def _keep_notes(context: Context, request: CompactRequest, session: Session | None) -> CompactCall:
    records = []
    if request.has_notes:
        history = (await load_history(context, session)).events if session else []
        records = note_records(history, request.note, request.pin, request.unpin)
    if request.preview:
        return CompactCall(context, request, session or _UNSAVED, unsaved_events(session or _UNSAVED, records))
    if session and not records:
        return CompactCall(context, request, session)
    if session:
        await reach.check_write(context, session)
    async with context.archive.writing() as db:
        session = session or await reach.new_session(context, db)
        await append_records(db, session, records)
        return CompactCall(context, request, await get_session(db, session.handle))
