"""LePoD: its worked values, its links, and METEOR's files."""

import random
from collections import Counter

import pytest
from helpers import write

from fairseq_control.evaluation.measures.lepod.alignment import Alignment, Link
from fairseq_control.evaluation.measures.lepod.linker import Linker
from fairseq_control.evaluation.measures.lepod.search import best_links
from tests.evaluation.helpers import score

HEADING = "Line2Start:Length\tLine1Start:Length\tModule\t\tScore"


def lepod(firsts, seconds, *flags):
    return score("lepod", write("a", firsts), write("b", seconds), *flags)


def values(*args):
    found = lepod(*args)
    return found["led"], found["pod"]


def meteor(*blocks):
    """A file as METEOR's Matcher writes it, from two sentences and their links for each block."""
    lines = []
    for number, (first, second, links) in enumerate(blocks, start=1):
        rows = [f"{j}:{n}\t\t\t{i}:{m}\t\t\t0\t\t1.0" for i, j, m, n in (Link(*link) for link in links)]
        lines += [f"Alignment {number}", first, second, HEADING, *rows, ""]
    return "--meteor", write("links", lines)


@pytest.mark.parametrize(
    ("first", "second", "led", "pod"),
    [
        ("I told you already .", "I already told you .", 0, 40),
        ("a b c d", "b c d a", 0, 75),
        ("a b c d", "d c b a", 0, 75),
        ("a a b", "a b", 16.6667, 0),
        ("a b", "c d", 100, 0),
        ("I told you already.", "i already told you.", 0, 40),
        ("I don’t know.", "I don't know.", 0, 0),
        ("dogs bark", "barking dog", 100, 50),
        ("", "", 0, 0),
        ("", "a", 100, 0),
    ],
)
def test_worked_values(first, second, led, pod):
    assert values([first], [second]) == values([second], [first]) == (led, pod)


def test_the_figure_of_the_paper():
    exact, inexact = [(0, 0), (2, 2), (3, 3), (5, 1), (6, 8), (8, 6), (9, 7), (12, 10)], [(4, 4), (7, 9)]
    first = " ".join(f"w{i}" for i in range(15))
    second = " ".join(next((f"w{i}" for i, k in exact if k == j), f"x{j}") for j in range(12))
    assert values([first], [second], *meteor((first, second, exact + inexact))) == (40, 50)


def test_a_file_scores_the_mean_of_its_lines():
    assert lepod(["a b c d", "", "a b"], ["b c d a", "", "c d"]) == {
        "led": 33.3333,
        "pod": 25,
        "signature": "links:exact+stem|lang:en|tok:moses|case:lc",
    }


def test_the_language_chooses_the_stemmer():
    pair = ["Kinder spielen"], ["spielt Kind"]
    assert values(["kleine Häuser"], ["Haus klein"], "--lang", "de") == (100, 50)
    assert lepod(*pair, "--lang", "xx")["signature"].startswith("links:exact|")
    assert values(["我爱你"], ["你爱我"], "--lang", "zh") == (0, 66.6667)


def test_commas_can_be_left_out_of_pod():
    assert values(["a, b c"], ["a b, c"]) == (0, 25)
    found = lepod(["a, b c"], ["a b, c"], "--skip-commas")
    assert found["pod"] == 0 and found["signature"].endswith("commas:skipped")


def test_synonyms():
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        pytest.skip("WordNet's data is not installed")
    pair = ["cars stop"], ["stop automobile"]
    assert (values(*pair), values(*pair, "--synonyms")) == ((50, 0), (50, 50))
    assert "exact+stem+synonym" in lepod(*pair, "--synonyms")["signature"]


def test_synonyms_without_their_data_name_the_command(monkeypatch):
    from nltk import corpus, data

    monkeypatch.setattr(data, "path", [])
    monkeypatch.setattr(corpus, "wordnet", corpus.LazyCorpusLoader("wordnet", corpus.WordNetCorpusReader))
    with pytest.raises(SystemExit, match=r"python -m nltk\.downloader wordnet"):
        lepod(["a"], ["b"], "--synonyms")
    with pytest.raises(SystemExit, match="are English"):
        lepod(["a"], ["b"], "--synonyms", "--lang", "de")


