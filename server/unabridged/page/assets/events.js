// The list of events. Only a window of those that match is in the document.

const ROWS_AT_ONCE = 100;
const GROUPS = ["said", "failed"]; // What can be shown besides one kind of event.

class EventList {
  constructor(source, handle, ids) {
    Object.assign(this, { source, handle, ids, matched: ids, start: 0, end: 0, filter: null });
    this.places = new Map(ids.map((id, place) => [id, place]));
    this.chapters = [];
    this.failed = new Set();
    this.rows = new WeakMap(); // By their elements.
    byId("rows").addEventListener("click", (click) => this.onClick(click));
  }

  label(id) {
    const [session, seq] = id.split("-");
    return `${session === this.handle ? "" : session}#${seq}`;
  }

  // The chapters and the groups come later than the events.
  learn({ chapters, groups }) {
    this.failed = new Set(groups.failed);
    this.chapters = chapters
      .filter(([id]) => this.places.has(id))
      .map(([id, title, speaker], index) => {
        const number = String(index + 1);
        const link = make("a", { href: `#chapter=${id}`, tabIndex: -1 }, make("b", {}, number), make("span", {}, title));
        return { number, title, speaker, link, start: index ? this.places.get(id) : 0 };
      });
    const nav = byId("chapters").querySelector("nav");
    this.chapters.forEach(({ link }) => nav.append(link));
    this.decorate();
  }

  // The ids that pass a filter, in order. Any that came after the page was loaded are left for the next load.
  async find({ q, show }, overview) {
    const group = GROUPS.includes(show) ? new Set((await overview).groups[show]) : null;
    const kind = group ? "" : show;
    const found = q || kind ? await this.source.matches(q, kind) : this.ids;
    return found.filter((id) => this.places.has(id) && (!group || group.has(id)));
  }

