"""`Compactor` beside LangChain's summarising middleware and cliffcompaction, replaying logs a step at a time.

    pip install 'unabridged[langchain]' cliffcompaction
    python benchmarks/frameworks.py FOLDER...

Each gets the same trigger and is otherwise at its defaults. No model is called: LangChain's is a stand-in that
answers at once with one word, so its sizes and times leave out the summary.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from statistics import median, quantiles

import anyio
from cliffcompaction.config import Config
from cliffcompaction.dialects.openai_chat import DIALECT
from cliffcompaction.engine import Engine
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import convert_to_messages, convert_to_openai_messages

from doors import scratch_home
from prune import with_arguments
from sessions import sessions_in
from timing import table
from unabridged.compaction.messages.conversation import json_tokens
from unabridged.compactor import Compactor
from unabridged.settings import Settings

TRIGGER = 100_000
NEARLY_FULL = 0.9 * TRIGGER

# Takes the whole history, and gives the list for the model and the CPU seconds that it took.
Fit = Callable[[list[dict]], tuple[list[dict], float]]


@dataclass
class Tally:
    sizes: list[int] = field(default_factory=list)  # Of every list.
    after: list[int] = field(default_factory=list)  # Of those that were just compacted.
    compacting: list[float] = field(default_factory=list)  # Seconds.
    idle: list[float] = field(default_factory=list)  # Seconds, for a nearly full list with nothing to compact.
    later: list[float] = field(default_factory=list)  # Seconds that a call left to another thread.
    model_calls: int = 0

    def row(self) -> list[str]:
        return [
            f"{len(self.after)}",
            f"{median(self.after):,.0f}",
            f"{max(self.sizes):,}",
            f"{sum(size > TRIGGER for size in self.sizes)}",
            f"{1000 * median(self.compacting):.0f}",
            f"{1000 * median(self.idle):.1f} / {1000 * quantiles(self.idle, n=20)[-1]:.1f}",
            f"{1000 * median(self.later):.0f}" if self.later else "0",
            f"{self.model_calls}",
        ]


def timed(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> tuple[object, float]:
    start = clock()
    return work(), clock() - start


@contextmanager
def ours(tally: Tally) -> Iterator[Fit]:
    with scratch_home() as home, Compactor(TRIGGER, settings=Settings(archive=home.archive)) as compactor:

        def fit(history: list[dict]) -> tuple[list[dict], float]:
            fitted, seconds = timed(lambda: compactor.fit(history, "thread"))
            # A model's answer takes long enough for the step to be archived. A look-up waits for that.
            _, archiving = timed(lambda: compactor.tools("thread").read_event("no ref"))
            tally.later.append(archiving)
            return fitted, seconds

        yield fit


@contextmanager
def langchain(tally: Tally) -> Iterator[Fit]:
    model = GenericFakeChatModel(messages=repeat("Summary."))
    middleware, state, seen = SummarizationMiddleware(model, trigger=("tokens", TRIGGER)), [], 0

    def fit(history: list[dict]) -> tuple[list[dict], float]:
        nonlocal state, seen
        state, seen = state + convert_to_messages(history[seen:]), len(history)
        update, seconds = timed(lambda: middleware.before_model({"messages": state}, None))
        if update:
            state, tally.model_calls = update["messages"][1:], tally.model_calls + 1
        return convert_to_openai_messages(state), seconds

    yield fit


@contextmanager
def cliffcompaction(_: Tally) -> Iterator[Fit]:
    engine = Engine(Config(threshold_tokens=TRIGGER))
    yield lambda history: timed(lambda: engine.prepare({"messages": history}, DIALECT).outgoing_body()["messages"])


def replay(messages: list[dict], fit: Fit, tally: Tally) -> None:
    """One call before each of the model's turns."""
    last: list[dict] = []
    size = 0
    for at, message in enumerate(messages):
        if at and message["role"] == "assistant" and messages[at - 1]["role"] != "assistant":
            fitted, seconds = fit(messages[:at])
            is_extended = fitted[: len(last)] == last
            size = size + sum(map(json_tokens, fitted[len(last) :])) if is_extended else sum(map(json_tokens, fitted))
            tally.sizes.append(size)
            if not is_extended:
                tally.after.append(size)
                tally.compacting.append(seconds)
            elif size >= NEARLY_FULL:
                tally.idle.append(seconds)
            last = fitted


async def long_lists(folders: list[str]) -> list[list[dict]]:
    lists = [with_arguments(events) async for _, _, events in sessions_in(folders)]
    return [messages for messages in lists if sum(map(json_tokens, messages)) > TRIGGER]


def main(folders: list[str]) -> None:
    lists, rows = anyio.run(long_lists, folders), []
    if not lists:
        raise SystemExit(f"No session there has over {TRIGGER:,} tokens.")
    for name, start in (("Compactor", ours), ("LangChain", langchain), ("cliffcompaction", cliffcompaction)):
        tally = Tally()
        for messages in lists:
            with start(tally) as fit:
                replay(messages, fit, tally)
        rows.append([name, *tally.row()])
    print(f"{len(lists)} sessions, {len(tally.sizes):,} calls each")
    sizes = ["compactions", "tokens after", "largest list", "lists over the trigger"]
    times = ["ms to compact", "ms with nothing to do, median / 95%", "ms in the background"]
    table(["", *sizes, *times, "model calls"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
