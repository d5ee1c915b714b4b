"""The page in a real browser, against a server on the loopback address."""

import csv
import io
import re
import shutil

import pytest

pytest.importorskip("fastapi")
pytest.importorskip("playwright")

from playwright.sync_api import expect, sync_playwright
from serve_helpers import KEY, MODEL, serving

from fairseq_control.formats.review import ReviewEntry
from fairseq_control.serve.models import Model

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium on PATH")
expect.set_options(timeout=30_000)

TEXT, NEUTRAL = "You need Tom's car now.", "Jetzt brauchen Sie das Auto von Tom."
INFORMAL = "Jetzt brauchst du das Auto von Tom."
MARKUP = '<img src="x" onerror="document.title=1">'
# The second cue is too brief for any translation.
FILM = f"1\r\n00:00:01,000 --> 00:00:05,000\r\n{TEXT}\r\n\r\n2\r\n00:00:08,000 --> 00:00:08,300\r\n{TEXT}\r\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With a plain model, because the watched one cannot translate subtitles."""
    with serving(tmp_path_factory.mktemp("glossaries"), {"toy": Model.load(MODEL, threads=1)}) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def tab(browser):
    """An empty tab. No script may fail in it, break the security policy, or ask another host for anything."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda x: "Content Security Policy" in x.text and faults.append(x.text))
        tab.on("request", lambda x: "http://127.0.0.1:" in x.url or faults.append(x.url))
        yield tab
    assert not faults


@pytest.fixture
def page(tab, server):
    """The page, showing the translation of TEXT."""
    tab.goto(server.url)
    tab.get_by_label("English text").fill(TEXT)
    expect(tab.locator("#translation")).to_have_text(NEUTRAL)
    return tab


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def drop(page, name, text):
    files = page.evaluate_handle(
        "([name, text]) => { const x = new DataTransfer(); x.items.add(new File([text], name)); return x }",
        [name, text],
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": files})  # beside the drop zone, which must do too


def downloaded(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).press("Enter")
    return started.value.suggested_filename, started.value.path().read_bytes().decode()


def test_the_example_is_translated_at_once_with_neutral_dials(tab, server):
    policy = tab.goto(server.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy and not re.search(r"unsafe|\*|http", policy)
    example = tab.get_by_label("English text").input_value()
    expect(tab.get_by_role("status", name="German translation")).to_contain_text(
        server.model.translate(example)
    )
    assert len(example.split()) > 5
    politeness = tab.get_by_role("group", name="Politeness")
    expect(politeness.locator("label")).to_have_text(["Neutral", "Polite", "Informal"])
    expect(politeness.get_by_role("radio", name="Neutral")).to_be_checked()
    for name in ("Length", "Monotonicity"):
        expect(tab.get_by_role("slider", name=name)).to_have_attribute("aria-valuetext", "Neutral")


def test_only_the_pages_own_files_are_served(tab, server):
    statuses = [
        tab.request.get(f"{server.url}/page/{x}").status for x in ("main.js", "__init__.py", "..%2Fapp.py")
    ]
    assert statuses == [200, 404, 404]


def test_the_keyboard_turns_the_dials_and_the_changed_words_are_marked(page):
    press(page, "Tab")
    expect(page.get_by_role("button", name="Copy")).to_be_focused()
    press(page, "Tab", "Tab", "ArrowRight", "ArrowRight")
    expect(page.locator("#translation")).to_have_text(INFORMAL)
    expect(page.locator("#translation mark")).to_have_text(["brauchst du"])
    expect(page.locator("#neutral")).to_have_text(NEUTRAL)
    expect(page.locator("#neutral del")).to_have_text(["brauchen Sie"])
    expect(page.get_by_role("status", name="German translation")).to_contain_text("Changed: brauchst du")

    press(page, "Shift+Tab", "Home")
    expect(page.get_by_role("slider", name="Length")).to_have_attribute("aria-valuetext", "60%")
    expect(page.locator("#translation")).to_contain_text("Toms Auto")

    press(page, *["ArrowRight"] * 8, "Tab", "ArrowLeft", "ArrowLeft")
    expect(page.locator("#translation")).to_have_text(NEUTRAL)
    expect(page.locator("#translation mark")).to_have_count(0)
    expect(page.locator("#neutral")).to_be_hidden()


def test_a_limit_is_counted_and_reported(page):
    limit = page.get_by_label("Character limit")
    limit.fill("5")
    press(page, "Enter")  # must not submit a form
    expect(page.locator("#count")).to_have_text(re.compile(r"^\d\d of 5 characters$"))
    expect(page.locator("#problem")).to_have_text(re.compile(r"^Does not fit: \d\d characters for 5\.$"))
    limit.fill("80")
    expect(page.locator("#count")).to_have_text(f"{len(NEUTRAL)} of 80 characters")
    expect(page.locator("#answer")).to_have_text(f"{NEUTRAL} The same as the neutral translation.")
    limit.fill("4.5")
    expect(page.locator("#answer")).to_have_text("The character limit must be a whole number, such as 42.")
    expect(limit).to_have_attribute("aria-invalid", "true")


def test_the_glossary_reaches_the_translation(page):
    page.get_by_text("Glossary", exact=True).press("Enter")
    press(page, "Tab")
    page.keyboard.insert_text("car = Boot\nbike\tFahrrad\nladd")  # the last line is still being typed
    expect(page.locator("#translation")).to_contain_text("Boot")
    expect(page.locator("summary")).to_have_text("Glossary 2 terms")
    press(page, "Tab")
    expect(page.locator("#error")).to_contain_text("Line 3 of the glossary needs a term and its translation")


def test_typing_sends_one_request_and_a_late_answer_is_ignored(page):
    held = []
    page.route("**/api/translate*", lambda route: held.append(route), times=1)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.type(" And more.")
    with page.expect_request("**/api/translate*") as first:
        page.clock.resume()
    assert first.value.post_data_json[0]["text"] == f"{TEXT} And more."

    page.get_by_label("English text").fill(TEXT)
    page.get_by_label("Informal").check()
    expect(page.locator("#translation")).to_have_text(INFORMAL)
    held[0].fulfill(json=[{"text": "late"}])
    page.evaluate("fetch('health').then((answer) => answer.text())")  # lets the late answer arrive first
    assert page.locator("#translation").text_content() == INFORMAL


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda route: route.abort(), "The server does not answer"),
        (
            lambda route: route.fulfill(status=429, json={"message": f"too many {MARKUP}"}),
            f"Too many {MARKUP}.",
        ),
        (
            lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"),
            "no usable answer (status 502)",
        ),
    ],
    ids=["gone", "busy", "proxy"],
)
def test_a_failure_replaces_the_translation_until_the_next_answer(page, answer, message):
    page.route("**/api/translate*", answer, times=1)
    page.get_by_label("Polite", exact=True).check()
    expect(page.locator("#error")).to_contain_text(message)
    expect(page.locator("#translation")).to_be_empty()
    page.get_by_label("Informal").check()
    expect(page.locator("#translation")).to_have_text(INFORMAL)
    expect(page.locator("#error")).to_be_empty()


def test_markup_stays_text(page):
    page.get_by_label("English text").fill(f"You need {MARKUP} <b>car</b> now.")
    page.get_by_label("Informal").check()
    expect(page.locator("#translation")).to_contain_text(MARKUP)
    row = dict.fromkeys(ReviewEntry._fields, MARKUP)
    document = dict.fromkeys(("name", "text", "summary", "failure", "review_csv"), MARKUP) | {"review": [row]}
    page.route("**/api/documents*", lambda route: route.fulfill(json=document))
    drop(page, f"{MARKUP}.srt", FILM)
    expect(page.locator("#review tbody :is(th, td)")).to_contain_text([MARKUP] * 4)
    expect(page.locator("#file-status")).to_contain_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)


def test_a_file_is_chosen_reviewed_and_downloaded_by_keyboard(page):
    page.get_by_label("Informal").check()
    press(page, "Tab", "Tab", "Tab", "Tab")
    with page.expect_file_chooser() as chooser:
        expect(page.get_by_role("button", name="Choose a file")).to_be_focused()
        press(page, "Enter")
    chooser.value.set_files({"name": "film.en.srt", "mimeType": "text/plain", "buffer": FILM.encode()})
    expect(page.locator("#file-status")).to_contain_text("politeness=informal: 1 of 2 cues fit")
    expect(page.get_by_role("rowheader")).to_contain_text(["00:00:08"])
    expect(page.get_by_role("cell").first).to_have_text(TEXT)

    name, text = downloaded(page, "Download film.de.srt")
    assert name == "film.de.srt"
    assert text.startswith(f"1\r\n00:00:01,000 --> 00:00:05,000\r\n{INFORMAL}\r\n")
    _, review = downloaded(page, "Download the review")
    assert review.startswith("\ufeff")
    assert [(x["number"], x["source"]) for x in csv.DictReader(io.StringIO(review[1:]))] == [("2", TEXT)]

    page.get_by_label("Polite", exact=True).check()
    page.get_by_role("button", name="Translate again").press("Enter")
    expect(page.locator("#file-status")).to_contain_text("politeness=polite")
    assert "brauchen" in downloaded(page, "Download film.de.srt")[1]


def test_a_bad_file_is_explained_and_takes_the_last_result_away(page):
    drop(page, "film.srt", FILM)
    expect(page.get_by_role("link", name="Download film.de.srt")).to_be_visible()
    drop(page, "broken.srt", FILM.replace("00:00:08,000", "00:xx:08,000"))
    expect(page.locator("#file-error")).to_contain_text("Not translated: broken.srt, line 6")
    expect(page.get_by_role("link", name="Download")).to_have_count(0)
    expect(page.get_by_role("table")).to_have_count(0)


def test_a_file_can_be_stopped(page):
    page.route("**/api/documents*", lambda route: None)  # never answers
    with page.expect_request("**/api/documents*"):
        drop(page, "film.srt", FILM)
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Stop").click()
    expect(page.locator("#file-status")).to_have_text("Stopped translating film.srt.")
    expect(page.locator("#file-error")).to_be_empty()


def test_nothing_overflows_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 600})
    drop(page, f"{'long' * 30}.srt", FILM)
    expect(page.locator("#review")).to_be_visible()
    edges = page.locator("main *").evaluate_all("(all) => all.map((x) => x.getBoundingClientRect().right)")
    assert max(edges) <= 320


def test_the_dials_follow_the_chosen_models_description(tab, server):
    length = {"median": 1.1, "trained": [0.5, 2], "accepted": [0.4, 2.6]}
    attributes = {"domain": {"levels": {"chat": 5, MARKUP: 3}}, "length": length}
    models = [
        {"name": "plain", "source_lang": "en", "target_lang": "de", "has_neutral": True, "attributes": {}},
        {
            "name": "a&b",
            "source_lang": "ja",
            "target_lang": "fr",
            "has_neutral": False,
            "attributes": attributes,
        },
    ]
    tab.route("**/api/models", lambda route: route.fulfill(json=models))
    tab.route("**/api/translate*", lambda route: route.fulfill(json=[{"text": "oui"}]))
    tab.goto(server.url)
    expect(tab.locator("#translation")).to_have_text("oui")
    expect(tab.locator("#dials > *")).to_have_count(0)
    tab.get_by_label("Model").select_option("a&b")
    expect(tab.get_by_role("group", name="Domain").locator("label")).to_have_text(["Chat", MARKUP])
    expect(tab.get_by_label("Japanese text")).to_have_value("")  # the example is English
    with tab.expect_request("**/api/translate?model=a%26b") as asked:
        tab.get_by_label("Japanese text").fill("はい")
    assert asked.value.post_data_json == [{"text": "はい", "attr_weights": "domain=chat,length=1.1"}]


def test_the_page_asks_for_the_key(tab, server, tmp_path):
    with serving(tmp_path, {"toy": server.model}, key=KEY) as locked:
        tab.goto(locked.url)
        expect(tab.get_by_label("This server needs a key")).to_be_focused()
        tab.keyboard.type("wrong\n")
        expect(tab.get_by_role("alert")).to_have_text("The server does not accept this key.")
        tab.keyboard.type(f"{KEY}\n")
        expect(tab.get_by_label("English text")).to_be_focused()
        tab.get_by_label("English text").fill(TEXT)
        expect(tab.locator("#translation")).to_have_text(NEUTRAL)
        drop(tab, "film.srt", FILM)
        expect(tab.locator("#file-status")).to_contain_text("1 of 2 cues fit")
        assert KEY not in tab.url + str(tab.context.storage_state())
