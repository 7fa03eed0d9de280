import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const IMAGE_CHARACTERS = 5000; // Text of about the same cost to a model.

const replaces = () => existsSync(SWITCH);

// Claude refuses a thinking block once what stood before it has changed. Other models need theirs back.
const bindsThinking = (provider, model) => /claude|anthropic/i.test(`${provider} ${model}`);

// The hook's reply to an event. It has no `text` where there is nothing to say, or after any failure.
function ask(hook_event_name, event, signal) {
  return new Promise((resolve) => {
    const options = { signal, timeout: 60_000, maxBuffer: Infinity, windowsHide: true };
    const hook = execFile(HOOK[0], HOOK.slice(1), options, (_, stdout) => resolve(stdout));
    hook.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name, ...event }));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}
