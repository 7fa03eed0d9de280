// The reader's place on the page. It is held by an element, since what stands above that may come and go.

// The first landmark that is in view, and how far down the window it stands.
function currentPlace() {
  const below = document.querySelector(".toolbar").offsetHeight;
  const landmarks = [...document.querySelectorAll("#context, .compaction, .event, .project"), byId("events")];
  const element = scrollY && landmarks.find((each) => each?.getBoundingClientRect().bottom > below);
  return element ? { id: element.id, top: element.getBoundingClientRect().top } : { y: scrollY };
}

function goToPlace({ id, top, y }) {
  if (byId(id)) scrollBy(0, byId(id).getBoundingClientRect().top - top);
  else if (y !== undefined) scrollTo(0, y);
}

function keepingPlace(change) {
  const place = currentPlace();
  change();
  goToPlace(place);
}

const SCROLLERS = ".scroll, .event > .text";
const FOCUSABLE = "a, summary, button, [tabindex]";

// An element as the id of one that holds it and its number there, which outlast drawing it again.
function pathTo(element, selector) {
  const holder = element.closest("[id]");
  return holder && [holder.id, [...holder.querySelectorAll(selector)].indexOf(element)];
}

function elementAt([id, index], selector) {
  return index < 0 ? byId(id) : byId(id)?.querySelectorAll(selector)[index];
}

// All that Back brings back, besides what the address says.
function captureView() {
  const scrolled = [...document.querySelectorAll(SCROLLERS)].filter((each) => each.closest("details").open && each.scrollTop);
  return {
    place: currentPlace(),
    open: [...document.querySelectorAll("details[open]")].map((each) => each.id),
    scrolled: scrolled.map((each) => [pathTo(each, SCROLLERS), each.scrollTop]),
    focus: pathTo(document.activeElement, FOCUSABLE),
  };
}

// `open` opens one element, and may first fetch what it holds, which may have more to open.
async function restoreView(view, open, isCurrent) {
  const wanted = new Set(view.open);
  document.querySelectorAll("details[open]").forEach((each) => (each.open = wanted.has(each.id)));
  await Promise.all(view.open.map(byId).filter(Boolean).map(open));
  if (!isCurrent()) return;
  view.open.map(byId).filter(Boolean).forEach((each) => (each.open = true));
  view.scrolled.forEach(([path, top]) => elementAt(path, SCROLLERS)?.scrollTo(0, top));
  if (view.focus) elementAt(view.focus, FOCUSABLE)?.focus({ preventScroll: true });
  goToPlace(view.place);
}

// The address holds what is shown, and its entry in the browser's history holds the view of that.
class Navigation {
  // `show` draws the page for an address, and stops once `isCurrent()` is false.
  constructor(main, show, capture) {
    Object.assign(this, { main, show, capture, turn: 0 });
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.load(history.state));
    addEventListener("beforeunload", () => {
      this.remember();
      this.isLeaving = true; // Replacing the entry now would cancel the way to the next page.
    });
    addEventListener("pageshow", () => (this.isLeaving = false));
    addEventListener("scroll", () => this.rememberSoon(), { capture: true, passive: true });
    addEventListener("click", (click) => this.onClick(click));
  }

  get address() {
    const hash = location.hash.slice(1);
    return Object.fromEntries(new URLSearchParams(hash && !hash.includes("=") ? { at: hash } : hash));
  }

  go(address, { replace = false, ...hints } = {}) {
    this.isLeaving = false;
    this.remember();
    const query = new URLSearchParams(Object.entries(address).filter(([, value]) => value));
    history[replace ? "replaceState" : "pushState"](null, "", `#${query}`);
    return this.load(null, hints);
  }

  async load(view, hints = {}) {
    if (this.address.token) return location.reload();
    const turn = ++this.turn;
    const isCurrent = () => turn === this.turn;
    this.main.ariaBusy = "true";
    try {
      await this.show(this.address, view, isCurrent, hints);
      if (isCurrent()) report(null);
    } catch (error) {
      if (isCurrent()) report(error);
    }
    if (isCurrent()) this.main.ariaBusy = "false";
    this.rememberSoon();
  }

  // While a page is being drawn, what is on the screen still belongs to the entry that was left.
  remember() {
    if (this.main.ariaBusy === "false" && !this.isLeaving) history.replaceState(this.capture(), "");
  }

  rememberSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.remember(), 300); // Browsers limit how often an entry may be replaced.
  }

  // With a modifier the browser opens a new tab, and this one stays as it is.
  onClick(click) {
    const href = click.target.closest("a")?.getAttribute("href");
    if (!href?.startsWith("#") || click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
    click.preventDefault();
    const { q, show } = this.address;
    this.go({ q, show, ...Object.fromEntries(new URLSearchParams(href.slice(1))) });
  }
}
