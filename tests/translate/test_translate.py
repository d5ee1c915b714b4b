"""Paragraphs, protected text, budgets and the forms of input and output."""

import json
import re
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from helpers import ROOT, control, read, write
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_control import InputError, TranslationWarning, Translator
from fairseq_control.evaluation.compliance import complies
from fairseq_control.search.beam import is_stopped
from fairseq_control.search.options import Stops
from fairseq_control.translate.facts import facts_of
from fairseq_control.translate.faithful import is_faithful, lost_letters
from fairseq_control.translate.fitting import Fitter
from fairseq_control.translate.marks import put_marks, take_marks
from fairseq_control.translate.protection import Protection
from fairseq_control.translate.sentences import split_sentences

WHOLE = ["{count}", "%1$s", "https://example.com/a", "my car"]


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model)


@pytest.fixture(scope="module")
def sources(toy_corpus):
    return read(toy_corpus / "test.en")


def test_paragraphs_are_translated_by_sentence(translator, sources):
    a, b, c = translator.translate(sources[:3], length=1.1)
    assert translator.translate("{}  {}\n\n{}".format(*sources), length=1.1) == f"{a} {b}\n\n{c}"
    found, firsts = translator.nbest(" ".join(sources[:2]), 3), translator.nbest(sources[:2], 3)
    assert found[0].text == f"{firsts[0][0].text} {firsts[1][0].text}"
    assert len({x.text for x in found}) == 3 and found == sorted(found, key=lambda x: -x.score)


def test_unknown_characters_and_terms_come_through(translator):
    plain = translator.translate("We rent Tom's boat soon.", monotonicity=0.05)
    assert "Toms" in plain
    for source, keep, expected in [
        ("👍🏽 We rent Tom's boat soon. 😀", (), f"👍🏽 {plain} 😀"),
        ("We rent Łucja's boat soon.", (), plain.replace("Tom", "Łucja")),
        ("We rent my car's boat soon.", "my car", plain.replace("Tom", "my car")),
        ("We rent Yes! It’s On's boat soon.", "Yes! It's On", plain.replace("Tom", "Yes! It’s On")),
        ("We rent {user}'s boat soon.", (), plain.replace("Tom", "{user}")),
        ("<b>We rent Tom’s boat soon.</b> We rent Tom's boat soon.", (), f"<b>{plain}</b> {plain}"),
        ("[We rent Tom's boat soon.] We rent Tom's boat soon.", (), f"[{plain}] {plain}"),
        ("We rent <b><i>{user}</i></b>'s boat soon.", (), plain.replace("Tom", "<b><i>{user}</i></b>")),
        ("We rent <b>my car</b>'s boat soon.", "my car", plain.replace("Tom", "<b>my car</b>")),
        ("We rent @tomさん's boat soon.", (), plain.replace("Tom", "@tomさん")),
        ('<a title="Next >">We rent Tom\'s boat soon.</a>', (), f'<a title="Next >">{plain}</a>'),
        ("1️⃣ 2027 ♞", (), "1️⃣ 2027 ♞"),
    ]:
        assert translator.translate(source, keep=keep, monotonicity=0.05) == expected


def test_links_numbers_and_capitals(translator):
    for term in ("https://example.com/a.html", "tom@example.org", "1,250", "5 €", "555-0123", "<b>7</b>"):
        assert term in translator.translate(f"We rent {term} soon.")
    capitals = translator.translate("WE RENT Tom'S BOAT SOON.", keep="Tom")
    assert capitals == translator.translate("We rent Tom's boat soon.").upper().replace("TOM", "Tom")


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["A", "b", ". ", "! ", " ", "[", "]", "(", ")", "\n", "。", '"']), max_size=14)
)
def test_splitting_loses_no_character(parts):
    text = "".join(parts)
    assert "".join(map("".join, split_sentences(text, "en", "de"))).replace(" ", "") == text.replace(" ", "")


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["We", "rent", "boat", "Tom", "25", ".", "Łódź", "東京", "🙂", "a\\b", "C++", "]^"])
    )
)
def test_nothing_protected_is_ever_lost(translator, words):
    (best,) = translator.nbest(" ".join(words), 1, keep=["boat", "C++"], beam=2)
    assert all(
        best.text.count(x) >= words.count(x) for x in {"boat", "Łódź", "東京", "🙂", "a\\b", "C++", "]^"}
    )


@settings(max_examples=200)
@given(st.text("ab *#.", max_size=20), st.text("cd ,", max_size=20))
def test_marks_keep_their_order_and_change_no_word(source, translation):
    bare, marks = take_marks(source, re.compile("[*#]+"))
    result = put_marks(translation, marks)
    assert not set(bare) & set("*#")
    assert re.findall("[*#]", result) == re.findall("[*#]", source)
    assert re.findall("[cd]+", result) == re.findall("[cd]+", translation)


