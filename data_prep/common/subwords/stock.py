"""Working out how the text behind a stock fairseq dictionary was split, since fairseq does not record it."""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.subwords.bpe import MARK, Codes, join_words
from data_prep.common.subwords.pieces import WORD_START
from data_prep.common.subwords.subwords import Subwords
from data_prep.common.subwords.symbols import UNK
from data_prep.common.subwords.tokens import HYPHEN, Tokenisation, Tokens
from data_prep.common.subwords.vocabulary import Vocabulary

CODES_NAMES = ("code", "codes", "bpecodes", "*.code", "*.codes", "codes.*", "bpe.[0-9]*")
MODEL_SUFFIXES = (".model", ".json")  # of what `Subwords.load` reads; any other file is taken for codes
PADDING = re.compile(r"madeupword\d+")  # fairseq-preprocess rounds a dictionary's size up with these
UNSUPPORTED = {r"##.": "WordPiece", "Ġ": "byte-level BPE", r"\d+$": "numbered subwords, such as GPT-2's"}
# Shares of a dictionary's symbols. A few may be tags or abbreviations, and say nothing about the rest.
LEAST_PIECES, LEAST_MERGES, LEAST_UNSUPPORTED, STRAY_SHARE = 0.9, 0.97, 0.2, 0.03

logger = logging.getLogger(__name__)


class Side(NamedTuple):
    """A stock dictionary."""

    origin: object  # for messages
    symbols: list[str]  # after the special ones
    lang: str  # the usual code of its language

    def share(self, pattern: str) -> float:
        return sum(1 for x in self.symbols if re.match(pattern, x)) / len(self.symbols)

    @property
    def has_pieces(self) -> bool:
        return self.share(WORD_START) > STRAY_SHARE


def stock_vocabulary(sides: Sequence[Side], given: Sequence[Path], folders: Sequence[Path]) -> Vocabulary:
    """The subwords of a source and a target dictionary.

    Args:
        sides: The two dictionaries.
        given: A SentencePiece model or BPE codes, or one file for each side.
        folders: Where to look for these if none are given.
    """
    if len(given) > 2:
        raise InputError("--subword-model takes one joint model, or a source and a target model")
    if sides[0].has_pieces != sides[1].has_pieces:
        raise InputError(f"only one of {sides[0].origin} and {sides[1].origin} has SentencePiece's subwords")
    if not given:
        prepared = (Vocabulary.files(folder) for folder in folders)
        given = next((files for files in prepared if len(files) == 2), ())
    if not given:
        return Vocabulary(*(_found(side, folders) for side in sides))
    # Each side's codes make only a part of a joined dictionary.
    others = given[::-1] if sides[0].symbols == sides[1].symbols else (None, None)
    return Vocabulary(_fitted(sides[0], given[0], others[0]), _fitted(sides[1], given[-1], others[-1]))


def with_tokenisation(vocabulary: Vocabulary, text: str | None) -> Vocabulary:
    """The vocabulary with the tokenisation that `text`, the value of --tokens, asks for."""
    if text is None:
        return vocabulary
    names = {name.replace("-", "_") for name in text.lower().replace(",", " ").split()}
    with_moses = "moses" in names and names <= {field.name for field in fields(Tokenisation)}
    if not (with_moses or names - {"lower_case"} == {"spaces"}):
        raise InputError(
            f"--tokens {text}: write moses, with any of escapes, hyphens and lower-case; "
            "or spaces, with or without lower-case"
        )
    if not (vocabulary.source.tokens and vocabulary.target.tokens):
        raise InputError("--tokens would do nothing: SentencePiece reads raw text")
    wanted = Tokenisation(**dict.fromkeys(names - {"spaces"}, True))
    sides = vocabulary.source.tokens, vocabulary.target.tokens
    return Vocabulary(*(_subwords(replace(tokens, tokenisation=wanted)) for tokens in sides))


