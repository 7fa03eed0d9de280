from support.history import History
from unabridged.events import Act, Outcome

RUNNING = {"outcome": Outcome.RUNNING, "job": "j1"}


def serving():
    line = "cargo run -- serve shop.toml"
    return History().user("Go.").step(line, "", RUNNING, act=Act.RUN, command=line)


def test_a_kill_of_another_program_is_not_named():
    history = serving().run("pgrep -fl .", "4001 chrome --headless\n4002 target/shop serve shop.toml").run("kill 4001")
    assert history.facts.jobs[0].perhaps_ended_by is None
    assert history.run("kill 4002").facts.jobs[0].perhaps_ended_by.call.text == "kill 4002"


def test_a_ctrl_c_is_told_of_the_job_that_it_was_sent_to():
    history = serving().step(r'{"chars":"\u0003"}', "", act=Act.POLL, job="j2")
    assert "Ctrl-C" not in history.card().text
    history.step(r'{"chars":"\u0003"}', "^C", RUNNING, act=Act.POLL, job="j1")
    assert "#6 sent it Ctrl-C" in history.card().text
