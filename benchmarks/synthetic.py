"""Invented Claude Code logs of any size, for runs that need no real ones."""

import json
import random
from pathlib import Path


def write_log(path: Path, seed: int, size: int) -> Path:
    """About `size` bytes of prompts, commands and their output."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)]

    def line(role: str, content: object) -> str:
        record = {"type": role, "sessionId": f"s{seed}", "uuid": f"{rng.getrandbits(96):x}", "cwd": "/shop"}
        return json.dumps(record | {"message": {"role": role, "content": content}}) + "\n"

    with path.open("w") as file:
        while file.tell() < size:
            name = "_".join(rng.choices(words, k=2))
            output = "\n".join(" ".join(rng.choices(words, k=10)) for _ in range(rng.choice([3, 30, 200])))
            file.write(line("user", f"Look into {name}."))
            file.write(
                line("assistant", [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}}])
            )
            file.write(line("user", [{"type": "tool_result", "tool_use_id": name, "content": output}]))
    return path
