"""Learning the subwords of a corpus, or loading those that the user names."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from data_prep.common.subwords import Subwords, Vocabulary
from data_prep.common.text import Pair
from data_prep.prepare.parallel import Corpus, progress
from data_prep.prepare.settings import PrepareSettings

# Subwords are learned from an even sample of this size, which bounds time and memory.
SAMPLE_CHARACTERS = 30_000_000


def build_vocabulary(settings: PrepareSettings, corpora: Sequence[Corpus], threads: int) -> Vocabulary:
    if settings.subword_model:
        models = [Subwords.load(path) for path in settings.subword_model]
    else:
        sample = [pair for corpus in corpora for pair in _sample(corpus)]
        texts = zip(*sample, strict=True) if settings.separate_vocabularies else [chain(*sample)]
        models = [
            Subwords.train(
                text,
                size=settings.vocab_size,
                kind=settings.subword_type,
                character_coverage=settings.character_coverage,
                threads=threads,
            )
            for text in texts
        ]
    return Vocabulary(models[0], models[-1])


def _sample(corpus: Corpus) -> Iterator[Pair]:
    stride = 1 + corpus.characters // SAMPLE_CHARACTERS
    return islice(progress(corpus, "learning subwords", corpus.pairs), 0, None, stride)
