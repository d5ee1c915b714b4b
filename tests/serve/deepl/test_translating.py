"""Translating in DeepL's protocol: with its own client, and as Weblate and Subtitle Edit do."""

import pytest
from serve_helpers import KEY, SENTENCE, serving, translator, watched_model

pytest.importorskip("fastapi")
pytest.importorskip("deepl")

import deepl

from fairseq_control.serve.deepl.markup import Run
from fairseq_control.serve.models import Model

ASKED = {"text": [SENTENCE], "target_lang": "DE"}


@pytest.fixture
def client(server):
    return deepl.DeepLClient(KEY, server_url=server.url)


def text_of(answer):
    return answer.json["translations"][0]["text"]


def test_texts_come_back_in_order_and_are_counted(client):
    texts, before = [SENTENCE, "", "You get Maria's car.\nYou clean it."], client.get_usage().character.count
    results = client.translate_text(texts, target_lang="de", model_type="prefer_quality_optimized")
    assert [x.text for x in results] == translator().translate(texts)
    assert [(x.detected_source_lang, x.billed_characters) for x in results] == [("EN", len(x)) for x in texts]
    usage = client.get_usage()
    assert usage.character.count - before == len("".join(texts)) and not usage.any_limit_reached


@pytest.mark.parametrize("prefix", ["", "prefer_"])
def test_formality_turns_the_politeness_dial(client, prefix):
    for text, formality, pronoun in [
        ("You get Maria's car tomorrow.", "more", "sie"),
        (SENTENCE, "less", "du"),
    ]:
        asked = client.translate_text(text, target_lang="DE", formality=prefix + formality).text
        assert pronoun in set(asked.lower().split()) - set(translator().translate(text).lower().split())


def test_without_that_dial_only_a_preference_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(Model, "attributes", {})
    with serving(tmp_path) as server:
        client = deepl.DeepLClient(KEY, server_url=server.url)
        assert not client.get_target_languages()[0].supports_formality
        assert all(
            "formality" not in x["features"]
            for x in server.call("/v3/languages?resource=translate_text").json
        )
        with pytest.raises(deepl.DeepLException, match="needs a model with a politeness dial"):
            client.translate_text(SENTENCE, target_lang="DE", formality="more")
        client.translate_text(SENTENCE, target_lang="DE", formality="prefer_more")
        assert [x.request for (x,) in server.model.batches] == [{}]


def test_languages(client):
    assert [(x.code, x.name) for x in client.get_source_languages()] == [("EN", "English")]
    assert [(x.code, x.supports_formality) for x in client.get_target_languages()] == [("DE", True)]
    assert [(x.source_lang, x.target_lang) for x in client.get_glossary_languages()] == [("en", "de")]


