"""What an edit does to a file, from the call as it is shown."""

import difflib
import re

from unabridged.caching import cached

# The arguments that hold new text in the clients' edit tools, and those that may follow them.
_NEW = "new_string|newString|new_str|newText|new_source|content|contents|file_text|code"
_OTHER = "old_string|oldString|old_str|oldText|replace_all|replaceAll|instruction|explanation|file_path|filePath|path"
_BESIDE_A_REPLACEMENT = ("replace", "instruction", "explanation")
_DIFF_CONTEXT = 1  # Lines.
_ARGUMENT = re.compile(rf"^({_NEW}|{_OTHER}): ", re.MULTILINE)
_CUT = "…"


@cached()
def added_text(call_text: str) -> str:
    """The lines that an edit adds, with a mark after each run of them. Lines that it only repeats are left out."""
    if call_text.lstrip().startswith("*** Begin Patch"):
        lines = [line[1:] if line.startswith("+") else None for line in call_text.split("\n")[2:-1]]
    else:
        _, *pairs = _ARGUMENT.split(call_text)
        arguments = list(zip(pairs[::2], pairs[1::2], strict=True))
        old = {line for key, value in arguments if key.startswith("old") for line in value.split("\n")} - {""}
        new = [[*value.split("\n"), None] for key, value in arguments if re.fullmatch(_NEW, key)]
        lines = [None if line in old else line for value in new for line in value][:-1]
    text = ""
    for line in lines:
        if line is not None:
            text += f"{line}\n"
        elif text.strip() and not text.rstrip().endswith(_CUT):
            text = f"{text.rstrip()} {_CUT}\n"
    return text


def as_diff(call_text: str) -> str:
    """An edit that replaces text, with its removed and added lines marked. Empty for any other call."""
    head, *pairs = _ARGUMENT.split(call_text)
    if head.lstrip().startswith("*** Begin Patch"):  # It is a diff already.
        return ""
    lines, sides, replaces = [head.rstrip("\n")] if head else [], dict[bool, str](), False
    for key, value in zip(pairs[::2], (value.removesuffix("\n") for value in pairs[1::2]), strict=True):
        is_old = key.startswith("old")
        if is_old or key.startswith("new"):
            if is_old in sides:  # The file's own text looks like an argument, so the sides cannot be told apart.
                return ""
            sides[is_old] = value
        elif head and (sides or replaces) and not key.startswith(_BESIDE_A_REPLACEMENT):  # Likewise.
            return ""
        elif not (key.startswith("replace") and value == "false"):
            lines.append(f"{key}: {value}")
        if len(sides) == 2:
            changes = difflib.unified_diff(sides[True].split("\n"), sides[False].split("\n"), n=_DIFF_CONTEXT)
            hunks = ["@@" if line.startswith("@@") else line for line in list(changes)[2:]]
            lines, sides, replaces = lines + (hunks if replaces else hunks[1:]), {}, replaces or bool(hunks)
    return "\n".join(lines) if replaces and not sides else ""
