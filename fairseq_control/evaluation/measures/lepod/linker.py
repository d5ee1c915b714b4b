"""The built-in links: equal words, words with one stem, and WordNet's synonyms."""

from collections.abc import Callable
from functools import cache

import snowballstemmer
from sacrebleu.metrics import BLEU
from sacremoses import MosesTokenizer

from data_prep.common.errors import InputError
from data_prep.languages import Language, language
from data_prep.languages.words import bleu_tokenizer
from fairseq_control.evaluation.measures.lepod.alignment import Alignment
from fairseq_control.evaluation.measures.lepod.search import Keys, best_links


class Linker:
    """Tokenises two sentences and links their words one to one."""

    def __init__(self, lang: str, synonyms: bool = False) -> None:
        record = language(lang)
        tokenizer, self._tokenize = _tokenizer(record.code)
        self._stages: dict[str, Keys] = {}
        if record.stemmer:
            stemmer = snowballstemmer.stemmer(record.stemmer)
            self._stages["stem"] = cache(lambda word: [stemmer.stemWord(word)])
        if synonyms:
            self._stages["synonym"] = _wordnet(record)
        links = "+".join(["exact", *self._stages])
        self.signature = f"links:{links}|lang:{record.code}|tok:{tokenizer}|case:lc"

    def align(self, first: str, second: str) -> Alignment:
        one, other = (self._tokenize(line.replace("’", "'")).lower().split() for line in (first, second))
        return Alignment(one, other, best_links(one, other, list(self._stages.values())))


def _tokenizer(lang: str) -> tuple[str, Callable[[str], str]]:
    """A tokenizer and its name: Moses's with the paper's options, or sacreBLEU's for unspaced text."""
    if (name := bleu_tokenizer(lang)) != "13a":
        return name, BLEU(tokenize=name).tokenizer
    moses = MosesTokenizer(lang)
    return "moses", lambda line: moses.tokenize(
        line, aggressive_dash_splits=True, escape=False, return_str=True
    )


def _wordnet(record: Language) -> Keys:
    if not record.has_wordnet:
        raise InputError(f"WordNet's synonyms are English, and the language is {record.code}")
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise InputError("synonyms need WordNet's data: python -m nltk.downloader wordnet omw-1.4") from error
    return cache(lambda word: [synset.name() for synset in wordnet.synsets(word)])
