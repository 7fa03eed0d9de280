const FRAME_CHARACTERS = 600; // What it puts round a summary.

const textOf = (blocks) => blocks.map((block) => block.text ?? block.arguments ?? textOf(block.content ?? [])).join("");
const lastSummary = (session) => session.events.findLast((event) => event.type === "compaction/summary");

// Undefined where the request has none.
function withoutStaleThinking(request, session) {
  const summary = bindsThinking(request.provider, request.model) && lastSummary(session);
  if (!summary || !textOf(summary.data.summary).startsWith("# unabridged ")) return undefined;
  const replies = session.events.filter((event) => event.type === "assistant/message" && event.seq < summary.seq);
  const earlier = new Set(replies.map((event) => event.data.message.id));
  const isStale = (message) => earlier.has(message.id) && message.content.some((block) => block.type === "reasoning");
  if (!request.messages.some(isStale)) return undefined;
  const bare = ({ source: { replayState, ...source }, content, ...message }) => ({
    ...message,
    source,
    content: content.filter((block) => block.type !== "reasoning"),
  });
  return { ...request, messages: request.messages.map((message) => (isStale(message) ? bare(message) : message)) };
}

export const name = "unabridged";
export const inject = ["llm", "sessions", "sessionPersistence"];

export function apply(ctx) {
  async function about(session) {
    await ctx.sessions.flush(session);
    const transcript_path = ctx.sessionPersistence.locate(session.header)?.path;
    return { session_id: session.id, transcript_path, cwd: session.header.cwd };
  }

  async function card(request, session) {
    const model = await ctx.llm.resolveModelInfo(request.provider, request.model).catch(() => undefined);
    // It refuses a summary that is no shorter than what that replaces. The last message is its prompt for one.
    const characters = textOf(request.messages.slice(0, -1)).length - FRAME_CHARACTERS;
    const newest = session.events.findLast((event) => /^(tool\/result|turn\/end|assistant\/message)$/.test(event.type));
    const messages = newest?.type === "tool/result" ? [{ role: "tool" }] : [];
    const sizes = { window: model?.context?.contextWindow, most_characters: Math.max(1, characters) };
    return (await ask("compact", { ...(await about(session)), ...sizes, messages }, request.signal)).text;
  }

  const summarised = new Map(); // For each session whose own summariser has run, the summary before that.

  async function* compaction(request, session, next) {
    const text = replaces() && (await card(request, session).catch(() => ""));
    if (!text) {
      await ask("summarising", await about(session), request.signal);
      summarised.set(session.id, lastSummary(session));
      return yield* next();
    }
    yield { type: "block-start", index: 0, blockType: "text" };
    yield { type: "text-delta", index: 0, text };
    yield { type: "block-end", index: 0, block: { type: "text", text } };
    yield { type: "finish", reason: { kind: "stop" } };
  }

  ctx.on("llm/stream", (request, next) => {
    const session = request.sessionId && ctx.sessions.get(request.sessionId);
    if (!session) return next();
    const mended = withoutStaleThinking(request, session);
    if (mended) return ctx.llm.stream(mended); // A request cannot be changed, only sent anew.
    return request.purpose === "compaction" ? compaction(request, session, next) : next();
  });

  ctx.on("agent/pre-step", async ({ agent: { session } }, next) => {
    const step = await next();
    if (step.kind !== "enter" || !summarised.has(session.id) || summarised.get(session.id) === lastSummary(session)) return step;
    summarised.delete(session.id);
    const { text } = await ask("summarised", await about(session));
    const reminder = { id: crypto.randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "plugin", plugin: name } };
    return text ? { ...step, messages: [...step.messages, reminder] } : step;
  });
}
