// Building elements. Log text only ever becomes text nodes here.

const byId = (id) => document.getElementById(id);
const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// The one way in for markup, which is only ever what our templates wrote. Not every browser has Trusted Types.
const markup = { createHTML: (html) => html };
const markupPolicy = globalThis.trustedTypes?.createPolicy("markup", markup) ?? markup;

function fill(element, html) {
  element.innerHTML = markupPolicy.createHTML(html);
}

// A phrase as `search` matches it: whatever its case, its spacing, and whether its accents are composed.
function phrasePattern(phrase) {
  if (!phrase) return null;
  const spelled = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/(?<=\S)\s+(?=\S)/g, "\\s+");
  const forms = new Set([phrase, phrase.normalize("NFC"), phrase.normalize("NFD")]);
  return new RegExp([...forms].map(spelled).join("|"), "giu");
}

const MOST_MARKS = 500; // In one piece of text.

function marked(text, pattern) {
  const nodes = document.createDocumentFragment();
  let [done, marks] = [0, 0];
  for (const match of pattern ? text.matchAll(pattern) : []) {
    nodes.append(text.slice(done, match.index), make("mark", {}, match[0]));
    done = match.index + match[0].length;
    if (++marks === MOST_MARKS) break;
  }
  nodes.append(text.slice(done));
  return nodes;
}

const plainText = (runs) => runs.flatMap(([, pieces]) => pieces.map(([text]) => text)).join("");

// A stretch of an event's text, with its links. A match that runs across a link is worth more than the link.
function textOf({ runs }, pattern) {
  const element = make("span");
  for (const [style, pieces] of runs) {
    const run = element.appendChild(make("span", { className: style }));
    for (const [text, target] of pieces) {
      const words = marked(text, pattern);
      run.append(target ? make("a", { className: "ref", href: `#at=${target}`, tabIndex: -1 }, words) : words);
    }
  }
  return pattern && !element.querySelector("mark") && plainText(runs).search(pattern) >= 0
    ? make("span", {}, marked(plainText(runs), pattern))
    : element;
}

function report(error) {
  byId("problem").textContent = error?.message ?? "";
  byId("problem").hidden = !error;
}
