"""The exam with tools: a fresh model has the default card, and may look up the rest. What does a call cost?

    lookups.py sheets EXAMS OUT          an archive for each cut, and its sheet as OUT/tools/NAME.md
    lookups.py call FOLDER TOOL JSON     one call, as the sheet tells the reader to make it
    lookups.py tokens OUT                the mean size of the replies

Mark the answers with `exam.py marking` and `exam.py score`, as those of the arm `tools`. The server is called over
stdio as Claude Code calls it, from within the conversation of the cut, so the logs must be Claude Code's.
"""

import json
import re
import shlex
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from doors import Home, stdio_connection

LOOK_UPS = ("search", "read_event", "toc")
ANSWER = """Your context has just been compacted into the hand-over below. The whole conversation is archived, and you
can look anything up with the tools that follow. Call one with this shell command, and read no other file:

    {command} TOOL 'JSON'

For example: {command} search '{{"query": "timeout"}}'

Answer each question in 50 words or fewer, as you would act on it. Look up whatever the hand-over does not plainly
tell. Say "unknown" where you cannot find out: a wrong answer costs more. Write {{"1": "...", ...}} to {answers}"""


def sheets(exams: str, out: str) -> None:
    from exam import load, write

    top = Path(out).resolve()
    for name, exam in load(Path(exams).resolve()).items():
        folder = top / "archives" / name
        shutil.rmtree(folder, ignore_errors=True)
        lines = exam["log"].read_bytes().splitlines(keepends=True)[: exam["lines"]]
        native_id = next(filter(None, (json.loads(line).get("sessionId") for line in reversed(lines))))
        log = folder / ".claude" / "projects" / "exam" / f"{native_id}.jsonl"
        log.parent.mkdir(parents=True)
        log.write_bytes(b"".join(lines))
        card = Home(folder).run("unabridged", "compact", log).output
        with _server(folder) as server:
            tools = [tool for tool in server.request("tools/list")["tools"] if tool["name"] in LOOK_UPS]
        listed = "\n".join(
            json.dumps({key: tool[key] for key in ("name", "description", "inputSchema")}) for tool in tools
        )
        command = shlex.join([sys.executable, str(Path(__file__).resolve()), "call", str(folder)])
        task = ANSWER.format(command=command, answers=top / "tools" / f"{name}.json")
        questions = "\n".join(f"{each['id']}. {each['question']}" for each in exam["questions"])
        sheet = f"{task}\n\n<tools>\n{listed}\n</tools>\n\n<hand-over>\n{card}</hand-over>\n\n{questions}\n"
        write(top / "tools" / f"{name}.md", sheet)


def call(folder: str, tool: str, arguments: str = "{}") -> None:
    if tool not in LOOK_UPS:
        raise SystemExit(f"The tools are {', '.join(LOOK_UPS)}.")
    # Claude Code names a call by an id that its log, which has just been written to, holds.
    (log,) = Path(folder).glob(".claude/projects/exam/*.jsonl")
    log.touch()
    meta = {"claudecode/toolUseId": re.findall(r'"tool_use_id": ?"([\w-]+)"', log.read_text(encoding="utf-8"))[-1]}
    with _server(Path(folder)) as server:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        request = message | {"params": {"name": tool, "arguments": json.loads(arguments), "_meta": meta}}
        reply = json.loads(server.exchange(json.dumps(request).encode()))  # An error, too, is a reply that costs.
    text = reply["error"]["message"] if "error" in reply else reply["result"]["content"][0]["text"]
    with Path(folder, "calls.jsonl").open("a", encoding="utf-8") as calls:
        print(json.dumps({"tool": tool, "arguments": arguments, "reply": text}), file=calls)
    sys.stdout.buffer.write(f"{text}\n".encode())


def tokens(out: str) -> None:
    from timing import table
    from unabridged.text.tokens import count_tokens

    sizes = defaultdict(list)
    for path in Path(out).glob("archives/*/calls.jsonl"):
        for each in map(json.loads, path.read_bytes().splitlines()):
            for name in (each["tool"], "all"):
                sizes[name].append(count_tokens(each["reply"]))
    rows = [[name, str(len(each)), f"{mean(each):.0f}", str(max(each))] for name, each in sorted(sizes.items())]
    table(["tool", "calls", "mean tokens", "most"], rows)


def _server(folder: Path):
    return stdio_connection(Home(folder), client="claude-code")


if __name__ == "__main__":
    {"sheets": sheets, "call": call, "tokens": tokens}[sys.argv[1]](*sys.argv[2:])
