"""Writes one invented session as each client would log it.

    steps = [Prompt("Mend it."), Edit("a.py"), Shell("pytest", "1 failed", 1), TakeBack(), Prompt("Leave it.")]
    for name, writer in WRITERS.items():
        if writer.can_write(steps):
            *earlier, log = writer(home / name).write(steps)

Each file lies where its client keeps it under that home. The last is the one that the client now writes.
"""

import json
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise

PROJECT = "/shop"
START = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@dataclass(frozen=True)
class Prompt:
    text: str


@dataclass(frozen=True)
class Reply:
    text: str


@dataclass(frozen=True)
class Shell:
    command: str
    output: str = ""
    exit_code: int = 0


@dataclass(frozen=True)
class Edit:
    path: str  # Within the project.


@dataclass(frozen=True)
class StartJob:
    command: str
    job: str  # In digits, as Codex needs.


@dataclass(frozen=True)
class EndJob:
    """The agent looks at the job, and finds that it has ended."""

    job: str
    output: str = ""
    exit_code: int = 0


@dataclass(frozen=True)
class TakeBack:
    """The person goes back to before this many of the newest live prompts."""

    turns: int = 1


@dataclass(frozen=True)
class Fork:
    """The conversation goes on in a new session."""


def live_steps(steps):
    """What the conversation holds in the end."""
    live = []
    for step in steps:
        if isinstance(step, TakeBack):
            del live[[at for at, each in enumerate(live) if isinstance(each, Prompt)][-step.turns] :]
        elif not isinstance(step, Fork):
            live.append(step)
    return live


def _text(text):
    return [{"type": "text", "text": text}]


def _patch(path):
    return f"*** Begin Patch\n*** Update File: {PROJECT}/{path}\n@@\n-a\n+b\n*** End Patch"


class Writer:
    """A format can express the steps for which it has a method."""

    keeps_taken_back = True  # Otherwise the client erases those turns from the file.
    logs_rewinds_at_once = True  # Otherwise one shows only in the next prompt's parent.

    def __init__(self, home):
        self.home, self.paths, self.numbers = home, [], count(1)
        self.id, self.records = self.new_id(), []
        self.turns = []  # For each live prompt, what `place` gave just before it.
        self.last = None  # The record that the next one follows.

    @classmethod
    def can_write(cls, steps):

        is_silent = any(isinstance(a, TakeBack) and not isinstance(b, Prompt) for a, b in pairwise([*steps, None]))
        is_known = all(hasattr(cls, type(step).__name__.lower()) for step in steps)
        return is_known and (cls.logs_rewinds_at_once or not is_silent)

    def write(self, steps):
        self.begin()
        for step in steps:
            method = getattr(self, type(step).__name__.lower())
            if isinstance(step, TakeBack):
                place = self.turns[-step.turns]
                del self.turns[-step.turns :]
                method(place, step.turns)
                continue
            if isinstance(step, Prompt):
                self.turns.append(self.place())
            method(**vars(step))
        self.save()
        return self.paths

    def begin(self):
        pass

    def place(self):
        return self.last

    def new_id(self):
        return str(uuid.UUID(int=next(self.numbers)))

    def time(self):
        return START + timedelta(seconds=next(self.numbers))

    def chained(self, own, parent, **record):
        record = {own: self.new_id(), parent: self.last, "timestamp": self.time().isoformat(), **record}
        self.last = record[own]
        self.records.append(record)

    def content(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self):
        path = self.home / self.file()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.content().encode())
        self.paths.append(path)


class TreeWriter(Writer):
    logs_rewinds_at_once = False

    def takeback(self, place, _turns):
        self.last = place


