"""Splitting a text into sentences."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from data_prep.languages import language
from fairseq_control.translate.protection.terms import NOTHING

# A quick test for a line that may have several sentences.
INNER_END = re.compile(r"[.!?…][^\s.!?…]*\s+\S|[。！？].")
# A remark in brackets that is not part of the sentence beside it, as in "[laughs] No!".
ASIDE = re.compile(r"\A\s*([\[(])([^\[\]()]+)([\])])(?=\s+[^\sa-z]|\s*\Z)|(\[)([^\[\]]+)(\])\s*\Z")


def split_sentences(
    text: str, source_lang: str, target_lang: str, terms: re.Pattern[str] = NOTHING
) -> list[tuple[str, str]]:
    """Pairs of a separator and a sentence. Line feeds stay in the separators, and no term is split.

    The text's translation is each separator followed by the translation of its sentence.
    """
    space = language(target_lang).sentence_separator
    found = []
    for index, line in enumerate(text.split("\n")):
        parts = [part for part in _parts(line, source_lang, terms) if "".join(part).strip()] or [("", "", "")]
        for place, (opening, sentence, closing) in enumerate(parts):
            found.append(((space if place else "\n" * bool(index)) + opening, sentence))
            found += [(closing, "")] * bool(closing)
    return found


def _parts(line: str, lang: str, terms: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each sentence of a line as (opening bracket, text, closing bracket). The brackets may be empty."""
    if not INNER_END.search(line) and not ASIDE.search(line):
        yield "", line, ""
        return
    inside = {place for match in terms.finditer(line) for place in range(match.start() + 1, match.end())}
    ends = [
        end for end in accumulate(map(len, sentencex.segment(language(lang).code, line))) if end not in inside
    ]
    # Closing tags belong to the sentence before them.
    ends = [end + len(re.findall(r"\A(?:</\w+>)*", line[end : end + 99])[0]) for end in ends]
    for start, end in pairwise([0, *ends[:-1], len(line)]):
        done = start
        for match in ASIDE.finditer(line[start:end]):
            if inside.isdisjoint(range(start + match.start(), start + match.end())):
                opening, aside, closing = filter(None, match.groups())
                yield from [("", line[done : start + match.start()], ""), (opening, aside, closing)]
                done = start + match.end()
        yield "", line[done:end], ""
