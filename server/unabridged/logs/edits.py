"""The text that an edit puts into a file, from the call as it is shown."""

import re

# The arguments that hold new text in the clients' edit tools, and those that may follow them.
_NEW = "new_string|newString|new_str|newText|new_source|content|contents|file_text|code"
_OTHER = "old_string|oldString|old_str|oldText|replace_all|replaceAll|instruction|explanation|file_path|filePath|path"
_ARGUMENT = re.compile(rf"^({_NEW}|{_OTHER}): ", re.MULTILINE)
_CUT = "…"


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
