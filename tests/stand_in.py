"""A stand-in for a model, so that the handling of text can be tested quickly on many inputs.

It "translates" a word into its capitals, and copies the names that stand for terms. A habit then changes the
sentence in a way that real models do.
"""

import re
import string
from types import SimpleNamespace

import numpy as np

from fairseq_control import Segment
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.icu.branches import by_branch
from fairseq_control.translate.protection.substitutes import NAMES


def copies(text):
    return text


def reorders(text):
    """Reverses the words, and leaves the final punctuation at the end."""
    words, end = re.fullmatch(r"(.*?)([.?!:]*)", text).groups()
    return " ".join(reversed(words.split())) + end


def drops(text):
    """Loses every name and number."""
    return " ".join(re.sub(rf"\d|{'|'.join(NAMES)}", "", text).split())


def mangles(text):
    """Gives numbers a point for every separator, loses signs, and ends with a full stop."""
    return re.sub(r"[-+$%]", "", re.sub(r"(?<=\d),(?=\d)", ".", text)).rstrip(".:") + "."


HABITS = [copies, reorders, drops, mangles]


class Words:
    """Subwords that are whole words or single signs, each with the space before it."""

    characters = frozenset(string.ascii_letters + string.digits + " .,:;!?'\"()-+$%/äöüßé")
    is_lower_cased = False

    def __init__(self):
        self.pieces = [""]  # the end of a sentence

    def encode(self, texts):
        return [[self._id(x) for x in re.findall(r" ?(?:\w+|\S)", text)] for text in texts]

    def decode(self, ids):
        return "".join(self.pieces[x] for x in ids).strip()

    def _id(self, piece):
        self.pieces.append(piece if self.characters.issuperset(piece) else " ⁇")
        return len(self.pieces) - 1


class StandIn:
    """A searcher and its backend. `seen` holds the sentences that it was given to translate."""

    max_source = 1000
    dials = SimpleNamespace(attributes=[], has_neutral=True)

    def __init__(self, habit=copies, source_lang="en", target_lang="de"):
        self.habit, self.words, self.backend, self.seen = habit, Words(), self, []
        vocabulary = SimpleNamespace(source=self.words, target=self.words)
        self.drafter = Drafter(self, vocabulary, source_lang, target_lang, exact=False)

    def result(self, text, **fields):
        def translate(segments):
            return [x.free_result() for x in self.drafter.passages(segments, SearchOptions(nbest=1))]

        return by_branch([Segment(text, **fields)], translate)[0]

    def translate(self, text, **fields):
        """The translation of a text that must come through without a problem."""
        result = self.result(text, **fields)
        assert not result.problems and not result.error
        return result.text

    def __call__(self, sources, variants, *_):
        return [[[self._hypothesis(source)] if source else [] for source in sources] for _ in variants]

    def tidy(self, text):
        return text

    def open(self, sources):
        """A batch in which a word is likely if its source has it."""

        def score(_, targets):
            known = [{self.words.decode([x]).upper() for x in source} for source in sources]
            return [
                [np.array([-9.0 * (self.words.decode([x]).upper() not in words) for x in y]) for y in own]
                for words, own in zip(known, targets, strict=True)
            ]

        return SimpleNamespace(score=score)

    def _hypothesis(self, source):
        self.seen.append(text := self.words.decode(source))
        text = re.sub(r"\w+", lambda word: word[0] if word[0] in NAMES else word[0].upper(), text)
        tokens = np.array([*self.words.encode([self.habit(text)])[0], 0])
        return {"tokens": tokens, "score": -1.0, "positional_scores": np.zeros(len(tokens)), "is_cut": False}
