const ROLES = { assistant: "assistant", toolResult: "tool", compactionSummary: "summary" };

function about(ctx) {
  const log = ctx.sessionManager;
  return { session_id: log.getSessionId(), transcript_path: log.getSessionFile(), cwd: ctx.cwd };
}

function size({ content, output, summary }) {
  const blocks = Array.isArray(content) ? content : [content ?? output ?? summary ?? ""];
  return blocks.reduce((sum, each) => sum + (each.type === "image" ? IMAGE_CHARACTERS : JSON.stringify(each).length), 0);
}

// pi does not send a failed reply again, so what came before one is still new to the model.
const isSent = ({ role, stopReason, excludeFromContext }) =>
  role !== "system" && !excludeFromContext && stopReason !== "error" && stopReason !== "aborted";

async function card(pi, { preparation, customInstructions, signal }, ctx) {
  const log = ctx.sessionManager;
  // A move in /tree reaches the log only with the next entry.
  if (log.getLeafId() !== log.getEntries().at(-1).id) pi.appendEntry("unabridged");
  const { entries } = log.buildSessionProjection();
  const messages = entries.flatMap((entry, at) =>
    entry.messages.filter(isSent).map((message) => ({ role: ROLES[message.role] ?? "user", size: size(message), at })),
  );
  const sizes = { tokens: preparation.tokensBefore, window: ctx.model?.contextWindow };
  const reply = await ask("compact", { ...about(ctx), ...sizes, instructions: customInstructions, messages }, signal);
  if (!reply.text) return undefined;
  // All that pi itself would keep stays too.
  const its = entries.findIndex((entry) => entry.sourceEntry.id === preparation.firstKeptEntryId);
  const ours = messages[messages.length - reply.keep]?.at ?? its;
  const firstKeptEntryId = entries[Math.min(its, ours)].sourceEntry.id;
  return { summary: reply.text, firstKeptEntryId, tokensBefore: preparation.tokensBefore };
}

function withoutStaleThinking(messages) {
  const compacted = messages.find((message) => message.role === "compactionSummary");
  if (!compacted?.summary.startsWith("# unabridged ")) return messages;
  return messages.map((message) =>
    message.role === "assistant" && message.timestamp <= compacted.timestamp && bindsThinking(message.provider, message.model)
      ? { ...message, content: message.content.filter((block) => block.type !== "thinking") }
      : message,
  );
}

export default function (pi) {
  async function tell(event, ctx) {
    const { text } = await ask(event, about(ctx));
    if (text) pi.sendMessage({ customType: "unabridged", content: text, display: false }, { triggerTurn: false });
  }

  pi.on("session_before_compact", async (event, ctx) => {
    const compaction = replaces() && (await card(pi, event, ctx));
    if (compaction) return { compaction };
    await ask("summarising", about(ctx), event.signal);
  });
  pi.on("session_compact", (event, ctx) => (event.fromExtension ? undefined : tell("summarised", ctx)));
  pi.on("context", ({ messages }) => ({ messages: withoutStaleThinking(messages) }));
  pi.on("session_start", (event, ctx) => (event.reason === "new" ? tell("cleared", ctx) : undefined));
  pi.on("session_shutdown", async (event, ctx) => {
    if (!existsSync(ctx.sessionManager.getSessionFile() ?? "")) return;
    await ask(event.reason === "new" ? "clearing" : "ended", about(ctx));
  });
}
