"""Claude Code's working mode. Nearly every record repeats it, and only changes are passed on."""

from typing import Any

from msgspec import Struct, field

from unabridged.events import Event, Kind, ModeChange
from unabridged.logs.prompts import amend
from unabridged.logs.values import Json, string

_PLANNING_AFTER = {"EnterPlanMode": True, "ExitPlanMode": False}
_PLANNING_NOTICES = {"plan_mode": True, "plan_mode_reentry": True, "plan_mode_exit": False}


class ModeTracker(Struct):
    known: dict[str, Any] = field(default_factory=dict)  # By the fields of `ModeChange`.
    news: dict[str, Any] = field(default_factory=dict)  # What no event carries yet.
    goal: str = ""  # Apart from the rest, since it goes with the turn that set it.

    def note_place(self, folder: str | None, branch: str | None) -> None:
        if folder:
            self._note("folder", folder)
        if branch is not None:
            self._note("branch", "" if branch == "HEAD" else branch)  # HEAD is detached, or in no repository.

    def note_permissions(self, mode: str) -> None:
        self._note("planning", mode == "plan")

    def note_result(self, result: Event) -> None:
        if result.name in _PLANNING_AFTER and result.detail.outcome is None:
            self._note("planning", _PLANNING_AFTER[result.name])

    def read_attachment(self, attachment: Json) -> list[Event]:
        kind = string(attachment.get("type"))
        if kind in _PLANNING_NOTICES and not attachment.get("isSubAgent"):
            self._note("planning", _PLANNING_NOTICES[kind])
            return self.plan_notice()
        if kind != "goal_status":
            return []
        if any(attachment.get(flag) for flag in ("met", "failed", "paused")):
            self.news["goal"] = self.goal = ""
            return [Event(Kind.INJECTED, "[goal ended]")]
        # It is logged before the command that sets it. That command carries it, so that a rewind takes both.
        if attachment.get("sentinel") or self.goal != attachment.get("condition"):
            self.news["goal"] = self.goal = string(attachment.get("condition"))
        return []

    def plan_notice(self) -> list[Event]:
        """An event to carry a change of plan mode, which may be the last thing in the log."""
        if "planning" not in self.news:
            return []
        return [Event(Kind.INJECTED, f"[plan mode {'on' if self.news['planning'] else 'off'}]")]

    def restate(self, rewind: Event) -> None:
        """A rewind takes back the events that stated the mode, but not the mode."""
        if self.known:
            amend(rewind, mode=ModeChange(**self.known))

    def inherit(self) -> None:
        """The log goes on from another one, where plan mode may have been on."""
        self.known.setdefault("planning", None)

    def tell(self, event: Event) -> None:
        if self.news:
            amend(event, mode=ModeChange(**self.news))
            self.news = {}

    def _note(self, name: str, value: str | bool) -> None:
        if value != self.known.get(name, type(value)()):  # At the start, each is empty or off.
            self.known[name] = self.news[name] = value
