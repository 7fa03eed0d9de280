"""Archives the `messages` of a call: a program's whole list, or passages that an agent retyped."""

import hashlib
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import anyio.to_thread

from unabridged.archive.ingest.supplied import append_records, fork_session, load_lists, save_lists
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.lineage import Stretch
from unabridged.archive.store.sessions import get_session
from unabridged.compaction.messages.conversation import Entry, json_tokens, message_hash, new_slot, newest_span
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import OPENING, REF, Session, Slot
from unabridged.logs.message_parts import is_system, parts_of
from unabridged.logs.messages import is_message
from unabridged.logs.notes import encode_message
from unabridged.logs.reader import MISSHAPEN
from unabridged.logs.values import Json, objects, string
from unabridged.sessions import reach
from unabridged.sessions.context import Context


class Supplied(NamedTuple):
    session: Session
    entries: list[Entry]


class _Match(NamedTuple):
    slots: dict[int, Slot]  # Of the messages that are known, by position.
    length: int  # How many messages of the earlier list came again, system messages aside.
    diverges: bool


async def archive_messages(
    context: Context, session: Session | None, messages: Sequence[Json], *, relayed: bool
) -> Supplied:
    """Only what is new is archived. A program's list that parts from the last one forks the session."""
    hashes = await anyio.to_thread.run_sync(_hashes, messages)
    session = session or (None if relayed else await _named_session(context, messages))
    # Counting is slow, so it is done before the lock is taken.
    earlier = await load_lists(await context.archive.reading(), session) if session else []
    tokens = {slot.hash: slot.tokens for slots in earlier for slot in slots}
    new = {each: message for each, message in zip(hashes, messages, strict=True) if each not in tokens}
    tokens |= await anyio.to_thread.run_sync(lambda: {each: json_tokens(message) for each, message in new.items()})
    async with context.archive.writing() as db:
        session = session or await reach.new_session(context, db)
        match = _match(await load_lists(db, session), messages, hashes)
        if match.diverges and not relayed:
            session, match = await _fork(db, session, match, messages, hashes)
        slots, now = dict(match.slots), time.time()
        fresh = [at for at in range(len(messages)) if at not in slots]
        records = [encode_message(messages[at], now, relayed=relayed) for at in fresh]
        for at, events in zip(fresh, await append_records(db, session, records), strict=True):
            slots[at] = new_slot(messages[at], session.handle, events, tokens[hashes[at]])
        entries = [Entry(message, slots[at]) for at, message in enumerate(messages)]
        sent, lists = [entry.slot for entry in entries], await load_lists(db, session)
        if lists[:1] != [sent]:
            await save_lists(db, session, [sent])
        return Supplied(await get_session(db, session.handle), entries)


async def _named_session(context: Context, messages: Sequence[Json]) -> Session | None:
    """The session whose card or marker the list holds. Without it, the next card would lose all that came before."""
    db = await context.archive.reading()
    for message in messages:
        if OPENING.match(text := string(message.get("content"))) and (ref := REF.search(text)) and ref["session"]:
            with suppress(NotFoundError):
                session = await reach.named_session(context, ref["session"])
                if not await load_lists(db, session):
                    return None
                await reach.check_write(context, session)
                return session
    return None


def _hashes(messages: Sequence[Json]) -> list[bytes]:
    hashes = []
    for at, message in enumerate(messages):
        try:
            if not is_message(message):
                raise ValueError("it has neither a `role` nor the `type` of an OpenAI Responses item")
            parts_of(message)
            if any(not isinstance(block.get("type", ""), str) for block in objects(message.get("content"))):
                raise ValueError("the `type` of a block is not a string")
            hashes.append(message_hash(message))
        except MISSHAPEN as error:
            raise BadInputError(
                f"Nothing was archived: messages[{at}] cannot be read ({error}). "
                'Send messages as the API takes them, such as {"role": "user", "content": "..."}.'
            ) from None
    return hashes


def _match(lists: list[list[Slot]], messages: Sequence[Json], hashes: list[bytes]) -> _Match:
    """Programs change their system prompt from call to call, so only the other messages can diverge."""
    systems = {slot.hash: slot for slots in lists for slot in slots if slot.system}
    known = {at: systems[each] for at, each in enumerate(hashes) if each in systems}
    places = [at for at, message in enumerate(messages) if not is_system(message)]
    matches = []
    for slots in reversed(lists or [[]]):
        others, same = [slot for slot in slots if not slot.system], {}
        for at, slot in zip(places, others, strict=False):
            if hashes[at] != slot.hash:
                break
            same[at] = slot
        matches.append(_Match(known | same, len(same), len(same) < len(others)))
    return max(matches, key=lambda match: (not match.diverges, match.length))


async def _fork(
    db: Connection, session: Session, match: _Match, messages: Sequence[Json], hashes: list[bytes]
) -> tuple[Session, _Match]:
    shared = newest_span(slot.ref for _, slot in sorted(match.slots.items()) if not slot.system)
    parent = Stretch(await get_session(db, shared.session), shared.last) if shared else Stretch(session, 0)
    child = await fork_session(db, parent, hashlib.sha256(b"".join(hashes)).hexdigest()[:32])
    if lists := await load_lists(db, child):
        if not (retried := _match(lists, messages, hashes)).diverges:
            return child, retried
        child = await fork_session(db, parent, uuid.uuid4().hex)  # That fork has since gone its own way.
    # A system message that was archived after the parting is not in the child's history.
    inherited = {
        at: slot
        for at, slot in match.slots.items()
        if not slot.system or (slot.ref and slot.ref.session == parent.session.handle and slot.ref.last <= parent.last)
    }
    return child, match._replace(slots=inherited)
