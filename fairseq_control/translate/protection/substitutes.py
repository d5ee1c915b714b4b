"""Choosing the word that the model gets in place of each term."""

import re
from collections.abc import Mapping

from data_prep.common.subwords import Characters
from fairseq_control.translate.protection.spans import Span
from fairseq_control.translate.protection.survey import SAMPLE, Survey
from fairseq_control.translate.protection.verbatim import is_positional, verbatim_spans

NAMES = ("Tom", "John", "Mary", "Bob", "Alice", "Paul", "Peter", "Anna")
NUMBERS = ("25", "18", "30", "50", "40", "15", "60", "80", *map(str, range(31, 100, 2)))
YEARS = ("2013", "2000", "1990", "2010")
ATTEMPTS = 3
# Placeholders that stand for a number, going by their format or by the names that programmers give them.
NUMERIC = (
    r"%[^A-Za-z(%]*(?:\(\w+\)[\d.]*)?[hlzq]*[diufg]|:[\d.,]*[dfn]\}|, *number|\{n\}|\A[\d.,]+<sup>"
    r"|(?i:(?<![a-z])(?:count|num|number|total|amount|percent|(?:second|minute|hour|day|week|month|year)s)"
    r"(?![a-z]))"
)
# What follows a placeholder that stands for a number, whatever its name.
COUNTED = re.compile(
    r" (?:(?:milli)?second|minute|hour|day|week|month|year|time|(?:kilo|mega|giga)?byte|character|digit|pixel"
    r"|file|item|line|row|page|result|error|message)s\b"
)


def substitutes(found: Survey, known: Characters, attempt: int) -> dict[Span, str]:
    """The word for each term. Equal terms get the same word, unless only their order tells them apart.

    The first attempt leaves a readable term as it is. The second gives every term a name or a number that the
    sentence lacks, whichever suits it. The third gives it the other kind.
    """
    text = found.reading.text
    unused = [x for x in (*NAMES, *NUMBERS, *YEARS) if x not in text and known.issuperset(x)]
    taken = set(re.findall(r"\w+", found.rest))
    chosen: dict[str, str] = {}
    words = {}
    for span in found.terms:
        if (term := text[slice(*span)]) in chosen and not is_positional(term):
            words[span] = chosen[term]
            continue
        bare = text[slice(*found.untagged.get(span, span))]
        sample = re.fullmatch(SAMPLE, bare)
        if attempt == 0 and sample and not re.search(rf"(?<!\d){sample[1]}(?!\d)", found.rest):
            word = sample[1]
        elif attempt == 0 and bare not in taken and _is_readable(bare, known):
            word = bare
        else:
            pools = _pools(bare, attempt, bool(COUNTED.match(text, span[1]) and verbatim_spans(bare)))
            word = next((x for pool in pools for x in unused if x in pool), NAMES[0])
        chosen[term] = words[span] = word
        taken.add(word)
        unused = [x for x in unused if x != word]
    return words


def misses_sample(found: Survey, words: Mapping[Span, str]) -> bool:
    """Whether a placeholder for a small number, whose noun has a form of its own, got another word."""
    samples = ((re.search(SAMPLE, found.reading.text[slice(*span)]), word) for span, word in words.items())
    return any(sample and sample[1] in ("1", "2", "3") and sample[1] != word for sample, word in samples)


def _is_readable(term: str, known: Characters) -> bool:
    """Whether the model may be left to copy a term. It would translate the words in a placeholder."""
    return any(map(str.isalnum, term)) and known.issuperset(term) and not verbatim_spans(term)


def _pools(term: str, attempt: int, counts: bool) -> list[tuple[str, ...]]:
    """Where to look for a term's substitute, in order. One that `counts` something is a number."""
    pools: list[tuple[str, ...]] = [NAMES, NUMBERS]
    if re.fullmatch(r"[12]\d{3}", term):
        pools = [YEARS, NUMBERS]
    elif (
        counts
        or re.search(NUMERIC, term)
        or (re.search(r"\d", term) and not re.search(r"[^\W\d]{2}|\$s", term))
    ):
        pools = [NUMBERS, NAMES]
    return pools[::-1] if attempt == 2 else pools
