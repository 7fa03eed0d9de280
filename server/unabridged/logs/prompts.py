"""Telling a person's words from what a client sends in their name."""

import re

from unabridged.events import MARK, Detail, Event, Kind, Outcome
from unabridged.logs.echoes import is_our_card
from unabridged.logs.outcomes import describe_notice

# Tags that clients put round their own text. Any other tag is the person's: they paste markup too.
_CLIENT_TAGS = """
    system-reminder system_reminder local-command-caveat local-command-stdout local-command-stderr bash-stdout
    bash-stderr bash-input task-notification bash-notification agent-notification teammate-message ide_opened_file
    ide_selection ide_diagnostics user-prompt-submit-hook session-start-hook post-tool-use-hook user-memory-input
    environment_context user_instructions turn_aborted skill subagent_notification user_shell_command user_action
    goal_context hook_prompt codex_internal_context recommended_plugins environment_details explicit_instructions
    file_content folder_content url_content workspace_diagnostics session_context hook_context loaded_context
    attached_files agent_transcripts external_links uploaded_documents user_info git_status additional_data
    open_and_recently_viewed_files manually_attached_skills cursor_commands image_files system_notification
"""
_TAGS = "|".join(_CLIENT_TAGS.split())
_OPENING = re.compile(rf"\s*<({_TAGS}|user_query)(?: [^<>\n]{{0,500}})?>")
_LATER_OPENING = re.compile(rf"^<({_TAGS})(?: [^<>\n]{{0,500}})?>", re.MULTILINE)
_INTERRUPTIONS = ("[Request interrupted by user", "<turn_aborted>")
_CLIENT_OPENINGS = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "# AGENTS.md instructions",
    "Stop hook feedback:",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    "<image name=",
    "<image>",
    "</image>",
)
_SUMMARY_OPENINGS = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
)
_IDE_CONTEXT, _IDE_REQUEST = "# Context from my IDE setup:", "## My request for Codex:\n"
_JOB_NOTICES = ("<task-notification>", "<bash-notification>", "<agent-notification>")
_ECHO = Detail(echo=True)


def tagged(text: str, tag: str) -> str:
    """What stands inside the first `<tag>`."""
    inside, closing, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return inside.strip() if closing else ""


def injected(text: str) -> Event:
    return Event(Kind.INJECTED, text, detail=_notice(text))


def summary(text: str, replaced: tuple[int, int] | None = None) -> Event:
    """A client's compaction, unless what it installed is our card."""
    return injected(text) if is_our_card(text) else Event(Kind.SUMMARY, text, detail=Detail(replaced=replaced))


def _notice(text: str) -> Detail:
    if is_our_card(text):
        return _ECHO
    if text.startswith(_INTERRUPTIONS):
        return Detail(outcome=Outcome.INTERRUPTED)
    return describe_notice(text)


def user_events(text: str) -> list[Event]:
    """Split the text of a user message into the person's prompt and the client's additions."""
    head = text[:200].lstrip()
    if head.startswith(_CLIENT_OPENINGS):
        return [injected(text)]
    if head.startswith(_SUMMARY_OPENINGS):
        return [summary(text)]
    if head.startswith(("<command-name>", "<command-message>")):
        name = tagged(text, "command-name").removeprefix("/")
        return [Event(Kind.PROMPT, f"/{name} {tagged(text, 'command-args')}".rstrip()) if name else injected(text)]
    if head.startswith(_IDE_CONTEXT) and _IDE_REQUEST in text:
        context, heading, request = text.partition(_IDE_REQUEST)
        return [injected(context + heading), *_words(request)]
    return _split_tags(text) if "<" in text else _words(text)


def _split_tags(text: str) -> list[Event]:
    events: list[Event] = []
    position = 0
    while opening := _OPENING.match(text, position) or _LATER_OPENING.search(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0 or text.count("```", position, opening.start()) % 2:  # Left open, or quoted in a fence.
            break
        events += _words(text[position : opening.start()].strip())
        position = end + len(closing)
        if opening[1] == "user_query":
            events += _words(text[opening.end() : end].strip())
        elif events and events[-1].kind is Kind.INJECTED and opening[1] == "bash-stderr":
            events[-1].text += text[opening.start() : position]
        else:
            events.append(injected(text[opening.start() : position].lstrip()))
        if f"<{opening[1]}>" in _JOB_NOTICES and "<" not in text[position:]:  # The client's advice follows a notice.
            events[-1].text += text[position:]
            return events
    return events + _words(text[position:].strip() if position else text)


def _words(text: str) -> list[Event]:
    """A prompt, up to any card that was pasted or put into it."""
    if not text or text.isspace():
        return []
    if MARK not in text:
        return [Event(Kind.PROMPT, text)]
    if text.lstrip().startswith((MARK, "<")) and is_our_card(text.lstrip()):
        return [Event(Kind.INJECTED, text, detail=_ECHO)]
    words, mark, card = text.partition("\n" + MARK)
    if not is_our_card(mark + card):
        return [Event(Kind.PROMPT, text)]
    return [Event(Kind.PROMPT, words.rstrip()), Event(Kind.INJECTED, MARK + card, detail=_ECHO)]