@given(st.lists(st.sampled_from(["<b>", "</b>", "🙂", "We", "rent", *WHOLE]), max_size=6))
def test_no_mark_lands_inside_what_is_protected(translator, words):
    (best,) = translator.nbest(" ".join(words), 1, keep="my car", beam=1)
    assert all(best.text.count(x) >= words.count(x) for x in WHOLE)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["<b>", "</b>", "🙂", " ", " we ", "<b>{n}</b>", "<i>7</i>", "船"]), max_size=7)
)
def test_each_disguise_hides_what_is_protected_and_restores_it(translator, parts):
    for disguise in Protection(translator.vocabulary.source, []).disguises("".join(parts)):
        assert not set(disguise.text) & set("<>{}🙂船")
        assert sorted(disguise.undo(disguise.text).replace(" ", "")) == sorted(
            "".join(parts).replace(" ", "")
        )


def test_several_settings_in_one_call(translator, toy_model, toy_corpus, sources):
    expected = [translator.translate(sources, politeness="polite"), translator.translate(sources, length=1.2)]
    assert translator.variants(sources, [{"politeness": "polite"}, "length=1.2"]) == expected
    flags = ["--attr-weights", "politeness=polite", "--attr-weights", "length=1.2"]
    assert control("translate", toy_model, toy_corpus / "test.en", *flags) == list(
        map("\t".join, zip(*expected, strict=True))
    )


def test_a_budget_rephrases_only_what_does_not_fit(translator, sources, toy_corpus):
    free = translator.translate(sources, length=1.3)
    limit = int(np.median(list(map(len, free))))
    found = [best for (best,) in translator.nbest(sources, 1, length=1.3, max_chars=limit)]
    assert all(x.text == text for x, text in zip(found, free, strict=True) if len(text) <= limit)
    assert all((len(x.text) > limit) == bool(x.problem) for x in found)
    assert np.mean([not x.problem for x in found]) > 0.95
    assert all(x.text.endswith(".") for x in found)

    with mock.patch.object(Fitter, "_round"):
        assert (
            np.mean(
                [not best.problem for (best,) in translator.nbest(sources, 1, length=1.3, max_chars=limit)]
            )
            < 0.9
        )


def test_a_paragraph_shares_its_budget(translator, sources):
    paragraph = " ".join(sources[:3])
    limit = len(translator.translate(paragraph, length=1.3)) - 15
    fitted = translator.translate(paragraph, length=1.3, max_chars=limit)
    assert len(fitted) <= limit and fitted.count(".") == 3


def test_isometric_output(translator, sources):
    found = [best for (best,) in translator.nbest(sources, 1, isometric=True)]
    fits = list(map(complies, sources, (x.text for x in found)))
    assert fits == [not x.problem for x in found]
    assert np.mean(fits) > np.mean(list(map(complies, sources, translator.translate(sources)))) + 0.1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich habe keine 3 Hunde.", True),
        ("Ich habe leider keine drei.", False),  # cut
        ("Ich habe drei Hunde.", False),
        ("Ich habe keine Hunde.", False),
        ("Ich habe keine drei Hunde?", False),
        ("Keine keine drei Hunde.", False),
        ("Keine 3.", False),
        ("Ich habe keine drei ⁇.", False),
    ],
)
def test_what_counts_as_faithful(text, expected):
    unseen = facts_of("en", "Sadly, a trio of dogs is lacking.")  # the patterns find nothing in it
    assert is_faithful(text, "Ich habe leider keine drei Hunde.", "de", unseen) == expected


def test_what_cannot_fit_or_end_is_reported(translator, toy_model, sources, tmp_path, capsys):
    lines = control("translate", toy_model, write(tmp_path / "in", ["", sources[0]]), "--max-chars", 5)
    assert lines[1].endswith(".") and len(lines[1]) <= len(translator.translate(sources[0]))
    assert capsys.readouterr().err == f"line 2: does not fit: {len(lines[1])} characters for 5\n"
    with pytest.warns(TranslationWarning, match="text 2: does not fit"):
        translator.translate(sources[:2], max_chars=[None, 5])
    with (
        mock.patch.object(translator.backend, "max_target", 2),
        pytest.warns(TranslationWarning, match="stopped after 2"),
    ):
        translator.translate(sources[0])
    for options in ({"max_chars": 0}, {"max_chars": "9"}, {"max_chars": 9, "isometric": True}):
        with pytest.raises(InputError, match="max_chars"):
            translator.translate(sources[0], **options)


