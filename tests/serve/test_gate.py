"""Who is refused, what is too large, and what is logged."""

import logging

import pytest
from serve_helpers import KEY, SENTENCE, answer_on, serving, wait_until

pytest.importorskip("fastapi")

from fairseq_control.serve import gate

FORM = {"text": SENTENCE, "target_lang": "DE"}
SITE = "other.example"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("glossaries"), key=KEY) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": f"https://{SITE}"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Referer": f"https://{SITE}/127.0.0.1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": SITE, "Origin": f"http://{SITE}", "Sec-Fetch-Site": "same-origin"},  # DNS rebinding
        {"Host": f"127.0.0.1.{SITE}"},
        {"Host": f"localhost:80@{SITE}"},
    ],
    ids=str,
)
def test_other_sites_are_refused(server, headers):
    before = len(server.model.batches)
    answers = [
        server.call("/v2/translate", form=FORM, headers=headers),
        server.call("/api/translate", {"text": "a"}, headers=headers | {"Content-Type": "text/plain"}),
        server.call("/apertium/translate?q=a&langpair=en|de", headers=headers),
        server.call("/v2/glossaries", method="OPTIONS", headers=headers),
    ]
    assert [x.status for x in answers] == [403] * 4 and len(server.model.batches) == before
    assert not any("Access-Control-Allow-Origin" in x.headers for x in answers)


def test_our_own_page_may_call_and_others_may_link_to_it(server):
    for host in ("127.0.0.1:9", "LOCALHOST", "[::1]:9"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert server.call("/v2/translate", form=FORM, headers=headers).status == 200
    link = server.call("/docs", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert (link.status, link.headers["X-Frame-Options"]) == (200, "DENY")
    assert (
        server.call("/docs", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}).status
        == 403
    )


@pytest.mark.parametrize(("key", "status"), [(KEY, 200), (KEY[:-1], 403), (KEY + "é", 403), ("", 403)])
def test_each_way_to_give_the_key(locked, key, status):
    answers = [
        locked.call("/v2/translate", FORM, headers={"Authorization": f"DeepL-Auth-Key {key}"}),
        locked.call("/v2/translate", form=FORM, headers={"Authorization": f"Bearer {key}", "Host": SITE}),
        locked.call("/v2/translate", form=FORM | {"auth_key": key}),
        locked.call(f"/v2/usage?auth_key={key.replace('é', '%E9')}"),
        locked.call(f"/apertium/translate?q=a&langpair=en|de&key={key.replace('é', '%E9')}"),
    ]
    assert [x.status for x in answers] == [status] * 5


def test_only_what_holds_nothing_private_needs_no_key(locked):
    assert locked.call("/health").json == {"status": "ok"}
    paths = locked.call("/openapi.json").json["paths"]
    for path, method in [(x, y) for x in paths.keys() - {"/health"} for y in paths[x]]:
        answer = locked.call(path.replace("{id}", "a"), method=method.upper(), headers={"Host": "a/health?"})
        assert answer.status == (401 if path.startswith("/api/") else 403), path


def test_what_is_too_large_gets_413(server, monkeypatch):
    answers = [
        server.call("/api/translate", {"text": "a " * 100_001}),
        server.call("/api/translate", [{"text": ""}] * 5001),
        server.call("/v2/translate", FORM | {"text": ["a " * 50_001] * 2}),
        server.call("/v2/translate", form=FORM | {"text": ["a"] * 6000}),
    ]
    monkeypatch.setattr(gate, "MAX_BODY_BYTES", 100)
    answers.append(server.call("/api/translate", body=b" " * 500_000))
    answers.append(server.call("/api/translate", body=iter([b" " * 60] * 2)))  # in chunks, with no length
    assert [x.status for x in answers] == [413] * 6


def test_bodies_share_a_limit_and_must_arrive(server, monkeypatch):
    monkeypatch.setattr(gate, "MAX_HELD_BYTES", 100)
    stalled = server.send("/api/translate", body=b" " * 90, headers={"Content-Length": "91"})
    small = {"text": "", "id": "twenty bytes"}
    wait_until(lambda: server.call("/api/translate", small).status == 429)
    assert server.call("/health").status == 200
    stalled.close()
    wait_until(lambda: server.call("/api/translate", small).status == 200)
    monkeypatch.setattr(gate, "UPLOAD_SECONDS", 0.01)
    assert answer_on(server.send("/api/translate", body=b" ", headers={"Content-Length": "2"})).status == 408


def test_no_text_and_no_key_is_logged(locked, caplog):
    caplog.set_level(logging.DEBUG)
    text = "confidential"
    answers = [
        locked.call(f"/apertium/translate?q={text}&langpair=en|de&key={KEY}"),
        locked.call(f"/v2/translate?auth_key={KEY}", FORM | {"text": f"FAIL {text}"}),
        locked.call(f"/v2/translate?auth_key={KEY}", FORM | {text: text}),
        locked.call(f"/v2/glossaries/{text}?auth_key={KEY}"),
        locked.call(f"/{text}?auth_key={KEY}x"),
    ]
    assert [x.status for x in answers] == [200, 500, 400, 404, 403]
    assert "/v2/translate failed with RuntimeError" in caplog.text and "serve_helpers.py" in caplog.text
    assert "/v2/glossaries/{id}: status 404" in caplog.text
    assert text not in caplog.text + answers[1].text and KEY not in caplog.text
