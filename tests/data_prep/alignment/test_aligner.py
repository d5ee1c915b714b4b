"""Training either aligner, and aligning new text."""

import math
import random
import re
import shutil
import sys

import numpy as np
import pytest
from helpers import run
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.alignment import MAX_WORDS, Aligner, builtin, train_aligner
from tests.data_prep.alignment.pairs import toy_corpus

needs_binary = pytest.mark.skipif(not shutil.which("fast_align"), reason="fast_align is not on PATH")
both_kinds = pytest.mark.parametrize("kind", ["builtin", pytest.param("fast_align", marks=needs_binary)])
few = settings(max_examples=40)

PIECES = ["a", "b", "ü", "s1", "t1", "|||", "<eps>", *" \t\r\n\x0b\x1c\x85\xa0\u2028\u2029\ud800"]
awkward_text = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
awkward_pairs = st.lists(st.tuples(awkward_text, awkward_text), max_size=8)


def noisy_corpus(size):
    """Rare, dropped and added words leave much to the priors."""
    rng = random.Random(1)
    pairs = []
    for _ in range(size):
        source = [int(rng.paretovariate(0.4)) for _ in range(rng.randint(1, 14))]
        target = [w if rng.random() < 0.8 else rng.randrange(5) for w in source if rng.random() < 0.9]
        target.insert(rng.randint(0, len(target)), 0)
        pairs.append((" ".join(f"s{w}" for w in source), " ".join(f"t{w}" for w in target)))
    return pairs


def length(text):
    return len(re.findall(r"[^ \t\n\r\v\f]+", text))


def f1(first, second):
    sets = [(set(a.split()), set(b.split())) for a, b in zip(first, second, strict=True)]
    return 2 * sum(len(a & b) for a, b in sets) / sum(len(a) + len(b) for a, b in sets)


def check_links(pairs, links):
    assert len(links) == len(pairs)
    assert links.deviation().dtype == np.float32
    assert links.target_lengths.tolist() == [length(target) for _, target in pairs]
    for (source, target), line, delta in zip(pairs, links.lines(), links.deviation(), strict=True):
        n, m = length(source), length(target)
        found = [tuple(map(int, link.split("-"))) for link in line.split()]
        assert all(i < n and j < m for i, j in found)
        assert len({j for _, j in found}) == len(found)
        distances = [abs((i + 1) / n - (j + 1) / m) for i, j in found]
        assert delta == pytest.approx(np.mean(distances) if found else math.nan, abs=1e-6, nan_ok=True)


@pytest.fixture(scope="module")
def aligner():
    return train_aligner(toy_corpus(600)[0], "builtin")[0]


@both_kinds
def test_learns_a_known_alignment_and_keeps_it(kind, tmp_path):
    pairs, truth = toy_corpus(600)
    aligner, links = train_aligner(iter(pairs), kind)
    assert list(links.lines()) == truth
    aligner.save(tmp_path / "table")
    loaded = Aligner.load(tmp_path / "table")
    pairs, truth = toy_corpus(50, seed=1)
    assert loaded.kind == kind
    assert list(loaded.align(iter(pairs)).lines()) == truth


@both_kinds
def test_the_pruned_table_repeats_the_training_links(kind):
    pairs = noisy_corpus(1000)
    aligner, links = train_aligner(pairs, kind)
    assert f1(links.lines(), aligner.align(pairs).lines()) > 0.995


@needs_binary
def test_builtin_agrees_with_the_binary(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # the binary's threads race
    pairs = noisy_corpus(1000)
    ours, our_links = train_aligner(pairs, "builtin")
    theirs, their_links = train_aligner(pairs)
    assert theirs.kind == "fast_align"
    assert ours.table.tension == pytest.approx(theirs.table.tension, abs=1e-3)
    assert f1(our_links.lines(), their_links.lines()) > 0.995


def test_reaches_the_tension_that_the_binary_reached():
    assert train_aligner(noisy_corpus(1000), "builtin")[0].table.tension == pytest.approx(3.52841, abs=1e-3)


def test_results_do_not_depend_on_the_number_of_cores(monkeypatch):
    results = []
    for cores in (1, 5):
        monkeypatch.setattr(builtin, "cores", lambda cores=cores: cores)
        aligner, links = train_aligner(noisy_corpus(500), "builtin")
        results.append((list(links.lines()), aligner.table.log_probs.tobytes(), aligner.table.tension))
    assert results[0] == results[1]


@both_kinds
@few
@given(pairs=awkward_pairs)
def test_any_text_gets_valid_links(kind, pairs):
    aligner, links = train_aligner(iter(pairs), kind)
    check_links(pairs, links)
    check_links(pairs, aligner.align(pairs))


@few
@given(pairs=awkward_pairs)
def test_new_pairs_are_aligned_independently(aligner, pairs):
    links = aligner.align(pairs)
    check_links(pairs, links)
    assert list(links.lines()) == [next(aligner.align([pair]).lines()) for pair in pairs]


@both_kinds
def test_special_text_shifts_nothing(kind, tmp_path):
    pairs, truth = toy_corpus(600)
    renamed = {"s1": "|||", "t2": "|||", "s3": "<eps>", "t4": "<eps>", "s5": "a\u2028b", "t6": "c\xa0\x85d"}
    pairs = [tuple("\t".join(renamed.get(w, w) for w in side.split()) for side in pair) for pair in pairs]
    unusable = [("", "t1"), ("s2", " "), ("", ""), ("s2 " * (MAX_WORDS + 1), "t1")]
    pairs[7:7], truth[7:7] = unusable, [""] * len(unusable)
    aligner, links = train_aligner(pairs, kind)
    aligner.save(tmp_path / "table")
    assert list(links.lines()) == list(Aligner.load(tmp_path / "table").align(pairs).lines()) == truth


def test_length_limit(aligner):
    pairs = [("s1 " * n, "t1 " * n) for n in (MAX_WORDS, MAX_WORDS + 1)]
    links = aligner.align(pairs)
    check_links(pairs, links)
    assert np.isnan(links.deviation()).tolist() == [False, True]


def test_many_pairs_keep_their_order(aligner):
    pairs = [("s1 s2", "t2 t1"), ("", "t1"), ("s3", "t3")] * 7000
    links = aligner.align(pairs)
    assert list(links.lines()) == ["1-0 0-1", "", "0-0"] * 7000
    np.testing.assert_array_equal(links.deviation(), [0.5, np.nan, 0] * 7000)


def test_unseen_words_link_near_the_diagonal(aligner):
    links = aligner.align([("u v w", "x y z"), ("s1 s2 Tom s3", "t2 t1 Tom t3")])
    assert list(links.lines()) == ["0-0 1-1 2-2", "1-0 0-1 2-2 3-3"]


def test_aligning_needs_no_folder_for_numbas_cache():
    code = """
from numba.core import caching
caching._CacheLocator.ensure_cache_path = lambda self: open("/", "w")  # as where everything is read-only
from data_prep.alignment import kernels
from data_prep.alignment.corpus import Vocabulary, encode
corpus = encode([("a", "b c b")], Vocabulary(), Vocabulary())
print(*kernels.find_occurrences(corpus.target).positions)"""
    result = run(sys.executable, "-c", code)
    assert result.stdout == "0 2 1\n", result.stderr
