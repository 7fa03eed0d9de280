import json

import pytest

from unabridged.events import Outcome
from unabridged.logs.dialogue import Dialogue
from unabridged.logs.outcomes import program_output
from unabridged.logs.prompts import injected

FAILED, RUNNING, INTERRUPTED = Outcome.FAILED, Outcome.RUNNING, Outcome.INTERRUPTED
CODEX_HEAD = "Chunk ID: 5d\nWall time: 0.5 seconds\n"


def result(tool, arguments, text, failed=False):
    dialogue = Dialogue()
    return dialogue.result(text, dialogue.call(tool, arguments).call_id, failed=failed).detail


@pytest.mark.parametrize(
    ("text", "outcome", "exit_code", "job"),
    [
        ("Exit code 2\nOUT", FAILED, 2, ""),
        (f"Command: sh -c 'a\nb'\n{CODEX_HEAD}Process exited with code 1\nOutput:\nOUT", FAILED, 1, ""),
        (f"{CODEX_HEAD}Process exited with code 0\nOriginal token count: 3\nOutput:\nOUT", None, 0, ""),
        (f"{CODEX_HEAD}Process running with session ID 77\nOutput:\nOUT", RUNNING, None, "77"),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nOUT", None, 0, ""),
        ("OUT\n<exited with exit code 3>", FAILED, 3, ""),
        ("OUT\n<command with shellId: 9 is still running after 30 seconds. Use read_bash>", RUNNING, None, "9"),
        ("Output: OUT\nExit Code: 1\nProcess Group PGID: 12", FAILED, 1, ""),
        ("<untrusted_context>\nOutput: OUT\nProcess Group PGID: 12\n</untrusted_context>", None, None, ""),
        ("Command executed.\nOutput:\nOUT", None, None, ""),
        ("OUT\n[exit code: 1]", FAILED, 1, ""),
        ("<returncode>0</returncode>\n<output>\nOUT\n</output>", None, 0, ""),
        ("OUT\n<system-reminder>Mind the list.</system-reminder>", None, None, ""),
    ],
)
def test_each_clients_status_is_read_and_left_out_of_the_output(text, outcome, exit_code, job):
    detail = result("bash", {"command": "make"}, text)
    assert (detail.outcome, detail.exit_code, detail.job, program_output(text)) == (outcome, exit_code, job, "OUT")


def test_a_status_in_the_middle_of_the_output_is_the_programs():
    text = "log:\n<exited with exit code 3>\nExit code 4\nend"
    assert (result("bash", {"command": "cat log"}, text).outcome, program_output(text)) == (None, text)


@pytest.mark.parametrize(
    ("tool", "text", "outcome"),
    [
        ("TaskOutput", "<status>running</status>\n<output>\n<status>failed</status>\n</output>", RUNNING),
        ("TaskOutput", "<status>completed</status>\n<exit_code>1</exit_code>\n<output>\nno\n</output>", FAILED),
        ("TaskOutput", "<status>completed</status>\n<output>\nyes\n</output>", None),
        ("TaskOutput", "some more lines", RUNNING),
        ("TaskStop", '{"message": "Successfully stopped task"}', INTERRUPTED),
        ("write_stdin", "write_stdin failed: Unknown process id 7", INTERRUPTED),
    ],
)
def test_a_job_runs_on_until_a_result_says_otherwise(tool, text, outcome):
    detail = result(tool, {"task_id": "b1"}, text)
    assert (detail.job, detail.outcome) == ("b1", outcome)


def test_a_notice_ends_its_job_and_holds_no_output():
    text = (
        "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n"
        '<summary>Background command "make" failed with exit code 2</summary>\n</task-notification>'
    )
    detail = injected(text).detail
    assert (detail.job, detail.outcome, detail.exit_code, program_output(text)) == ("b1", FAILED, 2, "")


def test_codexs_subagents_run_from_their_start_until_a_wait_or_close_ends_them():
    started = result("spawn_agent", {"message": "Look."}, '{"agent_id": "a"}')
    assert (started.outcome, started.job, started.agent) == (RUNNING, "a", "a")
    assert result("wait_agent", {"targets": ["a"]}, '{"status": {}, "timed_out": true}').outcome is RUNNING
    both = json.dumps({"status": {"a": {"completed": "one"}, "b": {"completed": "two"}}, "timed_out": False})
    ended = result("wait", {"ids": ["a", "b"]}, both)
    assert (ended.outcome, ended.job, ended.other_jobs, program_output(both)) == (None, "a", ("b",), "one\ntwo")
    assert result("close_agent", {"target": "a"}, '{"previous_status": "running"}').outcome is INTERRUPTED


QUESTIONS = {"questions": [{"id": "q", "question": 'Use "x", or y?'}, {"id": "r", "question": "Where?"}]}


@pytest.mark.parametrize(
    "text",
    [
        'User has answered your questions: "Use "x", or y?"="y, "please"", "Where?"="Oslo". You can now continue.',
        json.dumps({"answers": {"q": {"answers": ['y, "please"']}, "r": {"answers": ["Oslo"]}}}),
        json.dumps({"answers": {"0": 'y, "please"', "1": "Oslo"}}),
    ],
)
def test_each_answer_goes_with_its_own_question(text):
    detail = result("ask_user", QUESTIONS, text)
    assert detail.answers == (('Use "x", or y?', 'y, "please"'), ("Where?", "Oslo"))
    assert detail.said == 'y, "please"\nOslo'


def test_an_options_preview_is_not_the_persons_answer():
    text = (
        'User has answered your questions: "Where?"="Oslo" selected preview:\nA map user notes: soon. You can now go.'
    )
    assert result("AskUserQuestion", QUESTIONS, text).answers == (("Where?", "Oslo\nsoon"),)


def test_an_error_that_only_sounds_like_a_refusal_is_a_failure():
    detail = result("Bash", {"command": "x"}, "User denied access; the user said: ship it", failed=True)
    assert (detail.outcome, detail.said) == (FAILED, "")


@pytest.mark.parametrize(
    "text", ["<tool_use_error>Sibling tool call errored", "Exit code 143\nCommand timed out after 2m"]
)
def test_a_call_that_was_cut_short_has_not_failed(text):
    assert result("Bash", {"command": "pytest"}, text, failed=True).outcome is INTERRUPTED


def test_a_call_knows_its_folder():
    assert Dialogue().call("exec_command", {"cmd": "ls", "workdir": "/shop/api"}).detail.folder == "/shop/api"
