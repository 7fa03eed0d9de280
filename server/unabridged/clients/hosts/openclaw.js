// OpenClaw cuts a summary at 16,000 characters, and what it adds to one may take half of those.
const most_characters = 8000;

// OpenClaw wraps the words after /compact in its own prompt for a summariser, and has a text for when there are none.
function requirement(instructions = "") {
  const words = /Additional context from \/compact[^\n]*\n<[\w-]+>\n(.*)\n<\/[\w-]+>$/s.exec(instructions)?.[1] ?? "";
  return words.startsWith("Write the summary body in") ? "" : words.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
}

const about = (ctx) => ({ session_id: ctx.sessionId, cwd: ctx.workspaceDir });

// OpenClaw may load a plugin more than once in a process.
const { compacting, reminders } = (globalThis[Symbol.for("unabridged")] ??= { compacting: new Set(), reminders: new Map() });

export default {
  id: "unabridged",
  name: "unabridged",
  register(api) {
    for (const tool of LOOK_UPS) api.registerTool((ctx) => lookUpTool(tool, ctx), { name: `unabridged_${tool.name}` });
    api.registerCompactionProvider({
      id: "unabridged",
      label: "A card of exact quotes",
      async summarize({ messages, customInstructions, signal }) {
        // It names no session. The hook finds the one that holds the newest of these messages.
        const newest = messages.findLast((each) => each.role === "assistant") ?? messages.at(-1);
        const event = { newest: newest?.timestamp, likely: [...compacting], instructions: requirement(customInstructions) };
        const session_id = event.likely.at(-1);
        const { text, error } = await ask("compact", { ...event, session_id, most_characters }, signal);
        if (text) return text;
        await ask("summarising", { session_id }, signal);
        throw new Error(error ?? "unabridged gave no answer"); // OpenClaw then writes its own summary.
      },
    });
    api.on("before_compaction", async (_, ctx) => {
      if (!ctx.sessionId) return;
      compacting.add(ctx.sessionId);
      if (!replaces()) await ask("summarising", about(ctx));
    });
    api.on("after_compaction", (_, ctx) => {
      if (compacting.delete(ctx.sessionId)) reminders.set(ctx.sessionId, ask("summarised", about(ctx)));
    });
    api.on("before_prompt_build", async (_, ctx) => {
      const reminder = reminders.get(ctx.sessionId);
      reminders.delete(ctx.sessionId);
      return { prependContext: (await reminder)?.text };
    });
  },
};
