// OpenCode lets no plugin supply a summary. So its automatic compaction is turned off, and each request is
// rewritten: the card, then the messages from `from` on. The card is kept in the session's metadata, and is used
// again until the context is full once more. Messages are known by their times, which a fork keeps.
const CHARACTERS_A_TOKEN = 4;
const MOST_OUTPUT = 32_000; // These two are OpenCode's, for how much of the window it leaves free.
const MOST_RESERVED = 20_000;
const CARD_ID = "msg_unabridged";

const created = (message) => message.info.time.created;
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
const written = (part) => (part.type === "file" ? IMAGE_CHARACTERS : JSON.stringify(part.text ?? part.state?.input ?? "").length);
const returned = ({ state }) =>
  state.time?.compacted ? 0 : (state.output ?? state.error ?? "").length + (state.attachments?.length ?? 0) * IMAGE_CHARACTERS;

// A reply holds its calls' results, which the hook takes as a message of their own.
function outline(messages) {
  return messages.flatMap(({ info, parts }) => {
    if (info.error && !parts.some((part) => part.type === "tool" || part.text)) return [];
    const [time, calls] = [info.time.created, parts.filter((part) => part.type === "tool")];
    const isSummary = info.id === CARD_ID || info.summary === true || parts.some((part) => part.type === "compaction");
    const own = { role: isSummary ? "summary" : info.role, size: total(parts.map(written)), time };
    return calls.length ? [own, { role: "tool", size: total(calls.map(returned)), time }] : [own];
  });
}

// An undo may have gone back past the card, or a summary may have come since.
const holds = (card, messages) =>
  card &&
  messages.some((each) => created(each) === card.newest) &&
  !messages.some((each) => each.info.summary === true && created(each) > card.newest);

function withCard(card, messages) {
  const { info } = messages.find((each) => each.info.role === "user");
  const opening = {
    info: { ...info, id: CARD_ID, summary: undefined, time: { created: 0 } },
    parts: [{ id: "prt_unabridged", sessionID: info.sessionID, messageID: CARD_ID, type: "text", text: card.text }],
  };
  const isStale = (each) => created(each) <= card.newest && bindsThinking(each.info.providerID, each.info.modelID);
  const kept = messages
    .filter((each) => created(each) >= card.from && each.info.summary !== true)
    .filter((each) => !each.parts.some((part) => part.type === "compaction"))
    .map((each) => (isStale(each) ? { ...each, parts: each.parts.filter((part) => part.type !== "reasoning") } : each));
  return [opening, ...kept];
}

// What the model last counted and all that came since, or an estimate where that is more.
function tokensIn(messages, since) {
  const rows = outline(messages);
  const estimate = (some) => Math.round(total(some.map((row) => row.size)) / CHARACTERS_A_TOKEN);
  const counted = ({ info: { tokens } }) => tokens.total || tokens.input + tokens.output + tokens.cache.read + tokens.cache.write;
  const last = messages.findLast((each) => each.info.tokens && created(each) > since && counted(each));
  if (!last) return estimate(rows);
  const later = rows.filter((row) => row.time > created(last) || (row.time === created(last) && row.role === "tool"));
  return Math.max(estimate(rows), counted(last) + estimate(later));
}

export const Unabridged = async ({ client, directory }) => {
  const about = (session_id) => ({ session_id, cwd: directory });
  const isReplacing = replaces();
  const [summarising, failed, reminders] = [new Map(), new Set(), new Map()];
  let settings, ownersAuto;

  function noteFailure(id, hasFailed) {
    hasFailed ? failed.add(id) : failed.delete(id);
    if (isReplacing) settings.auto = failed.size > 0 && ownersAuto;
  }

  async function room({ providerID, modelID }) {
    const { providers } = (await client.config.providers({ throwOnError: true })).data;
    const { limit } = providers.find((each) => each.id === providerID).models[modelID];
    const output = Math.min(limit.output, MOST_OUTPUT) || MOST_OUTPUT;
    const usable = limit.input ? limit.input - (settings.reserved ?? Math.min(MOST_RESERVED, output)) : limit.context - output;
    return { window: limit.context, usable: limit.context ? usable : Infinity };
  }

  const metadataOf = async (id) => (await client.session.get({ path: { id }, throwOnError: true })).data.metadata ?? {};

  async function rewritten(id, messages) {
    if (summarising.has(id)) {
      // These are only the older messages, on their way to its summariser.
      const card = summarising.get(id);
      summarising.delete(id);
      return card ? withCard(card, messages) : messages;
    }
    const metadata = await metadataOf(id);
    const old = holds(metadata.unabridged, messages) ? metadata.unabridged : undefined;
    const current = old ? withCard(old, messages) : messages;
    const newest = Math.max(...messages.map(created));
    const since = Math.max(old?.newest ?? 0, ...messages.filter((each) => each.info.summary === true).map(created));
    const { window, usable } = await room(messages.findLast((each) => each.info.role === "user").info.model);
    const tokens = tokensIn(current, since);
    const overflowed = current.some((each) => created(each) > since && each.info.error?.name === "ContextOverflowError");
    if (newest === since || (tokens < usable && !overflowed)) return current;
    const rows = outline(current);
    const { text, keep } = await ask("compact", { ...about(id), tokens, window, messages: rows });
    noteFailure(id, !text);
    if (!text) return current;
    const card = { text, newest, from: rows[rows.length - keep]?.time ?? newest + 1 };
    await client.session.update({ path: { id }, body: { metadata: { ...metadata, unabridged: card } }, throwOnError: true });
    return withCard(card, messages);
  }

  return {
    async config(config) {
      settings = config.compaction ??= {};
      ownersAuto = settings.auto !== false;
      if (isReplacing) settings.auto = false;
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      const id = messages.find((each) => each.info.role === "user")?.info.sessionID;
      if (!isReplacing || !id) return;
      try {
        messages.splice(0, messages.length, ...(await rewritten(id, messages)));
      } catch {
        noteFailure(id, true);
      }
    },
    async "experimental.session.compacting"({ sessionID }) {
      const { unabridged: card } = await metadataOf(sessionID).catch(() => ({}));
      const messages = card && (await client.session.messages({ path: { id: sessionID } })).data;
      summarising.set(sessionID, messages && holds(card, messages) && card);
      if (isReplacing && !failed.size) await ask("compact", { ...about(sessionID), by_command: true });
      await ask("summarising", about(sessionID));
    },
    async event({ event: { type, properties } }) {
      if (type !== "session.compacted") return;
      const id = properties.sessionID;
      summarising.delete(id);
      noteFailure(id, false);
      reminders.set(id, ask("summarised", about(id)));
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const reminder = reminders.get(sessionID);
      reminders.delete(sessionID);
      const text = (await reminder)?.text;
      if (!text || !parts.length) return;
      parts.push({ id: `${parts.at(-1).id}u`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
  };
};
