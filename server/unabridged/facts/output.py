"""The lines of a program's output that tell how it went."""

from unabridged.facts.checks import diagnose, output_lines, telling_lines, without_status

__all__ = ["diagnose", "output_lines", "telling_lines", "without_status"]
