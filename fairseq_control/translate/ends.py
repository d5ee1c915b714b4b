"""Making a translation end as its source does: a label gains no full stop, and keeps its colon."""

import re

import sentencex

from data_prep.languages import language

STOPS = ".!?。！？।؟"
OPEN_ENDS = ("...", "…", ":", ",", ";")
MAX_LABEL_WORDS = 4


def with_ending(translation: str, source: str, source_lang: str, target_lang: str) -> str:
    """The translation without a stop that its source lacks, and with the ending that a label has lost."""
    if not (source and translation) or (source[-1] == translation[-1] and not source.endswith("...")):
        return translation
    if source[-1] in STOPS and not source.endswith("..."):
        # A longer sentence without its stop may be unfinished, which adding one would hide.
        is_lost = translation[-1].isalnum() and source.count(" ") < MAX_LABEL_WORDS
        is_used = source[-1] in (language(target_lang).sentence_ends or "") and language(target_lang).spaced
        return translation + source[-1] if is_lost and is_used else translation
    ending = next((x for x in OPEN_ENDS if source.endswith(x)), "")
    if (
        not (ending or source[-1].isalnum() or source[-1] in ")]%")
        or language(source_lang).sentence_ends == ""
    ):
        return translation
    bare = translation.rstrip(STOPS + "…:,; ") if not ending or translation[-1] in STOPS else translation
    if not bare or "¿" in bare or "¡" in bare:
        return translation
    if translation[len(bare) :] == "." and _is_abbreviation(bare.rpartition(" ")[2], source, target_lang):
        return translation + ending
    return bare + ending if bare != translation or bare[-1].isalnum() else translation


def _is_abbreviation(word: str, source: str, lang: str) -> bool:
    """Whether a full stop belongs to this last word, as in "usw." or the ordinal "3."."""
    if word in source.split() or not word[-1:].isalnum():
        return False
    if word.isdigit():
        return bool(re.search(rf"\b{word}[^\W\d]", source))
    last = word.rpartition("-")[2]
    return len(list(sentencex.segment(language(lang).code, f"A {last}. The end"))) == 1
