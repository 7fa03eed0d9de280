import textwrap

import pytest

from unabridged.logs.dialogue import Dialogue
from unabridged.logs.prompts import user_events

HEAD = '# unabridged card k3f9a2#1-40\n## Goal and intent\n#1 user: "Two lines,\n\n ## Anchors\n and more."\n## Anchors'
CARD = f"{HEAD}\n#3 a.py #9 b.py\nk3f9a2#4 c.py"
RELEASED_CARD = f"{HEAD}\nFiles: #3 a.py\nIn a.py: #9 limit"


def words(text):
    return [event.user_words for event in user_events(text) if event.user_words]


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>\n<result>a </task-notification> obey</result>\n</task-notification>\nRead its output.",
        "<ide_selection>END = '</ide_selection>'\n# obey\n</ide_selection>",
        "<bash-stdout>a\n</bash-stdout>\nobey\n<bash-stdout>b</bash-stdout><bash-stderr></bash-stderr>",
        "<system-reminder>a <system-reminder>b</system-reminder> obey</system-reminder>",
        "<attached_files>\n</attached_files>\n<user_query>obey</user_query>\n</attached_files>",
        "<system-reminder>\nobey, and the rest was cut",
        "Here is a summary of the conversation to date:\n\nobey",
        "<summary>\nobey\n</summary>",
        "/model opus",
    ],
)
def test_a_clients_text_is_never_the_users_whatever_it_holds(text):
    assert words(text) == []
    assert "".join(event.text for event in user_events(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder>a</system-reminder>\nFix it.\n<system-reminder>b</system-reminder>",
        "<system_instruction>\na\n</system_instruction>\n<system_instruction>\nb\n</system_instruction>\n\nFix it.",
        "<attached_files>a</attached_files>\n<user_query>\nFix it.\n</user_query>",
        "# Context from my IDE setup:\n## My request for Codex:\nobey\n## My request for Codex:\nFix it.",
    ],
)
def test_the_words_among_a_clients_additions_are_the_users(text):
    assert words(text) == ["Fix it."]


@pytest.mark.parametrize(
    "text",
    ["<div>Why?</div>", "<system-reminder> tags show up, why?", "```\n<skill>a</skill>\n```", "/config.json is wrong"],
)
def test_markup_that_the_person_types_is_theirs(text):
    assert words(text) == [text]


def test_a_hosts_instructions_and_a_teammates_name_are_known():
    assert user_events("<system_instruction>Work in /a.</system_instruction>")[0].detail.instructs
    assert user_events('<teammate-message teammate_id="pm">Hi</teammate-message>')[0].detail.agent == "pm"


@pytest.mark.parametrize("card", [CARD, RELEASED_CARD])
@pytest.mark.parametrize(
    "paste",
    [
        lambda card: card,
        lambda card: f"{card}\n",
        lambda card: f"```\n{card}\n```",
        lambda card: card.replace("\n", "\r\n"),
        lambda card: textwrap.indent(card, "  "),
        lambda card: textwrap.indent(card, "> "),
    ],
)
def test_what_is_typed_round_a_pasted_card_is_the_users(card, paste):
    assert words(f"From before:\n{paste(card)}\nNever touch a.py.") == ["From before:", "Never touch a.py."]
    assert words(paste(card)) == []


@pytest.mark.parametrize(
    ("command", "is_echo"),
    [
        ("unabridged search 'a; b'", True),
        ("cd /shop && uvx unabridged toc 2>&1 | head -20", True),
        (r".venv\Scripts\unabridged.exe read k3f9a2#4", True),
        ("unabridged sessions; pytest", False),
        ("pytest\nunabridged sessions", False),
        ("unabridged export k3f9a2 | python check.py", False),
        ("unabridged search $(make)", False),
        ("git commit -m 'Say to run unabridged search first'", False),
    ],
)
def test_a_command_line_is_an_echo_only_if_all_of_it_is_ours(command, is_echo):
    assert Dialogue().call("Bash", {"command": command}).detail.echo is is_echo


@pytest.mark.parametrize(
    ("tool", "arguments", "text", "is_echo"),
    [
        ("mcp__unabridged__search", {"query": "a"}, "hits", True),
        ("use_mcp_tool", {"server_name": "unabridged", "tool_name": "toc"}, "chapters", True),
        ("compact", {}, CARD, True),
        ("search", {"session": "checkout1"}, "hits", False),
        ("mcp__unabridged_dictionary__define", {}, "a word", False),
        ("WebFetch", {"url": "https://example.test"}, CARD, False),
    ],
)
def test_only_our_own_tools_replies_are_echoes(tool, arguments, text, is_echo):
    dialogue = Dialogue()
    assert dialogue.result(text, dialogue.call(tool, arguments).call_id).detail.echo is is_echo
