"""Whether a command reads or writes, and which files. What is not known to read may have written."""

import re

from msgspec import Struct

from unabridged.facts.shell import Effect, has_flag, positionals
from unabridged.text.sentences import word_set

Words = tuple[str, ...]

_READERS = word_set("""
    : [ [[ ack ag awk base64 basename bat break cat cd cmp column comm command continue cut date df diff dig dir
    dirname du echo egrep env exit export false fd fgrep file find findstr fold grep head hexdump hostname id jq less
    ls lsof md5sum more netstat nl nproc od paste pgrep popd printenv printf ps pushd pwd read readlink realpath rev
    rg sed seq set sha256sum shasum sleep sort ss stat strings tac tail test tr tree true type uname uniq unset uptime
    wait wc where whereis which whoami xargs xxd yq format-list format-table get-childitem get-command get-content
    get-item get-location get-process measure-object out-null out-string select-object select-string set-location
    sort-object start-sleep test-path where-object write-host write-output
""")
_GIT_READERS = word_set("""
    blame cat-file check-ignore cherry describe diff diff-tree for-each-ref grep log ls-files ls-remote ls-tree
    merge-base reflog rev-list rev-parse shortlog show show-ref status
""")
_GIT_LISTERS = frozenset({"branch", "config", "remote", "stash", "tag", "worktree"})
_GIT_WRITERS = word_set("""
    add am apply checkout cherry-pick clean clone commit init merge mv pull push rebase reset restore revert rm stash
    switch
""")
_LOOKING = frozenset({"view", "list", "status", "diff", "checks", "show", "get", "get-url", "watch"})
_REMOVERS = frozenset({"rm", "unlink", "del", "remove-item", "trash"})
_MOVERS = frozenset({"mv", "move", "move-item"})
_COPIERS = frozenset({"cp", "copy", "copy-item", "ln"})
_FILLERS = frozenset({"set-content", "add-content", "out-file", "new-item"})
_WRITERS = frozenset(
    {"apply_patch", "chmod", "chown", "dd", "install", "mkdir", "patch", "rmdir", "rsync", "touch", "truncate", "unzip"}
).union(_REMOVERS, _MOVERS, _COPIERS, _FILLERS)
_FORMATTERS = frozenset({"black", "isort", "rustfmt", "fmt", "format"})
_MENDING = ("--write", "--fix")
_POWERSHELL_VALUES = frozenset({"-Value", "-Encoding", "-ItemType", "-ErrorAction", "-InputObject"})
_IN_PLACE = re.compile(r"-[0-9Ernpslaz]{0,5}i.{0,12}|--in-place.*|--inplace")
_PATCHED = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_ACTS_IN_AWK = re.compile(r"system\(|print[^;}]{0,200}>")


class Write(Struct, frozen=True):
    path: str  # As typed.
    is_removal: bool = False
    may_create: bool = False


def effect_of(words: Words) -> Effect:
    """Of the program itself, whatever its output is redirected to."""
    program = words[0]
    if words[-1] == "--help" or words[1:] == ("--version",):
        return Effect.READS
    if program == "git":
        return _git_effect(words)
    if program in _WRITERS or _edits_in_place(words) or _mends(words) or (program == "tee" and named_writes(words, "")):
        return Effect.WRITES
    if program in ("find", "fd"):
        return _find_effect(words)
    if program in ("gh", "glab", "curl"):
        return Effect.READS if _only_fetches(words) else Effect.UNKNOWN
    if (program == "sort" and "-o" in words) or (program == "awk" and _ACTS_IN_AWK.search(" ".join(words))):
        return Effect.UNKNOWN
    return Effect.READS if program in _READERS or program == "tee" else Effect.UNKNOWN


def named_writes(words: Words, stdin: str) -> list[Write]:
    """The files that a command's own operands say that it changes."""
    program, rest = (words[1], words[2:]) if words[:2] in (("git", "rm"), ("git", "mv")) else (words[0], words[1:])
    if program == "apply_patch":
        return patched_files(stdin or "\n".join(rest))
    if _edits_in_place(words):
        return [Write(path) for path in _edited_in_place(words)]
    paths = positionals(rest, _POWERSHELL_VALUES)
    if program in _REMOVERS and "--cached" not in rest:
        return [Write(path, is_removal=True) for path in paths]
    if program in _MOVERS or program in _COPIERS:
        return [] if "-t" in rest else _transfers(paths, moves=program in _MOVERS)
    if program in _FILLERS and "directory" not in map(str.lower, rest):
        return [Write(path, may_create=True) for path in paths[:1]]
    if program in ("tee", "touch"):
        return [Write(path, may_create=True) for path in positionals(rest, ("-t", "-d", "-r")) if is_file(path)]
    return []