def test_a_wrong_key_is_an_authorization_error(tmp_path):
    with serving(tmp_path, key=KEY) as server:
        assert deepl.DeepLClient(KEY, server_url=server.url).get_usage().character.valid
        with pytest.raises(deepl.AuthorizationException):
            deepl.DeepLClient("wrong", server_url=server.url).translate_text("a", target_lang="DE")


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"context": "A shop."}, "cannot honour the parameter context"),
        ({"custom_instructions": ["Rhyme."]}, "cannot honour the parameter custom_instructions"),
        ({"style_id": "a"}, "cannot honour the parameter style_id"),
        ({"model_type": "quality_optimized"}, "model_type"),
        ({"formality": "most"}, "prefer_less"),
        ({"text": ["One is here. Two is here."], "split_sentences": "0"}, "several sentences as one"),
        ({"ignore_tags": ["x"]}, "need tag_handling"),
        ({"text": ["a", "<b>a"], "tag_handling": "xml"}, "text 2: the XML is not well-formed"),
        ({"text": ["a", "tent " * 2000]}, "text 2: a sentence has"),
        ({"text": []}, "text: Field required"),
        ({"target_lang": "FR"}, "there is EN to DE"),
        ({"source_lang": "FR"}, "there is EN to DE"),
        ({"target_lang": "DE-CH"}, "--region DE-CH"),
        ({"target_lang": "German"}, "language code"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_what_cannot_be_honoured_is_refused(server, parameters, cause):
    for answer in (server.call("/v2/translate", **{x: ASKED | parameters}) for x in ("content", "form")):
        assert answer.status == 400 and cause in answer.json["message"]


def test_what_changes_nothing_is_accepted(server):
    harmless = {"context": "", "preserve_formatting": 1, "split_sentences": 0, "source_lang": "en-GB"}
    for kind in ("content", "form"):
        answer = server.call("/v2/translate", **{kind: ASKED | harmless | {"target_lang": "de-DE"}})
        assert text_of(answer) == translator().translate(SENTENCE)


def test_a_line_end_may_be_inside_a_sentence(client):
    result = client.translate_text(
        SENTENCE.replace(" t", "\r\nt"), target_lang="DE", split_sentences="nonewlines"
    )
    assert result.text == translator().translate(SENTENCE)


def test_the_server_may_have_regions_and_a_request_of_its_own(tmp_path):
    other = watched_model()
    other.source_lang = "fr"
    models = {"en": watched_model(), "fr": other}
    with serving(tmp_path, models, regions=["de_at"], attr_weights="politeness=informal") as server:
        assert [x["language"] for x in server.call("/v2/languages?type=target").json] == ["DE", "DE-AT"]
        assert "give source_lang" in server.call("/v2/translate", ASKED).json["message"]
        asked = ASKED | {"source_lang": "EN", "target_lang": "DE-AT"}
        assert " du " in text_of(server.call("/v2/translate", asked))
        for change in ({"formality": "more"}, {"attr_weights": "politeness=polite"}):
            assert " Sie " in text_of(server.call("/v2/translate", asked | change))
    assert not other.batches


def test_what_subtitle_edit_sends(server):
    form = {
        "text": f"{SENTENCE}\r\n{SENTENCE}",
        "target_lang": "de",
        "source_lang": "en",
        "formality": "less",
    }
    answer = server.call("/v2/translate", form=form, headers={"Authorization": "DeepL-Auth-Key any"})
    assert text_of(answer) == "\r\n".join([translator().translate(SENTENCE, politeness="informal")] * 2)


def test_what_weblate_sends(server):
    for resource in ("glossary", "translate_text"):
        german, english = server.call(f"/v3/languages?resource={resource}").json
        assert (english["lang"], english["usable_as_source"], english["usable_as_target"]) == (
            "en",
            True,
            False,
        )
        assert (german["lang"], german["usable_as_source"], german["usable_as_target"]) == ("de", False, True)
    assert "formality" in german["features"]  # so Weblate offers DE@INFORMAL, which it sends as DE and "less"
    texts = ["You use Tom&#x27;s tent soon.", 'You use <x id="8"></x> &amp; <x id="20"></x> soon.']
    asked = {
        "text": texts,
        "source_lang": "EN",
        "formality": "less",
        "tag_handling": "xml",
        "ignore_tags": ["x"],
    }
    plain, marked = (x["text"] for x in server.call("/v2/translate", ASKED | asked).json["translations"])
    assert plain == translator().translate(SENTENCE, politeness="informal")
    assert marked.count('<x id="8"></x>') == marked.count('<x id="20"></x>') == marked.count("&amp;") == 1


def test_html_keeps_its_structure(client):
    page = '<ul><li><a href="?a&b">{0}</a><li translate="no">{1}</ul><script>a<b</script>'
    result = client.translate_text(page.format(SENTENCE, SENTENCE), target_lang="DE", tag_handling="html")
    assert result.text == page.format(translator().translate(SENTENCE), SENTENCE)


def test_tags_that_get_lost_are_kept_by_translating_between_them(server, monkeypatch):
    restored = Run.restored
    monkeypatch.setattr(Run, "restored", lambda run, text: restored(run, text.replace("<", "")))
    text = "{0} <b>{0}</b>"
    answer = server.call("/v2/translate", ASKED | {"text": text.format(SENTENCE), "tag_handling": "xml"})
    assert text_of(answer) == text.format(translator().translate(SENTENCE))
    assert "piece by piece" in answer.json["translations"][0]["problem"]
