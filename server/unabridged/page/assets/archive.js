// The archive's page: the sessions by project, or the hits of a search. Its address has `q`, `session` and `offset`.

const TYPING_PAUSE = 200; // Milliseconds. A search of the whole archive is too much work for every key.

async function startArchive() {
  const [words, listing] = [byId("words"), byId("listing")];

  async function show({ q = "", session = "", offset = 0 }, view, isCurrent, { byControls }) {
    if (!byControls) words.value = q;
    const html = await (q.trim() ? ask("/search", { q, session, offset }) : ask("/projects"));
    if (!isCurrent()) return;
    fill(listing, html);
    byId("archive").hidden = false;
    for (const snippet of listing.querySelectorAll(".snippet")) snippet.replaceChildren(marked(snippet.textContent, phrasePattern(q)));
    if (view) await restoreView(view, (element) => (element.open = true), isCurrent);
    else scrollTo(0, 0);
    if (Number(offset) && !view) listing.querySelector(".hit")?.focus();
  }

  const navigation = new Navigation(byId("archive"), show, captureView);
  let timer;
  words.addEventListener("input", () => {
    clearTimeout(timer);
    const { q, session } = navigation.address;
    const address = { q: words.value, session: words.value && session };
    timer = setTimeout(() => navigation.go(address, { replace: Boolean(q && words.value), byControls: true }), TYPING_PAUSE);
  });
  await navigation.load(history.state);
}
