"""`prepare` on a stock data-bin, and on text that is split into subwords already."""

import shutil

import numpy as np
import pytest
import sentencepiece
from helpers import control, prepare_pairs, read, write
from stock_data import LANGS, SPLITS, binarise, learn_codes, subword_nmt, write_stock_text

from data_prep.common.binarised import TokenReader, read_dictionary
from data_prep.common.manifest import Manifest, open_annotations
from data_prep.common.subwords import UNK, Vocabulary

ATTRIBUTES = ["--attributes", "characters"]


@pytest.fixture(scope="module")
def original(toy_corpus, tmp_path_factory):
    folder = write_stock_text(toy_corpus, tmp_path_factory.mktemp("stock") / "text", lines=150)
    shutil.copy(folder / "code", binarise(folder))
    return folder


@pytest.fixture
def text(original, tmp_path):
    return shutil.copytree(original, tmp_path / "text")


def prepare_bin(folder, *flags):
    control(
        "prepare",
        "--binarised",
        folder / "bin",
        *ATTRIBUTES,
        "--workers",
        1,
        "--out",
        folder / "data",
        *flags,
    )
    return folder / "data"


def symbols_of(data, split, side):
    reader, subwords = TokenReader(data / f"{split}.en-de.{LANGS[side]}"), Vocabulary.load(data)[side]
    return [" ".join(map(subwords.symbol, reader[row])) for row in range(len(reader))]


def check_data(folder, data):
    """The tokens are the user's, raw text gives the same ones, and the annotators saw the raw text."""
    raw = [read(folder / f"raw/train.{lang}") for lang in LANGS]
    for side, subwords in enumerate(Vocabulary.load(data)):
        split = read(folder / f"train.{LANGS[side]}")
        assert symbols_of(data, "train", side) == split
        assert [" ".join(map(subwords.symbol, x)) for x in subwords.encode(raw[side])] == split
    ratios = [len(target) / len(source) for source, target in zip(*raw, strict=True)]
    np.testing.assert_allclose(open_annotations(data, "train")[:, 0], ratios, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "flags", "found"),
    [
        ({}, ["--joined-dictionary"], "BPE, --tokens moses,escapes,hyphens"),
        ({"lower_case": True, "hyphens": False}, [], "BPE, --tokens moses,escapes,lower-case"),
        ({"merges": 0}, [], "whole words, --tokens moses,escapes,hyphens"),
    ],
    ids=["wmt14", "iwslt14", "words"],
)
def test_a_data_bin_keeps_its_files(toy_corpus, tmp_path, capsys, options, flags, found):
    folder = write_stock_text(toy_corpus, tmp_path / "text", lines=150, **options)
    stock = binarise(folder, *flags)
    data = prepare_bin(folder, *["--bpe-codes", folder / "code"] * (folder / "code").exists())
    assert f"en: {found}\n" in capsys.readouterr().err
    for path in [*stock.glob("*.en-de.*"), *stock.glob("dict.*")]:
        assert (data / path.name).read_bytes() == path.read_bytes()
    assert Vocabulary.load(data).joint == bool(flags)
    check_data(folder, data)


def test_sentencepiece_binarised_or_as_split_text(text):
    prepare_pairs(text / "raw", text / "learned", *ATTRIBUTES)
    model = shutil.copy(text / "learned/sentencepiece.model", text / "spm.model")
    pieces = sentencepiece.SentencePieceProcessor(str(model))
    for name in (f"{split}.{lang}" for split in SPLITS for lang in LANGS):
        write(text / name, map(" ".join, pieces.encode(read(text / "raw" / name), out_type=str)))
    shutil.rmtree(text / "bin")
    binarise(text)
    check_data(text, prepare_bin(text, "--subword-model", model))
    prepare_pairs(text, text / "from text", *ATTRIBUTES)
    check_data(text, text / "from text")


def test_words_that_were_never_tokenised(text):
    for name in (f"{split}.{lang}" for split in SPLITS for lang in LANGS):
        shutil.copy(text / "raw" / name, text)
    shutil.rmtree(text / "bin")
    binarise(text)
    check_data(text, prepare_bin(text))


def test_split_text_is_not_split_again_and_raw_text_may_join_it(text):
    prepare_pairs(text, text / "data", *ATTRIBUTES)
    check_data(text, text / "data")
    prepare_pairs(text, text / "mixed", *ATTRIBUTES, train=["train", "raw/train"])
    assert symbols_of(text / "mixed", "train", 1) == read(text / "train.de") * 2
    prepare_pairs(
        text / "raw", text / "again", *ATTRIBUTES, "--subword-model", *Vocabulary.files(text / "data")
    )
    assert Manifest.load(text / "again") == Manifest.load(text / "data")


def test_rewrites_may_be_split_or_raw(text):
    for folder in (text, text / "raw"):
        lines = read(folder / "train.de")
        write(folder / "rewrites.informal", lines[:20])
        write(folder / "rewrites.formal", lines[20:40])
    prepare_pairs(text, text / "data", *ATTRIBUTES, "--style-train", text / "rewrites", text / "raw/rewrites")
    assert (
        symbols_of(text / "data", "transfer_train", 1)
        == [*read(text / "rewrites.formal"), *read(text / "rewrites.informal")] * 2
    )
    assert open_annotations(text / "data", "transfer_train")[:, 1].tolist() == ([2] * 20 + [1] * 20) * 2


