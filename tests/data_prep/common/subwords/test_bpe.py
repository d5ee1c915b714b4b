"""BPE gives what subword-nmt gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stock_data import learn_codes, subword_nmt

from data_prep.common.errors import InputError
from data_prep.common.subwords.bpe import Codes, join_words

WORDS = st.lists(st.text("abcä-", min_size=1, max_size=9), min_size=1, max_size=8)
TEXT = ["aaa abab cab-cab äbc abc aaaa bca ccab baa abcabc a-a cä"] * 2


@pytest.fixture(scope="module", params=["0.1", "0.2", "fastBPE"])
def both(request, tmp_path_factory):
    """Our codes, and the text of the same ones for subword-nmt."""
    own = text = learn_codes(TEXT, 20)
    merges = text.splitlines()[1:]
    if request.param == "0.1":
        own = text = "\n".join(["a </w>", "b </w>", *merges])
    elif request.param == "fastBPE":
        own = "\ufeff" + "".join(f"{merge} 7\r\n" for merge in merges)
    (path := tmp_path_factory.mktemp("bpe") / "codes").write_bytes(own.encode())
    return Codes.read(path), text


@given(WORDS)
def test_words_are_split_as_by_subword_nmt_and_join_again(both, words):
    codes, text = both
    symbols = [symbol for word in words for symbol in codes.split(word)]
    assert symbols == subword_nmt(text).segment_tokens(words)
    assert join_words(symbols) == words
    assert all(map(codes.can_make, symbols)) and not codes.can_make("cccc")


@given(WORDS, st.randoms(use_true_random=False))
def test_unknown_subwords_are_split_as_by_its_vocabulary_filter(both, words, rng):
    codes, text = both
    known = {"a", *(x for x in subword_nmt(text).segment_tokens(TEXT[0].split()) if rng.random() < 0.5)}
    found = [symbol for word in words for symbol in codes.split(word, known)]
    assert join_words(found) == words
    if codes.version == "0.2":  # in 0.1, subword-nmt makes empty symbols
        assert found == subword_nmt(text, vocab=known).segment_tokens(words)


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("#version: 0.3\na b", "version 0.3"), ("a b\n\nsome other text", "line 3")],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "codes").write_text(content)
    with pytest.raises(InputError, match=message):
        Codes.read(tmp_path / "codes")
