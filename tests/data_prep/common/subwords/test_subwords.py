"""Subwords, their indices, and the characters that they can encode."""

import io
import pickle

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, UNK, Subwords

LINES = ["the quick cat sat on a mat.", "a con-man is quite nice!"] * 5


def model(**options):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES),
        model_writer=written,
        model_type="bpe",
        vocab_size=60,
        hard_vocab_limit=False,
        minloglevel=2,
        **options,
    )
    return written.getvalue()


@pytest.fixture(scope="module")
def joint():
    """As in Marian, the dictionary has the other language's letters too, and lacks some of the pieces."""
    own = Subwords(model())
    return Subwords(own.model, ["ç", "ã", "ção", "ne-", *(x for x in own.symbols[4:] if "-" not in x)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bos_id": -1, "eos_id": -1},
        {"unk_id": 30, "pad_id": 40, "pad_piece": "[late]"},
        {"control_symbols": [f"<c{n}>" for n in range(20)]},
        {"user_defined_symbols": ["<pad>", "<tag>"]},
    ],
)
def test_symbols_are_the_ordinary_pieces_wherever_the_special_ones_stand(options):
    subwords = Subwords(model(**options))
    processor = sentencepiece.SentencePieceProcessor(model_proto=subwords.model)
    ids = [i for i in range(len(processor)) if not (processor.is_control(i) or processor.is_unknown(i))]
    expected = [*SPECIALS, *(x for x in processor.id_to_piece(ids) if x not in SPECIALS)]
    assert [subwords.symbol(i) for i in range(subwords.size)] == subwords.symbols == expected
    assert [expected[i] for i in subwords.encode(LINES)[1]] == processor.encode(LINES[1], out_type=str)


def test_translating_lists_no_symbols():
    subwords = Subwords(model())
    assert subwords.decode(subwords.encode(LINES)[0]) == LINES[0]
    assert set("cät…！\ud800") - subwords.characters == {"ä", "\ud800"}
    assert "symbols" not in vars(subwords)
    assert pickle.loads(pickle.dumps(subwords)).characters == subwords.characters


def test_a_joint_dictionary_lends_no_characters(joint):
    assert UNK in joint.encode(["conceição"])[0]
    assert set("con-ceição") - joint.characters == set("çã-")


@given(st.data())
def test_text_of_known_characters_has_no_unknown_symbol(joint, data):
    assert UNK not in joint.encode([data.draw(st.text(sorted(joint.characters)))])[0]


def test_a_letter_may_be_known_only_inside_longer_pieces():
    own = Subwords(model())
    counted = Subwords(own.model, sorted({own.symbols[i] for ids in own.encode(LINES) for i in ids}))
    assert "q" not in counted.symbols
    assert counted.characters.issuperset("quick")


@pytest.mark.parametrize("content", ["[1]", "5", "["])
def test_a_damaged_dictionary_is_refused(tmp_path, content):
    (tmp_path / "a.model").write_bytes(model())
    (tmp_path / "a.dictionary.json").write_text(content)
    with pytest.raises(InputError, match="not a list of subwords"):
        Subwords.load(tmp_path / "a.model")