def test_json_lines(translator, toy_model, tmp_path):
    text = "You need Anna's bike tomorrow."
    rows = [
        {"text": text, "id": 7},
        {"text": text, "politeness": "informal", "length": 1.2},
        {"text": text, "max_chars": 3},
    ]
    file = write(tmp_path / "in.jsonl", [*map(json.dumps, rows), ""])
    first, second, third, blank = map(
        json.loads, control("translate", toy_model, file, "--attr-weights", "politeness=polite")
    )
    assert (first["id"], first["text"]) == (7, translator.translate(text, politeness="polite"))
    assert second["text"] == translator.translate(text, politeness="informal", length=1.2)
    assert "does not fit" in third["problem"] and blank["text"] == ""
    (line,) = control("translate", toy_model, write(tmp_path / "in", [text]), "--nbest", 3)
    assert [x["text"] for x in json.loads(line)["nbest"]] == [x.text for x in translator.nbest(text, 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("We go.", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"text": "\\ud800"}', "not valid JSON"),
        ('["We go."]', "expected an object"),
        ('{"text": "We go.", "colour": 1}', "unknown attribute 'colour'"),
        ('{"text": "We go.", "max_chars": 1.5}', "max_chars must be"),
    ],
    ids=range(6),
)
def test_bad_json_lines_are_named(toy_model, tmp_path, line, message):
    with pytest.raises(SystemExit, match=f"in.jsonl, line 2: {message}"):
        control("translate", toy_model, write(tmp_path / "in.jsonl", ['{"text": ""}', line]))


def test_a_pipe_is_answered_line_by_line(translator, toy_model, sources):
    command = [sys.executable, "-m", "fairseq_control", "translate", toy_model]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", cwd=ROOT
    ) as process:
        for source in sources[:2]:
            print(source, file=process.stdin, flush=True)
            assert process.stdout.readline() == translator.translate(source) + "\n"


def test_info_shows_what_is_accepted(translator, toy_model):
    low, high = translator.attributes["length"]["accepted"]
    translator.translate(["We go."] * 2, length=[low, high])
    with pytest.raises(InputError, match="far outside"):
        translator.translate("We go.", length=high + 0.01)
    text = "\n".join(control("info", toy_model))
    assert f"accepted {low:.3g} to {high:.3g}" in text and "informal (" in text
    assert json.loads(*control("info", toy_model, "--json"))["attributes"]["length"]["accepted"] == [
        low,
        high,
    ]


def test_equal_lines_are_encoded_once_whatever_their_requests(translator):
    lines, levels = ["You need Tom's car now."] * 4, ["polite", "informal"] * 2
    with mock.patch.object(translator.backend, "open", wraps=translator.backend.open) as opened:
        found = translator.translate(lines, politeness=levels)
    assert sum(len(call.args[0]) for call in opened.call_args_list) == 1
    assert found == [translator.translate(lines[0], politeness=level) for level in levels]


def test_only_a_loop_is_stopped_early():
    tokens = np.array([[5, 6] * 10, list(range(5, 25)), [5, 6] * 10])
    stops = Stops(always=np.array([200, 200, 200]), if_looping=np.array([15, 15, 21]))
    assert is_stopped(tokens, stops, np.arange(3)).tolist() == [True, False, False]


def test_a_rephrasing_keeps_names():
    source, free = facts_of("en", "Let me drive Tom's new Toyota."), "Lass mich Toms neuen Toyota fahren."
    texts = ["Gib mir den Toyota von Tom.", "Lass mich Toms Auto fahren.", "Lass mich den Toyota fahren."]
    assert [is_faithful(text, free, "de", source) for text in texts] == [True, False, False]
    assert not is_faithful("Ich kaufe dort.", "Ich kaufe bei eBay.", "de", facts_of("en", "I shop on eBay."))


def test_another_order_loses_less_than_another_word():
    free = "Heute wasche ich den Wagen."
    texts = [free, "Ich wasche heute den Wagen.", "Heute kaufe ich ein Pferd."]
    none, some, much = (lost_letters(text, free) for text in texts)
    assert 0 == none < some < much


def test_a_rephrasing_keeps_its_language_and_register():
    source, free = facts_of("en", "Please check your cable."), "Bitte überprüfen Sie Ihr Kabel."
    texts = [
        "Prüfen Sie Ihr Kabel.",
        "Bitte Kabel prüfen.",
        "Bitte prüf dein Kabel.",
        "Please check your cable.",
    ]
    assert [is_faithful(text, free, "de", source) for text in texts] == [True, True, False, False]
