"""What the clients' tools do, by their names and arguments."""

import re
from functools import lru_cache
from typing import Any

from unabridged.events import Act, Detail
from unabridged.logs.echoes import is_our_call
from unabridged.logs.todos import todo, todo_list
from unabridged.logs.values import Json, first_string, objects, render, string

_STOPS = "killbash killshell taskstop taskkill stopbash stoppowershell killterminal closeagent"
# Lower case, without underscores: clients differ more in spelling than in their choice of words.
_NAMES = {
    Act.RUN: """bash shell sh pwsh powershell terminal execcommand shellcommand localshell container.exec monitor
        runshellcommand executecommand executebash runinterminal runterminalcmd runterminalcommand runcommand
        runcommands shellexec unifiedexec""",
    Act.READ: "read readfile readfiles readmanyfiles view viewfile viewimage readimage open openfile notebookread",
    Act.EDIT: """edit write multiedit notebookedit applypatch patch applydiff writefile writetofile editfile create
        createfile replace replaceinfile replacestringinfile multireplacestringinfile inserteditintofile insert
        strreplace searchreplace strreplaceeditor strreplacebasededittool delete deletefile editnotebook editor
        editnotebookfile editfiles""",
    Act.SEARCH: """grep glob find ls list rg listdir listdirectory listfiles findfile searchdir searchfile searchfiles
        filesearch grepsearch searchfilecontent codebasesearch semanticsearch codesearch websearch googlewebsearch
        searchcodebase""",
    Act.FETCH: "webfetch fetch fetchwebpage fetchurl fetchwebcontent",
    Act.PLAN: "exitplanmode createplan planmoderespond",
    Act.SET_TODOS: "todowrite updateplan writetodos managetodolist updatetodolist",
    Act.CHANGE_TODOS: "taskcreate taskupdate tasklist",
    Act.ASK: "askuserquestion askuser askquestion askquestions askfollowupquestion requestuserinput question",
    Act.DELEGATE: "task agent subagent spawnagent runsubagent invokeagent delegatetoagent newtask",
    Act.POLL: f"""{_STOPS} bashoutput taskoutput agentoutputtool writestdin getterminaloutput wait waitagent readagent
        readbash writebash readpowershell writepowershell readbackgroundoutput awaitterminal""",
}
_ACTS = {name: act for act, names in _NAMES.items() for name in names.split()}
# OpenClaw's tools, known by an argument: Codex has an `exec` too, which takes JavaScript.
_SHARED_NAMES = {"exec": ("command", Act.RUN), "process": ("sessionId", Act.POLL)}
_TRACKER_NOUNS = {"issue", "comment", "comments", "ticket", "pull", "pr", "page", "review", "message"}
_TRACKER_VERBS = {
    Act.POST: {"create", "add", "post", "send", "reply", "submit", "update", "save", "write", "merge"},
    Act.FETCH: {"get", "fetch", "read", "view"},
}

_PATH_KEYS = (
    "file_path",
    "path",
    "filePath",
    "absolute_path",
    "absolutePath",
    "target_file",
    "filename",
    "notebook_path",
)
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory", "working_directory", "workingDirectory")
_JOB_KEYS = (
    "task_id",
    "bash_id",
    "shell_id",
    "shellId",
    "session_id",
    "sessionId",
    "cell_id",
    "agent_id",
    "target",
    "pid",
    "id",
)
_MAIN_KEYS: dict[Act | None, tuple[str, ...]] = {
    Act.RUN: ("command", "cmd"),
    Act.READ: _PATH_KEYS,
    Act.EDIT: (*_PATH_KEYS, "input", "patch", "patchText"),
    Act.SEARCH: ("pattern", "query", "regex", "glob_pattern", "search_term", "path"),
    Act.FETCH: ("url",),
    Act.POST: ("title", "body"),
    Act.PLAN: ("plan", "response"),
    Act.CHANGE_TODOS: ("subject",),
    Act.ASK: ("question",),
    Act.DELEGATE: ("prompt", "message"),
    None: ("input", "query"),
}
_CODEX_NAMESPACE = re.compile(r"^(?:functions|collaboration|multi_agent(?:_v\d)?)(?:\.|__)")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


