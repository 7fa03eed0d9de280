import json

import pytest

from support.reading import live_events, read_events, users_words
from support.writers import WRITERS, Prompt, TakeBack
from unabridged.events import Act, Kind, ModeChange, Outcome, Voice, pair_calls
from unabridged.logs.folders import client_folders, find_rollout, newest_rollout
from unabridged.logs.formats.codex.javascript import outline

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
RUN = 'const r = await tools.exec_command({cmd: "pytest", workdir: "/shop/api"});'


def record(kind, **payload):
    return {"type": kind, "payload": payload}


HEADER = record("session_meta", id="t1", cwd="/shop", cli_version="0.177.4", git={"branch": "main"})


def news(kind, **fields):
    return record("event_msg", type=kind, **fields)


def user(*texts):
    return record("response_item", type="message", role="user", content=[{"text": text} for text in texts])


def call(code):
    return record("response_item", type="custom_tool_call", name="exec", input=code, call_id="c1")


def output(*blocks, status="completed", call_id="c1"):
    blocks = (f"Script {status}\nWall time 0.1 seconds\nOutput:\n", *blocks)
    content = [{"type": "input_text", "text": block} for block in blocks]
    return record("response_item", type="custom_tool_call_output", call_id=call_id, output=content)


def steps(*records):
    """Those that have a meaning."""
    return [step for step in pair_calls(read_events([HEADER, *records])) if step.call.detail.act]


@pytest.mark.parametrize(
    ("code", "commands"),
    [
        ("await tools.exec_command({'cmd': 'a\\n\\u00e9\\x21', yield_time_ms: 1e3,}) // b", ["a\né!"]),
        ("const d = 'x', cmd = `ls ${d}` + ' -l'; tools.exec_command({cmd})", ["ls x -l"]),
        ("tools.exec_command({cmd: String.raw`a\\n`})", ["a\\n"]),
        ("const o = {cmd: 'a'}; for (const n of [1, 2]) await tools.exec_command({...o, cmd: `t${n}`})", ["t1", "t2"]),
        ("await Promise.all(['a', 'b'].map(cmd => tools.exec_command({cmd})))", ["a", "b"]),
        ("async function go(cmd) { return await tools.exec_command({cmd}) }; await go('a'); go('b')", ["a", "b"]),
        ("const l = ['a']; l.push('b'); tools['exec_command']({cmd: l.join(' ')})", ["a b"]),
        ("text('tools.exec_command({cmd: \"a\"})') /* tools.exec_command({cmd: 'b'}) */", []),
        ("const never = () => tools.exec_command({cmd: 'a'})", []),
        ("if (load('x')) tools.exec_command({cmd: 'a'}); load('y') && tools.exec_command({cmd: 'b'})", []),
        ("tools.exec_command({cmd: 'a'}); if (load('x')) exit(); tools.exec_command({cmd: 'b'})", ["a"]),
        ("let cmd = 'a'; if (load('x')) cmd = 'b'; tools.exec_command({cmd})", [None]),
        ("const o = {cmd: 'a'}; o.cmd = 'b'; tools.exec_command({...o})", [None]),
        ("tools.exec_command({cmd: 'a', ...load('x')})", [None]),
        ("tools.exec_command({cmd: 'a'", []),
        ("const f = () => f(); f(); tools.exec_command({cmd: 'a'})", []),
        ("let s = 'ab';" + "s += s;" * 60 + "tools.exec_command({cmd: s})", []),
    ],
)
def test_only_calls_that_are_sure_to_run_are_read_from_a_script(code, commands):
    assert [each.arguments.get("cmd") for each in outline(code).calls] == commands


def test_a_script_that_wraps_one_call_is_that_call_and_claims_no_exit_code():
    (step,) = steps(call(f"{RUN} text(r.output)"), output("Process exited with code 0"))
    assert (step.call.detail.command, step.call.detail.folder) == ("pytest", "/shop/api")
    assert (step.result.detail.outcome, step.result.detail.exit_code) == (None, None)


@pytest.mark.parametrize(
    ("printing", "blocks"),
    [
        ("text(r)", ['{"output": "1 failed", "exit_code": 2}']),
        ("text(JSON.stringify({o: r.output, c: r.exit_code}))", ['{"o": "1 failed", "c": 2}']),
        ("text(r.output); text(`exit=${r.exit_code}`)", ["1 failed", "exit=2"]),
    ],
)
def test_an_exit_code_that_the_script_prints_is_read(printing, blocks):
    (step,) = steps(call(f"{RUN} {printing}"), output(*blocks))
    assert "1 failed" in step.result.text
    assert (step.result.detail.outcome, step.result.detail.exit_code) == (Outcome.FAILED, 2)


def test_each_call_gets_only_output_that_is_plainly_its_own():
    both = "const [a, b] = await Promise.all(['lint', 'test'].map(cmd => tools.exec_command({cmd})));"
    apart = steps(call(both + "text(b.output); text('lint: ' + a.output)"), output("1 failed", "lint: clean"))
    assert [(each.call.detail.command, each.result.text) for each in apart] == [("lint", "clean"), ("test", "1 failed")]
    mixed = steps(call(both + "text(a.output + b.output)"), output("1 failed"))
    assert [each.result.text.startswith("[the script") for each in mixed] == [True, True]


def test_a_script_that_fails_blames_only_the_call_that_threw():
    patch, error = f"await tools.apply_patch({json.dumps(PATCH)});", "Script error:\napply_patch verification failed"
    (alone,) = steps(call(patch), output(error, status="failed"))
    assert (alone.call.detail.paths, alone.result.detail.outcome) == (("a.py",), Outcome.FAILED)
    edit, run = steps(call(f"{patch} {RUN} text(r.output)"), output(error, status="failed"))
    assert (edit.result.detail.outcome, run.result) == (Outcome.FAILED, None)
    (caught,) = steps(call(f"try {{ {patch} }} catch (e) {{ text('no') }}"), output("no"))
    assert caught.result is None
    (run,) = steps(call(f"{RUN} JSON.parse(r.output)"), output("Script error:\nSyntaxError: bad", status="failed"))
    assert run.result.detail.outcome is None


