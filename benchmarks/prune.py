"""Names that the next calls used: how many a prune loses, against keeping only the newest results.

    python benchmarks/prune.py FOLDER...

The rival keeps every message and call, and has at least as many tokens as the prune came to.
"""

import json
import sys
from statistics import mean

import anyio

from sessions import cuts, names_in, sessions_in, used_next
from unabridged.compaction.messages.conversation import json_tokens
from unabridged.compaction.messages.from_events import as_messages
from unabridged.events import Act, Event

SHARES = (0.7, 0.5, 0.35)  # Of the input's tokens, as budgets.


def with_arguments(events: list[Event]) -> list[dict]:
    """Chat messages whose calls still say which file or command they are about."""
    messages = []
    for event, message in as_messages(events):
        for call in message.get("tool_calls", ()):
            first, _, rest = event.text.partition("\n")
            if event.detail.act is Act.RUN:
                call["function"]["arguments"] = json.dumps({"command": event.detail.command}, ensure_ascii=False)
            elif event.detail.paths == (first,):
                call["function"]["arguments"] = json.dumps({"path": first, "text": rest}, ensure_ascii=False)
        messages.append(message)
    return messages


def newest_results(messages: list[dict], tokens: int) -> list[dict]:
    kept = [message | {"content": ""} if message["role"] == "tool" else message for message in messages]
    room = tokens - sum(map(json_tokens, kept))
    for at in reversed(range(len(messages))):
        if room > 0:
            room -= json_tokens(messages[at]) - json_tokens(kept[at])
            kept[at] = messages[at]
    return kept


def names_held(messages: list[dict]) -> set[str]:
    texts = [message["content"] or "" for message in messages]
    calls = [json.loads(call["function"]["arguments"]) for each in messages for call in each.get("tool_calls", ())]
    return names_in("\n".join([*texts, *(value for call in calls for value in call.values())]))


async def main(folders: list[str]) -> None:
    rows: dict[float, list[tuple[int, int, int, float]]] = {share: [] for share in SHARES}
    tried = 0
    async for library, _, events in sessions_in(folders):
        for cut in cuts(events, (0.3, 0.6, 0.9)):
            messages, needed, session = with_arguments(events[:cut]), used_next(events, cut), None
            needed &= names_held(messages)
            size, tried = sum(map(json_tokens, messages)), tried + 1
            for share in SHARES:
                reply = await library.compact(session, messages, "prune", int(share * size), preview=True)
                session = reply.session
                if reply.mode == "prune":
                    rival = newest_results(messages, reply.tokens_after)
                    lost = [len(needed - names_held(each)) for each in (reply.messages, rival)]
                    rows[share].append((len(needed), *lost, sum(map(json_tokens, rival)) / reply.tokens_after))
    print("| budget | cuts pruned | names used next | prune lost | newest results lost | ratio | rival's size |")
    print("|---" * 7 + "|")
    for share, each in rows.items():
        needed, ours, theirs = (sum(row[column] for row in each) for column in range(3))
        figures = f"{needed} | {ours} | {theirs} | {ours / max(1, theirs):.2f} | {mean(row[3] for row in each):.2f}"
        print(f"| {share:.0%} | {len(each)} of {tried} | {figures} |")


if __name__ == "__main__":
    anyio.run(main, sys.argv[1:])
