import base64
import hashlib
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from unabridged.errors import UnabridgedError
from unabridged.text import tokens
from unabridged.text.tokens import clip_tokens, count_each, count_tokens, count_total


def test_vocabulary_and_pattern_are_the_ones_openai_publishes(monkeypatch):
    ranked = enumerate(msgspec.msgpack.decode(tokens.zstd.decompress(tokens.VOCABULARY.read_bytes())))
    original = b"".join(b"%b %d\n" % (base64.b64encode(token), rank) for rank, token in ranked)
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda url, expected_hash: expected_hash)
    published = openai_public.o200k_base()
    assert hashlib.sha256(original).hexdigest() == published["mergeable_ranks"]
    assert published["pat_str"] == tokens._PIECES


@pytest.mark.parametrize(
    "unit", ["def f(x):\n    return x  # 12345\n\n", "先运行测试，再提交。", "QUJDRA9x7+/", '{"a":1,"b":[]},']
)
def test_slicing_a_long_text_leaves_its_count_exact(unit):
    text = unit * (60_000 // len(unit))
    assert count_tokens(text) == len(tokens._encoding().encode_ordinary(text))


def test_texts_that_break_tiktoken_are_counted():
    assert min(count_each([" " * 1_000_000, "<|endoftext|>", "\udcb2"])) > 0


def test_each_text_gets_its_own_count():
    assert count_each(["hello world", "", "hello world"]) == [2, 0, 2]


@given(st.text(), st.integers(0, 20))
def test_a_clip_is_a_start_of_the_text_within_the_limit(text, limit):
    clipped = clip_tokens(text, limit)
    assert text.startswith(clipped)
    assert count_tokens(clipped) <= limit
    assert (clipped == text) == (count_tokens(text) <= limit)


def test_a_clip_uses_its_whole_allowance():
    assert clip_tokens("one two three four", 3) == "one two three"


def test_a_total_is_the_sum_of_its_texts():
    texts = ["word ", " next", "", "配置" * 9000, " " * 40_000, "line\n" * 500_000]
    assert count_total(texts) == sum(map(count_tokens, texts))


def test_a_damaged_vocabulary_is_refused(monkeypatch, tmp_path):
    (tmp_path / "vocabulary").write_bytes(b"damaged")
    monkeypatch.setattr(tokens, "VOCABULARY", tmp_path / "vocabulary")
    with pytest.raises(UnabridgedError, match="Install unabridged again"):
        tokens._load.__wrapped__()


def test_importing_the_module_loads_no_vocabulary():
    code = "import sys, unabridged.text.tokens; sys.exit('tiktoken' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
