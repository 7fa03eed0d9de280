"""Build a history event by event, as the archive would hand it over."""

from unabridged import events
from unabridged.compaction.card.write import write_card
from unabridged.events import Act, Detail, Event, Kind, Outcome
from unabridged.facts.branches import split_branches
from unabridged.facts.gather import find_facts


class History:
    def __init__(self, session="k3f9a2", inherited=()):
        self.session = session
        self.events = list(inherited)
        self._seq = 0

    def add(self, kind, text, name="", call_id="", **detail):
        self._seq += 1
        self.events.append(Event(kind, text, None, name, call_id, Detail(**detail), self.session, self._seq))
        return self

    def user(self, text, **detail):
        return self.add(Kind.PROMPT, text, **detail)

    def agent(self, text):
        return self.add(Kind.REPLY, text)

    def step(self, text, output="", ending=None, **detail):
        """A call with `detail`, and its result with `ending`."""
        call_id = f"c{self._seq}"
        self.add(Kind.CALL, text, "tool", call_id, **detail)
        return self.add(Kind.RESULT, output, "tool", call_id, **(ending or {}))

    def run(self, command, output="", failed=False):
        ending = {"outcome": Outcome.FAILED if failed else None, "exit_code": int(failed)}
        return self.step(command, output, ending, act=Act.RUN, command=command)

    def edit(self, path, text=""):
        return self.step(f"{path}\n{text}", "updated", act=Act.EDIT, paths=(path,))

    def read(self, path, text):
        return self.step(path, text, act=Act.READ, paths=(path,))

    def commit(self, sha, subject):
        return self.run(f'git commit -m "{subject}"', f"[main {sha}] {subject}\n 1 file changed")

    @property
    def history(self):
        return events.History(self.session, *split_branches(self.events))

    @property
    def facts(self):
        return find_facts(self.history)

    def card(self, budget=3000, requirement=""):
        return write_card(self.facts, budget=budget, requirement=requirement)
