"""Translating under many requests does no work twice."""

from collections import Counter

import pytest

from fairseq_control import Translator
from fairseq_control.engines.cpu.transformer import Transformer
from fairseq_control.evaluation.experiment.runner import translate
from fairseq_control.evaluation.experiment.variants import request_for
from fairseq_control.search.options import SearchOptions
from tests.evaluation.helpers import SENTENCES, evaluate


def test_an_additive_model_encodes_each_sentence_once(toy_model, toy_corpus, tmp_path, monkeypatch):
    sizes, run = [], Transformer.encode

    def counted(self, words, lengths, adapter=None):
        if adapter:  # loading a model runs its encoder too, but without requests
            sizes.append(len(lengths))
        return run(self, words, lengths, adapter)

    monkeypatch.setattr(Transformer, "encode", counted)
    sections = "--only", "quality,politeness,interference,examples"
    evaluate(tmp_path / "out", toy_model, "--test", toy_corpus / "test", "--max-sentences", 12, *sections)
    assert sum(sizes) == 12


@pytest.mark.parametrize("kind", ["tag", "mask"])
def test_requests_in_one_bucket_share_a_translation(kind, models, corpus, monkeypatch):
    translator = Translator.load(models[kind], exact=True)
    variants = ["length=oracle:0.7", "length=oracle:1", *(f"length=oracle{k:+d}" for k in (-4, -1, 0, 4))]
    plan = {request_for(translator, variant): corpus.rows for variant in variants}
    expected = {
        x: translator.translate(corpus.sources, x, references=corpus.references, beam=1) for x in plan
    }
    searched = Counter()

    def counted(segments, options):
        searched["translations"] += len(segments)
        return Translator.translate_segments(translator, segments, options)

    monkeypatch.setattr(translator, "translate_segments", counted)
    found = translate(translator, corpus, plan, SearchOptions(1), "")
    assert {request: list(lines.values()) for request, lines in found.items()} == expected
    assert 0 < searched["translations"] <= 5 * SENTENCES
