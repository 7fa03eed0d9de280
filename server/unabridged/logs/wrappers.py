"""The tags that clients put round their own text in a user message. Any other tag is the person's."""

import re
from collections.abc import Iterator
from itertools import pairwise


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These make up a whole message, so nothing after them is the person's either.
_NOTICES = _names("""
    task-notification bash-notification agent-notification teammate-message cross-session-message
    subagent_notification bash-stdout bash-stderr user_shell_command
""")
# These hold files, pages or output, which may hold the closing tag. So each runs to the last one.
_CONTENTS = _names("""
    local-command-stdout local-command-stderr bash-input ide_opened_file ide_selection ide_diagnostics skill
    user_instructions user_action goal_context hook_prompt codex_internal_context environment_details
    explicit_instructions file_content folder_content url_content workspace_diagnostics session_context hook_context
    loaded_context attached_files agent_transcripts external_links uploaded_documents git_status additional_data
    manually_attached_skills cursor_commands user-prompt-submit-hook session-start-hook post-tool-use-hook
    git_working_state git_commit terminal_output skill-context agent_skills
""")
# These may stand on both sides of the person's words.
_REMINDERS = _names("""
    system-reminder system_reminder system_instruction system-instruction local-command-caveat user-memory-input
    environment_context turn_aborted recommended_plugins user_info open_and_recently_viewed_files image_files
    system_notification current_datetime collaboration_mode
""")
_QUERY = "user_query"  # Cursor wraps the person's words too.

_TAGS = "|".join(sorted(_NOTICES | _CONTENTS | _REMINDERS))
_ATTRIBUTES = r"(?: [^<>\n]{0,500})?>"
_OPENING = re.compile(rf"\s*<({_TAGS}|{_QUERY}){_ATTRIBUTES}")
_LATER_OPENING = re.compile(rf"^<({_TAGS}){_ATTRIBUTES}", re.MULTILINE)


def split_wrappers(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a user message in order, each with whether it is the client's."""
    position, after_notice = 0, False
    for tag, start, inside, end in _wrappers(text):
        yield text[position:start].strip(), after_notice
        after_notice = after_notice or tag in _NOTICES
        if tag == _QUERY:
            yield text[inside:end].removesuffix(f"</{tag}>").strip(), after_notice
        else:
            yield text[start:end].lstrip(), True
        position = end
    yield text[position:].strip() if position else text, after_notice


def _wrappers(text: str) -> Iterator[tuple[str, int, int, int]]:
    """Each wrapper's tag, and where it starts, where its content starts and where it ends."""
    position, fences = 0, 0
    unclosed: set[str] = set()
    while opening := _OPENING.match(text, position) or _LATER_OPENING.search(text, position):
        tag = opening[1]
        fences += text.count("```", position, opening.start())
        position = opening.end()
        if fences % 2 or tag in unclosed:  # Quoted in a fence, or only mentioned.
            continue
        end = _end(text, opening)
        if end is None:
            unclosed.add(tag)
            continue
        if tag in _NOTICES and not _OPENING.match(text, end) and not _LATER_OPENING.search(text, end):
            end = len(text)  # The client's advice follows a notice.
        yield tag, opening.start(), position, end
        position = end


def _end(text: str, opening: re.Match[str]) -> int | None:
    tag, last = opening[1], text.rfind(f"</{opening[1]}>", opening.end())
    if last < 0:  # A message that was cut short is still the client's.
        is_cut = not opening.start() and (tag in _NOTICES or text.startswith("\n", opening.end()))
        return len(text) if is_cut else None
    if tag == "bash-stdout":  # Its errors belong with it.
        return len(text)
    depth = 1
    marks = re.compile(rf"<{tag}{_ATTRIBUTES}|(</{tag}>)").finditer(text, opening.end())
    for mark, following in pairwise(marks):
        depth += -1 if mark[1] else 1
        is_closed = depth <= 0 and mark[1] and not following[1]
        if is_closed and (tag in _REMINDERS or not text[mark.end() : following.start()].strip()):
            return mark.end()
    return last + len(f"</{tag}>")
