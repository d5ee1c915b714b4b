"""Pairs that teach a length dial: translations that are shorter or longer than the model's own.

In natural text the source predicts the length, so a dial learns little from it. Here each target is measured
against what the model writes for the same source with no length requested.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from data_prep.common.text import Pair
from data_prep.languages import Language
from fairseq_control.retrofit.marked import MarkedSentence
from fairseq_control.translate.facts import facts_of, words_in_order
from fairseq_control.translate.fitting.checks import Change, Checker, Omitted
from fairseq_control.translate.fitting.edits import combined, edited, shortenings, shorter_wordings

SOURCE_CHARACTERS = range(40, 160)  # a shorter source has nothing to spare, and a longer one is slow to learn
SHORTER, LONGER = (0.55, 0.96), (1.05, 1.5)  # the shares of the free translation's characters that are taught
LEAST_SAVING = 0.08  # of a source's characters
# A reference is worth comparing if it has this many characters for each that the language usually takes.
BRIEF, WORDY = 0.88, 1.2
LEAST_SHARED_WORDS = 0.6  # a reference that is further from the free wording teaches no contrast
CHOICES = 4  # how many forms of a marked sentence are translated
MOST_STRAY_WORDS = 1  # that a shorter translation may bring in, beyond those that its source does
EXCESS = (0.7, 0.92)
# How a corpus's sources are divided.
EDITED_SHARE, BRIEF_SHARE, WORDY_SHARE = 0.45, 0.45, 0.1

Translate = Callable[[Sequence[str]], list[str]]  # a failed translation is empty


class Contrast(NamedTuple):
    source: str
    target: str
    free: str  # the translation with no length requested
    excess: float = 1  # the factor by which the request goes beyond what the target can do

    @property
    def share(self) -> float:
        return len(self.target) / len(self.free)

    @property
    def is_taught(self) -> bool:
        return any(low <= self.share * self.excess <= high for low, high in (SHORTER, LONGER))


def corpus_contrasts(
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
    return [x for x in dict.fromkeys(found) if x.is_taught]


def marked_contrasts(
    sentences: Sequence[MarkedSentence], translate: Translate, language: Language, rng: np.random.Generator
) -> list[Contrast]:
    """The translations of each sentence with some of its marks applied. `language` is the target's."""
    choices = [_choices(sentence, rng) for sentence in sentences]
    texts = list(dict.fromkeys(x.text(y) for x, own in zip(sentences, choices, strict=True) for y in own))
    translations, found = dict(zip(texts, translate(texts), strict=True)), list[Contrast]()
    for sentence, own in zip(sentences, choices, strict=True):
        source = sentence.text()
        if not (free := translations[source]):
            continue
        shortest = Contrast(source, free, free)
        for applied in own[1:]:
            text = translations[brief := sentence.text(applied)]
            new_words = _new_words(text, free, language) - _new_words(brief, source, language)
            if not text or new_words > MOST_STRAY_WORDS:
                continue
            if applied == sentence.rewordings:  # these keep the meaning, so they can lengthen too
                found.append(Contrast(brief, free, text))
            found.append(Contrast(source, edited(text, shorter_wordings(text, language)), free))
            if len(applied) == sentence.marks:
                shortest = found[-1]
        # Asked for more than it can give, the model must keep the sentence whole.
        if shortest.share < 1 or not sentence.marks:
            found.append(shortest._replace(excess=rng.uniform(*EXCESS)))
        if not sentence.marks:
            found.append(shortest._replace(excess=1 / rng.uniform(*EXCESS)))
    return [x for x in found if x.is_taught]


def _choices(sentence: MarkedSentence, rng: np.random.Generator) -> list[tuple[int, ...]]:
    """Which marks to apply: none, all, the rewordings, and then others at random."""
    marks = range(sentence.marks)
    drawn = [tuple(x for x in marks if rng.random() < 0.5) for _ in range(4 * CHOICES)]
    return list(dict.fromkeys([(), tuple(marks), sentence.rewordings, *drawn]))[:CHOICES]


def _new_words(text: str, other: str, language: Language) -> int:
    return len(set(words_in_order(text)) - set(words_in_order(other)) - language.function_words)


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
    """The references that have the facts of the free translation, and most of its wording."""
    for (source, reference), free in zip(pairs, translate([x for x, _ in pairs]), strict=True):
        words, free_words = (Counter(words_in_order(x)) for x in (reference, free))
        if (
            (words & free_words).total() > LEAST_SHARED_WORDS * min(words.total(), free_words.total())
            and language.negations(reference) == language.negations(free)
            and facts_of(language.code, reference)["numbers"] == facts_of(language.code, free)["numbers"]
        ):
            yield Contrast(source, reference, free)
