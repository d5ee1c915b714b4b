import json

import pytest

pytest.importorskip("fastapi")

from fastapi.testclient import TestClient
from serve_helpers import MODEL

from fairseq_control.serve.app import create_app
from fairseq_control.serve.documents import translated_name
from fairseq_control.serve.models import Model
from fairseq_control.serve.settings import Settings

TEXT = "You need Tom's car now."
FILM = f"1\n00:00:01,000 --> 00:00:05,000\n{TEXT}\n"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    models = {"toy": Model.load(MODEL, threads=1)}
    app = create_app(models, Settings(glossary_folder=tmp_path_factory.mktemp("glossaries")))
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield client


def post(client, name, content, **fields):
    return client.post("/api/documents", files={"file": (name, content)}, data=fields)


def test_a_catalogue_obeys_the_request_and_the_glossary(client):
    pytest.importorskip("babel")
    catalogue = json.dumps({"menu": {"need": TEXT}})
    found = post(
        client, "en.json", catalogue, attr_weights="politeness=informal", glossary='{"car": "Boot"}'
    ).json()
    assert found["name"] == "de.json" and found["failure"] is None
    assert {"brauchst", "Boot"} <= set(json.loads(found["text"])["menu"]["need"].split())


def test_the_review_comes_as_rows_and_as_a_spreadsheet(client):
    found = post(client, "film.srt", FILM.replace("05,000", "01,200").replace(TEXT, f"={TEXT}")).json()
    (row,) = found["review"]
    assert (row["number"], row["source"]) == ("1", f"={TEXT}") and row["reason"]
    assert found["review_csv"].startswith('\ufeff"number","time",') and f'"\'={TEXT}"' in found["review_csv"]


def test_an_encoding_is_needed_only_without_a_byte_order_mark(client):
    film = FILM.replace("'", "’")
    expected = post(client, "film.srt", film.encode()).json()["text"]
    assert post(client, "FILM.SRT", film.encode("utf-16")).json()["text"].lstrip("\ufeff") == expected
    assert post(client, "film.srt", film.encode("cp1252"), encoding="cp1252").json()["text"] == expected
    assert (
        "film.srt, line 3: not valid UTF-8"
        in post(client, "film.srt", film.encode("cp1252")).json()["message"]
    )


@pytest.mark.parametrize(
    ("name", "content", "fields", "message"),
    [
        ("photo.png", b"\x89PNG\0", {}, "photo.png is not subtitles or a catalogue"),
        ("film.srt", FILM, {"attr_weights": "tone=warm"}, "unknown attribute 'tone'"),
        ("film.srt", FILM, {"politeness": "polite"}, "politeness"),
        ("film.srt", FILM, {"glossary": "car = Boot"}, "the glossary is not valid JSON"),
        ("film.srt", FILM, {"glossary": '{"car": 1}'}, "a source term and a target term"),
        ("film.srt", FILM, {"encoding": "none"}, "unknown encoding none"),
    ],
)
def test_bad_input_is_refused_with_its_cause(client, name, content, fields, message):
    answer = post(client, name, content, **fields)
    assert answer.status_code == 400 and message in answer.json()["message"]


def test_a_request_without_a_file_is_refused(client):
    answer = client.post("/api/documents", data={"file": FILM})
    assert answer.status_code == 400 and "file" in answer.json()["message"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("film.srt", "film.de.srt"),
        ("The.Film.EN.vtt", "The.Film.de.vtt"),
        ("en.json", "de.json"),
        ("app.pot", "app.de.po"),
        ("golden.xlf", "golden.de.xlf"),
    ],
)
def test_the_result_is_named_for_its_language(name, expected):
    assert translated_name(name, "en", "de") == expected
