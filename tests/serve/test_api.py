"""Our own endpoints, and Apertium's."""

import json
import re
from urllib.parse import quote_plus

import pytest
from serve_helpers import SENTENCE, serving, translator, watched_model

pytest.importorskip("fastapi")

INFORMAL = {"text": SENTENCE, "politeness": "informal"}


def test_models_are_listed_with_their_dials(server):
    (model,) = server.call("/api/models").json
    assert (model["name"], model["source_lang"], model["target_lang"]) == ("toy", "en", "de")
    assert model["attributes"] == json.loads(json.dumps(translator().attributes))


def test_one_object_gets_the_translation_that_python_gives(server):
    answer = server.call("/api/translate", INFORMAL | {"id": None}).json
    assert answer.keys() == {"id", "text", "score"}
    assert answer["text"] == translator().translate(SENTENCE, politeness="informal")
    assert " du " in answer["text"]


def test_a_bad_object_spoils_no_other(server):
    objects = [
        {"id": 1, "text": "a", "mood": "sad"},
        INFORMAL,
        5,
        {"text": "\ud800"},
        INFORMAL | {"max_chars": 2},
    ]
    objects.append({"id": 6, "text": "a", "glossary": {"a": 1}})
    mood, good, number, broken, limited, terms = server.call("/api/translate", objects).json
    assert mood["id"] == 1 and "unknown attribute 'mood'" in mood["error"]
    assert " du " in good["text"]
    assert "error" in number and "error" in broken
    assert "does not fit" in limited["problem"]
    assert terms["id"] == 6 and "entry" in terms["error"]


def test_json_lines_get_a_line_for_each_line(server):
    body = f"\ufeff{json.dumps(INFORMAL)}\r\n\r\nnonsense\r\n".encode()
    answer = server.call("/api/translate", body=body, headers={"Content-Type": "application/jsonl"})
    first, blank, bad = map(json.loads, answer.text.splitlines())
    assert " du " in first["text"] and blank["text"] == "" and "not valid JSON" in bad["error"]


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("", b'{"text": "a", "length": 90}', "training range"),
        ("", b'{"text": "a"}\n{"text": "b"}', "application/jsonl"),
        ("", b"\xff", "UTF-8"),
        ("", b"[" * 9000, "not valid JSON"),
        ("?model=other", b"[]", "choose from toy"),
        ("?politeness=polite", b"[]", "belongs in each object"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_told_why(server, query, body, cause):
    answer = server.call(f"/api/translate{query}", body=body)
    assert answer.status == 400 and cause in answer.json["message"]


def test_an_object_may_bring_its_glossary_or_use_a_stored_one(server):
    stored = {"name": "a", "source_lang": "en", "target_lang": "de", "entries": "tent\tBoot"}
    id = server.call("/v2/glossaries", stored).json["glossary_id"]
    objects = [{"text": SENTENCE}, {"text": SENTENCE, "glossary": {"tent": "Fahrrad"}}]
    first, second = server.call(f"/api/translate?glossary_id={id}", objects).json
    assert "Boot" in first["text"] and "Fahrrad" in second["text"]


def test_several_models_are_chosen_by_name(tmp_path):
    models = {"first": watched_model(), "second": watched_model()}
    with serving(tmp_path, models) as server:
        assert "choose from first, second" in server.call("/api/translate", INFORMAL).json["message"]
        assert server.call("/api/translate?model=second", INFORMAL).status == 200
    assert [len(x.batches) for x in models.values()] == [0, 1]


def test_the_description_is_whole_and_its_page_loads_nothing(server):
    description, page = server.call("/openapi.json"), server.call("/docs")
    for name in re.findall(r'"\$ref":"([^"]*)"', description.text):
        assert name.removeprefix("#/components/schemas/") in description.json["components"]["schemas"]
    assert "POST /v2/translate" in page.text and "ignore_tags" in page.text
    assert re.findall(r'(?:src|href)="([^"]*)', page.text) == ["/openapi.json"] and "<script" not in page.text


def test_what_omegat_sends_to_an_apertium_server(server):
    path = f"/apertium/translate?q={quote_plus(SENTENCE)}&markUnknown=no&key=&langpair=en_US|"
    answer = server.call(path + "de_DE").json
    assert answer["responseStatus"] == 200
    assert answer["responseData"]["translatedText"] == translator().translate(SENTENCE)
    answer = server.call(path + "fr")
    assert (answer.status, answer.json["responseStatus"]) == (200, 400)
    assert "there is EN to DE" in answer.json["responseDetails"]
