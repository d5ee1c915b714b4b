"""Splitting text as fairseq's examples do: into tokens, by Moses or at spaces, and then perhaps by BPE."""

import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from data_prep.common.subwords.bpe import MARK, Codes, join_words
from data_prep.common.subwords.symbols import SPECIALS, UNK, UNKNOWN_SIGN

HYPHEN = "@-@"  # Moses's token for a hyphen that it split a word at
MOST_CACHED_WORDS = 200_000


@dataclass(frozen=True)
class Tokenisation:
    """How text becomes tokens. With everything off, it is split at spaces."""

    moses: bool = False
    escapes: bool = False  # Moses writes &apos; and the like
    hyphens: bool = False  # Moses splits words at hyphens
    lower_case: bool = False

    def __str__(self) -> str:
        """The value of `--tokens` that asks for it."""
        names = [name.replace("_", "-") for name, is_on in asdict(self).items() if is_on]
        return ",".join(names if self.moses else ["spaces", *names])


@dataclass(frozen=True)
class Tokens:
    """One side's tokeniser and BPE codes. Without codes, the symbols are whole words."""

    lang: str  # for Moses's rules
    tokenisation: Tokenisation
    codes: Codes | None
    dictionary: Sequence[str]
    # Whether a subword that the dictionary lacks is split further, as by subword-nmt's --vocabulary.
    splits_unknown: bool = False

    def __str__(self) -> str:
        kind = "whole words" if not self.codes else "BPE" + " within the dictionary" * self.splits_unknown
        return f"{kind}, --tokens {self.tokenisation}"

    def to_bytes(self) -> bytes:
        """Everything but the dictionary, as JSON."""
        codes = self.codes and {"version": self.codes.version, "merges": self.codes.merges}
        fields = {
            "lang": self.lang,
            "tokenisation": asdict(self.tokenisation),
            "splits_unknown": self.splits_unknown,
            "codes": codes,
        }
        return json.dumps(fields, ensure_ascii=False, indent=0).encode()

    @classmethod
    def from_bytes(cls, content: bytes, dictionary: Sequence[str]) -> "Tokens":
        fields = json.loads(content)
        codes = Codes(**fields["codes"]) if fields["codes"] else None
        tokenisation = Tokenisation(**fields["tokenisation"])
        return cls(fields["lang"], tokenisation, codes, dictionary, fields["splits_unknown"])

    def split(self, texts: Iterable[str]) -> list[list[str]]:
        return [self.segment(self._tokenised(text).split()) for text in texts]

    def segment(self, tokens: Iterable[str]) -> list[str]:
        """The symbols of text that is tokenised already."""
        tokens = map(str.lower, tokens) if self.tokenisation.lower_case else tokens
        return [symbol for token in tokens for symbol in self._symbols_of(token)]

    def join(self, symbols: Sequence[str]) -> str:
        symbols = [UNKNOWN_SIGN if x == SPECIALS[UNK] else x for x in symbols]
        words = join_words(symbols) if self.codes else symbols
        if not self.tokenisation.moses:
            return " ".join(words)
        return self._detokeniser.detokenize(words, unescape=self.tokenisation.escapes)

    def can_encode(self, character: str) -> bool:
        """Whether some symbols stand for this character, alone or inside a word."""
        if (character.lower() if self.tokenisation.lower_case else character) in self._alphabet:
            return True
        (symbols,) = self.split([character])  # BPE may split an escape
        return bool(symbols) and self._known.issuperset(symbols)

    def _tokenised(self, text: str) -> str:
        wanted = self.tokenisation
        if not wanted.moses:
            return text
        return self._tokeniser.tokenize(
            text, aggressive_dash_splits=wanted.hyphens, escape=wanted.escapes, return_str=True
        )

    def _symbols_of(self, token: str) -> list[str]:
        if self.codes is None:
            return [token]
        if (symbols := self._cache.get(token)) is None:
            symbols = self.codes.split(token, self._known if self.splits_unknown else None)
            if len(self._cache) < MOST_CACHED_WORDS:
                self._cache[token] = symbols
        return symbols

    @cached_property
    def _cache(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.dictionary)

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        text = " ".join("-" if x == HYPHEN else x.removesuffix(MARK) for x in self.dictionary)
        return frozenset(html.unescape(text) if self.tokenisation.escapes else text)

    @cached_property
    def _tokeniser(self) -> Any:
        from sacremoses import MosesTokenizer  # optional, and slow to import

        return MosesTokenizer(self.lang)

    @cached_property
    def _detokeniser(self) -> Any:
        from sacremoses import MosesDetokenizer

        return MosesDetokenizer(self.lang)
