"""Rephrasing to fit a budget."""

from unittest import mock

import numpy as np
import pytest
from helpers import control, write

from fairseq_control import InputError, TranslationWarning
from fairseq_control.evaluation.measures.compliance import complies
from fairseq_control.translate.fitting.fitter import Fitter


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