def test_a_level_that_lower_case_hides_is_reported(toy_corpus, tmp_path, capsys):
    text = write_stock_text(toy_corpus, tmp_path / "text", lines=60, lower_case=True)
    prepare_pairs(text, text / "data", "--attributes", "politeness")
    assert "no pair has politeness=polite, which lower case may hide" in capsys.readouterr().err


def test_a_vocabulary_filter_is_noticed(text):
    words = {x: [line.replace("@@ ", "") for line in read(text / x)] for x in ("train.de", "valid.de")}
    known = set(" ".join(read(text / "train.de")).split()) - {"heute"}
    for name, lines in words.items():
        write(
            text / name, map(subword_nmt((text / "code").read_text("utf-8"), vocab=known).process_line, lines)
        )
    prepare_pairs(text, text / "data", *ATTRIBUTES)
    assert "heute" not in Vocabulary.load(text / "data").target.symbols
    check_data(text, text / "data")


def test_further_splits_label_files_and_the_other_direction(text):
    for path in list((text / "bin").glob("valid.*")):
        for split in ("train1", "valid1"):
            shutil.copy(path, path.with_name(path.name.replace("valid", split)))
    write(text / "bin/train.mood", ["glad", "sad"] * 75)
    data = prepare_bin(text, "-s", "de", "--label-files", "mood")
    manifest = Manifest.load(data)
    assert (manifest.source_lang, manifest.target_lang) == ("de", "en")
    sizes = {name: split.corpora for name, split in manifest.splits.items()}
    assert sizes == {"train": [150, 60], "valid": [60], "test": [40], "valid1": [60]}
    np.testing.assert_array_equal(open_annotations(data, "train")[:, 1], [1, 2] * 75 + [np.nan] * 60)


def test_what_the_tokens_can_encode(text):
    source = Vocabulary.load(prepare_bin(text, "--tokens", "Moses, escapes,hyphens,lower-case")).source
    assert set("CAR's mini-van [ж]\x01") - source.characters == set("[ж]\x01")
    assert source.decode(source.encode(["The CAR's  mini-van."])[0]).endswith(" car's mini-van.")
    assert source.encode(["ж"]) == [[UNK]] and source.decode([UNK]) == "⁇"


def test_a_dictionary_keeps_every_symbol_in_its_place(tmp_path):
    (tmp_path / "dict").write_bytes(
        "\ufeffa 3\r\n\ufeffa 2\r\n\ufeff 1\r\na 1 #fairseq:overwrite\r\n\r\n".encode()
    )
    assert read_dictionary(tmp_path / "dict") == ["a", "\ufeffa", "\ufeff", "a"]


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


def other_codes(folder):
    (folder / "bin/code").write_text(learn_codes(["some quite different text"], 10))


@pytest.mark.parametrize(
    ("damage", "flags", "message"),
    [
        (lambda x: (x / "bin/code").unlink(), [], "name the BPE codes of .*dict.en.txt by --bpe-codes"),
        (other_codes, [], "none of .*code fit"),
        (
            lambda x: write(x / "bin/dict.de.txt", read(x / "bin/dict.de.txt")[:40]),
            [],
            "tokens beyond the 44",
        ),
        (lambda x: write(x / "bin/dict.de.txt", ["a 1", "b"]), [], "dict.de.txt, line 2"),
        (
            lambda x: write(x / "bin/dict.en.txt", ["##a 1", "b 1"]) and (x / "bin/code").unlink(),
            [],
            "WordPiece",
        ),
        (lambda x: cut(x / "bin/train.en-de.de.bin", 100), [], "de.bin is cut short"),
        (lambda x: cut(x / "bin/train.en-de.de.idx", 40), [], "is empty or damaged"),
        (lambda x: write(x / "bin/train.en-de.de.idx", ["TNTIDX"]), [], "--dataset-impl mmap"),
        (lambda x: (x / "bin/valid.en-de.de.idx").unlink(), [], "has no valid.en-de.de.idx"),
        (None, ["-t", "fr"], "has en-de; choose one pair"),
        (None, ["--vocab-size", 100], "--vocab-size would do nothing"),
        (None, ["--max-length", 100], "keeps every pair"),
        (None, ["--tokens", "escapes"], "write moses, with any of"),
        (None, ["--valid", "x"], "has its own splits"),
    ],
)
def test_a_faulty_data_bin_is_refused(text, damage, flags, message):
    if damage:
        damage(text)
    with pytest.raises(SystemExit, match=message):
        prepare_bin(text, *flags)
    assert not (text / "data").exists()


def test_text_in_other_subwords_is_refused(text):
    prepare_pairs(text / "raw", text / "learned", *ATTRIBUTES)
    prepare_pairs(text, text / "data", *ATTRIBUTES)
    for lang in LANGS:
        write(text / f"tokens.{lang}", [x.replace("@@ ", "") for x in read(text / f"train.{lang}")])
    (text / "code").rename(text / "merges")
    for train, flags, message in [
        ("train", [], "name the BPE codes of the split text"),
        ("raw/train", [], "is split into subwords, but train is not"),
        ("raw/train", ["--bpe-codes", text / "merges"], "BPE codes need text that they have split"),
        ("train", ["--subword-model", text / "learned/sentencepiece.model"], "the dictionary lacks"),
        ("tokens", ["--subword-model", *Vocabulary.files(text / "data")], "is tokenised, but not into"),
    ]:
        with pytest.raises(SystemExit, match=message):
            prepare_pairs(text, text / "out", *ATTRIBUTES, *flags, train=[train])
