"""`compact`: archive a history, and give what replaces it."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from unabridged.archive.ingest.supplied import append_records
from unabridged.archive.store.sessions import get_session
from unabridged.compaction.messages.conversation import Entry
from unabridged.compaction.messages.manifest import GRAMMAR
from unabridged.errors import BadInputError
from unabridged.events import Session
from unabridged.logs.callers import known_agent
from unabridged.sessions import reach
from unabridged.sessions.caller import find_session, need_session
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.tools.arguments import tool
from unabridged.tools.compact.modes import Mode
from unabridged.tools.compact.notes import note_records
from unabridged.tools.compact.replacing import card_of_session, compact_messages, compact_session, make_job
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.supplied import archive_messages

_NO_LOG = "This chat has no log, so only its note and `messages` are archived. Pass this `session` from now on."
_NOT_RECORDED = f"This is only a preview, since that is not a session of this project. {reach.HOW_TO_WIDEN}"


@dataclass(frozen=True)
class CompactRequest:
    session: str | None = None
    messages: Annotated[
        list[dict[str, Any]] | None,
        Field(min_length=1, description="A program's list, or passages from a chat with no log"),
    ] = None
    mode: Mode = "card"
    budget: Annotated[int | None, Field(gt=0, description="Tokens")] = None
    _: KW_ONLY
    note: Annotated[str, Field(description="Your hand-off")] = ""
    pin: Annotated[str, Field(description="Stays on every card")] = ""
    unpin: str = ""
    requirement: Annotated[str, Field(max_length=20_000, description="What must be kept")] = ""
    operations: Annotated[str, Field(description=f"For trim, a line each: {GRAMMAR}")] = ""
    preview: bool = False


@tool(CompactRequest)
async def compact(context: Context, request: CompactRequest) -> CompactReply:
    """Archive the conversation verbatim and get a small card of quotes and refs to replace it."""
    if (request.mode == "trim") != bool(request.operations) and (request.operations or not request.requirement):
        raise BadInputError('compact: `operations` go with mode="trim", which needs them or else a `requirement`.')
    if request.messages and not request.session:
        found = None
    else:
        found = await (find_session if request.note or request.pin else need_session)(
            context, request.session, patient=True
        )
    current, notices = found or (None, [])
    if current and (request.messages or request.note or request.pin or request.unpin):
        await reach.check_write(context, current)
    elif current and not request.preview and not await reach.may_write(context, current):
        request, notices = replace(request, preview=True), [*notices, _NOT_RECORDED]
    # A model can only retype its history, so what it sends is never taken for the person's own words.
    relayed = not context.caller.structured or known_agent(context.caller.client) is not None
    entries: list[Entry] = []
    if request.messages:
        current, entries = await archive_messages(context, current, request.messages, relayed=relayed)
    current = await _keep_notes(context, current, request.note, request.pin, request.unpin)
    if request.mode == "card" and (relayed or not entries):
        reply = await card_of_session(context, current, request.budget, request.requirement, request.preview)
    else:
        job = await make_job(
            context, current, [] if relayed else entries, request.budget, request.requirement, request.operations
        )
        reply = await (compact_session if relayed or not entries else compact_messages)(
            job, request.mode, request.preview
        )
        reply.model_tokens, reply.notices = job.usage.tokens, job.notices
    reply.notices += notices + ([_NO_LOG] if relayed and not found else [])
    return reply


async def _keep_notes(context: Context, session: Session | None, note: str, pin: str, unpin: str) -> Session:
    history = []
    if session and (note or pin or unpin):
        history = (await load_history(context, session, with_anchors=False)).events
    records = note_records(history, note, pin, unpin)
    if session and not records:
        return session
    async with context.archive.writing() as db:
        session = session or await reach.new_session(context, db)
        await append_records(db, session, records)
        return await get_session(db, session.handle)
