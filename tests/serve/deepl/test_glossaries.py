"""Glossaries, through DeepL's own client."""

import json
import os

import pytest
from serve_helpers import KEY, SENTENCE, serving

pytest.importorskip("fastapi")
pytest.importorskip("deepl")

import deepl
from deepl.api_data import MultilingualGlossaryDictionaryEntries as Entries

from fairseq_control.serve import glossaries

NEW = {
    "name": "a",
    "source_lang": "en",
    "target_lang": "de",
    "entries": "tent\tBoot",
    "entries_format": "tsv",
}


def client_of(server):
    return deepl.DeepLClient(KEY, server_url=server.url)


def translation(client, **options):
    return client.translate_text(SENTENCE, source_lang="EN", target_lang="DE", **options).text


def test_a_glossary_is_used_outlasts_the_server_and_can_be_deleted(tmp_path):
    entries, folder = {"tent": "Fahrrad", '"big" Zoë': "große, Zoë", "source": "target"}, tmp_path / "new"
    with serving(folder) as server:
        assert client_of(server).list_glossaries() == []
        created = client_of(server).create_glossary("Mine", "EN", "DE", entries)
    assert (created.name, created.ready, created.entry_count) == ("Mine", True, 3)
    with serving(folder) as server:
        client = client_of(server)
        assert [vars(x) for x in client.list_glossaries()] == [vars(created)]
        assert client.get_glossary_entries(client.get_glossary(created.glossary_id)) == entries
        assert "Fahrrad" in translation(client, glossary=created) and "Zelt" in translation(client)
        client.delete_glossary(created)
        with pytest.raises(deepl.GlossaryNotFoundException):
            client.get_glossary(created.glossary_id)
        with pytest.raises(deepl.DeepLException, match="there is no glossary"):
            translation(client, glossary=created)
    assert not any(folder.iterdir())


def test_a_multilingual_glossary_can_be_changed(server):
    client = client_of(server)
    french, german = Entries("EN", "FR", {"tent": "tente"}), Entries("EN", "DE", {"tent": "Boot", "a": "b"})
    id = client.create_multilingual_glossary("Both", [french, german]).glossary_id

    def terms():
        (dictionary,) = client.get_multilingual_glossary_entries(id, "EN", "DE").dictionaries
        return deepl.convert_tsv_to_dict(dictionary.entries)

    assert id in [x.glossary_id for x in client.list_multilingual_glossaries()]
    assert id not in [x.glossary_id for x in client.list_glossaries()]
    assert "Boot" in translation(client, glossary=id)
    client.update_multilingual_glossary_dictionary(id, Entries("EN", "DE", {"tent": "Fahrrad"}))
    assert terms() == {"tent": "Fahrrad", "a": "b"} and "Fahrrad" in translation(client, glossary=id)
    assert (
        client.replace_multilingual_glossary_dictionary(id, Entries("EN", "DE", {"c": "d"})).entry_count == 1
    )
    assert client.update_multilingual_glossary_name(id, "Other").name == "Other" and terms() == {"c": "d"}
    client.delete_multilingual_glossary_dictionary(id, source_lang="EN", target_lang="DE")
    assert [x.target_lang for x in client.get_multilingual_glossary(id).dictionaries] == ["FR"]
    with pytest.raises(deepl.DeepLException, match="no terms for en to de"):
        translation(client, glossary=id)
    client.delete_multilingual_glossary(id)
    assert server.call(f"/v3/glossaries/{id}", method="DELETE").status == 404


def test_csv_and_several_glossaries(server):
    client = client_of(server)
    table = '\ufefftent,Fahrrad\r\n\r\n"a, b",c,en,de\r\nd,e,en,fr\r\n'
    first = client.create_glossary_from_csv("First", "EN", "DE", table)
    assert client.get_glossary_entries(first) == {"tent": "Fahrrad", "a, b": "c"}
    second = server.call("/v2/glossaries", form=NEW).json["glossary_id"]
    for ids, word in [([first.glossary_id, second], "Fahrrad"), ([second, first.glossary_id], "Boot")]:
        assert word in translation(client, extra_body_parameters={"glossary_ids": ids})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"entries": "a\tb\nc"}, "line 2"),
        ({"entries": "a\tb\na\tc"}, "two translations"),
        ({"entries": "\n"}, "no entries"),
        ({"entries": '"a,b', "entries_format": "csv"}, "not valid csv"),
        ({"entries_format": "tbx"}, "entries_format"),
    ],
)
def test_bad_entries_are_refused(server, change, cause):
    answer = server.call("/v2/glossaries", NEW | change)
    assert answer.status == 400 and cause in answer.json["message"]


def test_the_folder_has_a_format_a_limit_and_no_way_out(tmp_path, monkeypatch):
    folder = tmp_path / "glossaries"
    with serving(folder) as server:
        first, second = (server.call("/v2/glossaries", NEW).json["glossary_id"] for _ in range(2))
        content = json.loads((folder / f"{first}.json").read_bytes())
        assert (content["format"], content["version"]) == ("fairseq-control glossary", 1)
        (tmp_path / "outside.json").write_text(json.dumps(content))
        assert server.call("/api/translate?glossary_id=../outside", []).status == 404
        (folder / f"{first}.json").write_text(json.dumps(content | {"version": 2}))
        assert "upgrade" in server.call(f"/v2/glossaries/{first}").json["message"]
        assert [x["glossary_id"] for x in server.call("/v2/glossaries").json["glossaries"]] == [second]
        monkeypatch.setattr(glossaries, "MAX_GLOSSARIES", 2)
        assert server.call("/v2/glossaries", NEW).status == 456


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with serving(tmp_path) as server:
        id = server.call("/v2/glossaries", NEW).json["glossary_id"]
        monkeypatch.setattr(os, "fsync", full)
        answer = server.call(f"/v3/glossaries/{id}", {"name": "b"}, method="PATCH")
        assert answer.status == 507 and "No space" in answer.json["message"]
        assert server.call(f"/v3/glossaries/{id}").json["name"] == "a" and len(list(tmp_path.iterdir())) == 1
