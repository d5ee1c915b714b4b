"""The built-in links: equal words, words with one stem, and WordNet's synonyms."""

from collections.abc import Callable
from functools import cache

import snowballstemmer
from sacrebleu.metrics import BLEU
from sacremoses import MosesTokenizer

from data_prep.common.errors import InputError
from data_prep.languages.words import bleu_tokenizer
from fairseq_control.evaluation.lepod.measure import Alignment
from fairseq_control.evaluation.lepod.search import Keys, best_links

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "nl": "dutch", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip


class Linker:
    def __init__(self, lang: str, synonyms: bool = False) -> None:
        tokenizer, self._tokenize = _tokenizer(lang)
        self._stages: dict[str, Keys] = {}
        if lang in STEMMERS:
            stemmer = snowballstemmer.stemmer(STEMMERS[lang])
            self._stages["stem"] = cache(lambda word: [stemmer.stemWord(word)])
        if synonyms:
            self._stages["synonym"] = _wordnet(lang)
        self.signature = f"links:{'+'.join(['exact', *self._stages])}|lang:{lang}|tok:{tokenizer}|case:lc"

    def align(self, first: str, second: str) -> Alignment:
        one, other = (self._tokenize(line.replace("’", "'")).lower().split() for line in (first, second))
        return Alignment(one, other, best_links(one, other, list(self._stages.values())))


def _tokenizer(lang: str) -> tuple[str, Callable[[str], str]]:
    """Moses's, set as the paper's authors set it, unless the language writes no spaces."""
    if (name := bleu_tokenizer(lang)) != "13a":
        return name, BLEU(tokenize=name).tokenizer
    moses = MosesTokenizer(lang)
    return "moses", lambda line: moses.tokenize(
        line, aggressive_dash_splits=True, escape=False, return_str=True
    )


def _wordnet(lang: str) -> Keys:
    if lang != "en":
        raise InputError(f"WordNet's synonyms are English, and the language is {lang}")
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise InputError("synonyms need WordNet's data: python -m nltk.downloader wordnet omw-1.4") from None
    return cache(lambda word: [synset.name() for synset in wordnet.synsets(word)])
