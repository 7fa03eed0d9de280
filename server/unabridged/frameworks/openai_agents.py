"""The OpenAI Agents SDK: `Runner.run(agent, prompt, run_config=compacting(agent, thread="user-42"))`."""

import inspect
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from agents import Agent, RunConfig, function_tool
from agents.run_config import CallModelData, CallModelInputFilter, ModelInputData
from agents.tool_context import ToolContext

from unabridged.compactor import Compactor
from unabridged.errors import NotFoundError
from unabridged.frameworks.look_ups import look_ups


def compacting(
    agent: Agent[Any], thread: str, compactor: Compactor | None = None, run_config: RunConfig | None = None
) -> RunConfig:
    """A copy of `run_config` that compacts what the model is sent. The run's items and its session stay whole.

    A run cannot bring tools, so the look-up tools are added to `agent`, and to the agents that it hands off to.
    """
    config, names = run_config or RunConfig(), set[str]()
    _equip(agent, names)
    fit = _Fit(compactor or _shared_compactor(), thread, frozenset(names), config.call_model_input_filter)
    return replace(config, call_model_input_filter=fit)


@cache
def _shared_compactor() -> Compactor:
    return Compactor()


def _equip(agent: Agent[Any], names: set[str]) -> None:
    names.add(agent.name)
    taken = {each.name for each in agent.tools}
    agent.tools = [*agent.tools, *(each for each in TOOLS if each.name not in taken)]
    for other in agent.handoffs:
        if not isinstance(other, Agent):
            names.add(other.agent_name)
        elif other.name not in names:
            _equip(other, names)


@dataclass(frozen=True)
class _Fit:
    compactor: Compactor
    thread: str
    agents: frozenset[str]  # The names of those that share the conversation.
    earlier: CallModelInputFilter | None

    def thread_of(self, agent: str) -> str:
        """An agent that is called as a tool inherits the run's config, and has a conversation of its own."""
        return self.thread if agent in self.agents else f"{self.thread}/{agent}"

    async def __call__(self, call: CallModelData[Any]) -> ModelInputData:
        filtered = self.earlier(call) if self.earlier else call.model_data
        data = await filtered if inspect.isawaitable(filtered) else filtered
        system: list[Any] = [{"role": "system", "content": data.instructions}] if data.instructions else []
        fitted = await self.compactor.afit(system + data.input, self.thread_of(call.agent.name))
        return ModelInputData(fitted[len(system) :], data.instructions)


def _find_thread(context: ToolContext[Any]) -> tuple[Compactor, str]:
    fit = context.run_config and context.run_config.call_model_input_filter
    if not isinstance(fit, _Fit) or not context.agent:
        raise NotFoundError("This run is not compacted, so it has no archive to look in.")
    return fit.compactor, fit.thread_of(context.agent.name)


TOOLS = [function_tool(each) for each in look_ups(_find_thread, "context", ToolContext[Any])]
