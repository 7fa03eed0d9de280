"""`unabridged hook HOST`: the one path from every host's hooks and plugin.

It must never hold the person up, so whatever goes wrong is logged and it exits with 0. Many calls
have nothing to do, so the archive's code is loaded only once there is work for it.
"""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from unabridged.clients.host import HookAction, HookCall, Host
from unabridged.clients.hosts import get_host
from unabridged.clients.journal import CompactionEnding, HostCompaction, record
from unabridged.clients.marks import HookMark
from unabridged.errors import BadInputError, NotFoundError, UnabridgedError
from unabridged.logs.values import Json, first_string, mapping, string

_STDIN_WAIT = 10.0
_TIME_LIMIT = 25.0  # Hosts allow 30 seconds. An import that is cut short goes on from there next time.
_SAME_COMPACTION = 60.0  # Seconds within which a host's summariser starts after our plugin gave up.
_LONGEST_CAUSE = 300

_logger = logging.getLogger(__name__)


def run_hook(arguments: Sequence[str]) -> None:
    try:
        if len(arguments) != 1:
            raise BadInputError("it takes one argument, the host's name")
        host = get_host(arguments[0])
        with _time_limit(_STDIN_WAIT, partial(_logger.error, "hook %s: stdin did not end", host.name)):
            call = HookCall(mapping(json.loads(sys.stdin.buffer.read())))
        run = _HookRun(host, call)
        with _time_limit(_TIME_LIMIT, lambda: _print(run.give_up(UnabridgedError("it ran out of time")))):
            _print(run.answer())
    except Exception as error:
        _log_failure(" ".join(arguments), error)


