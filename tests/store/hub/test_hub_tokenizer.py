"""Our reading of each family's tokenizer files, against transformers' own."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import read

transformers = pytest.importorskip("transformers")

from hf_models import FAMILIES, PREFIX, edit_json, train_subwords, write_model  # noqa: E402

from data_prep.common.errors import InputError  # noqa: E402
from fairseq_control.engines.choice import load_backend  # noqa: E402
from fairseq_control.store.hub.files import Files  # noqa: E402
from fairseq_control.store.hub.subwords import M2M_CODES, MBART_50_TAGS, MBART_TAGS  # noqa: E402
from fairseq_control.store.hub.tokenizer import Tokenizer  # noqa: E402
from fairseq_control.store.model_folder import StoredModel  # noqa: E402


@pytest.fixture(scope="module")
def bases(toy_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    for family in FAMILIES:
        write_model(family, toy_corpus, folder / family, updates=0)
    return folder


def assert_same_ids(folder, corpus):
    own, ours = transformers.AutoTokenizer.from_pretrained(folder), Tokenizer(Files.find(str(folder)))
    vocabulary, frame, config = ours.vocabulary(), ours.frame("en", "de"), ours.files.config
    source_ids, target_ids = ours.numbering(vocabulary)
    for line in [*read(corpus / "test.en")[:50], "Tom's tent, Tom's ☃ boat"]:
        words = source_ids[vocabulary.source.encode([line])[0]].tolist()
        expected = own(PREFIX * (config["model_type"] == "t5") + line).input_ids
        assert [*frame.before_source, *words, *frame.after_source] == expected
    for line in read(corpus / "test.de")[:50]:
        words = target_ids[vocabulary.target.encode([line])[0]].tolist()
        labels = own(text_target=line).input_ids
        if frame.start is not None:  # mBART-25 moves the language from the end to the start
            assert labels.pop() == frame.start
        assert [*frame.before_target, *words, own.eos_token_id] == labels


@pytest.mark.parametrize("family", FAMILIES)
def test_ids_are_those_of_transformers(bases, toy_corpus, family):
    assert_same_ids(bases / family, toy_corpus)


@pytest.mark.parametrize("family", ["mbart", "mbart50", "t5"])
def test_a_sentencepiece_model_without_tokenizer_json(bases, toy_corpus, tmp_path, family):
    folder = shutil.copytree(bases / family, tmp_path / family)
    if family == "t5":
        lines = read(toy_corpus / "train.en")[:500] + read(toy_corpus / "train.de")[:500] + [PREFIX] * 50
        train_subwords(folder / "spiece.model", lines, "unigram", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "tokenizer.json").unlink()
    assert_same_ids(folder, toy_corpus)


def test_marian_with_a_vocabulary_for_each_side(bases, toy_corpus, tmp_path):
    folder = shutil.copytree(bases / "marian", tmp_path / "marian")
    first, second, *words, last = json.loads((folder / "vocab.json").read_text())
    reordered = [first, second, *reversed(words), last]
    (folder / "target_vocab.json").write_text(json.dumps({x: i for i, x in enumerate(reordered)}))
    edit_json(folder / "tokenizer_config.json", separate_vocabs=True)
    assert_same_ids(folder, toy_corpus)


def test_nllb_with_the_language_at_the_end(bases, tmp_path):
    folder = shutil.copytree(bases / "nllb", tmp_path / "nllb")
    edit_json(folder / "tokenizer_config.json", legacy_behaviour=True)
    frame = Tokenizer(Files.find(str(folder))).frame("en", "de")
    assert frame[:2] == ([], transformers.AutoTokenizer.from_pretrained(folder)("").input_ids)


def test_the_order_of_language_tags_is_that_of_transformers():
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M
    from transformers.models.mbart.tokenization_mbart import FAIRSEQ_LANGUAGE_CODES as MBART
    from transformers.models.mbart50.tokenization_mbart50 import FAIRSEQ_LANGUAGE_CODES as MBART_50

    assert {name: codes.split() for name, codes in M2M_CODES.items()} == M2M
    assert (MBART_TAGS.split(), MBART_50_TAGS.split()) == (MBART, MBART_50)


@pytest.mark.parametrize(("family", "tag"), [("nllb", "fra_Latn"), ("m2m", "__fr__"), ("mbart50", "fr_XX")])
def test_a_multilingual_model_is_told_its_languages(bases, tmp_path, family, tag):
    folder = shutil.copytree(bases / family, tmp_path / family)
    edit_json(folder / "tokenizer_config.json", tgt_lang=None)
    with pytest.raises(InputError, match="give -s LANG and -t LANG"):
        StoredModel.open(folder)
    with pytest.raises(InputError, match=r"has no language xx; it has .*fr"):
        StoredModel.open(folder, source_lang="en", target_lang="xx")
    config = StoredModel.open(folder, source_lang="EN", target_lang="fr-CA").config
    expected = transformers.AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids(tag)
    assert (config.source_lang, config.target_lang) == ("en", "fr")
    assert config.architecture["frame"]["before_target"] == [expected]


def test_t5_takes_only_the_tasks_that_it_lists(bases, tmp_path):
    folder = shutil.copytree(bases / "t5", tmp_path / "t5")
    listed = StoredModel.open(folder).config
    with pytest.raises(InputError, match="names no task for en to es, only en to de"):
        StoredModel.open(folder, target_lang="es")
    edit_json(folder / "config.json", task_specific_params=None)
    assert StoredModel.open(folder, source_lang="en", target_lang="de").config == listed


def tidier(folder, lang="de", exact=False):
    tokenizer = Tokenizer(Files.find(str(folder)))
    return tokenizer.tidier(tokenizer.vocabulary().target, lang, exact)


@pytest.mark.parametrize("family", ["t5", "marian", "nllb"])
def test_the_unknown_symbol_stands_where_its_character_did(bases, family):
    subwords = Tokenizer(Files.find(str(bases / family))).vocabulary().target
    assert subwords.decode(subwords.encode(["À eine naïe Œute"])[0]) == "⁇ eine na⁇e ⁇ute"


@pytest.mark.parametrize("exact", [False, True], ids=["CPU engine", "torch"])
@pytest.mark.parametrize(("lang", "expected"), [("de", "Öffnen. ⁇ ihm"), ("fr", "⁇ffnen. À ihm")])
def test_a_model_folder_gets_the_letters_of_its_target_language(bases, tmp_path, lang, expected, exact):
    base = StoredModel.open(bases / "t5")
    replace(base.config, target_lang=lang).save(tmp_path)
    base.vocabulary.save(tmp_path)
    stored = StoredModel.open(tmp_path)
    (ids,) = stored.vocabulary.target.encode([expected.replace("⁇", "Ø")])
    assert load_backend(stored, "cpu", exact, 1).tidy(stored.vocabulary.target.decode(ids)) == expected


def test_exact_text_changes_only_at_an_unknown_symbol(bases):
    assert tidier(bases / "t5", "fr")("⁇ ma soeur") == "À ma sœur"
    assert tidier(bases / "t5", "fr", exact=True)("⁇ ma soeur") == "À ma soeur"


def test_spaces_are_cleaned_up_as_the_tokenizer_does(bases, tmp_path):
    folder, text = shutil.copytree(bases / "t5", tmp_path / "t5"), "No , it is n't ' Tom 's car ! Why ?"
    assert tidier(folder)(text) == text
    edit_json(folder / "tokenizer_config.json", clean_up_tokenization_spaces=True)
    expected = transformers.AutoTokenizer.from_pretrained(folder).clean_up_tokenization(text)
    assert tidier(folder)(text) == expected != text
