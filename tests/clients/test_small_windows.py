"""A hand-over for a host with little room."""

import pytest

from unabridged.clients.hand_over import hand_over
from unabridged.clients.host import HookCall, HostConversation
from unabridged.clients.kept import HostMessage, count_kept
from unabridged.errors import BadInputError


def test_a_small_window_keeps_fewer_turns_but_all_that_is_unseen():
    prompt, reply = HostMessage("user", 10), HostMessage("assistant", 10)
    messages = [prompt, reply, prompt, HostMessage("assistant", 5000), prompt, reply, HostMessage("tool", 5000)]
    assert (count_kept(messages, 200_000), count_kept(messages, 8000)) == (5, 2)


def test_a_card_is_no_longer_than_the_host_takes():
    records = [{"role": "user", "content": f"Always keep dial {number} locked 🔒."} for number in range(300)]
    result, _ = hand_over(HostConversation(None, records=records), HookCall({"most_characters": 3000}))
    assert 2000 < len(result.text.encode("utf-16-le")) // 2 <= 3000
    with pytest.raises(BadInputError):
        hand_over(HostConversation(None, records=records), HookCall({"most_characters": 10}))
