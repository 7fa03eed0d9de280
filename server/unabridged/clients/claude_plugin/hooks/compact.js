// `unabridged install` writes command.js: the absolute command of `unabridged hook claude-code`.
import { HOOK } from "./command.js";

/** The hook archives the log and chooses the turns to keep. The running server writes the card. */
async function replaceHistory($, event) {
  const input = { ...event, hook_event_name: "session.compact", session_id: await $.session.id() };
  const plan = JSON.parse((await $.process.run(HOOK, { stdin: JSON.stringify(input) })).stdout);
  const reply = await $.mcp.call("unabridged", "compact", plan.arguments);
  const card = JSON.parse(reply.content[0].text).text;
  return { messages: [{ role: "user", text: card, toolUses: [] }, ...event.messages.slice(plan.keep_from)] };
}

export function register(on) {
  on("session.compact", async ($, event, next) => {
    // A card is quick to write, so one made ahead of time would only be out of date.
    if (event.trigger === "precompute") return { skip: "unabridged compacts on demand" };
    try {
      return await replaceHistory($, event);
    } catch {
      return next(event); // The built-in summary.
    }
  });
}