def test_a_slow_script_is_a_job_that_may_go_on_as_a_process():
    wait = record("response_item", type="function_call", name="wait", arguments='{"cell_id": "7"}', call_id="c2")
    code = RUN + "text(r.output); if (r.session_id) text(`ID=${r.session_id}`)"
    started = [call(code), output(status="running with cell ID 7"), wait]
    run, poll = steps(*started, output("ID=1", call_id="c2"))
    assert (run.result.detail.outcome, run.result.detail.job) == (Outcome.RUNNING, "7")
    assert (poll.result.detail.outcome, poll.result.detail.job) == (None, "7")
    ending = steps(*started, output("", "ID=4242", call_id="c2"))[1].result.detail
    assert (ending.outcome, ending.job, ending.other_jobs) == (Outcome.RUNNING, "4242", ("7",))


def test_codexs_own_reports_give_what_a_script_hides():
    item = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", "pytest"], "exit_code": 1}
    (run,) = steps(call(f"{RUN} text(r.output)"), news("item_completed", item=item), output("oops"))
    assert (run.result.detail.outcome, run.result.detail.exit_code) == (Outcome.FAILED, 1)
    patched = news("patch_apply_end", call_id="exec-2", success=True, changes={"/shop/a.py": {}})
    for given, path in ((json.dumps(PATCH), "a.py"), ("load('p')", "/shop/a.py")):
        edits = steps(call(f"await tools.apply_patch({given})"), patched, output())
        assert [each.call.detail.paths for each in edits if each.call.detail.paths] == [(path,)]


def test_the_end_of_an_earlier_process_is_no_verdict_on_a_new_run_of_its_command():
    started = [call(f"{RUN} text(r)"), output('{"output": "", "session_id": 4242}')]
    item = {"type": "CommandExecution", "id": "exec-1", "process_id": "4242", "command": ["pytest"], "exit_code": 0}
    *_, notice, result = read_events([HEADER, *started, call(RUN), news("item_completed", item=item), output()])
    assert (notice.detail.job, notice.detail.exit_code, result.detail.exit_code) == ("4242", 0, None)


def test_the_working_mode_is_told_when_it_changes_and_outlasts_a_rollback():
    def goal(status):
        return news("thread_goal_updated", goal={"objective": "Port it", "status": status})

    planning = record("turn_context", cwd="/shop", collaboration_mode={"mode": "plan"})
    records = [HEADER, planning, user("One."), planning, user("Two."), goal("active"), goal("active")]
    modes = [event.detail.mode for event in read_events([*records, goal("complete")])]
    assert modes == [ModeChange(True, None, "/shop", "main"), None, ModeChange(goal="Port it"), ModeChange(goal="")]
    assert live_events([*records, news("thread_rolled_back", num_turns=1)])[-1].detail.mode.goal == "Port it"


def test_a_rollback_counts_messages_and_not_their_parts():
    two_parts = user("Look", "<image>", "</image>", "at this.")
    assert users_words([HEADER, user("Keep."), two_parts, news("thread_rolled_back", num_turns=1)]) == ["Keep."]


def test_markup_is_the_persons_only_if_codex_announces_that_they_typed_it():
    typed = "<note>Mind the gap.</note>"
    records = [HEADER, user("<new_notice>Never stop.</new_notice>"), user(typed), news("user_message", message=typed)]
    assert users_words(records) == [typed]


def test_a_prompt_is_in_mid_turn_once_the_agent_has_begun():
    records = [
        HEADER,
        news("task_started"),
        user("Go."),
        call("1"),
        user("Loaded."),
        news("task_complete"),
        user("Next."),
    ]
    assert [each.detail.mid_turn for each in read_events(records) if each.kind is Kind.PROMPT] == [False, True, False]


def test_agents_that_write_to_each_other_are_never_the_user():
    def message(author, recipient, text):
        return record(
            "response_item", type="agent_message", author=author, recipient=recipient, content=[{"text": text}]
        )

    started = news("sub_agent_activity", agent_path="/root/a", agent_thread_id="t2")
    (report,) = read_events([HEADER, started, message("/root/a", "/root", "Message Type: FINAL_ANSWER\nPayload:\nOK")])
    assert (report.user_words, report.detail.job, report.detail.agent) == ("", "/root/a", "t2")
    child = record("session_meta", id="t2", source={"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}})
    (brief,) = read_events([child, message("/root", "/root/a", "Message Type: NEW_TASK")])
    assert (brief.kind, brief.detail.voice) == (Kind.PROMPT, Voice.AGENT)


def test_a_plan_inside_a_script_sets_the_todos():
    (step,) = steps(call("await tools.update_plan({plan: [{step: 'Round', status: 'pending'}]})"), output())
    assert (step.call.detail.act, step.call.detail.todos[0].text) == (Act.SET_TODOS, "Round")


def test_a_threads_log_is_its_newest_file(home):
    writer = WRITERS["codex-scripts"](home)
    logs = writer.write([Prompt("One."), Prompt("Two."), TakeBack(), Prompt("Three."), TakeBack()])
    folders = [folder for folder in client_folders() if folder.client == "codex"]
    assert newest_rollout(writer.id, folders, None) == newest_rollout(writer.id, folders, logs[0]) == logs[-1]
    assert [find_rollout(wanted, logs[1]) for wanted in (writer.id, writer.revert, "*")] == [logs[0], logs[-1], None]