def patched_files(patch: str) -> list[Write]:
    writes = []
    for deed, path, moved_to in _PATCHED.findall(patch):
        writes.append(Write(path.strip(), deed == "Delete" or bool(moved_to), deed == "Add"))
        writes += [Write(moved_to.strip(), may_create=True)] if moved_to else []
    return writes


def is_file(path: str) -> bool:
    """As opposed to a device."""
    return not path.startswith("/dev/") and path.lower() not in ("nul", "$null", "-", "")


def _transfers(paths: list[str], *, moves: bool) -> list[Write]:
    if len(paths) < 2:
        return []
    *sources, target = paths
    names = [source.rstrip("/").rpartition("/")[2] for source in sources]
    # With no extension where the source has one, the target is a folder, or may be: the folder did change.
    into = len(sources) > 1 or target.endswith(("/", "\\")) or target in (".", "..")
    targets = [f"{target.rstrip('/')}/{name}" for name in names] if into else [target]
    removed = [Write(source, is_removal=True) for source in sources] if moves else []
    return removed + [Write(path, may_create=True) for path in targets]


def _edits_in_place(words: Words) -> bool:
    return words[0] in ("sed", "gsed", "perl", "yq") and any(map(_IN_PLACE.fullmatch, words[1:]))


def _edited_in_place(words: Words) -> list[str]:
    scripts = ("-e", "--expression", "-f")
    paths = [path for path in positionals(words[1:], scripts) if path not in ("", ".bak")]
    return paths if has_flag(words, *scripts) else paths[1:]


def _mends(words: Words) -> bool:
    if has_flag(words, "--check", "--diff", "--dry-run"):
        return False
    formats = words[0] not in _READERS and not _FORMATTERS.isdisjoint(words[:3])
    return formats or has_flag(words, *_MENDING) or (words[0] in ("gofmt", "prettier") and "-w" in words)


def _git_effect(words: Words) -> Effect:
    deed, *rest = [word for word in words[1:] if not word.startswith("-")] or ["status"]
    if deed in _GIT_READERS or "--dry-run" in words:
        return Effect.READS
    if deed in _GIT_LISTERS:
        asks = has_flag(words, "--list", "--get", "--contains", "--merged") or _LOOKING.intersection(rest[:1])
        if asks or (not rest and deed != "stash") or (deed == "config" and len(rest) == 1 and len(words) == 3):
            return Effect.READS
    return Effect.WRITES if deed in _GIT_WRITERS else Effect.UNKNOWN


def _find_effect(words: Words) -> Effect:
    if "-delete" in words:
        return Effect.WRITES
    starts = [
        at + 1 for at, word in enumerate(words[:-1]) if word in ("-exec", "-execdir", "-ok", "-x", "-X", "--exec")
    ]
    effects = {effect_of(words[start:]) for start in starts}
    return next((effect for effect in (Effect.WRITES, Effect.UNKNOWN) if effect in effects), Effect.READS)


def _only_fetches(words: Words) -> bool:
    method = next((words[at + 1] for at, word in enumerate(words[:-1]) if word in ("-X", "--method", "--request")), "")
    if method.upper() not in ("", "GET", "HEAD") or any(word.startswith("-X") and word != "-X" for word in words):
        return False
    if words[0] == "curl":
        sends = any(word.startswith(("--data", "--form", "--json", "--upload", "--output")) for word in words)
        saves = has_flag(words, "-O") or (has_flag(words, "-o") and "/dev/null" not in words)
        return not sends and not saves and not has_flag(words, "-d", "-F", "-T")
    if words[1:2] == ("api",):
        if "graphql" in words:
            return not any("mutation" in word or "=@" in word or "=$" in word for word in words)
        return bool(method) or not has_flag(words, "-f", "-F", "--field", "--raw-field", "--input")
    return words[1:2] == ("search",) or not _LOOKING.isdisjoint(words[1:3])
