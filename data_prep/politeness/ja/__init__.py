"""Japanese: plain forms are informal, です and ます are polite, and with honorifics they are formal."""

from data_prep.politeness.ja import paper
from data_prep.politeness.ja.clauses import is_polite
from data_prep.politeness.ja.honorifics import is_honorific
from data_prep.politeness.ja.plain import is_plain
from data_prep.politeness.ja.sentences import split_sentences, without_quotations

LEVELS = {"unknown": 0.5, "informal": 1.0, "polite": 1.5, "formal": 2.0}


def label(target: str, source: str) -> str:
    """The level of the speaker's own words, or of the quotations if those have none."""
    own = without_quotations(target)
    level = _highest_level(own)
    return _highest_level(target) if level == "unknown" and own != target else level


def _highest_level(text: str) -> str:
    """The highest level of any sentence: polite speech often has plain sentences, but seldom the reverse."""
    level = "unknown"
    for sentence in split_sentences(text):
        if is_polite(sentence):
            if is_honorific(sentence):
                return "formal"
            level = "polite"
        elif level == "unknown" and is_plain(sentence):
            level = "informal"
    return level


RULES = {"default": label, "paper": paper.label}
