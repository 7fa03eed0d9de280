// A session's page. Its address has the filter (`q`, `show`) and a target: `at` with a phrase to `mark`, or `chapter`.

const ROWS_ABOVE = 20; // Of a target.

class SessionPage {
  static async start(source) {
    const { handle, header, ids } = await source.opening();
    fill(byId("header"), header);
    document.title = `${byId("header").querySelector("h1").textContent} · ${handle}`;
    const page = new SessionPage(source, new EventList(source, handle, ids));
    await page.navigation.load(history.state);
    await page.overview();
  }

  constructor(source, list) {
    Object.assign(this, { source, list, parts: new Map() });
    const capture = () => ({ ...captureView(), first: list.matched[list.start], rows: list.end - list.start });
    this.navigation = new Navigation(byId("session"), (...all) => this.show(...all), capture);
    byId("session").hidden = false;
    byId("chapters").open = matchMedia("(min-width: 801px)").matches;
    byId("words").addEventListener("input", () => this.onFilter(true));
    byId("show").addEventListener("input", () => this.onFilter(false));
    byId("overview").addEventListener("toggle", ({ target }) => target.open && this.open(target), true);
    for (const name of ["earlier", "later"]) {
      byId(name).addEventListener("click", async () => (await list.extend(name === "later"))?.firstChild.focus());
    }
    const isWanted = () => byId("session").ariaBusy === "false" && document.activeElement !== byId("later");
    new IntersectionObserver(([end]) => end.isIntersecting && isWanted() && list.extend(true)).observe(byId("later"));
  }

  // Asked for only once the first events are shown, or when something cannot do without it.
  overview() {
    return (this.overviewLoaded ??= (async () => {
      const overview = await this.source.overview();
      keepingPlace(() => {
        fill(byId("overview"), overview.html);
        this.list.learn(overview);
      });
      return overview;
    })());
  }

  async open(element) {
    const key = element.dataset.part;
    if (element.matches(".event")) return this.list.open(element, this.phraseFor(element));
    element.open = true;
    if (key && !this.parts.has(key)) this.parts.set(key, this.loadPart(key, element.querySelector(".part")));
    return this.parts.get(key);
  }

  async loadPart(key, holder) {
    holder.replaceChildren(make("p", { className: "note waiting" }, "Reading the events…"));
    try {
      const html = await this.source.part(key);
      keepingPlace(() => fill(holder, html));
    } catch (error) {
      holder.firstChild.textContent = error.message;
      this.parts.delete(key);
    }
  }

  phraseFor(element) {
    const { at, mark, q } = this.navigation.address;
    return (at === element.id && mark) || q || "";
  }

  // One spell of typing is one step for Back.
  onFilter(isTyped) {
    const [old, filter] = [this.navigation.address, { q: byId("words").value, show: byId("show").value }];
    const replace = isTyped && Boolean(old.q && filter.q) && !old.at && !old.chapter;
    this.navigation.go(filter, { replace, byControls: true, stay: this.placeToKeep(old, filter) });
  }

  // When a filter is cleared: the event that was last opened or scrolled to, or else where the reader was before.
  placeToKeep(old, filter) {
    const { list } = this;
    const isEvent = (place) => list.places.has(place?.id);
    const here = currentPlace();
    if (!old.q && !old.show) this.beforeFilter = here;
    const opened = list.lastOpened && byId(list.lastOpened);
    const isWidened = (old.q && !filter.q) || (old.show && !filter.show);
    if (isWidened && opened) {
      const { top, bottom } = opened.getBoundingClientRect();
      if (bottom > 0 && top < innerHeight) return { id: opened.id, top, phrase: opened.open ? opened.dataset.phrase : null };
    }
    if (isWidened && isEvent(here) && here.id !== list.matched[0]) return here;
    return isWidened && isEvent(this.beforeFilter) ? this.beforeFilter : null;
  }

  async show(address, view, isCurrent, { byControls, stay }) {
    const { list } = this;
    const filter = { q: address.q ?? "", show: address.show ?? "" };
    if (!byControls) [byId("words").value, byId("show").value] = [filter.q, filter.show];
    const isSame = list.filter?.q === filter.q && list.filter?.show === filter.show;
    const needsOverview = view || GROUPS.includes(filter.show) || (address.at && !list.places.has(address.at));
    const overview = needsOverview ? await this.overview() : null;
    const matched = isSame ? list.matched : await list.find(filter, overview);
    if (!isCurrent()) return;
    if (list.places.has(address.at) && !matched.includes(address.at)) {
      // The filter hides what the link leads to. Back brings the filter back.
      return this.navigation.go({ at: address.at, mark: address.mark }, { replace: true });
    }
    const indexOf = (id) => list.indexFrom(matched, list.places.get(id) ?? 0);
    const targetId = [stay?.id, address.chapter, address.at].find((id) => list.places.has(id));
    const target = Math.min(indexOf(targetId), matched.length - 1);
    const start = view ? indexOf(view.first) : Math.max(0, target - ROWS_ABOVE);
    const amount = view?.rows || ROWS_AT_ONCE;
    const isDrawn = view ? start === list.start && amount <= list.end - start : !targetId || (list.start <= target && target < list.end);
    if (!isSame || !isDrawn) {
      const rows = await list.fetch(matched.slice(start, start + amount), filter.q);
      if (!isCurrent()) return;
      list.draw(filter, matched, start, rows);
    }
    document.querySelector(".target")?.classList.remove("target");
    if (list.places.has(address.at)) byId(address.at)?.classList.add("target");
    if (view) await restoreView(view, (element) => this.open(element), isCurrent);
    else if (stay) await this.stayAt(byId(matched[target]), stay);
    else if (address.chapter) this.focusOn(byId(matched[target]) ?? byId("events"));
    else if (address.at) await this.goTo(address.at, isCurrent);
    else if (byControls) byId("events").scrollIntoView();
    if (byControls && !stay) list.lastOpened = null;
  }

  async stayAt(element, { top, phrase }) {
    if (!element) return;
    if (typeof phrase === "string") await this.list.open(element, phrase);
    goToPlace({ id: element.id, top });
    revealMark(element);
  }

  async goTo(id, isCurrent) {
    const element = byId(id);
    if (!element) throw new Error(`${id.replace("-", "#")} is not among this page's events.`);
    if (element.matches("details")) await this.open(element);
    if (!isCurrent()) return;
    if (element.matches(".event")) this.list.lastOpened = id;
    this.focusOn(element);
    revealMark(element);
  }

  focusOn(element) {
    element.scrollIntoView();
    (element.matches("details") ? element.firstElementChild : element).focus({ preventScroll: true });
  }
}