  // The index in `matched` of the first event at or after a place in the session.
  indexFrom(matched, place) {
    let [low, high] = [0, matched.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.places.get(matched[middle]) < place) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  async fetch(ids, q) {
    const batches = [];
    for (let at = 0; at < ids.length; at += ROWS_AT_ONCE) batches.push(this.source.rows(ids.slice(at, at + ROWS_AT_ONCE), q));
    return (await Promise.all(batches)).flat();
  }

  draw(filter, matched, start, rows) {
    Object.assign(this, { filter, matched, start, end: start + rows.length });
    byId("rows").replaceChildren(...rows.map((row) => this.element(row)));
    const all = counted(this.ids.length, "event");
    byId("shown").value = filter.q || filter.show ? `${matched.length.toLocaleString("en")} of ${all}` : all;
    this.sayWhatWasSearched();
    this.decorate();
  }

  sayWhatWasSearched() {
    const { q } = this.filter;
    const words = this.matched.length ? [] : ["No event matches. "];
    if (q && this.source.shortened) {
      words.push(`This file leaves out the middle of ${counted(this.source.shortened, "long event")}, which could not be searched.`);
    } else if (q && this.source.isServed && !this.matched.length) {
      const href = `/#${new URLSearchParams({ q, session: this.handle })}`;
      words.push(make("a", { href }, "Search by words, and in its subagents"));
    }
    byId("nothing").replaceChildren(...words);
    byId("nothing").hidden = !words.length;
  }

  // Adds rows at one end, and gives the new row that is nearest to the old ones.
  async extend(isLater) {
    const { matched, start, end } = this;
    const [from, to] = isLater ? [end, end + ROWS_AT_ONCE] : [Math.max(0, start - ROWS_AT_ONCE), start];
    const rows = await this.fetch(matched.slice(from, to), this.filter.q);
    if (matched !== this.matched || start !== this.start || end !== this.end) return null;
    const elements = rows.map((row) => this.element(row));
    keepingPlace(() => {
      byId("rows")[isLater ? "append" : "prepend"](...elements);
      [this.start, this.end] = isLater ? [start, end + rows.length] : [from, end];
      this.decorate();
    });
    return elements.at(isLater ? 0 : -1);
  }

  // Puts in the chapters' headings and the failures, and says what lies outside the window.
  decorate() {
    byId("rows").querySelectorAll("h3").forEach((heading) => heading.remove());
    let [next, headed] = [0, null];
    for (const element of byId("rows").querySelectorAll(".event")) {
      while (this.chapters[next]?.start <= this.places.get(element.id)) next += 1;
      const chapter = this.chapters[next - 1];
      if (chapter && chapter !== headed) {
        element.before(make("h3", {}, make("b", {}, chapter.number), make("span", {}, chapter.title), make("small", {}, `from: ${chapter.speaker}`)));
      }
      headed = chapter;
      if (this.failed.has(element.id) && !element.classList.contains("failed")) this.markFailed(element);
    }
    this.chapters.forEach(({ link, start }, index) => {
      const first = this.places.get(this.matched[this.indexFrom(this.matched, start)]);
      link.hidden = !(first < (this.chapters[index + 1]?.start ?? Infinity));
    });
    for (const [name, amount] of [["earlier", this.start], ["later", this.matched.length - this.end]]) {
      Object.assign(byId(name), { hidden: !amount, textContent: `Show ${name} events (${amount.toLocaleString("en")} more)` });
    }
  }

  // The client may have seen no failure, as when a test run is piped through another program.
  markFailed(element) {
    element.classList.add("failed");
    if (!this.rows.get(element).labels?.some((label) => ["failed", "refused", "interrupted"].includes(label))) {
      element.querySelector(".start").before(make("em", { className: "label" }, "failed"));
    }
  }

  element(row) {
    const labels = [...(row.taken_back ? ["taken back"] : []), ...(row.labels ?? [])];
    const time = row.time ? new Date(row.time * 1000).toISOString().slice(0, 16).replace("T", " ") : "";
    const summary = make(
      "summary",
      {},
      make("a", { className: "ref", href: `#at=${row.id}`, tabIndex: -1 }, this.label(row.id)),
      make("b", {}, row.who),
      ...labels.map((label) => make("em", { className: "label" }, label)),
      make("span", { className: "start" }, marked(row.opening, phrasePattern(this.filter.q))),
      make("small", {}, counted(row.size, "char")),
      make("time", { title: time && `${time} UTC` }, time.slice(11)),
    );
    const element = make("details", { id: row.id, className: `event ${row.kind}${row.taken_back ? " taken-back" : ""}` }, summary);
    this.rows.set(element, row);
    if (row.is_open && !this.filter.q) this.show(element, row.text, "");
    return element;
  }

  // Opens an event, with a phrase marked in it.
  async open(element, phrase = this.filter.q) {
    const row = this.rows.get(element);
    if (element.dataset.phrase === phrase) element.open = true;
    else this.show(element, row.text ?? (await this.source.text(row.id, { q: phrase })), phrase);
  }

  show(element, stretches, phrase) {
    const { id, size } = this.rows.get(element);
    const text = make("div", { className: "text arrows" });
    stretches.forEach((stretch, index) => {
      if (index) text.append(this.gap(id, stretches[index - 1].end, stretch.start, phrase));
      text.append(textOf(stretch, phrasePattern(phrase)));
    });
    if (!size) text.append(make("span", { className: "note" }, "The log has no text for this event."));
    if (text.querySelector("a") || !this.rows.get(element).is_open) text.tabIndex = 0;
    element.replaceChildren(element.firstChild, text);
    Object.assign(element, { open: true }).dataset.phrase = phrase;
  }

  gap(id, start, end, phrase) {
    const amount = counted(end - start, "character");
    if (!this.source.isServed) {
      const advice = `unabridged view ${id.split("-")[0]} --serve`;
      return make("span", { className: "gap" }, `This file leaves out ${amount} here. To read them: ${advice}`);
    }
    const button = make("button", { className: "gap" }, `Read on (${amount} until the next part shown)`);
    button.addEventListener("click", async () => {
      const [stretch] = await this.source.text(id, { start, end });
      const rest = stretch.end < end ? [this.gap(id, stretch.end, end, phrase)] : [];
      const box = button.parentElement;
      if (!box) return; // It was pressed twice.
      const top = box.scrollTop;
      box.focus({ preventScroll: true });
      button.replaceWith(textOf(stretch, phrasePattern(phrase)), ...rest);
      box.scrollTop = top;
    });
    return button;
  }

  async onClick(click) {
    const element = click.target.closest("summary")?.parentElement;
    if (!element || element.open || click.target.closest("a")) return;
    click.preventDefault();
    this.lastOpened = element.id;
    await this.open(element);
    revealMark(element);
  }
}

function revealMark(element) {
  const mark = element.querySelector(".text mark");
  if (!mark) return;
  const box = mark.closest(".text");
  box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  mark.scrollIntoView({ block: "nearest" });
}