class ClaudeCode(TreeWriter):
    def file(self):
        return f".claude/projects/-shop/{self.id}.jsonl"

    def add(self, role, content):
        message = {"role": role, "content": content}
        self.chained("uuid", "parentUuid", type=role, sessionId=self.id, cwd=PROJECT, message=message)

    def tool(self, name, arguments, output, failed=False):
        call = f"toolu_{next(self.numbers)}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.add("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])

    def prompt(self, text):
        self.add("user", text)

    def reply(self, text):
        self.add("assistant", _text(text))

    def shell(self, command, output, exit_code):
        self.tool(
            "Bash", {"command": command}, f"Exit code {exit_code}\n{output}" if exit_code else output, bool(exit_code)
        )

    def edit(self, path):
        self.tool("Edit", {"file_path": f"{PROJECT}/{path}", "old_string": "a", "new_string": "b"}, "Updated.")

    def startjob(self, command, job):
        started = f"Command running in background with ID: {job}. Output is being written to: /jobs/{job}.output"
        self.tool("Bash", {"command": command, "run_in_background": True}, started)

    def endjob(self, job, output, exit_code):
        status = "failed" if exit_code else "completed"
        tags = {
            "retrieval_status": "success",
            "task_id": job,
            "status": status,
            "exit_code": exit_code,
            "output": output,
        }
        self.tool("TaskOutput", {"task_id": job}, "\n\n".join(f"<{tag}>{text}</{tag}>" for tag, text in tags.items()))

    def fork(self):
        self.save()
        self.id = self.new_id()


