"""What the hosts that load a Node.js plugin of ours have in common: its events, and how it calls the hook."""

import json
from typing import ClassVar

from unabridged.clients.host import Hook, HookAction, HookCall, Host, HostConversation
from unabridged.clients.kept import HostMessage
from unabridged.clients.parts import NAME, OwnFile
from unabridged.logs.values import Json, string


class PluginHost(Host):
    """The plugin is there in either mode: beside a summary of the host's own, it brings the reminder."""

    can_replace = True
    hooks: ClassVar[tuple[Hook, ...]] = (
        Hook("summarising", HookAction.BEFORE),
        Hook("summarised", HookAction.AFTER),
        Hook("ended", HookAction.ARCHIVE),
        Hook("clearing", HookAction.CLEARING),
        Hook("cleared", HookAction.CLEARED),
    )

    def switch(self) -> OwnFile:
        text = f"While this file is here, a card replaces the summary of {self.name}.\n"
        return OwnFile(self.folder / f"{NAME}-replace-summary", text, replaces=True)

    def plugin_source(self, *names: str) -> str:
        switch = json.dumps(str(self.switch().path.absolute()))
        return f"{super().plugin_source('ask.js', *names)}\nconst SWITCH = {switch};\n"

    def conversation(self, call: HookCall) -> HostConversation:
        messages = [HostMessage(string(each.get("role")), int(each.get("size", 0))) for each in call.messages]
        return HostConversation(self.find_log(call), messages)

    def text_reply(self, call: HookCall, text: str) -> Json:
        return {"text": text}