def is_foreign(name: str) -> bool:
    """Whether a tool may be a server's or a program's, which words its own errors, rather than the client's."""
    return _spelling(name) not in _ACTS and name not in ("Skill", "EnterPlanMode", "EnterWorktree", "ExitWorktree")


def stops_job(name: str) -> bool:
    return _spelling(name) in _STOPS.split()


def _spelling(name: str) -> str:
    return _CODEX_NAMESPACE.sub("", name).lower().replace("_", "")


@lru_cache(maxsize=512)
def tool_act(name: str) -> Act | None:
    if act := _ACTS.get(_spelling(name)):
        return act
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name.rpartition("__")[2])}
    if words & _TRACKER_NOUNS and name != "SendMessage":  # That one speaks only to other agents.
        return next((act for act, verbs in _TRACKER_VERBS.items() if words & verbs), None)
    return None


def describe_call(name: str, given: Any) -> tuple[str, Detail]:
    """A call's text, with its main argument first, and its meaning."""
    arguments: Json = given if isinstance(given, dict) else {} if given is None else {"input": given}
    argument, shared_act = _SHARED_NAMES.get(name, ("", None))
    act = shared_act if shared_act and argument in arguments else tool_act(name)
    if act is Act.RUN:
        arguments = _with_command_line(arguments)
    main = ""
    for key in _MAIN_KEYS.get(act, ()):
        if type(arguments.get(key)) is str:
            main = key
            break
    command = arguments[main] if main and act is Act.RUN else ""
    if is_our_call(name, arguments, command):
        detail = Detail(Act.RUN if command else None, command, echo=True)
    elif command:
        detail = Detail(act, command, folder=first_string(arguments, *_FOLDER_KEYS))
    else:
        detail = _meaning(act, arguments, main)
    return render(arguments, main), detail


def _with_command_line(arguments: Json) -> Json:
    """Turn an argument vector, such as `bash -lc SCRIPT`, or a bare script into `command`."""
    command = arguments.get("command")
    if isinstance(command, list):
        words = [string(word) for word in command]
        if len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command"):
            return arguments | {"command": words[2], "shell": " ".join(words[:2])}
        return arguments | {"command": " ".join(words)}
    if isinstance(commands := arguments.get("commands"), list):  # Cline runs several in one call.
        others = {key: value for key, value in arguments.items() if key != "commands"}
        return others | {"command": "\n".join(map(string, commands))}
    return {"command": arguments["input"]} if len(arguments) == 1 and "input" in arguments else arguments


def _meaning(act: Act | None, arguments: Json, main: str) -> Detail:
    if act is Act.READ or act is Act.EDIT:
        viewed = arguments.get("command") == "view"  # Anthropic's editor tool both reads and writes.
        return Detail(Act.READ if viewed else act, paths=_paths(arguments, main))
    if act is Act.SET_TODOS:
        todos = todo_list(arguments)
        if todos is None:
            return Detail()
        return Detail(Act.CHANGE_TODOS if arguments.get("merge") else act, todos=todos)
    if act is Act.CHANGE_TODOS:
        # A new task gets its id only in the result, which therefore carries it.
        return Detail(act, todos=(todo(arguments),) if "taskId" in arguments else ())
    if act is Act.POLL:
        several = arguments.get("targets") or arguments.get("ids")
        job = string(several[0]) if isinstance(several, list) else first_string(arguments, *_JOB_KEYS)
        return Detail(act, job=job)
    return Detail(None if act is Act.RUN else act)


def _paths(arguments: Json, main: str) -> tuple[str, ...]:
    if main in _PATH_KEYS:
        return (arguments[main],)
    if main:
        paths = [path.strip() for path in _PATCHED_FILE.findall(arguments[main])]
    elif isinstance(listed := arguments.get("paths") or arguments.get("file_paths"), list):
        paths = [string(path) for path in listed]
    else:
        paths = [
            first_string(each, *_PATH_KEYS) for each in objects(arguments.get("replacements") or arguments.get("files"))
        ]
    return tuple(dict.fromkeys(filter(None, paths)))
