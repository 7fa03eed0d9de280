"""A rewind leaves the world as it is, so what the card says of live work must allow for the turns taken back."""

from support.history import History
from unabridged.events import Act, Outcome, Rewind

PUSHED = "To origin\n   1a2b3c4..4be91c7  main -> main"


def card_after_rewind(history):
    return history.agent("Done.").user("Explain it.", rewind=Rewind(turns=1)).read("a.py", "x").agent("So.").card().text


def test_a_commit_is_not_called_unpushed_after_a_push_that_was_taken_back():
    history = History().user("Commit.").commit("4be91c7", "Mend").user("Push.").run("git push", PUSHED)
    card = card_after_rewind(history)
    assert "perhaps sent by the push at #5" in card
    assert "no push" not in card


def test_a_push_that_was_taken_back_says_nothing_of_a_later_commit():
    history = History().user("Hello.").user("Push.").run("git push", PUSHED)
    history.user("Commit.", rewind=Rewind(turns=1)).commit("77aa001", "Mend")
    assert "perhaps sent" not in history.card().text


def test_an_edit_is_not_called_uncommitted_after_a_commit_that_was_taken_back():
    card = card_after_rewind(History().user("Mend it.").edit("tax.py").user("Commit.").commit("4be91c7", "Mend"))
    assert "perhaps committed by #5" in card


def test_a_command_that_changed_unnamed_things_is_stated():
    card = card_after_rewind(History().user("Hello.").user("Clear it.").run("ls data | xargs rm -rf"))
    assert 'taken back: ran "ls data | xargs rm -rf"' in card
    assert "No edit" not in card


def test_a_job_that_ended_in_a_turn_that_was_taken_back_has_ended():
    history = History().user("Serve.")
    history.step("serve", "started", {"outcome": Outcome.RUNNING, "job": "b1"}, act=Act.RUN, command="serve")
    assert history.facts.jobs
    history.user("Stop it.").step("b1", "stopped", {"outcome": Outcome.INTERRUPTED, "job": "b1"}, act=Act.POLL)
    assert "no end seen" not in card_after_rewind(history)