def log_tokens(vocabulary: Vocabulary) -> None:
    """Tell the user how each side will be split, since that may have been inferred."""
    for tokens in filter(None, (side.tokens for side in vocabulary)):
        logger.info(f"{tokens.lang}: {tokens}")


def as_in_sample(subwords: Subwords, sample: Iterable[list[int]]) -> Subwords:
    """The subwords, made to split unknown ones further if that was done to these training sentences."""
    if not (tokens := subwords.tokens) or not tokens.codes:
        return subwords
    words = {x for row in sample if UNK not in row for x in join_words(list(map(subwords.symbol, row)))}
    if UNK not in subwords.look_up(tokens.segment(words)):
        return subwords
    return _subwords(replace(tokens, splits_unknown=True))


def _found(side: Side, folders: Sequence[Path]) -> Subwords:
    """The subwords by the one file in the folders that fits. Whole words need none."""
    names = ("*.model",) if side.has_pieces else CODES_NAMES
    paths = sorted({x for folder in folders for name in names for x in folder.glob(name) if x.is_file()})
    fitting = {}
    for path in paths:
        with suppress(InputError):
            subwords = _fitted(side, path, None)
            fitting[subwords.model] = subwords
    if len(fitting) == 1:
        return fitting.popitem()[1]
    if side.has_pieces or fitting or side.share(f".+{MARK}$") > STRAY_SHARE:
        wanted, flag = (
            ("SentencePiece model", "subword-model") if side.has_pieces else ("BPE codes", "bpe-codes")
        )
        tried = f" ({'several' if fitting else 'none'} of {', '.join(map(str, paths))} fit)" * bool(paths)
        raise InputError(f"name the {wanted} of {side.origin} by --{flag}, or one file for each side{tried}")
    for pattern, kind in UNSUPPORTED.items():
        if side.share(pattern) > LEAST_UNSUPPORTED:
            raise InputError(f"{side.origin} holds {kind}; SentencePiece, BPE and whole words are supported")
    return _subwords(Tokens(side.lang, _tokenisation(side, None), None, side.symbols))


def _fitted(side: Side, path: Path, other: Path | None) -> Subwords:
    """The side's subwords by the file `path`, which must explain all symbols that `other` does not."""
    misfit = InputError(f"{path} has other subwords than {side.origin}")
    symbols = [x for x in side.symbols if not PADDING.fullmatch(x)]
    if side.has_pieces or path.suffix in MODEL_SUFFIXES:
        own = Subwords.load(path)
        if len(set(symbols) & set(own.symbols)) < LEAST_PIECES * min(len(symbols), own.size):
            raise misfit
        if own.tokens and own.tokens.lang != side.lang:
            raise InputError(
                f"{path} is for {own.tokens.lang}; give one file for each side, the source's first"
            )
        return Subwords(own.model, side.symbols)
    codes = [Codes.read(x) for x in dict.fromkeys([path, other]) if x]
    if sum(any(own.can_make(x) for own in codes) for x in symbols) < LEAST_MERGES * len(symbols):
        raise misfit
    return _subwords(Tokens(side.lang, _tokenisation(side, codes[0]), codes[0], side.symbols))


def _tokenisation(side: Side, codes: Codes | None) -> Tokenisation:
    """What the symbols show. Moses parts words from their punctuation, and its escapes hide every quote."""
    words = [x for x in side.symbols if x.removesuffix(MARK).isalpha()]
    text = "".join(words)
    if side.share(r".*[^\W\d][.,?!]$") > STRAY_SHARE and not side.share(r"&(apos|quot);"):
        return Tokenisation(lower_case=text.islower())
    has_hyphens = set(codes.split(HYPHEN) if codes else [HYPHEN]) <= set(side.symbols)
    return Tokenisation(True, not side.share(r""".*['"]"""), has_hyphens, text.islower())


def _subwords(tokens: Tokens) -> Subwords:
    return Subwords(tokens.to_bytes(), tokens.dictionary)
