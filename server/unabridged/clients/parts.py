"""The parts of a set-up: what `install` adds to each of a host's files, and how that is taken out again."""

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

NAME = "unabridged"
READING_TOOLS = ("search", "read_event", "toc", "probe", "questions")
# These decide where the archive and the logs are. Several hosts hide them from the servers that they start.
PLACE_VARIABLES = (
    *("UNABRIDGED_ARCHIVE", "UNABRIDGED_CONFIG", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "DSH_HOME", "COPILOT_HOME"),
    *("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "OPENCLAW_HOME", "OPENCLAW_STATE_DIR"),
)
_OUR_HOOK = re.compile(rf"""\b{NAME}(?:\.exe)?["']? hook [\w-]+$""")
_PLAIN_PATH = re.compile(r"[\w./:~+-]+")

Config = dict[str, Any]


@dataclass
class InstallPart(ABC):
    path: Path
    _: KW_ONLY
    replaces: bool = False  # It is there only while the summary is replaced.

    @abstractmethod
    def added_to(self, text: str) -> str: ...

    @abstractmethod
    def removed_from(self, text: str) -> str:
        """An empty text removes the file."""

    def is_in(self, text: str) -> bool:
        return self.removed_from(text) != text

    def is_present(self) -> bool:
        return self.path.is_file() and self.is_in(self.path.read_text(encoding="utf-8-sig", errors="replace"))


@dataclass
class OwnFile(InstallPart):
    """A file that is ours alone, such as a plugin's. With no text, one that an earlier release wrote."""

    text: str

    def added_to(self, text: str) -> str:
        return self.text

    def removed_from(self, text: str) -> str:
        return ""


class ConfigPart(InstallPart):
    """Keys in a JSON or TOML file. The editors are slow to load, so hooks, which only name parts, never do."""

    @abstractmethod
    def add(self, config: Config) -> None: ...

    @abstractmethod
    def remove(self, config: Config) -> None: ...

    def added_to(self, text: str) -> str:
        from unabridged.clients.config_files import edit_config

        return edit_config(self.path, text, self.add)

    def removed_from(self, text: str) -> str:
        from unabridged.clients.config_files import edit_config

        return edit_config(self.path, text, self.remove)


@dataclass
class ServerEntry(ConfigPart):
    variables_key: ClassVar[str] = "env"

    command: list[str]
    key: str = "mcpServers"  # Dots join nested keys.
    options: Mapping[str, Any] = field(default_factory=dict)

    def wanted(self) -> Config:
        places = {key: str(Path(path).expanduser().absolute()) for key in PLACE_VARIABLES if (path := os.getenv(key))}
        entry = {"command": self.command[0], "args": self.command[1:], **self.options}
        return entry | ({self.variables_key: places} if places else {})

    def installed(self) -> Any:
        """The `command`, `args` and `env` that the host has for us, or None."""
        from unabridged.clients.config_files import read_config

        return _value_at(read_config(self.path), f"{self.key}.{NAME}")

    def add(self, config: Config) -> None:
        """Keys and variables that the owner added to the entry stay."""
        entry, wanted = _object_at(config, f"{self.key}.{NAME}"), self.wanted()
        if (variables := self.variables_key) in wanted:
            wanted[variables] = {**child(entry, variables, {}), **wanted[variables]}
        entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})

    def remove(self, config: Config) -> None:
        _delete_at(config, f"{self.key}.{NAME}")


@dataclass
class Setting(ConfigPart):
    """One value under nested keys. Any other value there is the owner's, and stays."""

    key: str
    value: Any

    def current(self) -> Any:
        from unabridged.clients.config_files import read_config

        return _value_at(read_config(self.path), self.key)

    def add(self, config: Config) -> None:
        section, _, name = self.key.rpartition(".")
        _object_at(config, section).setdefault(name, self.value)

    def remove(self, config: Config) -> None:
        if _value_at(config, self.key) == self.value:
            _delete_at(config, self.key)


