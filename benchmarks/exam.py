"""Can a model carry on from a card? One model sets questions, a fresh one answers from the card alone, a third marks.

    exam.py brief OUT LOG:LINES...             a task for the model that sets the exam of each cut
    exam.py collect OUT                        its exams, as OUT/exams.json
    exam.py sheets EXAMS OUT --arm card        a sheet for each exam, with a hand-over in it
    exam.py marking EXAMS OUT                  after a fresh model has answered each arm's sheets
    exam.py score EXAMS OUT                    after another has marked every marking sheet

An arm is one kind of hand-over: `summary` (the client's own, where the log has a readable one after the cut), `card`
(of as many tokens, or 3,000 where there is none), `half` (of half as many) or `default`. A reader must have seen
neither the log, nor the answers, nor another arm. The marker cannot tell the arms apart.
"""

import argparse
import json
import os
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev

import anyio

from unabridged.events import Act, Kind
from unabridged.library import Library
from unabridged.sessions.caller import need_session
from unabridged.sessions.history import load_history
from unabridged.settings import Settings
from unabridged.text.tokens import count_tokens

USUAL_SUMMARY = 3000  # Tokens.
# Characters of one event that the exam's writer sees.
LONGEST_TEXT, TOOL_TEXT, OLD_TOOL_TEXT = 5000, 1200, 240
RECENT = 60  # Events.
EVENTS_AFTER = 25

SET = """Below is a conversation up to a cut, and a little of what came next. At the cut, the agent's context will be
replaced by a hand-over that you will not see. Write ten questions that its successor must be able to answer to carry
on well: one on the next step, one on the task, one on a rule or preference, two on progress, one on the state, two on
findings, and two on exact details that the work ahead needs. Each must be answerable from before the cut, and not by
guessing. Write [{{"id": 1, "kind": "next", "question": "...", "answer": "...", "must": ["a point", ...], "evidence":
[["a quote", ...], ...]}}, ...] to {questions}. An answer must have one to three points. For each point, `evidence`
lists every place that tells it, up to six: 3 to 12 words copied exactly from one line before the cut."""
ANSWER = """Your context has just been compacted, and the hand-over below is all that you know of the work. You have no
tools. Answer each question in 50 words or fewer, as you would act on it. Say "unknown" where the hand-over does not
tell, since a wrong answer costs more. Write {{"1": "...", ...}} to {answers}"""
MARK = """Give each answer a mark, whatever its wording: 1 if it has every point that it must have, 0.5 if it has some
and nothing false, 0 for "unknown" or beside the point, and -1 if it says something false that would mislead the agent.
Write {{"1": {{"A": 1, "B": 0.5}}, ...}} to {marks}"""


async def read_cut(log: Path, lines: int | None, budget: int | None = None):
    """The history of a log's first lines, and their card."""
    with tempfile.TemporaryDirectory() as folder:
        cut = Path(folder, log.name)
        cut.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:lines]))
        async with Library(Settings(archive=Path(folder, "archive.db"))) as library:
            handle = await library.import_log(cut)
            history = await load_history(library, (await need_session(library, handle)).session)
            return history, (await library.compact(handle, budget=budget)).text


def around_cut(log: Path, lines: int):
    before, whole = (anyio.run(read_cut, log, count)[0].events for count in (lines, None))
    return before, [event for event in whole if event.seq > before[-1].seq]


def transcript(events) -> str:
    shown = []
    for age, event in enumerate(events, 1 - len(events)):
        is_tool = event.kind in (Kind.CALL, Kind.RESULT) and event.detail.act not in (Act.PLAN, Act.ASK, Act.DELEGATE)
        text, half = event.text, (LONGEST_TEXT if not is_tool else TOOL_TEXT if -age < RECENT else OLD_TOOL_TEXT) // 2
        if len(text) > 2 * half:
            text = f"{text[:half]} […] {text[-half:]}"
        shown += [] if event.kind in (Kind.REASONING, Kind.SUMMARY) else [f"[{event.who}] {text}"]
    return "\n".join(shown)


