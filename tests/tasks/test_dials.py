"""System tests: a model must learn each dial, and obey it through every interface."""

import io
import shutil
import sys
from unittest import mock

import numpy as np
import pytest
import sacrebleu
from helpers import PLUGIN, control, fairseq, generate, hypotheses, read, register_share, train, write

from data_prep import politeness
from fairseq_control import InputError, Translator
from fairseq_control.controls.encoding import weight_table
from fairseq_control.engines.cpu import steering
from fairseq_control.engines.fairseq_layers.backend import SequenceGenerator, TorchBatch

MIXED = ["politeness=polite", "", "length=0.8,politeness=informal", "monotonicity=0.3", "length=neutral:1.3"]


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model, exact=True)


@pytest.fixture(scope="module")
def sources(toy_corpus):
    return read(toy_corpus / "test.en")


def obedience(translator, sources):
    """For each dial, the measured difference between the outputs at its two ends."""

    def mean(name, value):
        pairs = list(zip(sources, translator.translate(sources, **{name: value}), strict=True))
        return np.nanmean(translator.annotator.values(name, pairs))

    addressed = [source for source in sources if source.startswith("You")]
    shares = [
        register_share(level, addressed, translator.translate(addressed, politeness=level))
        for level in ("polite", "informal")
    ]
    length, _, order = translator.dials.attributes
    return {
        "politeness": sum(shares) - 1,
        "length": mean("length", length.percentiles[90]) - mean("length", length.percentiles[10]),
        "monotonicity": mean("monotonicity", order.percentiles[90])
        - mean("monotonicity", order.percentiles[10]),
    }


def assert_obeys(measured):
    assert measured["politeness"] > 0.9
    assert measured["length"] > 0.25
    assert measured["monotonicity"] > 0.08


@pytest.mark.parametrize("exact", [False, True])
def test_all_three_dials_are_learned(toy_model, sources, exact):
    assert_obeys(obedience(Translator.load(toy_model, exact=exact), sources))


def test_the_dials_are_dead_once_the_vectors_are_disconnected(translator, sources):
    with mock.patch.object(steering, "weight_table", lambda *args: 0 * weight_table(*args)):
        measured = obedience(translator, sources)
    assert measured["politeness"] <= 0
    assert measured["length"] == measured["monotonicity"] == 0


def test_tags_learn_the_dials_too(toy_data, sources, tmp_path):
    checkpoint = train(toy_data, tmp_path, arch="tag_transformer_small", updates=200)
    control("export", checkpoint, "--out", tmp_path / "model")
    translator = Translator.load(tmp_path / "model", exact=True)
    assert_obeys(obedience(translator, sources))

    shorter, longer = (
        generate(toy_data, checkpoint, "--attr-weights", f"length=oracle{k}") for k in ("-2", "+2")
    )
    assert len(" ".join(longer).split()) > 1.2 * len(" ".join(shorter).split())
    assert generate(toy_data, checkpoint, "--attr-weights", MIXED[2]) == translator.translate(
        sources, MIXED[2]
    )


def test_a_prefix_vector_learns_continuous_politeness(toy_data, sources, tmp_path):
    flags = ["--control-method", "prefix", "--attrs", "politeness", "--continuous-attrs", "politeness"]
    checkpoint = train(toy_data, tmp_path, *flags, updates=200)
    for request, level in [("polite", "polite"), ("1.5", "informal")]:
        outputs = generate(toy_data, checkpoint, "--attr-weights", f"politeness={request}")
        assert register_share(level, sources, outputs) > 0.9


def test_oracle_recovers_the_reference(toy_data, toy_checkpoint, toy_corpus, translator, sources):
    references = read(toy_corpus / "test.de")
    oracle = generate(toy_data, toy_checkpoint, "--attr-weights", "oracle")
    scores = [
        sacrebleu.corpus_bleu(out, [references]).score for out in (oracle, translator.translate(sources))
    ]
    assert scores[0] > max(70, scores[1] + 15)
    assert translator.translate(sources, "oracle", references=references) == oracle


