"""Claude Code: command hooks, and a plugin whose `session.compact` handler replaces the summary."""

import json
import time
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from unabridged import __version__
from unabridged.clients.host import HandOver, Hook, HookAction, HookCall, Host, HostConversation, InstallMode
from unabridged.clients.kept import HostMessage
from unabridged.clients.parts import NAME, READING_TOOLS, HookEntries, InstallPart, ListItems, OwnFile, ServerEntry
from unabridged.errors import NotFoundError
from unabridged.events import OPENING
from unabridged.logs.callers import modified, subagent_logs
from unabridged.logs.folders import moved
from unabridged.logs.formats.claude_rows import ContextRow, newest_rows, plan_file
from unabridged.logs.values import Json, objects, render, string

_PATIENT = {"timeout": 30}  # Without it Claude Code allows 1.5 seconds at a session's end.
_RELEASE_1_EVENT = "session.compact"  # The plugin of 0.1.0 sends this, and then asks the MCP server for the card.
# Seconds within which it has logged the messages that it holds.
_USUAL_WRITE_DELAY = 0.5
_LONGEST_WRITE_DELAY = 5.0
_MOST_PARENTS = 200
_MANIFEST = {
    "name": NAME,
    "version": __version__,
    "description": "Compacts to a card of exact quotes, with no summariser request",
    "author": {"name": "The unabridged authors"},
    "license": "MIT",
}


class ClaudeCodeHost(Host):
    can_replace = True
    default_mode = InstallMode.REPLACE
    hooks = (
        Hook("PreCompact", HookAction.BEFORE, options=_PATIENT),
        Hook("SessionStart", HookAction.AFTER, "compact|clear", _PATIENT),
        # Only in the background may this event add context. It arrives with a later request.
        Hook("PostCompact", HookAction.SALVAGE, options={"async": True}),
        Hook("SessionEnd", HookAction.ARCHIVE, options=_PATIENT),
    )

    _rows: dict[str, ContextRow]  # Of the conversation that is being handed over.

    @property
    def folder(self) -> Path:
        return moved("CLAUDE_CONFIG_DIR", Path.home() / ".claude")

    def server(self) -> ServerEntry:
        path = moved("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
        return ServerEntry(path, self.command("serve"), options={"type": "stdio"})

    def other_parts(self) -> list[InstallPart]:
        settings = self.folder / "settings.json"
        plugin = self.folder / "skills" / NAME  # It loads plugins from there with no marketplace.
        files = {
            ".claude-plugin/plugin.json": json.dumps(_MANIFEST, indent=2) + "\n",
            "hooks/hooks.json": '{ "modules": ["./compact.js"] }\n',
            "hooks/compact.js": self.plugin_source("claude_code.js"),
            "hooks/command.js": "",
        }
        return [
            HookEntries(settings, self.hook_groups()),
            ListItems(settings, "permissions", "allow", [f"mcp__{NAME}__{tool}" for tool in READING_TOOLS]),
            *(OwnFile(plugin / name, text, replaces=True) for name, text in files.items()),
        ]

    def action(self, call: HookCall) -> HookAction:
        if call.name == _RELEASE_1_EVENT:
            return HookAction.HAND_OVER
        if call.name == "SessionEnd" and call.event.get("reason") == "clear":
            return HookAction.CLEARING
        if call.name == "SessionStart" and call.event.get("source") == "clear":
            return HookAction.CLEARED
        return super().action(call)

    def find_log(self, call: HookCall) -> Path:
        log = super().find_log(call)
        if not call.subagent:
            return log
        for own in subagent_logs(str(log)):
            if call.subagent in Path(own).name:
                return Path(own)
        raise NotFoundError(f"no log was found for the subagent {call.subagent[:80]!r}")

    def conversation(self, call: HookCall) -> HostConversation:
        newest = string(call.messages[-1].get("handle")) if call.messages else ""
        log, self._rows = self._await_log(call, newest) if newest else (self.find_log(call), {})
        messages = [self._message(row) for row in call.messages]
        if messages and OPENING.match(string(call.messages[0].get("text"))):  # A card further on was pasted.
            messages[0] = messages[0]._replace(role="summary")
        # After a rewind that is not logged, or in a parent that has gone on since the fork.
        held, later = {message.node for message in messages}, list(dropwhile(newest.__ne__, self._rows))
        goes_on = any(node not in held and self._rows[node].is_turn for node in later)
        ends_at = self._rows[newest].time if goes_on else None
        return HostConversation(log, messages, ends_at=ends_at, restates_skills=True, plan=plan_file(log))

    def hand_over_reply(self, call: HookCall, conversation: HostConversation, hand_over: HandOver) -> Json:
        keep_from = len(conversation.messages) - hand_over.keep
        if call.name == _RELEASE_1_EVENT:
            arguments = {"session": hand_over.session, "requirement": call.requirement, "format": "json"}
            return {"arguments": arguments, "keep_from": keep_from}
        kept = [message.node for message in conversation.messages[keep_from:]]
        return hand_over._asdict() | {"rebuild": [node for node in kept if self._rows.get(node, ContextRow()).thinks]}

    def _await_log(self, call: HookCall, newest: str) -> tuple[Path, dict[str, ContextRow]]:
        """The log that holds the newest message. It writes its log a moment after it calls the plugin."""
        for log in self._possible_logs(call):
            if newest in (rows := newest_rows(log, newest)):
                return log, rows
        raise NotFoundError(f"no log holds the newest message of the conversation {call.conversation[:80]!r}")

    def _possible_logs(self, call: HookCall) -> Iterator[Path]:
        """Its own, again and again. But a fork logs no message until after its first turn or compaction.

        Till then they are in its parent's log, which nothing names. So the recent logs are tried too, once.
        """
        started, others = time.monotonic(), [] if call.subagent else self.folder.glob("projects/*/*.jsonl")
        while (waited := time.monotonic() - started) < _LONGEST_WRITE_DELAY:
            try:
                yield self.find_log(call)
            except NotFoundError:
                waited = _USUAL_WRITE_DELAY
            if waited >= _USUAL_WRITE_DELAY:
                yield from sorted(others, key=modified, reverse=True)[:_MOST_PARENTS]
                others = []
            time.sleep(0.02)

    def _message(self, row: Json) -> HostMessage:
        text, node, results = string(row.get("text")), string(row.get("handle")), objects(row.get("toolResults"))
        role = "tool" if results else string(row.get("role"))
        size = len(text) + sum(len(string(result.get("text"))) for result in results)
        size += sum(len(render(use.get("input"))) for use in objects(row.get("toolUses")))
        logged = self._rows.get(node, ContextRow())
        return HostMessage("summary" if logged.is_summary else role, size, logged.reply, node)


HOST = ClaudeCodeHost
