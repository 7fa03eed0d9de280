// Where a session comes from: the server, or the data in this file. Both answer the same questions.

async function ask(path, parameters = {}, token = localStorage.getItem("token")) {
  const query = new URLSearchParams(parameters);
  const response = await fetch(`/api${path}?${query}`, { headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The server does not answer. Run `unabridged view` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// The token leaves the address at once. It is kept for this origin alone, so that a link can open a new tab.
async function takeToken() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!secret) return;
  history.replaceState(null, "", location.pathname);
  localStorage.setItem("token", await ask("/token", {}, secret));
}

function serverSource() {
  const get = (name, parameters) => ask(`${location.pathname}/${name}`, parameters);
  return {
    isServed: true,
    opening: () => get("opening"),
    overview: () => get("overview"),
    part: (key) => get("part", { key }),
    matches: (q, kind) => get("matches", { q, kind }),
    rows: (ids, q) => get("rows", { ids: ids.join(" "), q }),
    text: (id, parameters) => get("text", { id, ...parameters }),
  };
}

function fileSource() {
  const [BEFORE_MATCH, OPENING] = [24, 160];
  const data = JSON.parse(byId("data").textContent);
  const rows = new Map(data.rows.map((row) => [row.id, row]));
  const textsOf = (row) => (row.texts ??= row.text.map(({ runs }) => plainText(runs)));

  function openingAtMatch(row, pattern) {
    const text = textsOf(row).find((each) => each.search(pattern) >= 0);
    const start = Math.max(0, text.search(pattern) - BEFORE_MATCH);
    return { ...row, opening: (start ? "…" : "") + text.slice(start, start + OPENING).replace(/\s+/g, " ") };
  }

  return {
    isServed: false,
    shortened: data.rows.filter((row) => row.text.length > 1).length,
    opening: () => ({ handle: data.handle, header: data.header, ids: [...rows.keys()] }),
    overview: () => data.overview,
    part: (key) => data.parts[key] ?? '<p class="note waiting">This file leaves out the details of this compaction.</p>',
    matches(q, kind) {
      const pattern = phrasePattern(q);
      const holds = (row) => !pattern || textsOf(row).some((text) => text.search(pattern) >= 0);
      return data.rows.filter((row) => (!kind || row.kind === kind) && holds(row)).map((row) => row.id);
    },
    rows(ids, q) {
      const pattern = phrasePattern(q);
      return ids.map((id) => (pattern ? openingAtMatch(rows.get(id), pattern) : rows.get(id)));
    },
  };
}
