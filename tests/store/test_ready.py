"""The models that come with the package."""

import shutil

import pytest

from data_prep import politeness
from fairseq_control import InputError, Translator
from fairseq_control.store.model_folder import StoredModel

LANGS = ["de", "fr"]


@pytest.mark.parametrize("lang", LANGS)
def test_a_ready_model_opens_by_its_name(lang):
    stored = StoredModel.open(f"EN-{lang}")
    assert (stored.config.target_lang, stored.config.base.name) == (lang, "google-t5/t5-base")
    assert stored.dials.names == ["length", "politeness", "domain"]
    assert {x.dtype.name for x in stored.weights().values()} == {"float32"}


def test_a_users_model_of_that_name_comes_first_but_no_other_folder(toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_model, "en-de")
    (tmp_path / "en-fr").mkdir()
    assert StoredModel.open("en-de").config.base is None
    assert StoredModel.open("en-fr").config.target_lang == "fr"
    with pytest.raises(InputError, match="the ready models are en-de and en-fr"):
        StoredModel.open("en-es")


@pytest.mark.pretrained
@pytest.mark.parametrize(("lang", "label"), [("de", "Kommentar löschen"), ("fr", "Supprimer le commentaire")])
def test_each_dial_of_a_ready_model_works(lang, label):
    translator = Translator.load(f"en-{lang}")
    sources = ["Where did you park your car?", "Please send me your new address."]
    for level in ("polite", "informal"):
        assert politeness.label(lang, translator.translate(sources, politeness=level), sources) == [level] * 2
    assert translator.translate("Delete comment", domain="software") == label
    free, short = translator.variants(
        "The old captain slowly climbed the steep stairs of the lighthouse.", ["", "length=80%"]
    )
    assert 0.7 <= len(short) / len(free) <= 0.9
