"""What a thread's last list came to, which is enough to answer most calls without the archive."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from unabridged.compaction.messages.conversation import json_tokens
from unabridged.compactor.pieces import CompactedMessage
from unabridged.logs.message_shapes import check_messages
from unabridged.logs.values import Json
from unabridged.tools.compact.reply import CompactReply


def pieces_of(reply: CompactReply, sent: Sequence[Json]) -> list[CompactedMessage] | None:
    """None where the list is untouched."""
    if reply.messages == sent:
        return None
    return [
        CompactedMessage(origin, "" if origin is not None and message == sent[origin] else json.dumps(message))
        for origin, message in zip(reply.origins or (), reply.messages or (), strict=True)
    ]


def measure(encoded: Sequence[bytes], known: Mapping[int, int]) -> dict[int, int]:
    """Each message's tokens, by the hash of its JSON. A new message that cannot be read is refused."""
    new = {at: json.loads(each) for at, each in enumerate(encoded) if hash(each) not in known}
    check_messages(new)
    return {hash(each): known.get(hash(each)) or json_tokens(new[at]) for at, each in enumerate(encoded)}


class LastFit(NamedTuple):
    session: str
    sizes: dict[int, int]  # From `measure`.
    replaced: list[int]  # The hashes of the list's first messages,
    prefix: list[CompactedMessage]  # what stands for them,
    prefix_tokens: int  # and its size.

    @classmethod
    def of(
        cls, reply: CompactReply, pieces: list[CompactedMessage] | None, encoded: Sequence[bytes], sizes: dict[int, int]
    ) -> Self:
        prefix, cut = list(pieces or ()), len(encoded) if pieces else 0
        while prefix and prefix[-1] == CompactedMessage(cut - 1):
            cut, _ = cut - 1, prefix.pop()
        rest = sum(sizes[hash(each)] for each in encoded[cut:])
        return cls(reply.session, sizes, list(map(hash, encoded[:cut])), prefix, reply.tokens_after - rest)

    def tokens(self, encoded: Sequence[bytes]) -> int:
        return sum(self.sizes[hash(each)] for each in encoded)

    def with_prefix(self, encoded: Sequence[bytes], trigger: int) -> list[CompactedMessage] | None:
        """The list with the same prefix as last time, unless that does not suit it or leaves it over the trigger."""
        cut = len(self.replaced)
        if not 0 < cut < len(encoded) or list(map(hash, encoded[:cut])) != self.replaced:
            return None
        if self.prefix_tokens + self.tokens(encoded[cut:]) > trigger:
            return None
        return [*self.prefix, *map(CompactedMessage, range(cut, len(encoded)))]
