"use strict";
// The filter, and opening what a link leads to. Log text is only ever handled as text.

const words = document.getElementById("words");
const kind = document.getElementById("kind");
const shown = document.getElementById("shown");
const everything = shown.value;
const chapterLinks = document.querySelectorAll(".reader nav a");
const chapters = Array.from(document.querySelectorAll(".chapter"), (element) => ({
  element,
  events: Array.from(element.querySelectorAll(".event"), readEvent),
}));

function readEvent(element) {
  const start = element.querySelector(".start");
  const text = element.querySelector(".text").textContent;
  const label = `${element.id.replace("-", "#")} ${element.querySelector("b").textContent}`;
  return { element, start, text, label, opening: start.textContent, wasOpen: element.open, marked: false };
}

function filter() {
  const patterns = (words.value.match(/\S+/g) ?? []).map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
  let count = 0;
  chapters.forEach((chapter, at) => {
    const before = count;
    for (const event of chapter.events) {
      const wanted =
        event.element.classList.contains(kind.value) &&
        patterns.every((pattern) => pattern.test(event.label) || pattern.test(event.text));
      event.element.hidden = !wanted;
      if (wanted) {
        count += 1;
        showMatch(event, patterns);
      }
    }
    chapter.element.hidden = chapterLinks[at].hidden = count === before;
  });
  shown.value = patterns.length || kind.value !== "event" ? `${count.toLocaleString("en")} of ${everything}` : everything;
  document.getElementById("nothing").hidden = count > 0;
}

// While there are words to find, an event is one line: the place where it holds them.
function showMatch(event, patterns) {
  const match = patterns.map((pattern) => pattern.exec(event.text)).find(Boolean);
  if (match) {
    const mark = document.createElement("mark");
    const [from, end] = [Math.max(0, match.index - 30), match.index + match[0].length];
    mark.textContent = match[0];
    event.start.replaceChildren((from ? "…" : "") + event.text.slice(from, match.index), mark, event.text.slice(end, end + 110));
    event.element.open = false;
  } else if (event.marked) {
    event.start.textContent = event.opening;
    event.element.open = event.wasOpen;
  }
  event.marked = Boolean(match);
}

function land(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.hidden) {
    [words.value, kind.value] = ["", "event"];
    filter();
  }
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
}

for (const control of [words, kind]) {
  control.addEventListener("input", () => {
    filter();
    document.getElementById("events").scrollIntoView();
  });
}
// A click on the link that is already in the address changes no hash.
addEventListener("click", (click) => land(click.target.closest("a")?.getAttribute("href").slice(1)));
addEventListener("hashchange", () => land(location.hash.slice(1)));
addEventListener("keydown", (key) => {
  if (key.key === "/" && key.target !== words) {
    key.preventDefault();
    words.focus();
  }
});
land(location.hash.slice(1));
