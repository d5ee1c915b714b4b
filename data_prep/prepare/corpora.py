"""Opening the text that `prepare` is given, be it raw, split or binarised, and settling its vocabulary."""

from data_prep.common.errors import InputError
from data_prep.common.hardware import cores
from data_prep.common.manifest import REWRITES
from data_prep.common.subwords import Vocabulary
from data_prep.common.subwords.stock import MODEL_SUFFIXES, with_tokenisation
from data_prep.common.text import corpus_file
from data_prep.prepare.checks import LEARNING_OPTIONS, refuse_options
from data_prep.prepare.data_bin import data_bin_part, data_bin_vocabulary
from data_prep.prepare.own_attributes import OwnValues
from data_prep.prepare.parallel import Corpus, Part
from data_prep.prepare.settings import PrepareSettings
from data_prep.prepare.split_text import counted_vocabulary, is_marked, raw_or_split
from data_prep.prepare.splits import TRAINING_SPLITS
from data_prep.prepare.styles import transfer_parts
from data_prep.prepare.vocabulary import given_vocabulary, learned_vocabulary


def open_corpora(
    settings: PrepareSettings, own: OwnValues, pretrained: Vocabulary | None
) -> tuple[dict[str, Corpus], Vocabulary]:
    """The corpus of each split, and the subwords for them all."""
    rewrites = transfer_parts(settings)
    if settings.binarised:
        vocabulary = with_tokenisation(data_bin_vocabulary(settings.binarised, settings), settings.tokens)
        corpora = {
            name: Corpus(name, [data_bin_part(x, settings, vocabulary) for x in given])
            for name, given in settings.prefixes.items()
        }
        return corpora | _text_corpora(rewrites, vocabulary), vocabulary

    parts = {
        name: [Part(own.source_of(x), corpus_file(x, settings.target_lang)) for x in given]
        for name, given in settings.prefixes.items()
    } | rewrites
    if known := pretrained or _vocabulary_of_text(parts, settings):
        vocabulary = with_tokenisation(known, settings.tokens)
        return _text_corpora(parts, vocabulary), vocabulary
    corpora = {name: Corpus(name, parts[name]) for name in parts}
    training = [corpora[name] for name in TRAINING_SPLITS if name in corpora]
    return corpora, learned_vocabulary(settings, training, settings.workers or cores())


def _text_corpora(parts: dict[str, list[Part]], vocabulary: Vocabulary) -> dict[str, Corpus]:
    return {name: Corpus(name, [raw_or_split(x, vocabulary) for x in parts[name]]) for name in parts}


def _vocabulary_of_text(parts: dict[str, list[Part]], settings: PrepareSettings) -> Vocabulary | None:
    """The subwords that the user names or that the text is split into. None if they are to be learned."""
    marked = [part for part in parts["train"] if is_marked(part)]
    # BPE codes come without a dictionary, which is then counted on the text.
    has_dictionary = all(path.suffix in MODEL_SUFFIXES for path in settings.subword_model)
    if settings.subword_model and (has_dictionary or not marked):
        return given_vocabulary(settings)
    if marked:
        refuse_options(settings, LEARNING_OPTIONS, f"{marked[0].target} is split into subwords already")
        return counted_vocabulary([*marked, *filter(is_marked, parts.get(REWRITES, []))], settings)
    if other := next((x for own in parts.values() for x in own if is_marked(x)), None):
        raise InputError(f"{other.source} or {other.target} is split into subwords, but train is not")
    if settings.tokens is not None:
        raise InputError("--tokens would do nothing: subwords are learned from raw text by SentencePiece")
    return None
