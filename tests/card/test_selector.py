import pytest

from support.history import History
from unabridged.compaction import weights
from unabridged.compaction.card.anchors import anchor_claims
from unabridged.compaction.card.reminder import write_reminder
from unabridged.compaction.card.write import draft_card
from unabridged.compaction.features import wording
from unabridged.compaction.select import Offer, Piece, Selection
from unabridged.events import Act, Kind, Outcome, Rewind, Todo, TodoStatus

OF_PRUNE = {"read", "whole result", "file since changed"}
LONG = " ".join(f"Sentence {n} of the text says a little more about the ledger." for n in range(8))


def chosen(offers, room):
    selection = Selection(lambda _: 1.0, lambda piece: int(piece.size))
    selection.compete(offers, room, least_score=0)
    return [each.offer for each in selection.chosen]


def offer(terms, **features):
    return Offer((Piece(10, frozenset(terms)),), features)


@pytest.mark.parametrize("feature", [name for name, weight in weights.FEATURES.items() if weight != 1])
def test_a_weight_decides_between_two_offers_that_are_otherwise_alike(feature):
    plain, marked = offer("ab"), offer("cd", **{feature: 1})
    winner = marked if weights.FEATURES[feature] > 1 else plain
    assert chosen([plain, marked], 10) == chosen([marked, plain], 10) == [winner]


def test_what_repeats_the_card_loses_to_what_adds_to_it():
    first, repeat, news = offer("abcd", prompt=1), offer("abcd"), offer("efg")
    assert chosen([first, repeat, news], 20) == [first, news]


@pytest.mark.parametrize(
    ("feature", "sentences"),
    [
        ("cause", ["It hangs because the pool is empty.", "原因是连接池为空。", "The real trouble lies in the pool."]),
        ("constraint", ["The pool cannot be shared.", "不能共享。"]),
        ("outcome", ["All twelve tests pass.", "修正が完了しました。"]),
        ("work ahead", ["Two steps remain.", "下一步是迁移。"]),
        ("correction", ["No, the other file.", "不对，是另一个。"]),
        ("guess", ["It might be the cache.", "おそらくキャッシュです。"]),
        ("question", ["Shall I merge it?"]),
        ("step", ["Update the changelog."]),
        ("item", ["- one thing", "2) another"]),
        ("table row", ["| a | b |"]),
        ("names something", ["See pool_size.", "Use --force."]),
        ("few words", ["It is small."]),
        ("narration", ["Now let me update the pool.", "让我看看。", "設定を確認します。"]),
        (
            "intention",
            ["I'll move the three edits into a worktree of their own, commit them there and open a request."],
        ),
        ("pleasantry", ["Perfect!", "Now I have the full picture."]),
    ],
)
def test_a_cue_is_found_in_its_sentences_and_not_in_a_plain_one(feature, sentences):
    assert all(feature in wording(sentence) for sentence in sentences)
    assert not wording("The ledger holds one row for each payment of the month.")


def eventful():
    """A session in which all that a card weighs happens at least once."""
    todos = (Todo("Draft it", TodoStatus.DONE), Todo("Ship it", TodoStatus.PENDING))
    history = History().add(Kind.SUMMARY, LONG)
    history.user(f"Do what task-7.md says. Never push. Prices stay in cents. {LONG}\nIt printed:\n$ make\n$ exit")
    history.read("task-7.md", LONG).read("AGENTS.md", LONG).add(
        Kind.INJECTED, f"Never skip lint. {LONG}", instructs=True
    )
    history.step(f"# Plan\nUpdate it. {LONG}\n| a | b |\n| c | d |", "approved", act=Act.PLAN).step(
        LONG, LONG, act=Act.DELEGATE
    )
    history.agent("I'll move the ledger into docs/specs/ledger.md, and then rebuild each index that depends upon it.")
    history.edit("docs/specs/ledger.md", f"content: {LONG}").edit("guide.md", f"content: {LONG}")
    history.run("git add -A && git commit -m Move", "[main 4be91c0] Move").run("git stash", "Saved")
    history.run("./seed --al", "unknown option --al", failed=True).run("./seed --all", "ok")
    history.run("./sync", "timed out", failed=True).run("./sync", "ok").run("./load", "no input", failed=True)
    history.step("mypy | grep x", "", act=Act.RUN, command="mypy | grep x").run("cat n.txt", "pool_size is 4")
    history.agent("Done. It failed because pool_size is 4.\nTwo steps remain:\n1. Update it.\n2. Fix it.\nShall I?")
    history.user("Commit that.", node="gone").commit("9c0ffee", "Gone")
    history.user("No, you may push now.", rewind=Rewind(before="gone")).agent("It might work.\n1. Seed\n2. Ship\nOK?")
    history.user("yes, do 2").add(Kind.INJECTED, LONG, instructs=True).agent(
        "The tests pass with pool_size. It may be luck. It needs a rerun.\n$ make"
    )
    history.step("x.py", "no", {"outcome": Outcome.REJECTED, "said": "Not there."}, act=Act.EDIT, paths=("x.py",))
    history.agent("Now let me edit it.").edit("pool.py", f"content: pool_size = 8  # {LONG}")
    history.step("", act=Act.SET_TODOS, todos=todos).step(
        LONG, "", {"outcome": Outcome.RUNNING, "job": "a1"}, act=Act.DELEGATE
    )
    history.step("./deploy", "", {"outcome": Outcome.INTERRUPTED}, act=Act.RUN, command="./deploy")
    return history.agent("The pool is larger.").run("./report", "all is well")


def test_every_weight_belongs_to_something_that_happens_in_a_session():
    found = set()
    for history in (eventful(), eventful().agent("That is all.")):
        draft = draft_card(history.facts, 8000)
        claims = [*draft.competing, *(each.claim for each in anchor_claims(draft, ""))]
        found.update(name for claim in claims for name in claim.features)
    assert found == weights.FEATURES.keys() - OF_PRUNE - {"subagent's"}


def test_a_reminder_has_the_rules_and_failures_that_a_summary_dropped():
    history = History().user("Never touch billing.py.").agent("OK.").user("Always use pnpm.")
    lines = write_reminder(history.run("pytest", "1 failed", failed=True).facts, "Always use pnpm.", 1000)
    assert lines == ['#1 user: "Never touch billing.py."', '#5 ran "pytest", failed: "1 failed"']
