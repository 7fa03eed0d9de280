"""Inputs of any size, made from a folder of Claude Code logs by giving copies new ids."""

import json
import random
import re
import uuid
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from doors import Home

_ID = re.compile(rb'("(?:uuid|parentUuid|leafUuid)": ?"|"toolu_)[0-9A-Za-z]{6}')
_NO_PARENT = re.compile(rb'"parentUuid": ?null')
_SESSION = re.compile(rb'"sessionId": ?"[^"]*"')


class Logs:
    def __init__(self, folder: Path) -> None:
        found = (path.read_bytes().rstrip(b"\n") + b"\n" for path in sorted(folder.rglob("*.jsonl")))
        self.logs = [data for data in found if b'"sessionId"' in data and b'"isSidechain":true' not in data]
        if not self.logs:
            raise SystemExit(f"{folder} holds no Claude Code logs.")
        self.folder, self._serial = folder.resolve(), count(1)

    def copies(self) -> Iterator[bytes]:
        """Each log in turn, for ever."""
        while True:
            for data in self.logs:
                yield _ID.sub(rb"\g<1>%06x" % next(self._serial), data)

    def place(self, home: Home, data: bytes) -> Path:
        """Write one session where Claude Code keeps them."""
        name = str(uuid.UUID(int=next(self._serial), version=4))
        path = home.path / ".claude" / "projects" / "bench" / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_SESSION.sub(f'"sessionId":"{name}"'.encode(), data))
        return path

    def fill(self, home: Home, size: int) -> list[Path]:
        """Sessions that come to at least `size` bytes."""
        paths = []
        for data in self.copies():
            paths.append(self.place(home, data))
            if (size := size - len(data)) <= 0:
                return paths
        raise AssertionError

    def joined(self, size: int, skip: int) -> bytes:
        """One session of about `size` bytes, starting from the log at `skip`."""
        copies, parts = self.copies(), []
        for _ in range(skip % len(self.logs)):
            next(copies)
        while size > 0:
            # A prompt with no parent would take back all that came before it.
            data = _NO_PARENT.sub(b'"parentUuid":"elsewhere"', next(copies)) if parts else next(copies)
            parts.append(data[: data.find(b"\n", min(size, len(data) - 1)) + 1])
            size -= len(parts[-1])
        return b"".join(parts)


def add_turn(log: Path, text: str) -> None:
    record = {"type": "user", "sessionId": log.stem, "uuid": str(uuid.uuid4())}
    with log.open("a") as file:
        print(json.dumps(record | {"message": {"role": "user", "content": text}}), file=file)


def log_of_hashes(seed: int, turns: int = 10, lines: int = 120) -> bytes:
    """No word of it comes twice, which is the worst case for a cache."""
    rng, records = random.Random(seed), []
    for turn in range(turns):
        listing = "\n".join(f"{rng.getrandbits(160):040x} src/{rng.getrandbits(40):x}.py" for _ in range(lines))
        call = {"type": "tool_use", "id": f"t{turn}", "name": "Bash", "input": {"command": f"sha1sum part{turn}/*"}}
        for role, content in (
            ("user", f"Check build {rng.getrandbits(64):x}."),
            ("assistant", [call]),
            ("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": listing}]),
        ):
            record = {"type": role, "sessionId": "", "uuid": f"{rng.getrandbits(96):x}"}
            records.append(json.dumps(record | {"message": {"role": role, "content": content}}) + "\n")
    return "".join(records).encode()
