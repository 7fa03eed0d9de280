"""Codex: command hooks. With `features.token_budget` it compacts to an empty window, which our hook fills."""

import hashlib
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from unabridged.clients.host import Hook, HookAction, HookCall, Host, InstallMode
from unabridged.clients.parts import (
    NAME,
    Config,
    ConfigPart,
    HookEntries,
    InstallPart,
    ServerEntry,
    child,
    drop_if_empty,
    our_hooks,
)
from unabridged.logs.folders import moved
from unabridged.logs.values import Json, mapping, string

_FLAG = "token_budget"
_NOTE = f"# set by {NAME}"
_SET = re.compile(rf"^[ \t]*(?:features\.)?{_FLAG} = true(?P<note> {_NOTE})?$", re.MULTILINE)
_DEFAULT_TIMEOUT = 600
_TRUST = "start Codex and trust them with /hooks"


@dataclass
class TokenBudget(ConfigPart):
    """The flag. A comment marks it as ours, so that one which the owner set is never taken out."""

    def add(self, config: Config) -> None:
        features = child(config, "features", {})
        if isinstance(features.get(_FLAG), dict):
            features[_FLAG]["enabled"] = True
        else:
            features[_FLAG] = True

    def remove(self, config: Config) -> None:
        child(config, "features", {}).pop(_FLAG, None)
        drop_if_empty(config, "features")

    def added_to(self, text: str) -> str:
        if self.is_in(text):
            return text
        edited = super().added_to(text)
        for line in _SET.finditer(edited):
            # A profile may have the same line. Ours is the one without which the flag is off.
            if not self.is_in(edited[: line.start()] + edited[line.end() :]):
                return f"{edited[: line.end()]} {_NOTE}{edited[line.end() :]}"
        return edited

    def removed_from(self, text: str) -> str:
        return super().removed_from(text) if any(line["note"] for line in _SET.finditer(text)) else text

    def is_in(self, text: str) -> bool:
        try:
            flag = mapping(tomllib.loads(text).get("features")).get(_FLAG)
        except tomllib.TOMLDecodeError:
            return False
        return flag is True or mapping(flag).get("enabled") is True


class CodexHost(Host):
    can_replace = True  # But not by default: it has no summary to fall back on.
    hooks = (
        Hook("PreCompact", HookAction.BEFORE, options={"timeout": 30}),
        # The same in both modes, since a hook that changes must be trusted again.
        Hook("SessionStart", HookAction.AFTER, "compact", {"timeout": 30, "additionalContextLimit": 0}),
        # A subagent gets no SessionStart. Left with an empty window, it soon stops, and is then sent on with its card.
        Hook("SubagentStop", HookAction.FILL_IF_DUE, options={"timeout": 30}),
        Hook("SessionEnd", HookAction.ARCHIVE, options={"timeout": 3}),  # The most that it allows.
    )

    @property
    def folder(self) -> Path:
        return moved("CODEX_HOME", Path.home() / ".codex")

    def server(self) -> ServerEntry:
        # Codex leaves a server that is not required out of its first requests, unless it starts in a second.
        options = {"required": True, "startup_timeout_sec": 60}
        return ServerEntry(self.folder / "config.toml", self.command("serve"), "mcp_servers", options)

    def other_parts(self) -> list[InstallPart]:
        return [self._hook_entries(), TokenBudget(self.server().path, replaces=True)]

    def why_not_replace(self) -> str:
        if self._is_trusted():
            return ""
        return (
            "It is not safe yet to replace Codex's summary: it skips hooks that you have not trusted, and without "
            f"ours the agent would be left with nothing. First {_TRUST}. "
            "Then run: unabridged install codex --replace-summary"
        )

    def advice(self, mode: InstallMode) -> str:
        return "Restart it." if self._is_trusted() else f"Its hooks will not run until you {_TRUST}."

    def action(self, call: HookCall) -> HookAction:
        action = super().action(call)
        if action is HookAction.BEFORE and self.is_replacing():
            return HookAction.EMPTYING if call.subagent else HookAction.ARCHIVE
        return HookAction.FILL_WINDOW if action is HookAction.AFTER and self.is_replacing() else action

    def find_log(self, call: HookCall) -> Path:
        own = string(call.event.get("agent_transcript_path"))
        return Path(own) if own else super().find_log(call)

    def text_reply(self, call: HookCall, text: str) -> Json:
        return {"decision": "block", "reason": text} if call.name == "SubagentStop" else super().text_reply(call, text)

    def _hook_entries(self) -> HookEntries:
        return HookEntries(self.folder / "hooks.json", self.hook_groups())

    def _is_trusted(self) -> bool:
        """Whether Codex will run all our hooks, once they are as `install` writes them."""
        from unabridged.clients.config_files import parsing, read_config

        config, entries = read_config(self.server().path), self._hook_entries()
        if mapping(config.get("features")).get("hooks") is False:
            return False
        hooks, states = read_config(entries.path), mapping(mapping(config.get("hooks")).get("state"))
        with parsing(entries.path):
            entries.add(hooks)
        trusted = set()
        for event in entries.entries:
            for place, digest in _trust_records(event, hooks["hooks"][event]).items():
                for path in (entries.path, entries.path.parent.resolve() / entries.path.name):
                    state = mapping(states.get(f"{path}:{place}"))
                    if state.get("trusted_hash") == digest and state.get("enabled") is not False:
                        trusted.add(event)
        return trusted == set(entries.entries)


def _trust_records(event: str, groups: list[Json]) -> dict[str, str]:
    """Codex records its trust in a hook as a hash of the hook, under the hook's place in the file."""
    label, records = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower(), {}
    for group_at, group in enumerate(groups):
        for at, handler in enumerate(group.get("hooks", ()) if our_hooks(group) else ()):
            if our_hooks(handler):
                whole = {"timeout": _DEFAULT_TIMEOUT, "async": False, **handler}
                identity = json.dumps(
                    {**group, "event_name": label, "hooks": [whole]},
                    sort_keys=True,
                    separators=(",", ":"),
                    ensure_ascii=False,
                )
                records[f"{label}:{group_at}:{at}"] = f"sha256:{hashlib.sha256(identity.encode()).hexdigest()}"
    return records


HOST = CodexHost
