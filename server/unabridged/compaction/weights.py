"""Every number that decides what a card or a prune keeps.

The weights with two decimals come from benchmarks/fit.py. The others were set by reading cards.
"""

# An offer's worth is the product of its features' weights.
FEATURES: dict[str, float] = {
    # Where a passage stands.
    "prompt": 1.6,
    "first prompt": 2.2,
    "answer": 8.0,  # To the agent's question, or the reason for a refusal.
    "turn ending": 2.75,
    "last ending": 1.13,
    "after work": 2.32,  # The ending of a turn that changed files.
    "before an edit": 0.49,  # A reply that an edit follows: it gives the reason.
    "mid-turn": 2.23,
    "earlier turn": 1.13,
    "current turn": 1.91,
    "last turn": 2.18,  # The same, once it has ended.
    "finding": 0.8,  # In mid-turn, once that turn has ended.
    "passing remark": 0.5,  # Anything else said there.
    "last words": 3.08,  # The newest reply of a turn that is still going on.
    "leaned on": 1.0,  # The reply before a short prompt, such as "fix them all".
    "referred to": 7.0,  # The question or the item that such a prompt answers.
    "plan": 1.96,
    "task text": 1.34,  # A ticket or file that a prompt names.
    "instructions": 0.54,  # Of a command or skill.
    "instructions in hand": 2.0,
    "report": 0.33,  # A subagent's.
    "brief": 2.44,  # To a subagent that has not reported.
    "earlier brief": 1.04,
    "document": 1.26,  # One that the agent wrote.
    "project notes": 0.4,  # Such as AGENTS.md, which a host mostly sends again by itself.
    "inherited summary": 1.8,  # The only record of what came before the log.
    "output": 0.95,
    "edit": 0.59,
    "unseen": 0.55,
    "anchor": 2.0,
    # What a passage says.
    "rule": 7.0,
    "likely rule": 4.5,
    "not the person's": 0.5,  # A rule from a skill or a plan.
    "revoked": 0.4,
    "correction": 1.31,
    "cause": 1.5,
    "constraint": 1.0,
    "outcome": 1.12,
    "work ahead": 1.2,
    "question": 0.71,
    "opening": 1.76,
    "closing": 1.36,
    "picked up": 1.19,  # A line of output whose names the agent's next words repeat.
    "guess": 0.55,
    "intention": 1.17,  # What the agent is about to do, told with its particulars.
    "earlier intention": 0.46,  # The same, once the agent has acted on it.
    "narration": 0.001,  # An intention told in a few words.
    "pleasantry": 0.01,
    "pasted": 0.36,  # Code or output within a prompt or reply.
    "step": 0.94,  # It opens with an order, as a plan's steps do.
    "few words": 0.91,
    "heading": 1.3,  # In a plan or document, the headings are its outline.
    "announced": 1.5,  # The first line of what a sentence announces.
    "item": 0.76,  # Of a list.
    "table row": 0.56,
    "names something": 1.3,  # A file, a symbol, a figure.
    "later sentence": 1.0,  # Not the first of its line.
    # What a step did.
    "change": 1.63,
    "unknown effect": 1.94,
    "look-up": 0.67,
    "undoing": 2.5,
    "recovery": 2.2,  # The command that worked after one like it had failed.
    "last steps": 1.79,
    "no result": 2.0,
    # What code has worked out.
    "fact": 5.0,
    "latest": 3.5,  # Of its kind.
    "subagent's": 0.6,
    "changed file": 2.0,
    "committed": 0.45,
    "done": 0.25,
    "no verdict": 0.35,
    "old failure": 0.5,
    "retried": 0.45,  # A failure, after which the same program worked with other arguments.
    "settled": 0.3,
    "taken back": 2.0,
    # These count once for each doubling.
    "age": 0.58,  # Of the events since, past AGE_UNIT.
    "age of a finding": 1.25,  # It gives back part of what "age" takes.
    "age of a prompt": 0.93,
    "uses": 1.5,  # Of the events that name an anchor.
    "turns since": 0.85,
    "rank": 0.74,  # Of its place among its like, newest first.
    "length": 0.96,  # Of the passages in its text, past LENGTH_UNIT.
    "repeats": 0.57,  # Of the times that the same text was said.
    # Prune: a call with its result.
    "read": 1.3,
    "whole result": 0.3,
    "file since changed": 0.6,
}
# These keep the card's promises, whatever an exam would make of them.
PROMISES = frozenset(
    {
        "rule",
        "likely rule",
        "revoked",
        "narration",
        "pleasantry",
        "answer",
        "referred to",
        "fact",
        "latest",
        "taken back",
        "prompt",
        "first prompt",
    }
)
AGE_UNIT = 30
PRUNE_AGE_UNIT = 8
LENGTH_UNIT = 8

# What a term adds. It gains with each event that uses it, by these amounts, and then as the square root.
TERM_USE = {"prompt": 1.0, "reply": 1.0, "note": 1.5, "call": 0.4}
TERM_ONCE = 0.7  # Taken off its uses: what was said only once was seldom the point.
TERM_LEAST = 0.1  # For one that only a tool or the client has said.
TERM_MOST = 6.0
NAME = 1.3  # An exact name or figure, against a plain word.
SAID_AGAIN = 0.6  # What is left of a term each time that it is kept.
NOTHING_NEW = 0.18  # What each token is worth though all its terms are kept already.
MOST_NEW = 0.6  # And the most that its terms can add to that.
# A prune's pieces are whole results, in which names are sparse, and a name that is held once can be used.
PRUNE_SAID_AGAIN = 0.0
PRUNE_NOTHING_NEW = 0.0001
LEAST_SCORE = 0.12  # Spare room is no reason to keep what says nothing.
FADING = frozenset(
    {"age", "age of a finding", "age of a prompt", "turns since", "rank", "length"}
)  # These put an offer later, but never under that.

# What is reserved, in order, and the most that each may take of the room.
RESERVED = {
    "unanswered": 0.65,
    "asked to keep": 0.35,
    "open request": 0.3,
    "pin": 0.5,
    "open failure": 0.2,
    "older failure": 0.05,
    "working mode": 0.2,
    "running": 0.12,
    "rule": 0.25,
    "short prompt": 0.3,
}
ALL_RESERVED = 0.8
UNSEEN_RESULT = 0.3  # A tool's result gets less of "unanswered" than a prompt or report does.
CONTENTS = 0.015
ANCHORS = 0.09  # At most.

SHORT_PROMPT = 600  # Characters.
ONE_THOUGHT = 200  # Characters. A prompt this short is never cut.
BARE_PROMPT = 90  # Bytes. A prompt this short leans on the reply before it.
BARE_NARRATION = 80  # Bytes.
FEW_WORDS = 40
SHORT_BLOCK = 360  # Characters. A list or a piece of code up to this long is kept whole or not at all.
LEAST_EDIT = 40  # Characters. An edit that adds less says nothing without what surrounds it.
SHORT_OUTPUT = 300
LAST_STEPS = 4
FRESH_FAILURES = 3  # Older ones compete for room, unless they are checks.
TOKENS_A_TEXT = 40  # A card looks at one reply, and one step, for every so many tokens of its budget.
