"""Paragraphs into sentences."""

import re

import sentencex

UNSPACED_LANGUAGES = ("ja", "zh")
INNER_END = re.compile(r"[.!?…]\S*\s+\S|[。！？].")


def space_of(lang: str) -> str:
    return "" if lang in UNSPACED_LANGUAGES else " "


def split_sentences(text: str, source_lang: str, target_lang: str) -> list[tuple[str, str]]:
    """Each sentence, with what goes before its translation. Line feeds stay where they are."""
    found = []
    for index, line in enumerate(text.split("\n")):
        sentences = sentencex.segment(source_lang, line) if INNER_END.search(line) else [line]
        first, *others = [sentence for sentence in sentences if sentence.strip()] or [""]
        found += [("\n" if index else "", first), *((space_of(target_lang), x) for x in others)]
    return found
