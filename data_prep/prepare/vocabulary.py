"""Learning the subwords of a corpus, or loading those that the user names."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from data_prep.common.errors import InputError
from data_prep.common.subwords import Subwords, Vocabulary
from data_prep.common.subwords.stock import MODEL_SUFFIXES
from data_prep.common.text import Pair
from data_prep.languages import language
from data_prep.prepare.parallel import Corpus, progress
from data_prep.prepare.settings import PrepareSettings

# Subwords are learned from an even sample of this size, which bounds time and memory.
SAMPLE_CHARACTERS = 30_000_000


def given_vocabulary(settings: PrepareSettings) -> Vocabulary:
    """The subwords of --subword-model: SentencePiece models, or the tokens of a data or model folder."""
    paths = settings.subword_model
    try:
        models = [Subwords.load(path) for path in paths]
    except InputError as error:
        if all(path.suffix in MODEL_SUFFIXES or not path.is_file() for path in paths):
            raise
        raise InputError(
            f"{error}. BPE codes need text that they have split, or --binarised, or --pretrained"
        ) from error
    vocabulary = Vocabulary(models[0], models[-1])
    langs = [side.tokens.lang for side in vocabulary if side.tokens]
    if langs and langs != [language(lang).code for lang in settings.langs]:
        raise InputError(f"--subword-model needs the tokens of {' and then of '.join(settings.langs)}")
    return vocabulary


def learned_vocabulary(settings: PrepareSettings, corpora: Sequence[Corpus], threads: int) -> Vocabulary:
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
