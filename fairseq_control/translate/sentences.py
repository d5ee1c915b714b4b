"""Splitting a text into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sentencex

from data_prep.languages import language
from fairseq_control.translate.layout import runs
from fairseq_control.translate.protection.markup import NEITHER, OPENING, Tag, tags_of
from fairseq_control.translate.protection.reading import ENTITY, ESCAPE
from fairseq_control.translate.protection.spans import blanked, covered
from fairseq_control.translate.protection.terms import NOTHING
from fairseq_control.translate.protection.verbatim import verbatim_spans

# A quick test for a line that may have several sentences.
INNER_END = re.compile(r"[.!?…][^\s.!?…]*\s+\S|[。！？].")
MAY_HAVE_MARKUP = re.compile(r"[<{\[`*_~%/@&\\]|\B\.\w")
# A remark in brackets that is not part of the sentence beside it, as in "[laughs] No!".
ASIDE = re.compile(r"\A\s*([\[(])([^\[\]()]+)([\])])(?=\s+[^\sa-z]|\s*\Z)|(\[)([^\[\]]+)(\])\s*\Z")


def split_sentences(
    text: str, source_lang: str, target_lang: str, terms: re.Pattern[str] = NOTHING
) -> list[tuple[str, str]]:
    """Pairs of a separator and a sentence. The layout stays in the separators, and no term is split.

    The text's translation is each separator followed by the translation of its sentence.
    """
    space = language(target_lang).sentence_separator
    found, done = [], 0
    for start, end in runs(text):
        parts = [part for part in _parts(text[start:end], source_lang, terms) if "".join(part).strip()]
        for place, (opening, sentence, closing) in enumerate(parts):
            found.append(((space if place else text[done:start]) + opening, sentence))
            found += [(closing, "")] * bool(closing)
        done = end if parts else done
    return [*found, (text[done:], "")] if done < len(text) or not found else found


def _parts(line: str, lang: str, terms: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each sentence of a line as (opening bracket, text, closing bracket). The brackets may be empty."""
    if not INNER_END.search(line) and not ASIDE.search(line):
        yield "", line, ""
        return
    whole, signs = [match.span() for match in terms.finditer(line)], []
    if MAY_HAVE_MARKUP.search(line):
        whole += verbatim_spans(line)
        signs = tags_of(line, whole)
        signs += (Tag(x.span(), "", NEITHER) for x in re.finditer(f"{ENTITY}|{ESCAPE}", line))
    inside = covered((start + 1, end) for start, end in [*whole, *(x.span for x in signs)])
    ends = [end for end in _sentence_ends(line, lang, signs) if end not in inside]
    for start, end in pairwise([0, *ends, len(line)]):
        done = start
        for match in ASIDE.finditer(line[start:end]):
            if inside.isdisjoint(range(start + match.start(), start + match.end())):
                opening, aside, closing = filter(None, match.groups())
                yield from [("", line[done : start + match.start()], ""), (opening, aside, closing)]
                done = start + match.end()
        yield "", line[done:end], ""


def _sentence_ends(line: str, lang: str, signs: Sequence[Tag]) -> Iterator[int]:
    """Where each sentence but the last ends. A closing tag or an escape directly after it belongs to it."""
    bare = blanked(line, (sign.span for sign in signs)).rstrip()
    trailing = dict(sign.span for sign in signs if sign.side != OPENING)
    start = 0
    for sentence in sentencex.segment(language(lang).code, bare):
        end, start = start + len(sentence.rstrip()), start + len(sentence)
        while end in trailing and end < start:
            end = trailing[end]
        if sentence.strip() and start < len(bare):
            yield min(end, start)
