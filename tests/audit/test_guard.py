import pytest

from support.history import History
from unabridged.audit.client_summaries import client_summaries
from unabridged.audit.guard import JudgedSummary, after_failed_probe, guard
from unabridged.audit.mentions import mentions
from unabridged.audit.required import find_essentials
from unabridged.audit.salvage import salvage_note
from unabridged.audit.sections import FIVE, split_sections
from unabridged.events import MARK, Act, Kind, Outcome, Ref, Voice
from unabridged.text.anchors import SCAN_LIMIT

GOOD = """## Goal and intent
Keep the last row when importing, behind --keep-last.
## Decisions
The buffer is flushed when the stream closes.
## Current state
reader.py is edited; the tests fail.
## Next steps
Fix the missing fixture.
## Anchors
--keep-last k3f9a2#1
src/reader.py #3
ENOENT #6
"""


@pytest.fixture
def history():
    history = (
        History().user("Add --keep-last to the importer.").agent("I will flush the buffer when the stream closes.")
    )
    return history.edit("/shop/src/reader.py", "flush_rows()").run("pytest -q", "Error: ENOENT\n1 failed", failed=True)


def judge(history, text, mode="enforce", span=None, **limits):
    size = history.events[-1].seq if history.events else 0
    summary = JudgedSummary(text, Ref("k3f9a2", *(span or (1, size))), history.history, {"k3f9a2": size})
    return guard(summary, mode, **limits)


def required(history):
    return {anchor.value: anchor.need for anchor in find_essentials(history.facts, history.events).anchors}


def test_a_complete_summary_is_admitted_and_needs_no_salvage(history):
    verdict = judge(history, GOOD)
    assert (verdict.status, verdict.reasons, verdict.required) == ("admitted", [], 3)
    assert salvage_note(verdict, Ref("k3f9a2", 1, 6)) == ""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (GOOD.replace("ENOENT", "an error"), "anchor-not-in-summary"),
        (GOOD.replace("ENOENT", "enoent"), "anchor-not-in-summary"),
        (GOOD.replace("--keep-last k3f9a2#1\n", ""), "anchor-not-in-anchors-section"),
        (GOOD.replace("ENOENT #6", "## Contents\nENOENT #6"), "anchor-not-in-anchors-section"),
        (GOOD.replace("#6", "#99"), "anchor-pointer-unresolvable"),
        (GOOD.replace("#6", "#2"), "anchor-pointer-unresolvable"),
        (GOOD.replace("k3f9a2", "z9z9z9"), "anchor-pointer-unresolvable"),
        (GOOD.replace("## Decisions\n", ""), "five-section-incomplete"),
    ],
)
def test_each_fault_of_the_text_quarantines_with_its_own_reason(history, text, reason):
    verdict = judge(history, text)
    assert (verdict.status, verdict.reasons) == ("quarantined", [reason])


def test_an_empty_summary_is_quarantined_even_when_nothing_is_required():
    assert judge(History().user("hello"), " \n", "compat").reasons == ["summary-empty"]


def test_a_summary_of_no_events_is_quarantined():
    assert judge(History(), "Nothing happened.", "compat").reasons == ["shadowed-seqs-missing"]


def test_a_hole_in_the_replaced_range_quarantines(history):
    del history.events[1]
    assert judge(history, GOOD).reasons == ["source-events-missing"]


def test_an_event_too_large_to_scan_quarantines(history):
    assert judge(history.agent(" " * (SCAN_LIMIT + 1)), GOOD).reasons == ["source-scan-truncated"]


def test_more_required_anchors_than_the_limit_quarantine():
    flags = " ".join(f"--f{n}" for n in range(257))
    verdict = judge(History().user(flags), flags, "compat")
    assert (verdict.reasons, verdict.required) == (["anchor-extraction-truncated"], 256)
    assert judge(History().user(flags), flags, "compat", most_required=257).status == "admitted"


def test_a_failed_probe_quarantines_unless_only_observing(history):
    assert after_failed_probe(judge(history, GOOD)).reasons == ["probe-failed"]
    assert after_failed_probe(judge(history, GOOD)).status == "quarantined"
    assert after_failed_probe(judge(history, GOOD, "observe")).status == "admitted"


def test_compat_takes_anchors_anywhere_and_only_warns_of_sections(history):
    verdict = judge(history, "Added --keep-last in reader.py, as in PR #812; ENOENT remains.", "compat")
    assert (verdict.status, verdict.reasons, verdict.warnings) == ("admitted", [], ["five-section-incomplete"])
    assert judge(history, "Added --keep-last.", "compat").status == "quarantined"


def test_observe_reports_and_admits(history):
    verdict = judge(history, "All is well.", "observe")
    assert (verdict.status, len(verdict.missing)) == ("admitted", 3)
    assert "anchor-not-in-summary" in verdict.reasons


def test_an_issue_number_from_the_history_is_not_taken_for_a_pointer(history):
    assert judge(history.user("This closes #812."), GOOD + "#812\n").status == "admitted"


