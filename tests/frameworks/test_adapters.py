"""What each adapter does with its framework's own objects."""

import pytest
from agents import Agent as OpenAIAgent
from agents import RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.graph import START, MessagesState, StateGraph
from pydantic_ai import Agent, BinaryContent
from pydantic_ai import messages as ai
from pydantic_ai.models.function import FunctionModel

from support.logs import events_of
from support.scan import LIMITS, scan
from unabridged.compactor import Compactor
from unabridged.frameworks.langchain import CompactorMiddleware
from unabridged.frameworks.openai_agents import compacting
from unabridged.frameworks.pydantic_ai import CompactorCapability


@pytest.fixture
def compactor():
    with Compactor(**LIMITS) as compactor:
        yield compactor


def langchain_history(thinking=False):
    messages = [HumanMessage("Scan every shard.")]
    for n in range(30):
        call = {"name": "scan", "args": {"shard": n}, "id": f"c{n}"}
        blocks = [{"type": "thinking", "thinking": "Next.", "signature": "sig"}, {"type": "tool_use", "id": f"c{n}"}]
        messages.append(AIMessage(blocks if thinking else "", tool_calls=[call], id=f"ai-{n}"))
        messages.append(ToolMessage(scan(n), tool_call_id=f"c{n}", artifact={"rows": 30}))
    return messages


def sent_by_a_node(compactor, messages):
    sent, graph = [], StateGraph(MessagesState)
    graph.add_node("model", lambda state: sent.extend(CompactorMiddleware(compactor).fit(state["messages"])))
    graph.add_edge(START, "model").compile().invoke({"messages": messages}, {"configurable": {"thread_id": 7}})
    return sent


def test_a_langgraph_node_gets_its_own_objects_back(compactor):
    messages = langchain_history()
    card, *tail = sent_by_a_node(compactor, messages)
    assert isinstance(card, HumanMessage) and card.text.startswith("# unabridged card")
    assert tail and list(map(id, tail)) == list(map(id, messages[-len(tail) :]))


def test_a_langchain_message_loses_only_its_stale_thinking(compactor):
    messages = langchain_history(thinking=True)
    kept, original = sent_by_a_node(compactor, messages)[-2], messages[-2]
    assert kept == original.model_copy(update={"content": original.content[1:]})
    assert original.content[0]["type"] == "thinking"


async def test_an_async_langchain_agent_with_no_thread_id_can_look_up(compactor):
    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

    call = {"name": "search_history", "args": {"query": "the lease is held by"}, "id": "s"}
    model = Model(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Done.")]))
    agent = create_agent(model, middleware=[CompactorMiddleware(compactor)])
    assert "heron" in (await agent.ainvoke({"messages": langchain_history()}))["messages"][-2].text


async def test_pydantic_ai_keeps_its_system_prompt_and_images_and_loses_stale_thinking(compactor, library):
    history = [ai.ModelRequest([ai.SystemPromptPart("Be thorough."), ai.UserPromptPart("Scan every shard.")])]
    for n in range(30):
        thought = ai.ThinkingPart("Next.", signature="sig", provider_name="anthropic")
        history.append(ai.ModelResponse([thought, ai.ToolCallPart("scan", {"shard": n}, f"c{n}")]))
        history.append(ai.ModelRequest([ai.ToolReturnPart("scan", scan(n), f"c{n}")]))
    history.append(ai.ModelResponse([ai.TextPart("All are sound.")]))
    sent, picture = [], BinaryContent(bytes(range(256)) * 400, media_type="image/png")

    def model(messages, _):
        sent.extend(part for message in messages for part in message.parts)
        return ai.ModelResponse([ai.TextPart("Nice.")])

    agent = Agent(FunctionModel(model), capabilities=[CompactorCapability(compactor)])
    await agent.run(["And this?", picture], message_history=history, conversation_id="c")
    assert sent[0].content == "Be thorough." and sent[1].content.startswith("# unabridged card")
    assert sent[-1].content == ["And this?", picture]
    assert not any(isinstance(part, ai.ThinkingPart) for part in sent)
    assert [e.user_words for e in await events_of(library, "c") if e.user_words] == ["Scan every shard.", "And this?"]


async def test_an_openai_agent_that_is_called_as_a_tool_has_a_thread_of_its_own(compactor, library):
    helper = OpenAIAgent("helper", model=ScriptedModel([[assistant_message("Helped.")]]))
    script = [[function_call("help", {"input": "Count the otters."}, call_id="c")], [assistant_message("Done.")]]
    agent = OpenAIAgent("main", model=ScriptedModel(script), tools=[helper.as_tool("help", "Helps.")])
    for _ in range(2):
        config = compacting(agent, "t", compactor, RunConfig(tracing_disabled=True))
    await Runner.run(agent, "Begin.", run_config=config)
    compactor.close()
    assert [tool.name for tool in agent.tools] == ["help", "search_history", "read_event"]
    assert [e.user_words for e in await events_of(library, "t") if e.user_words] == ["Begin."]
    assert [e.text for e in await events_of(library, "t/helper")] == ["Count the otters."]