class _HookRun:
    def __init__(self, host: Host, call: HookCall) -> None:
        self.host, self.call, self.action, self.started = host, call, host.action(call), time.monotonic()

    def answer(self) -> Json | None:
        try:
            if self.action is HookAction.HAND_OVER:
                return self._hand_over()
            text = self._perform()
        except Exception as error:
            return self.give_up(error)
        return self.host.text_reply(self.call, text) if text else None

    def give_up(self, error: Exception) -> Json | None:
        cause = _log_failure(f"{self.host.name} {self.call.name}", error)
        if self.action not in (HookAction.HAND_OVER, HookAction.FILL_WINDOW):
            return None
        self._record(CompactionEnding.FALLBACK, cause=cause)
        if self.action is HookAction.FILL_WINDOW:
            return self.host.text_reply(self.call, _without_a_card(self.call, cause))
        self._mark("fell-back").leave(str(time.time()))
        return {"error": cause}

    def _hand_over(self) -> Json:
        from unabridged.clients.hand_over import hand_over

        conversation = self.host.conversation(self.call)
        result, tokens = hand_over(conversation, self.call)
        reply = self.host.hand_over_reply(self.call, conversation, result)
        self._record(CompactionEnding.CARD, tokens=tokens, session=result.session)
        return reply

    def _fill_window(self) -> str:
        from unabridged.clients.hand_over import fill_window

        result, tokens, trouble = fill_window(self.host.find_log(self.call), self.call)
        self._record(CompactionEnding.CARD, cause=trouble, tokens=tokens, session=result.session)
        return result.text

    def _perform(self) -> str:
        """The text to put before the model, if any."""
        if self.action is HookAction.NOTHING:
            return ""
        if self.action is HookAction.FILL_IF_DUE:
            if self._mark("fill").take() is None:
                return ""
            self.action = HookAction.FILL_WINDOW
        if self.action is HookAction.FILL_WINDOW:
            return self._fill_window()
        if self.action is HookAction.IF_SUMMARISED:
            return self._remind_if_summarised()
        if self.action is HookAction.CLEARED:
            return self._name_cleared()
        if self.action in (HookAction.AFTER, HookAction.IF_DUE, HookAction.SALVAGE):
            return self._remind_if_due()
        self._archive()
        return ""

    def _archive(self) -> None:
        """The marks are left first, so that they stand even if the archive is locked."""
        due = [self._mark(what) for what in ("remind", "salvage")[: 1 + self.host.summary_comes_late]]
        if self.action is HookAction.BEFORE:
            self._record_summary()
            for mark in due:
                mark.leave()
        elif self.action is HookAction.EMPTYING:
            self._mark("fill").leave()
        try:
            log = self.host.find_log(self.call)
        except NotFoundError:
            if self.action is HookAction.ARCHIVE:  # A quick first turn can end before the host has begun its log.
                return
            raise
        if self.action is HookAction.CLEARING:
            self._cleared_mark().leave(str(log))
        from unabridged.clients.archiving import archive_log

        session = archive_log(log).session
        for mark in due if self.action is HookAction.BEFORE else ():
            mark.leave(str(session.events))

    def _remind_if_due(self) -> str:
        mark = self._mark("salvage" if self.action is HookAction.SALVAGE else "remind")
        if (events_before := mark.take()) is None:
            return ""
        from unabridged.clients import reminders

        log, last = self.host.find_log(self.call), int(events_before) if events_before else None
        if self.action is HookAction.SALVAGE:
            return reminders.salvage(log, string(self.call.event.get("compact_summary")), last)
        return reminders.remind(log, last, comes_late=self.host.summary_comes_late)

    def _remind_if_summarised(self) -> str:
        from unabridged.clients.archiving import archive_log

        log = self.host.find_log(self.call)
        summary = archive_log(log).last_summary
        if not summary or not self._mark(f"told-{summary}").leave_first():
            return ""
        from unabridged.clients import reminders

        self._record_summary()
        return reminders.remind(log, summary - 1, comes_late=False)

    def _name_cleared(self) -> str:
        if not (log := self._cleared_mark().take()):
            return ""
        from unabridged.clients import reminders

        return reminders.name_previous(log)

    def _record_summary(self) -> None:
        """The host is writing a summary of its own."""
        gave_up = float(self._mark("fell-back").take() or 0)
        if not self.host.is_replacing():
            record(HostCompaction(self.host.name, time.time(), CompactionEnding.SUMMARY))
        elif gave_up < time.time() - _SAME_COMPACTION:
            cause = f"the plugin did not run, or got no answer. Restart {self.host.name}, and run `unabridged doctor`."
            record(HostCompaction(self.host.name, time.time(), CompactionEnding.FALLBACK, cause))

    def _record(self, ending: CompactionEnding, *, cause: str = "", tokens: int = 0, session: str = "") -> None:
        seconds = round(time.monotonic() - self.started, 2)
        try:
            record(HostCompaction(self.host.name, time.time(), ending, cause, seconds, tokens, session))
        except OSError as error:  # A full disk must not cost the agent its answer.
            _log_failure(self.host.name, error)

    def _mark(self, purpose: str) -> HookMark:
        return HookMark(purpose, self.call.conversation, self.call.subagent)

    def _cleared_mark(self) -> HookMark:
        """The conversation after a clear has a new id, and only its folder in common with the one before."""
        return HookMark("cleared", self.host.name, self.call.project)


def _without_a_card(call: HookCall, cause: str) -> str:
    log = first_string(call.event, "agent_transcript_path", "transcript_path")
    return (
        f"The conversation so far was dropped from your context, and unabridged could not write its card: {cause}\n"
        + (f"It is all in {json.dumps(log)}. Read the user's messages there before you go on. " if log else "")
        + "Tell the user that this happened."
    )


def _print(reply: Json | None) -> None:
    if reply:
        print(json.dumps(reply), flush=True)


def _log_failure(where: str, error: Exception) -> str:
    """Gives the cause, on one line and masked."""
    from unabridged.text.shown import shown

    is_foreseen = isinstance(error, UnabridgedError | json.JSONDecodeError)
    cause = str(error) if isinstance(error, UnabridgedError) else f"{type(error).__name__}: {error}"
    cause = " ".join(shown(cause).split())[:_LONGEST_CAUSE]
    _logger.error("hook %s: %s", where, cause, exc_info=None if is_foreseen else error)
    return cause


@contextmanager
def _time_limit(seconds: float, last_words: Callable[[], object]) -> Iterator[None]:
    def give_up() -> None:
        try:
            last_words()
        finally:
            os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
