"""`unabridged hook CLIENT`: archives at a client's events, and reminds its agent after a compaction.

It must never hold the person up, so whatever goes wrong is logged and it exits with 0.
"""

import glob
import hashlib
import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from unabridged.archive.ingest.importing import import_file
from unabridged.archive.store.database import Archive
from unabridged.archive.store.event_rows import last_summary
from unabridged.clients.known import Client, Duty, get_client
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Session
from unabridged.logs.callers import subagent_logs
from unabridged.logs.folders import log_folders
from unabridged.logs.values import Json, first_string, mapping, string
from unabridged.settings import Settings, load_settings
from unabridged.text.shown import shown

PLUGIN_EVENT = "session.compact"
_LOCK_WAIT = 2.0
_STDIN_WAIT = 3.0
_TIME_LIMIT = 25.0  # Clients allow 30 seconds. An import that is cut short goes on from there next time.
_LOG_BYTES = 256 << 10


class Call(NamedTuple):
    settings: Settings
    client: Client
    event: Json

    @property
    def name(self) -> str:
        return string(self.event.get("hook_event_name"))

    @property
    def conversation(self) -> str:
        return first_string(self.event, "session_id", "conversation_id", "sessionId")

    @property
    def subagent(self) -> str:
        return Path(string(self.event.get("agent_id"))).name

    def mark(self, what: str) -> Path:
        """A file that stands for one reminder. Whoever removes or creates it gives the reminder, so it comes once."""
        folder = self.settings.beside_archive("hooks")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder / f"{hashlib.sha256(ascii((self.conversation, self.subagent)).encode()).hexdigest()[:16]}.{what}"


def run_hook(arguments: Sequence[str]) -> None:
    watchdog = _give_up_after(_STDIN_WAIT, "stdin did not end")
    try:
        if len(arguments) != 1:
            raise BadInputError("it takes one argument, the client's name")
        client, event = get_client(arguments[0]), json.loads(sys.stdin.buffer.read())
        watchdog.cancel()
        watchdog = _give_up_after(_TIME_LIMIT, "it ran out of time")
        settings = load_settings()
        call = Call(replace(settings, lock_wait=min(settings.lock_wait, _LOCK_WAIT)), client, mapping(event))
        if reply := anyio.run(_answer, call):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        _log(f"{' '.join(arguments)}: {type(error).__name__}: {error}")
    finally:
        watchdog.cancel()


async def _answer(call: Call) -> Json | None:
    if call.name == PLUGIN_EVENT:
        from unabridged.clients.replacement import plan_replacement

        return plan_replacement((await _archive(call))[0].handle, call.event)
    duty = next((hook.duty for hook in call.client.hooks if hook.event == call.name), None)
    if duty is None:
        raise BadInputError(f"there is no hook for the event {call.name[:80]!r}")
    text = await _perform(call, duty)
    if text and call.client.name == "cursor":
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": call.name, "additionalContext": text}} if text else None


async def _perform(call: Call, duty: Duty) -> str:
    """The text to inject, if any."""
    if duty in (Duty.ARCHIVE, Duty.BEFORE):
        session, _ = await _archive(call)
        if duty is Duty.BEFORE:
            for what in ("remind", "salvage") if call.client.summary_comes_late else ("remind",):
                call.mark(what).write_text(str(session.events))
        return ""
    if duty is Duty.IF_SUMMARISED:
        session, summary = await _archive(call)
        since = summary - 1 if summary and _claim_new(call.mark(f"told-{summary}")) else None
    elif (since := _claim(call.mark("salvage" if duty is Duty.SALVAGE else "remind"))) is not None:
        session, summary = await _archive(call)
    if since is None:
        return ""
    from unabridged.clients import reminders

    if duty is Duty.SALVAGE:
        return await reminders.salvage(call.settings, session, string(call.event.get("compact_summary")), since)
    return await reminders.remind(
        call.settings, session, is_logged=summary > since, comes_late=call.client.summary_comes_late
    )


def _claim(mark: Path) -> int | None:
    """How many events the session had when the reminder fell due."""
    try:
        since = int(mark.read_text())
        mark.unlink()
    except FileNotFoundError:
        return None
    return since


def _claim_new(mark: Path) -> bool:
    try:
        mark.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


async def _archive(call: Call) -> tuple[Session, int]:
    """The conversation's session, and the seq of its latest summary or 0."""
    log, archive = _log_of(call), Archive(call.settings.archive, call.settings.lock_wait)
    try:
        session = (await import_file(archive, log, quick=True)).main
        for path in subagent_logs(str(log)):
            with suppress(BadInputError):  # One that has just begun.
                await import_file(archive, Path(path), quick=True)
        if session is None:
            raise NotFoundError(f"{log} gives no session")
        return session, await last_summary(await archive.reading(), session)
    finally:
        await archive.close()


def _log_of(call: Call) -> Path:
    # VS Code hands its hooks a transcript in a format of their own.
    if (stated := string(call.event.get("transcript_path"))) and call.client.name != "vscode":
        own = [log for log in subagent_logs(stated) if call.subagent and call.subagent in Path(log).name]
        if call.subagent and not own:
            raise NotFoundError(f"no log was found for the subagent {call.subagent[:80]!r}")
        return Path(own[0] if own else stated)
    name = f"{glob.escape(Path(call.conversation).name)}.json*"
    for folder in log_folders(()):
        for log in folder.named(name) if folder.client == call.client.name else ():
            return log
    raise NotFoundError(f"no log was found for the conversation {call.conversation[:80]!r}")


def _give_up_after(seconds: float, cause: str) -> threading.Timer:
    def give_up() -> None:
        _log(cause)
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    return timer


def _log(cause: str) -> None:
    line = (
        f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} unabridged hook {' '.join(shown(cause).split())[:600]}\n"
    )
    with suppress(Exception):
        sys.stderr.write(line)
    with suppress(Exception):
        path = load_settings().beside_archive("hooks.log")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with path.open("w" if path.stat().st_size > _LOG_BYTES else "a", encoding="utf-8") as file:
            file.write(line)