def all_links(first, second, links=()):
    """Every way to link words of one letter, in whatever case."""
    if not first:
        yield links
        return
    yield from all_links(first[:-1], second, links)
    for j, word in enumerate(second):
        if word.lower() == first[-1].lower() and all(j != link.second for link in links):
            yield from all_links(first[:-1], second, (Link(len(first) - 1, j), *links))


def cost(first, second, links):
    exact = sum(first[x.first] == second[x.second] for x in links)
    chunks = sum(Link(x.first - 1, x.second - 1) not in links for x in links)
    return -exact, -len(links), chunks, sum(abs(x.first - x.second) for x in links)


def test_links_are_the_best_of_all_on_short_lines():
    generator = random.Random(1)
    for _ in range(300):
        first, second = (generator.choices("aabbAcC", k=generator.randint(0, 6)) for _ in "12")
        found = best_links(first, second, [lambda word: [word.lower()]])
        assert cost(first, second, found) == min(cost(first, second, x) for x in all_links(first, second))


def test_properties_on_random_lines():
    generator, linker = random.Random(2), Linker("en")
    words = ["the", "the", "a", "dog", "dogs", "run", "runs", "running", "to", ",", "it"]
    for _ in range(60):
        first, second = (" ".join(generator.choices(words, k=generator.randint(1, 20))) for _ in "12")
        one, other, same = (
            linker.align(first, second),
            linker.align(second, first),
            linker.align(first, first),
        )
        assert (one.led(), one.pod()) == (other.led(), other.pod())
        assert same.led() == same.pod() == 0 <= one.pod() < 1
        shared = (Counter(one.first) & Counter(one.second)).total()
        assert one.led() == pytest.approx(1 - shared / len(one.first) / 2 - shared / len(one.second) / 2)
        assert len({x.first for x in one.links}) == len({x.second for x in one.links}) == len(one.links)


@pytest.mark.parametrize(
    ("first", "second"), [("a" * 300, "a" * 299), ("ab" * 150, "ba" * 150)], ids=["a", "ab"]
)
def test_long_repetitive_lines_are_linked_in_a_chunk_or_two(first, second):
    links = best_links(list(first), list(second))
    assert len(links) == len(second) and cost(first, second, links)[2] <= 2


def test_a_phrase_is_one_link():
    alignment = Alignment(["in", "fact", "no"], ["no", "actually"], [Link(0, 1, 2, 1), Link(2, 0)])
    assert (alignment.led(), alignment.pod()) == (pytest.approx((2 / 3 + 1 / 2) / 2), 0.5)


def test_meteors_file_brings_its_own_tokens_and_may_have_empty_lines():
    flags = meteor(("", "", []), ("don &apos;t go", "go don &apos;t", [(2, 0), (0, 1), (1, 2)]))
    found = lepod(["", "Don't go"], ["", "Go don't"], *flags)
    assert found == {"led": 0, "pod": 33.3333, "signature": "links:meteor|tok:given|case:lc"}


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ([], "has 0 alignments for 1 lines"),
        ([("b a", "a b", [])], "links, line 1: these are not the words of line 1"),
        ([("a b", "b a", [(0, 2)])], "links, line 5: links a word twice, or one past the end"),
        ([("a b", "b a", [(0, 1), (1, 1)])], "links, line 6: links a word twice"),
        ([("a b", "b a", [("x", 1)])], "links, line 5: expected START:LENGTH"),
        ([("a\nb", "b a", [])], "links, line 1: expected a title"),
    ],
)
def test_a_wrong_meteor_file_is_named(blocks, message):
    with pytest.raises(SystemExit, match=message):
        lepod(["a b"], ["b a"], *meteor(*blocks))
