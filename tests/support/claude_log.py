"""Claude Code logs with a true chain of parents."""

import json
from pathlib import Path

from support.logs import said
from unabridged.events import Kind
from unabridged.facts.branches import split_branches
from unabridged.logs.parser import Parser


class ChainedLog:
    """Each record follows `tip`. Set that to an earlier record to rewind."""

    def __init__(self, **on_every_record):
        self.records = []
        self.tip = None
        self.fields = on_every_record

    def add(self, record, **fields):
        uuid = f"u{len(self.records)}"
        self.records.append({"uuid": uuid, "parentUuid": self.tip, **record, **self.fields, **fields})
        self.tip = self.records[-1]["uuid"]
        return self.tip

    def user(self, content, **fields):
        return self.add(said("user", content), **fields)

    def reply(self, text="Done.", **fields):
        return self.add(said("assistant", [{"type": "text", "text": text}]), **fields)

    def turn(self, prompt):
        self.user(prompt)
        self.reply(f"Did {prompt}")
        return self.add({"type": "system", "subtype": "turn_duration"})

    def call(self, name="Bash", **arguments):
        call_id = f"t{len(self.records)}"
        self.add(said("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]))
        return call_id

    def result(self, call_id, text="ok", failed=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
        return self.user([block], **fields)

    def attach(self, kind, **attachment):
        return self.add({"type": "attachment", "attachment": {"type": kind, **attachment}})

    def command(self, name, arguments=""):
        self.user("<local-command-caveat>Run by the client.</local-command-caveat>", isMeta=True)
        self.user(f"<command-name>/{name}</command-name><command-args>{arguments}</command-args>")
        return self.user("<local-command-stdout>ok</local-command-stdout>")

    def compact(self, text="A summary.", about=None, **fields):
        boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": about or {}}
        self.add(boundary, parentUuid=None, logicalParentUuid=self.tip)
        return self.user(text, **(fields or {"isCompactSummary": True}))

    def queue(self, operation, content=None):
        self.records.append({"type": "queue-operation", "sessionId": "s1", "operation": operation, "content": content})

    def lines(self):
        return [json.dumps(record).encode() + b"\n" for record in self.records]

    def events(self):
        """Read a record at a time, as a growing log is, so that all that the reader knows goes through a bookmark."""
        path, events, data = Path("/logs/log.jsonl"), [], b""
        batch = None
        for line in self.lines():
            data += line
            parser = Parser(path, batch.bookmark) if batch else Parser(path)
            batch = parser.feed(data[batch.bookmark.offset if batch else 0 :], last=True)
            assert (batch.problems, batch.unknown) == ([], {})
            events += [entry.event for entry in batch.entries]
        return events

    def live(self):
        return split_branches(self.events())[0]

    def prompts(self):
        return [event.text for event in self.live() if event.kind is Kind.PROMPT]

    def taken_back(self):
        return [event.text for event in split_branches(self.events())[1] if event.kind is not Kind.INJECTED]
