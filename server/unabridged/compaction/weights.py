"""Every number that decides what a card or a prune keeps.

They were set by reading cards, and checked with the exam in benchmarks/exam.py. None is fitted by a program.
"""

# An offer's worth is the product of its features' weights. 1 is a plain sentence of a recent reply in mid-turn.
FEATURES: dict[str, float] = {
    # Where a passage stands.
    "prompt": 1.65,
    "first prompt": 2.2,
    "answer": 5.0,  # To the agent's question, or the reason for a refusal.
    "turn ending": 1.67,
    "last ending": 1.54,
    "after work": 2.38,  # The ending of a turn that changed files.
    "before an edit": 0.93,  # A reply that an edit follows: it gives the reason.
    "after a failure": 1.2,
    "current turn": 2.37,
    "last words": 6.4,  # The newest reply of a turn that is still going on.
    "leaned on": 0.71,  # The reply before a short prompt, such as "fix them all".
    "referred to": 4.0,  # The question or the item that such a prompt answers.
    "plan": 1.75,
    "task text": 0.82,  # A ticket or file that a prompt names.
    "instructions": 0.87,  # Of a command or skill.
    "instructions in hand": 2.0,
    "report": 0.35,  # A subagent's.
    "brief": 1.55,  # To a subagent that has not reported.
    "earlier brief": 0.68,
    "document": 1.01,  # One that the agent wrote.
    "project notes": 0.4,  # Such as AGENTS.md, which a host mostly sends again by itself.
    "inherited summary": 1.8,  # The only record of what came before the log.
    "output": 0.72,
    "edit": 0.43,
    "unseen": 0.75,
    "anchor": 1.2,
    # What a passage says.
    "rule": 3.5,
    "likely rule": 2.0,
    "revoked": 0.4,
    "correction": 1.48,
    "cause": 1.18,
    "decision": 0.98,
    "outcome": 1.2,
    "work ahead": 1.25,
    "question": 0.66,
    "opening": 1.91,
    "closing": 1.51,
    "picked up": 1.25,  # A line of output whose names the agent's next words repeat.
    "guess": 0.55,
    "intention": 0.99,  # What the agent is about to do, told with its particulars.
    "earlier intention": 0.46,  # The same, in a turn that has ended.
    "narration": 0.001,  # An intention told in a few words.
    "pleasantry": 0.01,
    "pasted": 0.34,  # Code or output within a prompt or reply.
    "item": 0.77,  # Of a list.
    "table row": 0.61,
    "names something": 1.37,  # A file, a symbol, a figure.
    "later sentence": 1.17,  # Not the first of its line.
    # What a step did.
    "change": 1.4,
    "unknown effect": 1.53,
    "look-up": 0.6,
    "undoing": 2.5,
    "recovery": 2.2,  # The command that worked after one like it had failed.
    "last steps": 1.96,
    "no result": 2.0,
    # What code has worked out.
    "fact": 3.0,
    "latest": 3.5,  # Of its kind.
    "subagent's": 0.6,
    "changed file": 1.3,
    "committed": 0.45,
    "done": 0.5,
    "old failure": 0.5,
    "retried": 0.45,  # A failure, after which the same program worked with other arguments.
    "settled": 0.3,
    "taken back": 2.0,
    # These count once for each doubling.
    "age": 0.7,  # Of the events since, past AGE_UNIT.
    "turns since": 0.87,
    "rank": 0.72,  # Of its place among its like, newest first.
    "length": 0.75,  # Of the passages in its text, past LENGTH_UNIT.
    "repeats": 0.58,  # Of the times that the same text was said.
    # Prune: a call with its result.
    "read": 1.3,
    "whole result": 0.8,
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
    }
)
AGE_UNIT = 30
PRUNE_AGE_UNIT = 4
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
LEAST_SCORE = 0.12  # Spare room is no reason to keep what says nothing.
FADING = frozenset({"age", "turns since", "rank", "length"})  # These put an offer later, but never under that.

# What is reserved, in order, and the most that each may take of the room.
RESERVED = {
    "unanswered": 0.65,
    "asked to keep": 0.35,
    "open request": 0.3,
    "pin": 0.5,
    "open failure": 0.2,
    "working mode": 0.2,
    "running": 0.12,
    "rule": 0.15,
    "short prompt": 0.3,
}
ALL_RESERVED = 0.8
UNSEEN_RESULT = 0.3  # A tool's result gets less of "unanswered" than a prompt or report does.
CONTENTS = 0.015
ANCHORS = 0.09  # At most.

SHORT_PROMPT = 600  # Characters.
BARE_PROMPT = 90  # Bytes. A prompt this short leans on the reply before it.
BARE_NARRATION = 80  # Bytes.
SHORT_BLOCK = 360  # Characters. A list or a piece of code up to this long is kept whole or not at all.
LEAST_EDIT = 40  # Characters. An edit that adds less says nothing without what surrounds it.
SHORT_OUTPUT = 300
LAST_STEPS = 4
FRESH_FAILURES = 3  # Older ones compete for room, unless they are checks.
TOKENS_A_TEXT = 40  # A card looks at one reply, and one step, for every so many tokens of its budget.