def brief(out: Path, cuts: list[str]) -> None:
    for cut in cuts:
        path, _, lines = cut.rpartition(":")
        name = f"{Path(path).stem}-{lines}"
        before, after = around_cut(Path(path), int(lines))
        task = SET.format(questions=out / f"{name}.questions.json")
        write(
            out / f"{name}.md", f"{task}\n\n{transcript(before)}\n\n=== CUT ===\n\n{transcript(after[:EVENTS_AFTER])}"
        )
        write(out / f"{name}.cut.json", json.dumps({"name": name, "log": os.path.abspath(path), "lines": int(lines)}))  # noqa: PTH100


def collect(out: Path) -> None:
    cuts = [json.loads(path.read_bytes()) for path in sorted(out.glob("*.cut.json"))]
    exams = [cut | {"questions": json.loads((out / f"{cut['name']}.questions.json").read_bytes())} for cut in cuts]
    write(out / "exams.json", json.dumps(exams, ensure_ascii=False, indent=1))


def load(exams: Path) -> dict[str, dict]:
    found = json.loads(exams.read_bytes())
    return {each.get("name") or Path(each["log"]).stem: each | {"log": exams.parent / each["log"]} for each in found}


def sheets(exams: Path, out: Path, arm: str) -> None:
    for name, exam in load(exams).items():
        _, after = around_cut(exam["log"], exam["lines"])
        summary = next((event.text for event in after[:3] if event.kind is Kind.SUMMARY), "")
        size = count_tokens(summary) or USUAL_SUMMARY
        budget = {"card": size, "half": size // 2}.get(arm)
        if text := summary if arm == "summary" else anyio.run(read_cut, exam["log"], exam["lines"], budget)[1]:
            questions = "\n".join(f"{each['id']}. {each['question']}" for each in exam["questions"])
            task = ANSWER.format(answers=out / arm / f"{name}.json")
            write(out / arm / f"{name}.md", f"{task}\n\n<hand-over>\n{text}\n</hand-over>\n\n{questions}\n")


def arms_by_letter(out: Path, name: str, number: int) -> dict[str, Path]:
    """In another order for each question."""
    answered = [path for path in sorted(out.glob(f"*/{name}.json")) if path.parent.name != "marking"]
    random.Random(f"{name}/{number}").shuffle(answered)
    return {chr(ord("A") + place): path for place, path in enumerate(answered)}


def marking(exams: Path, out: Path) -> None:
    for name, exam in load(exams).items():
        lines = [MARK.format(marks=out / "marking" / f"{name}.json")]
        for each in exam["questions"]:
            lines += ["", f"{each['id']}. {each['question']}", f"Reference: {each['answer']}"]
            lines.append(f"Must have: {'; '.join(each['must'])}")
            for letter, path in arms_by_letter(out, name, each["id"]).items():
                lines.append(f"{letter}: {json.loads(path.read_bytes())[str(each['id'])]}")
        write(out / "marking" / f"{name}.md", "\n".join(lines) + "\n")


def score(exams: Path, out: Path) -> None:
    marks = defaultdict(lambda: defaultdict(list))
    for name, exam in load(exams).items():
        given = json.loads((out / "marking" / f"{name}.json").read_bytes())
        for each in exam["questions"]:
            for letter, path in arms_by_letter(out, name, each["id"]).items():
                marks[path.parent.name][name].append(given[str(each["id"])][letter])
    print("| hand-over | exams | score | standard error | answers that mislead |\n" + "|---" * 5 + "|")
    for arm, by_exam in sorted(marks.items()):
        scores = [mean(max(mark, 0) for mark in each) for each in by_exam.values()]
        error = stdev(scores) / len(scores) ** 0.5 if len(scores) > 1 else 0
        misleading = sum(mark < 0 for each in by_exam.values() for mark in each)
        print(f"| {arm} | {len(scores)} | {mean(scores):.2f} | {error:.2f} | {misleading} |")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    for step in (brief, collect, sheets, marking, score):
        command = steps.add_parser(step.__name__)
        command.set_defaults(step=step)
        for name in ("out",) if step in (brief, collect) else ("exams", "out"):
            command.add_argument(name, type=lambda path: Path(path).resolve())
    steps.choices["brief"].add_argument("cuts", nargs="+")
    steps.choices["sheets"].add_argument("--arm", choices=["summary", "card", "half", "default"], default="card")
    options = vars(parser.parse_args())
    options.pop("step")(**options)


if __name__ == "__main__":
    main()