@pytest.mark.parametrize(
    "dress",
    [
        "# {}\n",
        "### 2. {} ###\n",
        "**{}**\n",
        "**{}:** ",
        "- __{}__: ",
        "1) {}: ",
        "{}\n-----\n",
        "## 🎯 **{}**\n",
        "<h2>{}</h2>\n",
        "【{}】",
        "一、{}：",
        "> **{}** — ",
        "## {} (brief)\n",
    ],
)
@pytest.mark.parametrize(
    "titles", [FIVE, [title.upper() for title in FIVE], ["目标与意图", "关键决策", "当前状态", "下一步", "锚点"]]
)
def test_sections_are_read_under_any_usual_dress(dress, titles):
    sections = split_sections("".join(f"{dress.format(title)}body {n}\n" for n, title in enumerate(titles)))
    assert [sections[section].strip("*-\n ") for section in FIVE] == [f"body {n}" for n in range(5)]


def test_a_sentence_that_starts_like_a_title_is_no_heading():
    assert split_sections("Decisions were hard.\nNext steps depend on it.") == {}


def test_sections_link_to_their_source_events_by_literal_pointer_or_wording(history):
    assert judge(history, GOOD).sections == {
        "Goal and intent": ["k3f9a2#1"],
        "Decisions": ["k3f9a2#2"],
        "Current state": ["k3f9a2#3"],
        "Next steps": [],
        "Anchors": ["k3f9a2#1", "k3f9a2#3", "k3f9a2#6"],
    }


def test_literals_that_the_history_never_held_are_flagged(history):
    history.add(Kind.CALL, "probe 9f8e7d6", echo=True)
    text = "Committed 9f8e7d6 with `flush_rows(buffer)`, drain_rows and lib/old/reader.py."
    assert judge(history, text, "compat").invented == ["9f8e7d6", "drain_rows", "lib/old/reader.py"]


def test_only_what_the_user_typed_was_changed_or_still_fails_is_required(history):
    history.agent("Perhaps --other-flag.").read("/shop/notes.md", "old_name").user("Use --brief", voice=Voice.AGENT)
    history.step("/shop/no.py", "no", {"outcome": Outcome.REJECTED}, act=Act.EDIT, paths=("/shop/no.py",))
    expected = {"--keep-last": "typed by the user", "/shop/src/reader.py": "file changed", "ENOENT": "open error"}
    assert required(history) == expected
    assert "ENOENT" not in required(history.run("pytest -q", "2 passed"))


def test_code_pasted_into_a_long_prompt_is_not_required():
    pasted = "".join(f"value_{n} = 1\n" for n in range(300))
    assert list(required(History().user(f"Why does --strict fail?\n```\n{pasted}```"))) == ["--strict"]


def test_a_file_name_stands_for_its_path_only_where_it_is_unambiguous():
    history = History().edit("/shop/api/index.ts").edit("/shop/web/index.ts")
    assert [anchor.value for anchor in judge(history, "Edited web/index.ts", "compat").missing] == [
        "/shop/api/index.ts"
    ]


def test_the_verdicts_of_checks_are_kept_with_a_diagnostic(history):
    (check,) = judge(history, GOOD).checks
    assert (check.ref.first, check.command, check.passed) == (6, "pytest -q", False)
    assert "1 failed" in check.diagnostic


@pytest.mark.parametrize(
    ("text", "value", "held"),
    [
        ("--force-with-lease", "--force", False),
        ("use --force.", "--force", True),
        ("E11000", "E110", False),
        ("old_reader.py", "reader.py", False),
        ("old-reader.py", "reader.py", False),
        ("src/reader.py:4", "reader.py", True),
        ("请用ENOENT吧", "ENOENT", True),
    ],
)
def test_a_literal_counts_only_when_it_is_whole(text, value, held):
    assert mentions(text, value) is held


def test_the_salvage_note_gives_back_what_was_dropped_with_pointers(history):
    note = salvage_note(judge(history, "Done, see fix_rows.", "compat"), Ref("k3f9a2", 1, 6))
    assert note.startswith(f"{MARK}salvage note for k3f9a2#1-6\n")
    assert note.splitlines()[2:] == [
        "#6 open error: ENOENT",
        "#1 typed by the user: --keep-last",
        "#3 file changed: /shop/src/reader.py",
        '#6 "pytest -q" last failed: "Error: ENOENT 1 failed"',
        'In the summary but nowhere in the history: "fix_rows"',
    ]


@pytest.mark.parametrize("folder", ["src", "long/" * 35])
def test_the_salvage_note_keeps_its_limits_and_counts_the_rest(folder):
    history = History()
    for n in range(40):
        history.edit(f"/{folder}/file{n}.py")
    note = salvage_note(judge(history, "Done.", "compat"), Ref("k3f9a2", 1, 80))
    listed = note.count("file changed")
    assert len(note) <= 1800
    assert listed == 14 or len(note) > 1550
    assert note.endswith(f'{40 - listed} more: probe(session="k3f9a2")')


def test_a_client_summary_has_its_range_and_a_tiny_compaction_is_passed_over():
    history = History().user("hi").agent("hello").add(Kind.SUMMARY, "too little text")
    history.user("x" * 600).agent("kept").add(Kind.SUMMARY, "one event", replaced=(2, 2))
    history.add(Kind.SUMMARY, "with a kept tail", replaced=(6, 3)).add(Kind.SUMMARY, "")
    assert [(event.seq, str(span)) for event, span in client_summaries(history.events)] == [
        (7, "k3f9a2#1-4"),
        (8, "k3f9a2#1-7"),
    ]