class Codex(Writer):
    """With tools that are called directly, rollbacks, and forks that copy the history."""

    def file(self):
        return f".codex/sessions/2026/03/14/rollout-2026-03-14T09-30-00-{self.id}.jsonl"

    def add(self, kind, **payload):
        self.records.append({"timestamp": self.time().isoformat(), "type": kind, "payload": payload})

    def begin(self, **header):
        self.add("session_meta", id=self.id, cwd=PROJECT, cli_version="0.177.4", **header)

    def tool(self, name, arguments, output, exit_code=None, job=None):
        status = f"running with session ID {job}" if job else f"exited with code {exit_code}"
        call, shown = f"call_{next(self.numbers)}", f"Wall time: 0.1 seconds\nProcess {status}\nOutput:\n{output}"
        self.add("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call)
        self.add("response_item", type="function_call_output", call_id=call, output=shown)

    def custom_tool(self, name, given, output):
        call = f"call_{next(self.numbers)}"
        self.add("response_item", type="custom_tool_call", name=name, input=given, call_id=call)
        self.add("response_item", type="custom_tool_call_output", call_id=call, output=output)

    def prompt(self, text):
        self.add("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        self.add("event_msg", type="user_message", message=text)

    def reply(self, text):
        self.add("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}])

    def shell(self, command, output, exit_code):
        self.tool("exec_command", {"cmd": command}, output, exit_code)

    def edit(self, path):
        self.custom_tool("apply_patch", _patch(path), "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.")

    def startjob(self, command, job):
        self.tool("exec_command", {"cmd": command}, "", job=job)

    def endjob(self, job, output, exit_code):
        self.tool("write_stdin", {"session_id": int(job), "chars": ""}, output, exit_code)

    def takeback(self, _place, turns):
        self.add("event_msg", type="thread_rolled_back", num_turns=turns)

    def fork(self):
        self.save()
        parent, history, self.id, self.records = self.id, self.records, self.new_id(), []
        self.begin(forked_from_id=parent)
        self.records += history


class CodexScripts(Codex):
    """With tools that are called from JavaScript, and a new file for each revert or fork."""

    revert = ""

    def file(self):
        return super().file().replace(".jsonl", f"_{self.revert}.jsonl" if self.revert else ".jsonl")

    def script(self, code, *blocks):
        blocks = ("Script completed\nWall time 0.1 seconds\nOutput:\n", *blocks)
        self.custom_tool("exec", code, [{"type": "input_text", "text": block} for block in blocks])

    def tool(self, name, arguments, output, exit_code=None, job=None):
        returned = {"output": output, **({"session_id": int(job)} if job else {"exit_code": exit_code})}
        self.script(f"text(await tools.{name}({json.dumps(arguments)}));", json.dumps(returned))

    def edit(self, path):
        self.script(f"const patch = {json.dumps(_patch(path))};\ntext(await tools.apply_patch(patch));", "{}")

    def place(self):
        return {"thread_id": self.revert or self.id, "end_byte_offset": len(self.content())}

    def takeback(self, place, _turns):
        self.save()
        self.revert, self.records = self.new_id(), []
        self.begin(history_base=place)

    def fork(self):
        parent, place = self.id, self.place()
        self.save()
        self.id, self.revert, self.records = self.new_id(), "", []
        self.begin(history_base=place, forked_from_id=parent)


class Pi(TreeWriter):
    def file(self):
        return f".pi/agent/sessions/--shop--/2026-03-14T09-30-00_{self.id}.jsonl"

    def header(self):
        return {"type": "session", "version": 3, "id": self.id, "timestamp": START.isoformat(), "cwd": PROJECT}

    def begin(self):
        self.records.append(self.header())
        self.chained("id", "parentId", type="model_change")

    def add(self, role, content, **fields):
        self.chained("id", "parentId", type="message", message={"role": role, "content": content, **fields})

    def tool(self, name, arguments, output, failed=False):
        call = f"call_{next(self.numbers)}"
        self.add("assistant", [{"type": "toolCall", "id": call, "name": name, "arguments": arguments}])
        self.add("toolResult", _text(output), toolCallId=call, toolName=name, isError=failed)

    def prompt(self, text):
        self.add("user", _text(text))

    def reply(self, text):
        self.add("assistant", _text(text))

    def shell(self, command, output, exit_code):
        ending = f"\n\nCommand exited with code {exit_code}" if exit_code else ""
        self.tool("bash", {"command": command}, output + ending, bool(exit_code))

    def edit(self, path):
        self.tool("edit", {"path": f"{PROJECT}/{path}", "oldText": "a", "newText": "b"}, "Replaced.")

    def fork(self):
        self.save()
        self.id = self.new_id()
        self.records[0] = self.header() | {"parentSession": str(self.paths[-1])}


class Gemini(Writer):
    def file(self):
        return ".gemini/tmp/shop/chats/session-1.jsonl"

    def begin(self):
        self.records.append({"sessionId": self.id, "projectHash": "ab" * 32})

    def add(self, kind, content, **fields):
        stamp = self.time().isoformat()
        self.records.append({"id": f"m{self.place()}", "timestamp": stamp, "type": kind, "content": content, **fields})

    def place(self):
        return len(self.records)

    def tool(self, name, arguments, output):
        call = {"id": f"call_{next(self.numbers)}", "name": name}
        result = [{"functionResponse": call | {"response": {"output": output}}}]
        self.add("gemini", "", toolCalls=[call | {"args": arguments, "status": "success", "result": result}])

    def prompt(self, text):
        self.add("user", [{"text": text}])

    def reply(self, text):
        self.add("gemini", text)

    def shell(self, command, output, exit_code):
        ending = f"\nExit Code: {exit_code}" if exit_code else ""
        self.tool(
            "run_shell_command", {"command": command}, f"Output: {output or '(empty)'}{ending}\nProcess Group PGID: 7"
        )

    def edit(self, path):
        self.tool("replace", {"file_path": f"{PROJECT}/{path}", "old_string": "a", "new_string": "b"}, "Modified.")

    def takeback(self, place, _turns):
        self.records.append({"$rewindTo": f"m{place}"})


class VsCode(Writer):
    """It states no exit code for a command that succeeds."""

    def file(self):
        return f".vscode-server/data/User/workspaceStorage/1/chatSessions/{self.id}.jsonl"

    def begin(self):
        self.records.append({"kind": 0, "v": {"version": 3, "sessionId": self.id, "requests": []}})

    def place(self):
        return len(self.turns)

    def tool(self, name, arguments, output):
        call = {"id": f"call_{next(self.numbers)}", "name": name, "arguments": json.dumps(arguments)}
        self.response["toolCallRounds"].append({"response": "", "toolCalls": [call]})
        self.response["toolCallResults"][call["id"]] = {"content": [{"value": output}]}

    def prompt(self, text):
        self.response = {"toolCallRounds": [], "toolCallResults": {}}
        request = {"requestId": self.new_id(), "message": {"text": text}, "timestamp": self.time().timestamp()}
        self.records.append({"kind": 2, "k": ["requests"], "v": [request | {"response": []}]})
        self.records.append(
            {"kind": 1, "k": ["requests", len(self.turns) - 1, "result"], "v": {"metadata": self.response}}
        )

    def reply(self, text):
        self.response["toolCallRounds"].append({"response": text, "toolCalls": []})

    def shell(self, command, output, exit_code):
        ending = f"\n\nCommand exited with code {exit_code}" if exit_code else ""
        self.tool("run_in_terminal", {"command": command}, output + ending)

    def edit(self, path):
        self.tool(
            "replace_string_in_file", {"filePath": f"{PROJECT}/{path}", "oldString": "a", "newString": "b"}, "Done."
        )

    def takeback(self, place, _turns):
        self.records.append({"kind": 2, "k": ["requests"], "i": place})

    @classmethod
    def can_write(cls, steps):
        """Whatever the agent does belongs to the newest request."""
        after_rewind = [b for a, b in pairwise(steps) if isinstance(a, TakeBack)]
        return super().can_write(steps) and all(
            isinstance(step, Prompt | TakeBack) for step in steps[:1] + after_rewind
        )


class ErasingWriter(Writer):
    keeps_taken_back = False

    def place(self):
        return len(self.records)

    def takeback(self, place, _turns):
        del self.records[place:]


class OpenCode(ErasingWriter):
    """Undone messages stay until the next one is written."""

    undone = None

    def file(self):
        return "opencode-export.json"

    def content(self):
        revert = {} if self.undone is None else {"revert": {"messageID": self.records[self.undone]["info"]["id"]}}
        return json.dumps({"info": {"id": "ses_1", "directory": PROJECT, **revert}, "messages": self.records}, indent=2)

    def place(self):
        return len(self.records) if self.undone is None else self.undone

    def add(self, role, parts):
        self.records, self.undone = self.records[: self.place()], None
        info = {"id": f"msg_{next(self.numbers)}", "role": role, "time": {"created": self.time().timestamp()}}
        self.records.append({"info": info, "parts": parts})

    def tool(self, name, arguments, output, **metadata):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        self.add("assistant", [{"type": "tool", "tool": name, "callID": f"call_{next(self.numbers)}", "state": state}])

    def prompt(self, text):
        self.add("user", _text(text))

    def reply(self, text):
        self.add("assistant", _text(text))

    def shell(self, command, output, exit_code):
        self.tool("bash", {"command": command}, output, exit=exit_code)

    def edit(self, path):
        self.tool("edit", {"filePath": f"{PROJECT}/{path}", "oldString": "a", "newString": "b"}, "Edit applied.")

    def takeback(self, place, _turns):
        self.undone = place


class Copilot(ErasingWriter):
    def file(self):
        return f".copilot/session-state/{self.id}/events.jsonl"

    def add(self, kind, **data):
        self.chained("id", "parentId", type=kind, data=data)

    def begin(self):
        self.add("session.start", sessionId=self.id, producer="copilot-agent", context={"cwd": PROJECT})

    def tool(self, name, arguments, output):
        call = {"toolCallId": f"call_{next(self.numbers)}", "arguments": arguments}
        self.add("assistant.message", content="", toolRequests=[call | {"name": name}])
        self.add("tool.execution_start", toolName=name, **call)
        self.add("tool.execution_complete", toolCallId=call["toolCallId"], success=True, result={"content": output})

    def prompt(self, text):
        self.add("user.message", content=text, transformedContent=f"{text}\n\n<reminder>Be brief.</reminder>")

    def reply(self, text):
        self.add("assistant.message", content=text)

    def shell(self, command, output, exit_code):
        self.tool("bash", {"command": command}, f"{output}\n<exited with exit code {exit_code}>")

    def edit(self, path):
        self.tool("edit", {"path": f"{PROJECT}/{path}", "old_str": "a", "new_str": "b"}, "Updated.")

    def startjob(self, command, job):
        self.tool("bash", {"command": command, "mode": "async"}, f"<command started in background with shellId: {job}>")

    def endjob(self, job, output, exit_code):
        self.tool("read_bash", {"shellId": job}, f"{output}\n<exited with exit code {exit_code}>")


class Cline(ErasingWriter):
    def file(self):
        return f".cline/data/sessions/{self.id}/{self.id}.messages.json"

    def content(self):
        about = {
            "version": 1,
            "agent": "lead",
            "sessionId": self.id,
            "system_prompt": f"4. Working Directory: {PROJECT}",
        }
        return json.dumps(about | {"messages": self.records}, indent=2)

    def add(self, role, content):
        self.records.append({"id": self.new_id(), "role": role, "content": content, "ts": self.time().timestamp()})

    def tool(self, name, arguments, outcome):
        call = f"call_{next(self.numbers)}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.add("user", [{"type": "tool_result", "tool_use_id": call, "content": outcome}])

    def prompt(self, text):
        self.add("user", _text(f'<user_input mode="act">{text}</user_input>'))

    def reply(self, text):
        self.add("assistant", _text(text))

    def shell(self, command, output, exit_code):
        error = {"error": f"Command exited with code {exit_code}"} if exit_code else {}
        outcome = {"query": command, "result": output, "success": not exit_code, **error}
        self.tool("run_commands", {"commands": [command]}, [outcome])

    def edit(self, path):
        change = {"path": f"{PROJECT}/{path}", "old_text": "a", "new_text": "b"}
        self.tool("editor", change, {"query": f"edit:{path}", "result": "Edited.", "success": True})


class ClaudeAi(TreeWriter):
    """Only talk. The export lists the messages in no order."""

    def file(self):
        return "conversations.json"

    def content(self):
        return json.dumps([{"uuid": self.id, "name": "Shop", "chat_messages": self.records[::-1]}])

    def add(self, sender, text):
        self.last = self.last or "00000000-0000-4000-8000-000000000000"
        self.chained("uuid", "parent_message_uuid", sender=sender, text=text, created_at=self.time().isoformat())

    def prompt(self, text):
        self.add("human", text)

    def reply(self, text):
        self.add("assistant", text)


class DeepSeekHarness(Writer):
    """It states no exit code for a command that succeeds."""

    def file(self):
        return f".dsh/sessions/--shop--/{self.id}/session.v4.jsonl"

    def begin(self):
        self.records.append({"type": "session", "version": 4, "id": self.id, "createdAt": 0, "cwd": PROJECT})

    def add(self, kind, **message):
        self.records.append({"type": kind, "time": self.time().timestamp(), "data": {"message": message}})

    def tool(self, name, arguments, output):
        call = {"type": "tool-call", "id": f"call_{next(self.numbers)}", "name": name, "arguments": arguments}
        self.add("assistant/message", content=[call])
        self.add("tool/result", role="tool", toolCallId=call["id"], content=_text(output))

    def prompt(self, text):
        self.add("user/message", content=_text(text), source={"kind": "user"})

    def reply(self, text):
        self.add("assistant/message", content=_text(text))

    def shell(self, command, output, exit_code):
        self.tool("bash", {"command": command}, output + (f"\n[exit code: {exit_code}]" if exit_code else ""))

    def edit(self, path):
        self.tool("edit", {"file_path": f"{PROJECT}/{path}", "old_string": "a", "new_string": "b"}, "Updated.")


WRITERS = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "codex-scripts": CodexScripts,
    "pi": Pi,
    "gemini": Gemini,
    "vscode": VsCode,
    "opencode": OpenCode,
    "copilot": Copilot,
    "cline": Cline,
    "claude-ai": ClaudeAi,
    "dsh": DeepSeekHarness,
}
