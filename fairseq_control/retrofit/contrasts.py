"""Pairs that teach a length dial: translations that are shorter or longer than the base model's own.

In natural text the source predicts the length, so a dial learns little from it. Here each target is measured
against what the base model writes for the same source.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from data_prep.common.text import Pair
from data_prep.languages import Language
from fairseq_control.translate.facts import facts_of, negations, words_in_order
from fairseq_control.translate.fitting.checks import Change, Checker, Omitted
from fairseq_control.translate.fitting.edits import combined, edited, shortenings, shorter_wordings

SOURCE_CHARACTERS = range(40, 160)  # a shorter source has nothing to spare, and a longer one is slow to learn
SHORTER, LONGER = (0.65, 0.94), (1.08, 1.35)  # the shares of the base model's characters that are taught
LEAST_SAVING = 0.08  # of a source's characters
# A reference is worth comparing if it has this many characters for each that the language usually takes.
BRIEF, WORDY = 0.88, 1.2
LEAST_SHARED_WORDS = 0.6  # a reference that is further from the base model's wording teaches no contrast
# How the sources are divided.
EDITED_SHARE, BRIEF_SHARE, WORDY_SHARE = 0.45, 0.45, 0.1

Translate = Callable[[Sequence[str]], list[str]]  # by the base model; a failed translation is empty


class Contrast(NamedTuple):
    source: str
    target: str
    free: str  # the base model's translation

    @property
    def share(self) -> float:
        return len(self.target) / len(self.free)


def contrasts(
    pairs: Iterable[Pair], count: int, translate: Translate, source_lang: Language, target_lang: Language
) -> list[Contrast]:
    """The contrasts that pass the checks, from at most `count` of the pairs. Earlier pairs are preferred."""
    pairs = [pair for pair in pairs if len(pair[0]) in SOURCE_CHARACTERS]
    usual = sum(len(y) for _, y in pairs) / max(1, sum(len(x) for x, _ in pairs))
    editable = (x for x in dict(pairs) if _shortened_sources(x, source_lang))
    sources = list(islice(editable, round(EDITED_SHARE * count)))
    brief = [(x, y) for x, y in pairs if len(y) < BRIEF * usual * len(x)][: round(BRIEF_SHARE * count)]
    wordy = [(x, y) for x, y in pairs if len(y) > WORDY * usual * len(x)][: round(WORDY_SHARE * count)]
    found = [
        *_by_omission(sources, translate, source_lang, target_lang),
        *_by_reference(brief + wordy, translate, target_lang),
    ]
    return [x for x in dict.fromkeys(found) if any(low <= x.share <= high for low, high in (SHORTER, LONGER))]


def _shortened_sources(source: str, language: Language) -> list[str]:
    """The source with the least that is worth leaving out, and with the most."""
    choices = sorted(combined(shortenings(source, language)), key=lambda own: sum(x.cost for x in own))
    texts = [x for own in choices if len(x := edited(source, own)) <= (1 - LEAST_SAVING) * len(source)]
    return list(dict.fromkeys([texts[0], min(texts, key=len)])) if texts else []


def _by_omission(
    sources: Sequence[str], translate: Translate, source_lang: Language, target_lang: Language
) -> Iterator[Contrast]:
    """Translations of shortened sources, if they differ from the free one only by what was left out."""
    frees = dict(zip(sources, translate(sources), strict=True))
    jobs = [(x, short) for x in sources if frees[x] for short in _shortened_sources(x, source_lang)]
    for (source, short), text in zip(jobs, translate([short for _, short in jobs]), strict=True):
        checker = Checker(source, frees[source], target_lang)
        if checker.change(text, Omitted.between(source, short, source_lang)) in (
            Change.OMISSION,
            Change.GRAMMAR,
        ):
            yield Contrast(source, edited(text, shorter_wordings(text, target_lang)), frees[source])


def _by_reference(pairs: Sequence[Pair], translate: Translate, language: Language) -> Iterator[Contrast]:
    """The references that have the facts of the base model's translation, and most of its wording."""
    for (source, reference), free in zip(pairs, translate([x for x, _ in pairs]), strict=True):
        words, free_words = (Counter(words_in_order(x)) for x in (reference, free))
        if (
            (words & free_words).total() > LEAST_SHARED_WORDS * min(words.total(), free_words.total())
            and negations(reference, language) == negations(free, language)
            and facts_of(language.code, reference)["numbers"] == facts_of(language.code, free)["numbers"]
        ):
            yield Contrast(source, reference, free)
