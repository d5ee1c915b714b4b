"""Text that BPE or SentencePiece has split already. It keeps its subwords, as in fairseq-preprocess."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, Vocabulary
from data_prep.common.subwords.stock import Side, stock_vocabulary
from data_prep.common.subwords.subwords import has_split_marks
from data_prep.common.text import read_lines
from data_prep.languages import language
from data_prep.prepare.parallel import SAMPLE_PAIRS, Indices, Part, SplitPart, fitted_to, progress
from data_prep.prepare.settings import PrepareSettings

MOSES_MARK = re.compile(r"&apos;|&quot;| @-@ ")
LEAST_MOSES_LINES, MOST_UNKNOWN_SYMBOLS = 0.01, 0.1  # as shares


def is_marked(part: Part) -> bool:
    return any(map(has_split_marks, _samples(part)))


def counted_vocabulary(parts: Sequence[Part], settings: PrepareSettings) -> Vocabulary:
    """The symbols of split training text, commonest first, with the codes or the model that made them."""
    counts = Counter[str](), Counter[str]()
    for part in parts:
        for pair in progress(part.pairs(), "counting subwords"):
            for side, line in enumerate(pair):
                counts[side if settings.separate_vocabularies else 0].update(line.split())
    sides = []
    for path, lang, own in zip((parts[0].source, parts[0].target), settings.langs, counts, strict=True):
        ranked = sorted((own or counts[0]).items(), key=lambda item: (-item[1], item[0]))
        symbols = [symbol for symbol, _ in ranked if symbol not in SPECIALS]
        sides.append(Side(f"the split text {path}", symbols, language(lang).code))
    vocabulary = stock_vocabulary(sides, settings.subword_model, [part.target.parent for part in parts])
    return fitted_to(_split_part(parts[0], vocabulary), vocabulary)


def raw_or_split(part: Part, vocabulary: Vocabulary) -> Part | SplitPart:
    """The part, to be looked up in the dictionaries if it is split. Refuses text in other subwords."""
    sides = list(zip((part.source, part.target), _samples(part), vocabulary, strict=True))
    if is_marked(part) or all(subwords.is_split(lines) for _, lines, subwords in sides):
        for path, lines, subwords in sides:
            if (share := subwords.unknown_share(lines)) > MOST_UNKNOWN_SYMBOLS:
                raise InputError(
                    f"{part.source} and {part.target} seem to be split into subwords, but the dictionary "
                    f"lacks {share:.0%} of those in {path}; give raw text for both"
                )
        return _split_part(part, vocabulary)
    for path, lines, subwords in sides:
        has_moses = subwords.tokens and subwords.tokens.tokenisation.moses
        if has_moses and sum(1 for x in lines if MOSES_MARK.search(x)) > LEAST_MOSES_LINES * len(lines):
            raise InputError(f"{path} is tokenised, but not into the dictionary's symbols; give raw text")
    return part


def _samples(part: Part) -> list[list[str]]:
    return [list(islice(read_lines(path), SAMPLE_PAIRS)) for path in (part.source, part.target)]


def _split_part(part: Part, vocabulary: Vocabulary) -> SplitPart:
    return SplitPart(part.source, part.target, partial(_rows, part, vocabulary), vocabulary, part.style)


def _rows(part: Part, vocabulary: Vocabulary) -> Iterator[Indices]:
    for source, target in part.pairs():
        yield Indices(vocabulary.source.look_up(source.split()), vocabulary.target.look_up(target.split()))