@pytest.mark.parametrize("for_each_line", [False, True])
def test_all_four_interfaces_agree(
    toy_data, toy_checkpoint, toy_model, toy_corpus, translator, sources, tmp_path, for_each_line
):
    requests = MIXED * (len(sources) // len(MIXED)) if for_each_line else MIXED[2]
    flags = (
        ["--attr-file", write(tmp_path / "requests", requests)]
        if for_each_line
        else ["--attr-weights", requests]
    )
    expected = translator.translate(sources, requests)
    assert expected != translator.translate(sources)

    assert generate(toy_data, toy_checkpoint, *flags) == expected
    assert control("translate", toy_model, "--exact", *flags, toy_corpus / "test.en") == expected
    lines = fairseq(
        *("interactive", toy_data, *PLUGIN, "--path", toy_checkpoint, "--input", toy_corpus / "test.en"),
        *("--buffer-size", 64, "--batch-size", 24, *flags),
    )
    assert [best for (best,) in hypotheses(lines)] == expected


def test_each_line_gets_its_own_request(translator, sources):
    together = translator.translate(sources[: len(MIXED)], MIXED)
    assert together == [
        translator.translate(source, request) for source, request in zip(sources, MIXED, strict=False)
    ]


@pytest.mark.parametrize(("beam", "lenpen"), [(1, 1.0), (4, 0.6), (7, 1.0)])
def test_nbest_lists_equal_fairseqs(toy_data, toy_checkpoint, translator, sources, beam, lenpen):
    flags = ["--beam", beam, "--nbest", beam, "--lenpen", lenpen, "--attr-weights", "length=1.1"]
    command = ["generate", toy_data, *PLUGIN, "--path", toy_checkpoint, *flags]
    with mock.patch.object(SequenceGenerator, "_generate", side_effect=AssertionError):
        plugins = fairseq(*command)
    with mock.patch.object(TorchBatch, "search", side_effect=AssertionError):
        lines = fairseq(*command, "--print-alignment")  # which only fairseq's own search gives
    assert hypotheses(plugins) == hypotheses(lines)
    by_token = [" ".join(sum(hypotheses(x, "P"), [])).split() for x in (plugins, lines)]  # noqa: RUF017
    np.testing.assert_allclose(*np.array(by_token, float), atol=2e-3)
    ours = translator.nbest(sources, beam, length=1.1, beam=beam, lenpen=lenpen)
    assert [[t.text for t in found] for found in ours] == hypotheses(lines)
    base_2_scores = [float(line.split("\t")[1]) for line in lines if line.startswith("H-0\t")]
    assert [t.score / np.log(2) for t in ours[0]] == pytest.approx(base_2_scores, abs=1e-4)


def test_an_ensemble_obeys(toy_data, toy_checkpoint):
    flags = ["--attr-weights", "politeness=polite"]
    assert generate(toy_data, f"{toy_checkpoint}:{toy_checkpoint}", *flags) == generate(
        toy_data, toy_checkpoint, *flags
    )


def test_an_ensemble_with_other_attributes_is_refused(toy_data, toy_checkpoint, tmp_path):
    other = train(toy_data, tmp_path, "--attrs", "length")
    with pytest.raises(InputError, match="ensemble need the same attributes"):
        generate(toy_data, f"{toy_checkpoint}:{other}")


def test_sampling_obeys(toy_data, toy_checkpoint, sources):
    flags = ["--sampling", "--sampling-topk", 3, "--beam", 1, "--attr-weights", "politeness=polite"]
    labels = politeness.label("de", generate(toy_data, toy_checkpoint, *flags), sources)
    assert labels.count("polite") > 5 * max(1, labels.count("informal"))


def test_references_score_best_under_their_own_attributes(toy_data, toy_checkpoint):
    def score(request):
        flags = ["--path", toy_checkpoint, "--score-reference", "--attr-weights", request]
        lines = fairseq("generate", toy_data, *PLUGIN, *flags)
        return np.mean([float(line.split("\t")[1]) for line in lines if line.startswith("H-")])

    assert score("oracle") > score("neutral") > score("length=oracle:1.5")


def test_length_relative_to_neutral(translator, sources):
    shorter, neutral, longer = (
        len(" ".join(translator.translate(sources, length=length)).split())
        for length in ("neutral:0.8", None, "neutral:1.3")
    )
    assert shorter <= neutral < longer
    assert longer > 1.2 * shorter


def test_awkward_lines_keep_their_places(toy_model, toy_data, toy_checkpoint, translator, sources, tmp_path):
    lines = ["", sources[0], "  \t", "a\u2028b\x85c\x0cd ||| e", "", "😀", sources[1]]
    stdin = io.TextIOWrapper(io.BytesIO(("\ufeff" + "\r\n".join(lines)).encode()))
    with mock.patch.object(sys, "stdin", stdin):
        output = control("translate", toy_model, "--exact")
    assert len(output) == len(lines)
    assert [output[i] for i in (0, 2, 4)] == ["", "", ""]
    assert [output[1], output[-1]] == translator.translate(sources[:2])

    flags = ["--path", toy_checkpoint, "--input", write(tmp_path / "input", lines)]
    assert [best for (best,) in hypotheses(fairseq("interactive", toy_data, *PLUGIN, *flags))] == output


def test_a_model_works_after_being_moved(toy_checkpoint, toy_corpus, translator, sources, tmp_path):
    control("export", toy_checkpoint, "--out", tmp_path / "here")
    moved = Translator.load(shutil.move(tmp_path / "here", tmp_path / "somewhere else"), exact=True)
    references = read(toy_corpus / "test.de")
    assert moved.translate(sources, "oracle", references=references) == translator.translate(
        sources, "oracle", references=references
    )
