"""Answers "is it working?": each host's mode, and how its latest compactions went."""

import time
from collections import Counter

from msgspec import Struct

from unabridged.clients.host import Host, InstallMode
from unabridged.clients.hosts import all_hosts
from unabridged.clients.install import installed_mode, plan_install
from unabridged.clients.journal import CompactionEnding, HostCompaction, read_journal
from unabridged.errors import UnabridgedError

_LATEST = 5


class HostStatus(Struct):
    host: str
    mode: InstallMode | None  # None where it is not set up.
    notice: str
    counts: dict[str, int]  # Of its compactions, by ending.
    tokens: int  # That no summariser had to read.
    latest: list[HostCompaction]  # Newest first.

    def lines(self) -> list[str]:
        mode = self.mode.meaning if self.mode else "not set up"
        lines = [f"{self.host}: {mode}. {self.notice}".rstrip(), *map(_line, self.latest)]
        if self.counts:
            counts = ", ".join(f"{ending} {count}" for ending, count in self.counts.items())
            saved = f"; no summariser had to read {self.tokens:,} tokens" if self.tokens else ""
            lines.append(f"  In all: {counts}{saved}.")
        elif self.mode:
            lines.append("  No compaction is on record.")
        return lines


def host_statuses() -> list[HostStatus]:
    """Of every host that is on this machine, is set up, or has compacted."""
    journal = read_journal()
    statuses = {host: _status(host, [each for each in journal if each.host == host.name]) for host in all_hosts()}
    return [status for host, status in statuses.items() if status.mode or status.latest or host.folder.is_dir()]


def _status(host: Host, compactions: list[HostCompaction]) -> HostStatus:
    try:
        mode = installed_mode(host)
        notice = _notice(host, mode)
    except UnabridgedError as error:
        mode, notice = None, str(error)
    counts = Counter(each.ending.value for each in compactions)
    tokens = sum(each.tokens for each in compactions)
    return HostStatus(host.name, mode, notice, dict(counts), tokens, compactions[::-1][:_LATEST])


def _notice(host: Host, mode: InstallMode | None) -> str:
    if mode is None:
        return f"To set it up: unabridged install {host.name}"
    plan = plan_install(host, mode)
    if plan.changes and not plan.obstacle:
        return f"Its set-up is out of date. Run: unabridged install {host.name}"
    return plan.obstacle


def _line(compaction: HostCompaction) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(compaction.time))
    seconds = "" if compaction.seconds is None else f"{compaction.seconds:.1f} s"
    tokens = f"{compaction.tokens:,} tokens" if compaction.ending is CompactionEnding.CARD else ""
    details = (seconds, tokens, compaction.session, compaction.cause)
    return "  ".join(["", when, f"{compaction.ending:8}", *filter(None, details)]).rstrip()
