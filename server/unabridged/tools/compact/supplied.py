"""Archives the `messages` of a call: a program's list, or passages that an agent retyped. Only what is new is added."""

import hashlib
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import anyio.to_thread
from msgspec.structs import replace

from unabridged.archive.ingest.supplied import append_records, fork_session, load_lists, save_lists
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.lineage import SessionUpTo
from unabridged.archive.store.sessions import get_session
from unabridged.compaction.messages.conversation import (
    ListEntry,
    Slot,
    json_tokens,
    message_hash,
    new_slot,
    newest_span,
)
from unabridged.compaction.messages.threads import Lists, ThreadState, advance, align
from unabridged.errors import NotFoundError
from unabridged.events import OPENING, REF, Session
from unabridged.logs.message_parts import is_system
from unabridged.logs.message_shapes import check_list
from unabridged.logs.notes import ThreadPosition, encode_message
from unabridged.logs.values import Json, string
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.threads import need_thread
from unabridged.tools.compact.request import CompactRequest


class SuppliedList(NamedTuple):
    session: Session
    entries: list[ListEntry]
    thread: ThreadState | None = None


class _Sent(NamedTuple):
    messages: Sequence[Json]
    hashes: list[bytes]
    tokens: dict[bytes, int]  # By hash.
    relayed: bool


class _SharedStart(NamedTuple):
    slots: dict[int, Slot]  # Of the messages that are known, by position.
    length: int  # How many messages of the earlier list came again, system messages aside.
    diverges: bool


async def archive_messages(
    context: Context, request: CompactRequest, session: Session | None, *, relayed: bool
) -> SuppliedList:
    messages = request.messages or []
    hashes = await anyio.to_thread.run_sync(_checked_hashes, messages)
    if not session:
        named = None if relayed else await _named_session(context, messages)
        session = await need_thread(context, request.thread, start=True, named=named) if request.thread else named
    if session:
        await reach.check_write(context, session)
    while True:
        lists = await load_lists(await context.archive.reading(), session) if session else Lists()
        # Counting is slow, so it is done before the lock is taken.
        sent = _Sent(messages, hashes, await anyio.to_thread.run_sync(_count, lists, messages, hashes), relayed)
        async with context.archive.writing() as db:
            now = await get_session(db, session.handle) if session else await reach.new_session(context, db)
            if session and now.events != session.events:  # Another call got there first.
                session = now
                continue
            is_thread = (request.thread or lists.thread) and not relayed
            supplied = await (_add_to_thread if is_thread else _add_to_list)(db, now, lists, sent)
            return supplied._replace(session=await get_session(db, supplied.session.handle))


def _checked_hashes(messages: list[Json]) -> list[bytes]:
    check_list(messages)
    return list(map(message_hash, messages))


def _count(lists: Lists, messages: Sequence[Json], hashes: list[bytes]) -> dict[bytes, int]:
    slots = [*lists.sent, *lists.returned, *(lists.thread.slots + lists.thread.prefix.slots if lists.thread else ())]
    known = {slot.hash: slot.tokens for slot in slots}
    return {each: known.get(each) or json_tokens(message) for each, message in zip(hashes, messages, strict=True)}


async def _named_session(context: Context, messages: Sequence[Json]) -> Session | None:
    """The session whose card or marker the list holds. Without it, the next card would lose all that came before."""
    for message in messages:
        if OPENING.match(text := string(message.get("content"))) and (ref := REF.search(text)) and ref["session"]:
            with suppress(NotFoundError):
                session = await reach.named_session(context, ref["session"])
                return session if await load_lists(await context.archive.reading(), session) != Lists() else None
    return None


async def _add_to_thread(db: Connection, session: Session, lists: Lists, sent: _Sent) -> SuppliedList:
    """A list that parts from the thread takes the rest of it back."""
    state = lists.thread or ThreadState()
    alignment = align(state, sent.messages, sent.hashes)
    entries = await _append(db, session, sent, alignment.known, alignment.fresh)
    state = advance(state, alignment, entries)
    if state != lists.thread:
        await save_lists(db, session, replace(lists, thread=state))
    return SuppliedList(session, entries, state)


async def _add_to_list(db: Connection, session: Session, lists: Lists, sent: _Sent) -> SuppliedList:
    """A program's list that parts from the last one forks the session."""
    match = _match(lists, sent)
    if match.diverges and not sent.relayed:
        (session, match), lists = await _fork(db, session, match, sent), Lists()
    entries = await _append(db, session, sent, match.slots, {})
    if (slots := [slot for _, slot in entries]) != lists.sent:
        await save_lists(db, session, Lists(slots, [], lists.thread))
    return SuppliedList(session, entries)


async def _append(
    db: Connection, session: Session, sent: _Sent, known: Mapping[int, Slot], places: Mapping[int, ThreadPosition]
) -> list[ListEntry]:
    slots, now = dict(known), time.time()
    fresh = [at for at in range(len(sent.messages)) if at not in known]
    records = [encode_message(sent.messages[at], now, relayed=sent.relayed, place=places.get(at)) for at in fresh]
    for at, events in zip(fresh, await append_records(db, session, records), strict=True):
        slot = new_slot(sent.messages[at], session.handle, events, sent.tokens[sent.hashes[at]])
        slots[at] = replace(slot, number=places[at].number) if places else slot
    return [ListEntry(message, slots[at]) for at, message in enumerate(sent.messages)]


def _match(lists: Lists, sent: _Sent) -> _SharedStart:
    """Programs change their system prompt from call to call, so only the other messages can diverge."""
    systems = {slot.hash: slot for slot in (*lists.sent, *lists.returned) if slot.system}
    known = {at: systems[each] for at, each in enumerate(sent.hashes) if each in systems}
    places = [at for at, message in enumerate(sent.messages) if not is_system(message)]
    matches = []
    for slots in [lists.returned, lists.sent] if lists.returned else [lists.sent]:
        others, same = [slot for slot in slots if not slot.system], {}
        for at, slot in zip(places, others, strict=False):
            if sent.hashes[at] != slot.hash:
                break
            same[at] = slot
        matches.append(_SharedStart(known | same, len(same), len(same) < len(others)))
    return max(matches, key=lambda match: (not match.diverges, match.length))


async def _fork(db: Connection, session: Session, match: _SharedStart, sent: _Sent) -> tuple[Session, _SharedStart]:
    shared = newest_span(slot.ref for _, slot in sorted(match.slots.items()) if not slot.system)
    parent = SessionUpTo(await get_session(db, shared.session), shared.last) if shared else SessionUpTo(session, 0)
    child = await fork_session(db, parent, hashlib.sha256(b"".join(sent.hashes)).hexdigest()[:32])
    if (lists := await load_lists(db, child)).sent:
        if not (retried := _match(lists, sent)).diverges:
            return child, retried
        child = await fork_session(db, parent, uuid.uuid4().hex)  # That fork has since gone its own way.
    # A system message that was archived after the parting is not in the child's history.
    inherited = {
        at: slot
        for at, slot in match.slots.items()
        if not slot.system or (slot.ref and slot.ref.session == parent.session.handle and slot.ref.last <= parent.last)
    }
    return child, match._replace(slots=inherited)
