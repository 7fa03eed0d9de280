from hypothesis import given
from hypothesis import strategies as st

from support.history import History
from unabridged.compaction.chapters import split_chapters
from unabridged.events import Act, Kind, Todo, TodoStatus, pair_calls

MOVES = {
    "prompt": lambda history: history.user("Now tidy the next module too"),
    "reply": lambda history: history.agent("Looking at it."),
    "commit": lambda history: history.commit("4be91c0", "Tidy"),
    "steps": lambda history: [history.run("ls") for _ in range(9)],
    "parallel": lambda history: [history.add(kind, "x", call_id=n) for kind in (Kind.CALL, Kind.RESULT) for n in "abc"],
    "queued": lambda history: history.add(Kind.CALL, "x", call_id="q").user("and?").add(Kind.RESULT, "", call_id="q"),
}


@given(st.lists(st.sampled_from(sorted(MOVES)), max_size=40))
def test_chapters_cover_every_event_keep_calls_with_results_and_stay_put(moves):
    history, earlier = History(), []
    for move in moves:
        MOVES[move](history)
        chapters = split_chapters(history.events)
        assert chapters[: len(earlier)] == earlier
        earlier = chapters[:-1]
    chapters = split_chapters(history.events)
    homes = [(seq, chapter.number) for chapter in chapters for seq in range(chapter.ref.first, chapter.ref.last + 1)]
    assert [seq for seq, _ in homes] == [event.seq for event in history.events]
    home = dict(homes)
    assert all(home[step.call.seq] == home[step.result.seq] for step in pair_calls(history.events))


def test_a_long_run_under_one_prompt_is_split_at_commits_and_to_dos():
    history = History().user("Port the whole importer to the new API")
    for number in range(500):
        history.run("ls")
        if number == 60:
            history.commit("4be91c0", "Port the reader")
        if number == 70:
            history.step("", act=Act.SET_TODOS, todos=(Todo("Port the writer", TodoStatus.ACTIVE),))
    chapters = split_chapters(history.events)
    titles = [(chapter.label, chapter.title) for chapter in chapters]
    assert titles[0] == ("user", "Port the whole importer to the new API")
    assert titles.index(("commit", "Port the reader")) < titles.index(("to-do", "Port the writer"))
    assert max(chapter.ref.last - chapter.ref.first for chapter in chapters) < 100
