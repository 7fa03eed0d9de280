"""A command line, cut to what gives it its meaning."""

from unabridged.facts.actions import Action


def quoted_command(action: Action) -> str:
    """As typed, with its `cd`, variables, folder and filter. Each cut is marked with "…"."""
    line, more, _ = action.call.detail.command.strip().partition("\n")
    return f"{line} …" if more else line
