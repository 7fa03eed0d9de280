import random

import pytest
from msgspec import to_builtins

from support.claude_log import ChainedLog
from unabridged.events import Kind, Outcome

CARD = "# unabridged card k3f9a2#1-4\n## Goal and intent\n## Anchors"
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nwait"


@pytest.fixture
def log():
    return ChainedLog()


def mode(log):
    state = {}
    for event in log.live():
        state |= to_builtins(event.detail.mode) or {}
    return state


def test_a_rewind_takes_back_every_later_turn(log):
    kept = log.turn("a")
    log.turn("b")
    log.turn("c")
    log.tip = kept
    log.turn("d")
    assert log.prompts() == ["a", "d"]
    assert log.taken_back() == ["b", "Did b", "c", "Did c"]


def test_a_rewind_to_the_first_prompt(log):
    log.turn("a")
    log.tip = None
    log.turn("b")
    assert log.prompts() == ["b"]


def test_a_prompt_that_was_edited_before_any_reply(log):
    kept = log.turn("a")
    for draft in ("b", "bb", "bbb"):
        log.tip = kept
        log.user(draft)
    assert log.prompts() == ["a", "bbb"]


def test_a_rewind_to_a_reply_that_other_records_followed(log):
    log.user("a")
    kept = log.reply()
    log.attach("prompt_snapshot")
    for number in range(20):
        log.turn(str(number))
    log.tip = kept
    log.turn("b")
    assert log.prompts() == ["a", "b"]


@pytest.mark.parametrize("follow", [ChainedLog.compact, lambda log: log.command("model")])
def test_a_rewind_that_no_prompt_follows(log, follow):
    kept = log.turn("a")
    log.turn("b")
    log.tip = kept
    follow(log)
    assert log.taken_back() == ["b", "Did b"]


@pytest.mark.parametrize("to_start", [False, True])
def test_a_rewind_that_is_logged_at_once(log, to_start):
    kept = log.turn("a")
    log.turn("b")
    log.tip = None if to_start else kept
    log.records.append({"type": "last-prompt", "leafUuid": log.tip, "rewound": True})
    before = [] if to_start else ["a"]
    assert log.prompts() == before
    log.turn("c")
    assert log.prompts() == [*before, "c"]


def test_a_rewind_to_a_turn_that_a_compaction_copied(log):
    log.turn("a")
    prompt, reply = log.user("b"), log.reply()
    card = log.compact(CARD, rowSource="hook")
    log.user("b", copyOf=prompt)
    log.reply(copyOf=reply)
    log.turn("c")
    assert log.prompts() == ["a", "b", "c"]
    log.tip = card
    log.turn("d")
    assert log.prompts() == ["a", "d"]


@pytest.mark.parametrize("seed", range(25))
def test_the_live_prompts_are_those_on_the_path_to_the_newest_record(seed):
    """Turns, compactions and commands, with jumps to the end of any earlier turn, on any branch."""
    chance, log = random.Random(seed), ChainedLog()
    paths = {log.turn("first"): ["first"]}
    for number in range(12):
        if chance.random() < 0.4:
            log.tip = chance.choice(list(paths))
        path, prompt = paths[log.tip], f"p{number}"
        if chance.random() < 0.2:
            log.compact()
        if chance.random() < 0.2:
            log.command("context")
        if chance.random() < 0.4:
            log.queue("enqueue", prompt)
            log.queue("dequeue")
        paths[log.turn(prompt)] = [*path, prompt]
    assert log.prompts() == paths[log.tip]


def test_parallel_calls_and_late_records_are_no_rewind(log):
    old = log.turn("a")
    log.user("b")
    first = log.call(command="pytest")
    fork = log.tip
    end = log.result(log.call(command="ls"))
    log.tip = fork
    log.result(first)
    log.add({"type": "progress"}, parentUuid=old)
    log.add({"type": "system", "subtype": "away_summary", "content": "Away."}, parentUuid=old)
    log.tip = end
    log.turn("c")
    assert log.taken_back() == []


@pytest.mark.parametrize("parent", ["filtered-out", None])
def test_a_chain_that_is_broken_or_missing_takes_nothing_back(parent):
    log = ChainedLog(parentUuid=parent)
    log.turn("a")
    log.turn("b")
    assert log.taken_back() == []


