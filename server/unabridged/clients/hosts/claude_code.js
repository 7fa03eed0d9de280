async function replaceHistory($, event) {
  const [session_id, cwd, usage] = await Promise.all([$.session.id(), $.session.cwd(), $.session.usage()]);
  const tokens = event.agentId ? undefined : usage.context?.tokens; // That is the main conversation's size.
  const input = { ...event, hook_event_name: "compact", session_id, cwd, tokens };
  // A tool's `result` repeats its text, twice over.
  const stdin = JSON.stringify(input, (key, value) => (key === "result" ? undefined : value));
  const reply = JSON.parse((await $.process.run(HOOK, { stdin, timeoutMs: 60_000 })).stdout);
  if (!reply.text) throw new Error(reply.error);
  // A thinking block is bound to all that stood before it, so none may stay. It is a row with nothing
  // to show, or else hides in a row that loses it when it is built anew, without its handle.
  const kept = event.messages
    .slice(event.messages.length - reply.keep)
    .filter((row) => row.role === "user" || row.text || row.toolUses.length)
    .map(({ handle, ...row }) => (reply.rebuild.includes(handle) ? row : { ...row, handle }));
  return { messages: [{ role: "user", text: reply.text, toolUses: [] }, ...kept] };
}

export function register(on) {
  on("session.compact", async ($, event, next) => {
    // A card is quick to write, so one made ahead of time would only be out of date.
    if (event.trigger === "precompute") return { skip: "unabridged compacts on demand" };
    try {
      return await replaceHistory($, event);
    } catch {
      return next(event); // The built-in summary. Our PreCompact hook records that it ran.
    }
  });
}
