"""Each measure on values that can be worked out by hand, and against independent implementations."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from data_prep.common.errors import InputError
from fairseq_control.evaluation import length, monotonicity, politeness
from fairseq_control.evaluation.bootstrap import Scores, percent, share_counts
from fairseq_control.evaluation.compliance import complies
from fairseq_control.evaluation.corpus import even_sample
from fairseq_control.evaluation.matched import matched_accuracy
from fairseq_control.evaluation.names import distinct_names, group_models
from fairseq_control.evaluation.quality import Metric
from fairseq_control.evaluation.rewriter import resize
from fairseq_control.evaluation.survival import Survival

few = settings(max_examples=50)


def shares(hits_of_100, system=""):
    return Scores([share_counts(np.arange(100) < hits) for hits in hits_of_100], percent, system)


def length_totals(outputs, references):
    return length.counts([range(n) for n in outputs], [range(n) for n in references]).sum(0)


@pytest.mark.parametrize(("name", "theirs"), [("bleu", BLEU), ("chrf", CHRF)])
def test_scores_and_p_values_are_sacrebleus(name, theirs):
    random = np.random.default_rng(0)
    words = random.choice(list("abcdefgh"), (40, 8))
    references, first, second = (
        [" ".join(line) for line in np.where(random.random(words.shape) < noise, "x", words)]
        for noise in (0, 0.2, 0.22)
    )
    test = PairedTest(
        [("first", first), ("second", second)], {name: theirs(references=[references])}, None, test_type="bs"
    )
    expected = list(test()[1].values())[1][1]
    metric = Metric(name, "de")
    baseline, scores = (Scores([metric.counts(x, references)], metric.score) for x in (first, second))
    assert scores.summary()["mean"] == pytest.approx(expected.score, abs=1e-4)
    assert scores.against(baseline)["p_value"] == pytest.approx(expected.p_value, abs=2e-3)
    assert metric.signature == str(theirs(references=[references]).get_signature())


def test_a_system_does_not_differ_from_itself():
    assert shares([30, 60], "a").against(shares([30, 60], "a")) == {
        "difference": 0,
        "interval": [0, 0],
        "p_value": 1,
    }


def test_the_interval_of_a_share_is_the_binomial_one():
    assert shares([50]).summary(interval=True)["interval"] == pytest.approx([40, 60], abs=1.5)


def test_seeds_give_a_mean_and_a_deviation():
    assert shares([40, 50, 60]).summary() == {"mean": 50, "sd": 10, "values": [40, 50, 60]}


def test_a_difference_within_the_noise_of_seeds_is_not_real():
    steady = shares([60, 60, 60], "a").against(shares([50, 50, 50], "b"))
    noisy = shares([30, 60, 90], "a").against(shares([50, 50, 50], "b"))
    assert steady["difference"] == noisy["difference"] == 10
    assert noisy["interval"][0] < 0 < steady["interval"][0]


def test_nothing_to_count_gives_none():
    assert politeness.accuracy([[]], "polite")["accuracy"] == {
        "mean": None,
        "sd": None,
        "values": [None],
        "interval": None,
    }


def test_a_constant_surplus_moves_the_ratio_but_not_the_shift():
    totals = length_totals([3, 4, 5], [2, 4, 6])
    assert (length.shift(totals), length.total_ratio(totals)) == (0.5, 1)
    totals = length_totals([4, 6, 8], [2, 4, 6])
    assert (length.shift(totals), length.total_ratio(totals)) == (1, 1.5)


@few
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 200)), min_size=1))
def test_shift_is_the_least_squares_slope(pairs):
    outputs, references = zip(*pairs, strict=True)
    expected = np.polyfit(references, outputs, 1)[0] if len(set(references)) > 1 else math.nan
    assert length.shift(length_totals(outputs, references)) == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_runaways():
    assert length.runaways(length_totals([16, 17, 2, 0], [2, 2, 2, 2])) == 25


def test_the_rewriter_cuts_or_repeats():
    assert [resize([7, 8, 9], n) for n in (0.2, 1.8, 3, 7)] == [[7], [7, 8], [7, 8, 9], [7, 8, 9] * 2 + [7]]
    assert resize([], 5) == []


def test_polite_and_formal_are_one_register():
    labels = [["polite", "formal", "informal", "unknown"]]
    found = [politeness.accuracy(labels, level, interval=False) for level in ("polite", "formal", "informal")]
    assert [(x["accuracy"]["mean"], x["opposite"]["mean"]) for x in found] == [(50, 25), (50, 25), (25, 50)]


def test_relative_non_monotonicity():
    references = np.array([(0.1, 10), (0.3, 10), (math.nan, 5)])
    outputs = np.array([(0.05, 20), (np.float32(0.35), 2), (0.2, 5)])
    relative = {cut: x["mean"] for cut, x in monotonicity.relative([outputs], references).items()}
    assert [relative[cut] for cut in ("0", "0.1", "0.3", "0.4")] == [2.7 / 4, 1.7 / 4, 0.2333, None]
    assert [monotonicity.mass(references)[cut] for cut in ("0", "0.2", "0.4")] == [1, 0.75, 0]
    assert monotonicity.displacement(outputs, 0.35) == pytest.approx(0.7)
    assert monotonicity.mean_delta(references) == pytest.approx(0.2)


@few
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 50)), min_size=1))
def test_references_are_as_monotone_as_themselves(rows):
    measured = np.array(rows)
    assert {x["mean"] for x in monotonicity.relative([measured], measured).values()} <= {1, None}
    mass = [share or 0 for share in monotonicity.mass(measured).values()]
    assert mass == sorted(mass, reverse=True)


@pytest.mark.parametrize(
    ("lang", "source", "reference", "output", "expected"),
    [
        ("de", "Tom didn't pay 1,500.", "Tom zahlte keine 1.500.", "Tom zahlte 1500.", (1, 1, 1, 1, 0, 1)),
        ("de", "Mary has three.", "Mary hat drei.", "Sie hat nicht 3.", (1, 1, 0, 1, 0, 0)),
        ("de", "It is Tom's.", "Es ist Toms.", "Toms.", (0, 0, 1, 1, 0, 0)),
        ("de", "I saw James.", "Ich sah James.", "James.", (0, 0, 1, 1, 0, 0)),
        ("de", "In 1990, in May.", "In 1990, im Mai.", "Im Jahr 199.", (0, 1, 0, 0, 0, 0)),
        ("ja", "Tom has no two.", "トムは二つ持ってない。", "トムは２つ持っていません。", (1, 1, 1, 1, 1, 1)),
        ("xx", "Not Tom.", "Na Tom.", "", (0, 0, 0, 1, 0, 0)),
    ],
)
def test_survival(lang, source, reference, output, expected):
    counts = Survival("en", lang, [source], [reference]).counts([output])
    assert tuple(np.concatenate(list(counts.values()), axis=None)) == expected


@few
@given(st.text(), st.text(), st.sampled_from(["de", "ja"]))
def test_everything_survives_in_the_reference(source, reference, lang):
    for table in Survival("en", lang, [source], [reference]).counts([reference]).values():
        assert table[0, 0] == table[0, 1]


def test_matched_accuracy_counts_outputs_that_match_one_side():
    outputs = ["Wo sind Sie jetzt", "Sie sind da", "Wo bist du", "sind sie da", "sind Sie bist du"]
    found = matched_accuracy(outputs, ["Wo [F]sind Sie[/F]?"] * 5, ["Wo [F]bist du[/F]?"] * 5, "de")
    assert found == {"formal": 66.6667, "informal": 33.3333, "coverage": 60}
    assert matched_accuracy(["猫です。"], ["犬[F]です[/F]"], ["犬[F]だ[/F]"], "ja")["formal"] == 100


def test_length_compliance_ignores_spaces_and_short_sources():
    assert [complies("a " * 20, "b" * n) for n in (17, 18, 22, 23)] == [False, True, True, False]
    assert complies("a " * 10, "b" * 99)


@few
@given(st.integers(0, 300), st.integers(1, 300))
def test_an_even_sample_is_even(size, limit):
    sample = even_sample(range(size), limit)
    assert len(set(sample)) == min(size, limit)
    assert all(size // len(sample) <= gap <= size // len(sample) + 1 for gap in np.diff(sample))


def test_names_are_short_and_distinct():
    assert distinct_names(["/r/base/model", "/r/add/1/model", "/r/tag/1"]) == ["base", "add/1", "tag/1"]
    assert distinct_names(["/r/a", "/r/a", "/s/b"], taken=["b"]) == ["a", "a-2", "b-2"]


def test_a_repeated_name_makes_a_group():
    assert group_models(["x=/a", "/r/x", "x=/b"]) == {"x": [Path("/a"), Path("/b")], "x-2": [Path("/r/x")]}
    with pytest.raises(InputError, match="given twice"):
        group_models(["x=/a", "x=/a"])
    with pytest.raises(InputError, match="NAME=PATH"):
        group_models(["x="])
