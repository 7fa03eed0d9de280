"""Each framework's own agent on a scripted model, with the one added line.

    python -m support.framework_agents FRAMEWORK FOLDER FIRST LAST

It scans those shards, looks up the detail of shard 3, and prints what the model was sent at each step.
Its history is kept in FOLDER, in the framework's own way, so that another process can go on.
"""

import json
import re
import sys
from pathlib import Path

from support.scan import LIMITS, QUERY, TASK, scan
from unabridged.compactor import Compactor

compactor = Compactor(**LIMITS)


class Script:
    """Decides as a model would, from the texts that it is sent."""

    def __init__(self, first, last):
        self.shards, self.requests = iter(range(first, last + 1)), []
        self.look_ups = iter(("search_history", "read_event"))
        self.name = f"{last}"

    def next(self, texts):
        """A call's name, arguments and id, or the final answer."""
        self.requests.append(texts)
        call_id = f"call-{self.name}-{len(self.requests)}"
        if shard := next(self.shards, None):
            return "scan", {"shard": shard}, call_id
        match next(self.look_ups, None):
            case "search_history":
                return "search_history", {"query": QUERY}, call_id
            case "read_event":
                return "read_event", {"ref": re.findall(r"(\w+#\d+) result scan", texts[-1])[0]}, call_id
        return re.search(f"{QUERY} (\\w+)", texts[-1])[1]


def langchain(script, folder):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage, HumanMessage, messages_from_dict, messages_to_dict

    from unabridged.frameworks.langchain import CompactorMiddleware

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, *args, **kwargs):
            move = script.next([f"{each.content}{getattr(each, 'tool_calls', '')}" for each in messages])
            calls = [] if isinstance(move, str) else [dict(zip(("name", "args", "id"), move, strict=True))]
            self.messages = iter([AIMessage("" if calls else move, tool_calls=calls)])
            return super()._generate(messages, *args, **kwargs)

    saved = folder / "messages.json"
    history = messages_from_dict(json.loads(saved.read_text())) if saved.exists() else []
    agent = create_agent(
        Model(messages=iter(())), [scan], system_prompt="Be thorough.", middleware=[CompactorMiddleware(compactor)]
    )
    config = {"configurable": {"thread_id": "user-42"}, "recursion_limit": 1000}
    messages = agent.invoke({"messages": [*history, HumanMessage(TASK["content"])]}, config)["messages"]
    saved.write_text(json.dumps(messages_to_dict(messages)))
    return messages[-1].content, len(messages)


def pydantic_ai(script, folder):
    from pydantic_ai import Agent, ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, UsageLimits
    from pydantic_ai.models.function import FunctionModel

    from unabridged.frameworks.pydantic_ai import CompactorCapability

    def model(messages, _):
        move = script.next([str(getattr(p, "content", None) or p.args) for each in messages for p in each.parts])
        return ModelResponse([TextPart(move) if isinstance(move, str) else ToolCallPart(*move)])

    saved = folder / "messages.json"
    history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes()) if saved.exists() else None
    agent = Agent(
        FunctionModel(model), tools=[scan], instructions="Be thorough.", capabilities=[CompactorCapability(compactor)]
    )
    limits = UsageLimits(request_limit=None)
    result = agent.run_sync(TASK["content"], message_history=history, conversation_id="user-42", usage_limits=limits)
    saved.write_bytes(result.all_messages_json())
    return result.output, len(result.all_messages())


def openai_agents(script, folder):
    from agents import Agent, Runner, SQLiteSession, function_tool, set_tracing_disabled
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    from unabridged.frameworks.openai_agents import compacting

    def respond(call):
        move = script.next([str(each.get("output") or each.get("arguments") or each["content"]) for each in call.input])
        return [assistant_message(move) if isinstance(move, str) else function_call(*move[:2], call_id=move[2])]

    set_tracing_disabled(True)
    model = ScriptedModel([ModelStep.respond(respond)] * 1000)
    agent = Agent("scanner", instructions="Be thorough.", model=model, tools=[function_tool(scan)])
    session = SQLiteSession("user-42", folder / "session.db")
    config = compacting(agent, "user-42", compactor)
    result = Runner.run_sync(agent, TASK["content"], session=session, max_turns=1000, run_config=config)
    return result.final_output, len(result.to_input_list())


if __name__ == "__main__":
    framework, folder, first, last = sys.argv[1:]
    script = Script(int(first), int(last))
    answer, kept = globals()[framework](script, Path(folder))
    print(json.dumps({"answer": answer, "kept": kept, "requests": script.requests}))
