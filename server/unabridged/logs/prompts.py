"""Telling a person's words from what a client sends in their name.

A record's structure says that a text is in the user's role. What is found in the text can only take that away.
"""

import re
from typing import Any

from msgspec.structs import replace

from unabridged.events import MARK, Detail, Event, Kind, Outcome
from unabridged.logs.echoes import find_card, is_our_card
from unabridged.logs.outcomes import describe_notice
from unabridged.logs.wrappers import split_wrappers

_INTERRUPTIONS = ("[Request interrupted by user", "<turn_aborted>")
_INSTRUCTIONS = re.compile(
    r"Base directory for this skill:|<skill(?:-context)?[ >]"
    r"|<(?:explicit_instructions|manually_attached_skills|cursor_commands|system[_-]instruction)[ >]"
)
_CLIENT_OPENINGS = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "# AGENTS.md instructions",
    "Stop hook feedback:",
    "Another Claude session sent a message:",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    "<image name=",
    "<image>",
    "</image>",
)
_SUMMARY_OPENING = re.compile(
    r"This session is being continued from a previous conversation"  # Claude Code
    r"|Another language model started to solve this problem"  # Codex
    r"|The conversation history before this point was compacted|The following is a summary of a branch"  # pi
    r"|You are in the middle of a conversation that has been summarized"  # Deep Agents
    r"|(?:Here is a s|S)ummary of (?:the )?(?:previous |earlier )?conversation(?: to date| so far| history)?:"
    r"|(?:## |\[)?(?:Previous c|C)onversation [sS]ummary(?:[:\]]|\n)|\[CONTEXT (?:SUMMARY|COMPACTION)"
    r"|<(?:conversation[_-]summary|state_snapshot)>|<summary>\s*\n"
)
_IDE_CONTEXTS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_IDE_REQUEST = "## My request for Codex:\n"
_TEAMMATE = re.compile(r'<teammate-message teammate_id="([^"\n]{1,100})"')

# Commands that the client carries out itself. The model is not asked to do anything.
_LOCAL_COMMANDS = """add-dir agents branch btw bug clear color compact compress config context copy cost diff doctor
    effort exit export fast feedback fork help hooks ide keybindings login logout mcp memory model output-style
    permission permissions plugin plugins quit rate-limit-options
    release-notes reload-plugins remote-control rename resume rewind sandbox skills
    stats status tasks terminal-setup theme todos undo upgrade usage vim voice"""
_LOCAL_COMMAND = re.compile(
    rf"/(?:(?:{'|'.join(_LOCAL_COMMANDS.split())})(?: |\s*\Z)"
    r"|(?:goal(?: (?:clear|stop|off|reset|none|cancel|pause))?|plan(?: open)?)\s*\Z)"  # With other words, these ask.
)
_ECHO = Detail(echo=True)


def tagged(text: str, tag: str) -> str:
    """What stands inside the first `<tag>`."""
    inside, closing, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return inside.strip() if closing else ""


def amend(event: Event, **fields: Any) -> None:
    """Set some fields of an event's detail."""
    event.detail = replace(event.detail, **fields)


def injected(text: str) -> Event:
    return Event(Kind.INJECTED, text, detail=_meaning(text))


def summary(text: str, replaced: tuple[int, int] | None = None) -> Event:
    """A client's compaction, unless what it installed is our card."""
    return injected(text) if is_our_card(text) else Event(Kind.SUMMARY, text, detail=Detail(replaced=replaced))


def user_events(text: str) -> list[Event]:
    """Split the text of a user message into the person's prompt and the client's additions."""
    head = text[:200].lstrip()
    if head.startswith(_CLIENT_OPENINGS):
        return [injected(text)]
    if _SUMMARY_OPENING.match(head):
        return [summary(text)]
    if head.startswith(("<command-name>", "<command-message>")):
        return [_command(text, is_custom=head.startswith("<command-message>"))]
    if head.startswith(_IDE_CONTEXTS) and _IDE_REQUEST in text:
        context, heading, request = text.rpartition(_IDE_REQUEST)
        return [injected(context + heading), *_words(request)]
    if "<" not in text:
        return _words(text)
    events: list[Event] = []
    for part, is_clients in split_wrappers(text):
        events += [injected(part)] if is_clients and part else _words(part)
    return events


def _meaning(text: str) -> Detail:
    if text.startswith(_INTERRUPTIONS):
        return Detail(outcome=Outcome.INTERRUPTED)
    if _INSTRUCTIONS.match(text):
        return Detail(instructs=True)
    if teammate := _TEAMMATE.match(text):
        return Detail(agent=teammate[1])
    notice = describe_notice(text)
    return _ECHO if not notice.job and is_our_card(text) else notice


def _command(text: str, *, is_custom: bool) -> Event:
    """Claude Code puts the message first for a command or skill with instructions, which may have any name."""
    name = tagged(text, "command-name").removeprefix("/")
    if not name:
        return injected(text)
    typed = f"/{name} {tagged(text, 'command-args')}".rstrip()
    return Event(Kind.INJECTED if not is_custom and _LOCAL_COMMAND.match(typed) else Kind.PROMPT, typed)


def _words(text: str) -> list[Event]:
    """A prompt, apart from any card that was pasted or put into it."""
    events = []
    while MARK in text and (card := find_card(text)):
        start, end = card
        events += [*_prompt(text[:start].rstrip()), Event(Kind.INJECTED, text[start:end], detail=_ECHO)]
        text = text[end:].strip()
    return events + _prompt(text)


def _prompt(text: str) -> list[Event]:
    if not text or text.isspace():
        return []
    return [Event(Kind.INJECTED if _LOCAL_COMMAND.match(text) else Kind.PROMPT, text)]
