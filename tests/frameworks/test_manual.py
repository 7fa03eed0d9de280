"""The examples of docs/frameworks.md, each in a process of its own."""

import re
import subprocess
import sys

import pytest

from support.doors import ROOT, command

MANUAL = (ROOT / "docs" / "frameworks.md").read_text(encoding="utf-8")
# What the manual leaves to its reader.
MODELS = {
    "LangChain and LangGraph": """
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **_): return self
model = Model(messages=iter(["Done."]))
""",
    "pydantic-ai": """
from pydantic_ai.models.test import TestModel
model = TestModel(call_tools=[], custom_output_text="Done.")
""",
    "OpenAI Agents SDK": """
from agents import set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message
set_tracing_disabled(True)
model = ScriptedModel([[assistant_message("Done.")]])
""",
}


def block(heading, language):
    return re.search(rf"## {heading}\n.*?```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def output_of(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_loop_prints_what_the_manual_shows():
    assert output_of(block("Your own loop", "python")) == block("Your own loop", "text")


@pytest.mark.parametrize("heading", MODELS)
def test_an_adapters_example_runs_and_its_thread_can_be_named(heading):
    assert output_of(f"tools = []{MODELS[heading]}{block(heading, 'python')}") == "Done.\n"
    assert "Scan every shard." in command("toc", "user-42").stdout
