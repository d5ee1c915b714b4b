"""Rephrasing to fit a budget."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from helpers import control, write

from data_prep.toy import THINGS
from fairseq_control import Budget, InputError, Segment, TranslationWarning
from fairseq_control.evaluation.measures.compliance import complies
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.fitting.fitter import Fitter
from fairseq_control.translate.fitting.sentence import Sentence
from fairseq_control.translate.passage import Candidate


def test_a_budget_rephrases_only_what_does_not_fit(translator, sources):
    free = translator.translate(sources, length=1.3)
    limit, long = int(np.median(list(map(len, free)))), translator.parser.parse("length=1.3")
    segments = [Segment(source, long, Budget(0, limit)) for source in sources]
    found = translator.translate_segments(segments)
    for result, text in zip(found, free, strict=True):
        assert (result.free or result.text) == text and result.is_rephrased == (result.text != text)
        assert len(text) > limit or not (result.is_rephrased or result.problems)
        assert (len(result.text) > limit) == any("does not fit" in x for x in result.problems)
        assert result.text.endswith(".") and noun_of(result.text) == noun_of(text)
    assert np.mean([len(x.text) <= limit for x in found]) > 0.9

    with mock.patch.object(Sentence, "consider"):
        assert not any(x.is_rephrased for x in translator.translate_segments(segments))


def noun_of(text):
    return [noun for _, noun in THINGS.values() if noun in text.replace("Rad", "Fahrrad")]


def test_a_model_without_a_dial_shortens_the_source(translator):
    text = "We rent Tom's boat soon."
    short = translator.translate(text)
    free = short.replace("Boot", "Boot wirklich")
    padded = Segment(text.replace("We", "We really"), budget=Budget(0, len(short)))
    (passage,) = translator.draft([padded], SearchOptions())
    # The toy model does not know the filler, so the test supplies the free translation.
    (draft,) = passage.drafts
    draft.candidates = [Candidate(free, 0.0, 9)]
    with mock.patch.object(Fitter, "_dial", None):
        (result,) = translator.fit([passage], SearchOptions())
    assert (result.text, result.free) == (short, free)


def test_a_language_without_checks_is_not_rephrased(translator, sources):
    fitter = Fitter(replace(translator._drafter, target_lang="xx"))
    segment = Segment(sources[0], translator.parser.parse("length=1.3"))
    (passage,) = translator.draft([segment], SearchOptions())
    free = passage.free_result().text
    (result,) = fitter([passage.with_budget(Budget(0, len(free) - 1))], SearchOptions())
    assert (result.text, result.free) == (free, None)
    assert "does not fit" in result.problems[0] and "in xx cannot be checked" in result.problems[1]


def test_a_paragraph_shares_its_budget(translator, sources):
    paragraph = " ".join(sources[:3])
    limit = len(translator.translate(paragraph, length=1.3)) - 15
    fitted = translator.translate(paragraph, length=1.3, max_chars=limit)
    assert len(fitted) <= limit and fitted.count(".") == 3


def test_isometric_output(translator, sources):
    found = [best for (best,) in translator.nbest(sources, 1, isometric=True)]
    fits = list(map(complies, sources, (x.text for x in found)))
    assert fits == ["does not fit" not in (x.problem or "") for x in found]
    assert sum(fits) > 3 * sum(map(complies, sources, translator.translate(sources))) > 0


def test_a_short_translation_is_lengthened(translator, sources):
    short, free = translator.parser.parse("length=0.75"), translator.translate(sources[:40], length=0.75)
    segments = [Segment(x, short, Budget(len(y) + 4, 99)) for x, y in zip(sources, free, strict=False)]
    found = translator.translate_segments(segments)
    assert np.mean([len(x.text) >= len(y) + 4 for x, y in zip(found, free, strict=True)]) > 0.3
    assert [noun_of(x.text) for x in found] == list(map(noun_of, free))


def test_what_cannot_fit_or_end_is_reported(translator, toy_model, sources, tmp_path, capsys):
    lines = control("translate", toy_model, write(tmp_path / "in", ["", sources[0]]), "--max-chars", 5)
    assert lines[1].endswith(".") and len(lines[1]) <= len(translator.translate(sources[0]))
    assert capsys.readouterr().err.splitlines() == [
        f"line 2: does not fit: {len(lines[1])} characters for 5",
        "0 of 2 lines rephrased, 1 reported",
    ]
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