def test_a_summary_of_the_later_turns_takes_nothing_back(log):
    pivot = log.turn("a")
    log.turn("b")
    log.tip = pivot
    log.compact(about={"messagesSummarized": 2})
    log.turn("c")
    assert log.prompts() == ["a", "b", "c"]


def test_two_sessions_in_one_file_take_nothing_back(log):
    tips = dict.fromkeys("xy", log.turn("a"))
    for session in "xyxy":
        log.tip, log.fields = tips[session], {"sessionId": session}
        tips[session] = log.turn(session)
    assert log.taken_back() == []


def test_a_command_run_on_a_side_branch_while_the_agent_works_takes_nothing_back(log):
    side = log.turn("a")
    log.user("b")
    main = log.result(log.call(command="ls"))
    log.tip = side
    log.command("context")
    log.tip = main
    log.reply("End.")
    assert log.prompts() == ["a", "b"]
    assert log.live()[-1].text == "End."


def queued_in_mid_turn(log, *texts):
    log.user("task")
    call = log.call(command="ls")
    for text in texts:
        log.queue("enqueue", text)
    log.result(call)


def test_only_the_queued_prompt_that_was_pulled_back_goes(log):
    queued_in_mid_turn(log, "sent", "pulled")
    log.queue("remove")
    log.queue("popAll", "pulled")
    log.reply()
    assert log.prompts() == ["task", "sent"]
    log.user("pulled")
    assert log.prompts() == ["task", "sent", "pulled"]


def test_a_prompt_taken_in_mid_turn_is_an_aside_and_shows_once(log):
    queued_in_mid_turn(log, "it is loaded")
    log.queue("remove")
    log.attach("queued_command", prompt="it is loaded")
    prompts = [(event.text, event.detail.mid_turn) for event in log.live() if event.user_words]
    assert prompts == [("task", False), ("it is loaded", True)]


def test_a_queued_prompt_that_waited_for_the_end_of_the_turn_opens_the_next(log):
    queued_in_mid_turn(log, "next")
    log.reply()
    log.queue("dequeue")
    log.user("next")
    assert log.prompts() == ["task", "next"]
    assert (log.live()[-1].text, log.live()[-1].detail.mid_turn) == ("next", False)


def test_commands_that_the_client_runs_are_not_requests(log):
    log.turn("a")
    log.queue("enqueue", "/compact keep the tests")
    log.queue("dequeue")
    log.queue("enqueue", "/brand-new")
    log.queue("dequeue")
    log.command("brand-new")
    log.command("goal", "clear")
    assert log.prompts() == ["a"]


def test_a_command_or_skill_carries_its_instructions(log):
    log.user("<command-message>status</command-message>\n<command-name>/status</command-name>")
    log.user("Report on the fleet.", isMeta=True)
    call = log.call("Skill", skill="fleet")
    log.result(call)
    log.user("Count the ships.", isMeta=True, sourceToolUseID=call)
    log.user("Continue from where you left off.", isMeta=True)
    assert log.prompts() == ["/status"]
    assert [e.text for e in log.live() if e.detail.instructs] == ["Report on the fleet.", "Count the ships."]


def test_the_mode_is_stated_only_when_it_changes():
    log = ChainedLog(gitBranch="main")
    log.turn("a")
    log.turn("b")
    log.fields = {"gitBranch": "fix", "cwd": "/shop/tree"}
    log.turn("c")
    changes = [to_builtins(event.detail.mode) for event in log.live() if event.detail.mode]
    assert changes == [{"folder": "/shop", "branch": "main"}, {"folder": "/shop/tree", "branch": "fix"}]


def test_plan_mode_ends_only_when_the_plan_is_approved(log):
    log.user("a")
    log.result(log.call("EnterPlanMode"))
    log.result(log.call("ExitPlanMode", plan="p"), REFUSAL, failed=True)
    assert mode(log)["planning"] is True
    log.result(log.call("ExitPlanMode", plan="p"))
    assert mode(log)["planning"] is False
    log.records.append({"type": "permission-mode", "permissionMode": "plan"})
    assert mode(log)["planning"] is True