@dataclass
class HookEntries(ConfigPart):
    entries: Mapping[str, Config]  # By event: a handler, or a group that holds one.
    header: Mapping[str, Any] = field(default_factory=dict)  # What the file must hold beside its hooks.

    def add(self, config: Config) -> None:
        """An entry stays in its place, and keeps what the owner set in it, such as a longer time-out."""
        for key, value in self.header.items():
            config.setdefault(key, value)
        for event, wanted in self.entries.items():
            entries, (handler,) = child(child(config, "hooks", {}), event, []), our_hooks(wanted)
            if not our_hooks(entries):
                entries.append(wanted)
            for found in our_hooks(entries):
                found.update({key: value for key, value in handler.items() if key == "command" or key not in found})
            if "matcher" in wanted:
                _set_matcher(entries, wanted)

    def remove(self, config: Config) -> None:
        events = config.get("hooks")
        if not isinstance(events, dict) or not our_hooks(list(events.values())):
            return
        config["hooks"] = {event: left for event, each in events.items() if (left := _without_ours(each)) is not None}
        drop_if_empty(config, "hooks")
        if config == self.header:
            config.clear()


@dataclass
class ListItems(ConfigPart):
    """Items in a list that the owner may share, such as the tools that need no permission."""

    section: str
    key: str
    items: Sequence[str]

    def add(self, config: Config) -> None:
        listed = child(child(config, self.section, {}), self.key, [])
        listed.extend([item for item in self.items if item not in listed])

    def remove(self, config: Config) -> None:
        section = config.get(self.section)
        if isinstance(section, dict) and any(item in self.items for item in section.get(self.key) or ()):
            section[self.key] = [item for item in section[self.key] if item not in self.items]
            drop_if_empty(section, self.key)
            drop_if_empty(config, self.section)


def command_line(words: Sequence[str]) -> str:
    """The command of a hook, which the host gives to a shell."""
    return windows_command_line(words) if os.name == "nt" else shlex.join(words)


def windows_command_line(words: Sequence[str]) -> str:
    """One spelling for Git Bash, cmd and PowerShell, since a host may use any of them.

    PowerShell takes a line that begins with a quote for a string, and the others refuse its `&`.
    So the quote opens after the drive.
    """
    program = PureWindowsPath(words[0]).as_posix()
    if not _PLAIN_PATH.fullmatch(program):
        drive, slash, rest = program.partition("/")
        quote = "'" if re.search("[$`]", rest) else '"'
        program = f"{drive}{slash}{quote}{rest}{quote}"
    return " ".join([program, *words[1:]])


def our_hooks(node: Any) -> list[Config]:
    """Our handlers in an entry or a list of entries, grouped or not."""
    if isinstance(node, list):
        return [handler for entry in node for handler in our_hooks(entry)]
    if not isinstance(node, dict):
        return []
    return [node] if _OUR_HOOK.search(str(node.get("command"))) else our_hooks(node.get("hooks"))


def child(config: Config, key: str, empty: Any) -> Any:
    """The object or list under `key`, which is made if it is missing."""
    if key not in config:
        config[key] = empty
    if not isinstance(config[key], type(empty)):
        raise ValueError(f"`{key}` is not {'a list' if empty == [] else 'an object'}")
    return config[key]


def drop_if_empty(config: Config, key: str) -> None:
    if not config[key]:
        del config[key]


def _value_at(config: Any, keys: str) -> Any:
    for key in keys.split("."):
        config = config.get(key) if isinstance(config, dict) else None
    return config


def _object_at(config: Config, keys: str) -> Config:
    for key in keys.split("."):
        config = child(config, key, {})
    return config


def _delete_at(config: Config, keys: str) -> None:
    """The objects that this leaves empty go too."""
    key, _, rest = keys.partition(".")
    if not rest:
        config.pop(key, None)
    elif _value_at(config, keys) is not None:
        _delete_at(config[key], rest)
        drop_if_empty(config, key)


def _set_matcher(groups: list[Config], wanted: Config) -> None:
    """Where our handler shares a group with the owner's, it moves out: their matcher is not ours to change."""
    for group in [each for each in groups if our_hooks(each) and each.get("matcher") != wanted["matcher"]]:
        if others := _without_ours(group):
            groups.append({**wanted, "hooks": our_hooks(group)})
            group.update(others)
        else:
            group["matcher"] = wanted["matcher"]


def _without_ours(node: Any) -> Any:
    """None where nothing else was there."""
    if not our_hooks(node):
        return node
    if isinstance(node, list):
        return [left for entry in node if (left := _without_ours(entry)) is not None] or None
    others = _without_ours(node.get("hooks"))
    return others and {**node, "hooks": others}
