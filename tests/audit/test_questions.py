import pytest

from support.history import History
from unabridged.audit.questions import set_questions


@pytest.fixture
def history():
    history = History().user("Fix the import. Never add new dependencies to this project.")
    history.edit("/shop/src/reader.py", "def flush_rows(): ...").edit("/shop/src/writer.py", "def open_sink(): ...")
    history.run("npm install left-pad --save-exact", "npm error: code ERESOLVE could not resolve", failed=True)
    return history.agent("I chose streaming instead of a temporary buffer.").commit("4be91c0", "Keep the trailing row")


def test_a_pack_covers_files_errors_commands_rules_and_decisions(history):
    pack = set_questions(history.facts, 12, 0)
    assert [question.topic for question in pack[:5]] == ["file", "error", "command", "rule", "decision"]
    assert {"reader.py", "writer.py", "ERESOLVE", "dependencies"} <= {question.answer for question in pack}


@pytest.mark.parametrize("seed", range(5))
def test_each_answer_is_at_its_ref_and_in_no_question(history, seed):
    pack = set_questions(history.facts, 12, seed)
    for question in pack:
        assert question.answer in history.events[question.ref.first - 1].text
        assert not any(question.answer.lower() in other.text.lower() for other in pack)


def test_a_seed_repeats_its_pack_and_a_shorter_pack_is_its_start(history):
    assert set_questions(history.facts, 3, 1) == set_questions(history.facts, 12, 1)[:3]
    assert len({tuple(set_questions(history.facts, 3, seed)) for seed in range(6)}) > 1


def test_a_blank_that_the_history_fills_in_two_ways_is_not_asked():
    history = History().run("go to a --fast-mode in it")
    assert [question.answer for question in set_questions(history.facts, 12, 0)] == ["--fast-mode"]
    assert set_questions(history.run("go to a --slow-mode in it").facts, 12, 0) == []


def test_a_name_that_two_edited_files_share_is_no_clue():
    history = History().edit("/a/one.py", "shared_name").edit("/a/two.py", "shared_name")
    assert [(each.text, each.answer) for each in set_questions(history.facts, 12, 0)] == [
        ("Which file did the agent edit last?", "two.py")
    ]


def test_marking_wants_the_whole_literal_and_no_list_of_guesses(history):
    pack = {question.answer: question for question in set_questions(history.facts, 12, 0)}
    assert pack["reader.py"].accepts("It was `src/reader.py`.")
    assert pack["dependencies"].accepts("Dependencies")
    assert not any(map(pack["reader.py"].accepts, ["", "old_reader.py", "Reader.py", "guess.py " * 30 + "reader.py"]))


def test_a_card_holds_an_answer_only_with_what_ties_it_to_the_question(history):
    rule = next(question for question in set_questions(history.facts, 12, 0) if question.topic == "rule")
    assert rule.is_on(history.card().text)
    assert not rule.is_on("Update the dependencies.")