def test_a_rewind_keeps_the_branch_and_takes_back_the_goal_of_its_turn():
    log = ChainedLog(gitBranch="main")
    kept = log.turn("a")
    log.fields = {"gitBranch": "fix"}
    log.attach("goal_status", met=False, sentinel=True, condition="tests pass")
    log.turn("<command-name>/goal</command-name><command-args>tests pass</command-args>")
    assert mode(log)["goal"] == "tests pass"
    log.tip = kept
    log.turn("b")
    assert mode(log) == {"folder": "/shop", "branch": "fix"}


def test_a_goal_ends_when_it_is_met(log):
    log.user("a")
    log.attach("goal_status", met=False, sentinel=True, condition="tests pass")
    log.attach("goal_status", met=True, condition="tests pass")
    assert mode(log)["goal"] == ""


@pytest.mark.parametrize(
    ("fields", "exit_code"), [({}, 0), ({"toolUseResult": {"returnCodeInterpretation": "No matches found"}}, None)]
)
def test_a_command_that_is_not_flagged_exited_with_zero_unless_the_record_excuses_it(log, fields, exit_code):
    log.result(log.call(command="grep a b"), "", **fields)
    assert log.live()[-1].detail.exit_code == exit_code


@pytest.mark.parametrize(("fields", "words"), [({}, ""), ({"toolDenialKind": "user-rejected"}, "wait")])
def test_a_servers_error_holds_the_persons_words_only_if_the_record_says_so(log, fields, words):
    log.result(log.call("mcp__forge__merge"), REFUSAL, failed=True, **fields)
    result = log.live()[-1]
    assert (result.kind, result.detail.outcome, result.user_words) == (Kind.RESULT, Outcome.REJECTED, words)


def test_a_subagents_report_names_it(log):
    log.result(log.call("Agent", prompt="Look."), "Found.", toolUseResult={"agentId": "a71"})
    assert log.live()[-1].detail.agent == "a71"


def test_bookkeeping_raises_no_warning(log):
    log.user("a")
    log.records += [{"type": kind} for kind in ("api-request", "call-started", "atis-latch", "relocated", "cost-state")]
    assert [event.text for event in log.events()] == ["a"]


@pytest.mark.parametrize("fields", [{"isCompactSummary": True}, {"rowSource": "hook"}])
async def test_a_fork_after_a_rewind_and_a_compaction_keeps_the_task_and_no_more(log, fields, library, tmp_path):
    kept = log.turn("Build the heron cache.")
    log.turn("Use the walrus store.")
    log.tip, boundary = kept, len(log.records)
    log.compact(CARD if "rowSource" in fields else "A summary.", **fields)
    fork = ChainedLog(sessionId="s2")
    fork.queue("enqueue", "Add an expiry.")
    fork.records[0] |= fork.fields
    fork.records += [record | fork.fields for record in log.records[boundary:]]
    fork.tip = log.tip
    fork.user("Add an expiry.", uuid="new")
    for name, each in (("parent", log), ("fork", fork)):
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(each.lines()))
        session = await library.import_log(tmp_path / f"{name}.jsonl")
    card = (await library.compact(session)).text
    assert "heron" in card and "expiry" in card and "walrus" not in card


def test_a_rewind_to_an_aside_keeps_the_work_before_it(log):
    queued_in_mid_turn(log, "use walrus")
    kept = log.tip
    log.queue("remove")
    log.attach("queued_command", prompt="use walrus")
    log.reply("Walrus it is.")
    log.tip = kept
    log.user("use heron")
    assert log.taken_back() == ["use walrus", "Walrus it is."]


def test_a_fork_says_that_plan_mode_is_off_since_its_parents_may_be_on(log):
    log.compact()
    log.user("a", permissionMode="default")
    assert mode(log)["planning"] is False


def test_a_queued_prompt_that_is_written_again_is_not_new(log):
    queued_in_mid_turn(log, "next")
    log.reply()
    log.queue("dequeue")
    log.user("next")
    delivery = log.records[-1]
    log.reply()
    log.turn("last")
    log.records.append(delivery)
    assert log.prompts() == ["task", "next", "last"]


def test_a_new_folder_is_not_told_on_a_copy_of_a_record(log):
    log.user("a", cwd="/old")
    log.reply(cwd="/old")
    log.records.append({**log.records[-1], "cwd": "/new"})
    log.user("b", cwd="/new")
    told = [(event.text, event.detail.mode.folder) for event in log.live() if event.detail.mode]
    assert told == [("a", "/old"), ("b", "/new")]
