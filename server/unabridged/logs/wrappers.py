"""The tags that clients put round their own text in a user message. Any other tag is the person's."""

import re
from collections.abc import Iterator
from itertools import pairwise

# These make up a whole message, so nothing after them is the person's either.
_NOTICES = """task-notification bash-notification agent-notification teammate-message cross-session-message
    subagent_notification bash-stdout bash-stderr user_shell_command"""
# These hold files, pages or output, which may hold the closing tag. So each runs to the last one.
_CONTENTS = """local-command-stdout local-command-stderr bash-input ide_opened_file ide_selection ide_diagnostics skill
    user_instructions user_action goal_context hook_prompt codex_internal_context environment_details
    explicit_instructions file_content folder_content url_content workspace_diagnostics session_context hook_context
    loaded_context attached_files agent_transcripts external_links uploaded_documents git_status additional_data
    manually_attached_skills cursor_commands user-prompt-submit-hook session-start-hook post-tool-use-hook
    git_working_state git_commit terminal_output skill-context"""
# These may stand on both sides of the person's words.
_REMINDERS = """system-reminder system_reminder system_instruction system-instruction local-command-caveat
    user-memory-input environment_context turn_aborted recommended_plugins user_info open_and_recently_viewed_files
    image_files system_notification current_datetime collaboration_mode"""
_QUERY = "user_query"  # Cursor wraps the person's words too.

_TAGS = "|".join(f"{_NOTICES} {_CONTENTS} {_REMINDERS}".split())
_ATTRIBUTES = r"(?: [^<>\n]{0,500})?>"
_OPENING = re.compile(rf"\s*<({_TAGS}|{_QUERY}){_ATTRIBUTES}")
_LATER_OPENING = re.compile(rf"^<({_TAGS}){_ATTRIBUTES}", re.MULTILINE)


def split_wrappers(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a user message in order, each with whether it is the client's."""
    position, after_notice = 0, False
    while opening := _OPENING.match(text, position) or _LATER_OPENING.search(text, position):
        tag, end = opening[1], _end(text, opening)
        if end is None or text.count("```", position, opening.start()) % 2:  # Only mentioned, or quoted in a fence.
            break
        yield text[position : opening.start()].strip(), after_notice
        after_notice = after_notice or tag in _NOTICES.split()
        if tag == _QUERY:
            yield text[opening.end() : end].removesuffix(f"</{tag}>").strip(), after_notice
        else:
            if after_notice and not _LATER_OPENING.search(text, end) and not _OPENING.match(text, end):
                end = len(text)  # The client's advice follows a notice.
            yield text[opening.start() : end].lstrip(), True
        position = end
    yield text[position:].strip() if position else text, after_notice


def _end(text: str, opening: re.Match[str]) -> int | None:
    tag = opening[1]
    marks = list(re.compile(rf"<{tag}{_ATTRIBUTES}|(</{tag}>)").finditer(text, opening.end()))
    closings = [mark.end() for mark in marks if mark[1]]
    if not closings:  # A message that was cut short is still the client's.
        is_cut = not opening.start() and (tag in _NOTICES.split() or text.startswith("\n", opening.end()))
        return len(text) if is_cut else None
    if tag == "bash-stdout":  # Its errors belong with it.
        return max(closings[-1], text.rfind("</bash-stderr>") + len("</bash-stderr>"))
    depth = 1
    for mark, following in pairwise(marks):
        depth += -1 if mark[1] else 1
        is_closed = depth <= 0 and mark[1] and not following[1]
        if is_closed and (tag in _REMINDERS.split() or not text[mark.end() : following.start()].strip()):
            return mark.end()
    return closings[-1]
