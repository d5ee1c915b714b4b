"""Paragraphs into sentences."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from fairseq_control.translate.terms import NOTHING

UNSPACED_LANGUAGES = ("ja", "zh")
INNER_END = re.compile(r"[.!?…][^\s.!?…]*\s+\S|[。！？].")
# As in "[laughs] No!": no part of the sentence beside it.
ASIDE = re.compile(r"\A\s*([\[(])([^\[\]()]+)([\])])(?=\s+[^\sa-z]|\s*\Z)|(\[)([^\[\]]+)(\])\s*\Z")


def space_of(lang: str) -> str:
    return "" if lang in UNSPACED_LANGUAGES else " "


def split_sentences(
    text: str, source_lang: str, target_lang: str, terms: re.Pattern[str] = NOTHING
) -> list[tuple[str, str]]:
    """Each sentence, after what goes before its translation. Line feeds stay, and no term is split."""
    found = []
    for index, line in enumerate(text.split("\n")):
        parts = [part for part in _parts(line, source_lang, terms) if "".join(part).strip()] or [("", "", "")]
        for place, (opening, sentence, closing) in enumerate(parts):
            found.append(((space_of(target_lang) if place else "\n" * bool(index)) + opening, sentence))
            found += [(closing, "")] * bool(closing)
    return found


def _parts(line: str, lang: str, terms: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Sentences, each between its brackets if it has any."""
    if not INNER_END.search(line) and not ASIDE.search(line):
        yield "", line, ""
        return
    inside = {place for match in terms.finditer(line) for place in range(match.start() + 1, match.end())}
    ends = [end for end in accumulate(map(len, sentencex.segment(lang, line))) if end not in inside]
    ends = [end + len(re.findall(r"\A(?:</\w+>)*", line[end : end + 99])[0]) for end in ends]  # with its tags
    for start, end in pairwise([0, *ends[:-1], len(line)]):
        done = start
        for match in ASIDE.finditer(line[start:end]):
            if inside.isdisjoint(range(start + match.start(), start + match.end())):
                opening, aside, closing = filter(None, match.groups())
                yield from [("", line[done : start + match.start()], ""), (opening, aside, closing)]
                done = start + match.end()
        yield "", line[done:end], ""
