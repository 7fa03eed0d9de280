"""The prompts that a person can pick in their client."""

import json
from collections.abc import Mapping

from mcp_types import Prompt, PromptArgument

from unabridged.errors import NotFoundError

PROMPTS = [
    Prompt(
        name="compact",
        description="Archive this conversation and make a card to carry on from",
        arguments=[PromptArgument(name="requirement", description="What the card must keep")],
    ),
    Prompt(
        name="resume",
        description="Carry on from an archived session",
        arguments=[PromptArgument(name="session", description="Its handle, such as k3f9a2")],
    ),
]


def prompt_text(name: str, arguments: Mapping[str, str]) -> str:
    if name == "compact":
        return _compact(arguments.get("requirement"))
    if name == "resume":
        return _resume(arguments.get("session"))
    raise NotFoundError(f"There is no prompt {name[:80]!r}. The prompts are compact and resume.")


def _compact(requirement: str | None) -> str:
    keep = f" and requirement={json.dumps(requirement, ensure_ascii=False)}" if requirement else ""
    return (
        f"Call unabridged's `compact` with a short hand-off `note` (goal, decisions, state, next step){keep}. "
        "If it says that this chat has no log, call it again on that `session` with the passages worth keeping "
        "word for word as `messages`. Then tell me the session's handle, so that I can carry on in a new chat."
    )


def _resume(session: str | None) -> str:
    if session:
        start = f"Call unabridged's toc(session={json.dumps(session)}, resume=true)."
    else:
        start = "Call unabridged's toc(recent=true), ask me which session if unsure, then toc(session, resume=true)."
    return f"{start} Carry on from its card. Get any detail with `read_event` or `search` rather than guessing."
