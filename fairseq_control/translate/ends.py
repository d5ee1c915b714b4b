"""Making a translation end as its source does: a label gains no full stop, and keeps its colon."""

import re

import sentencex

from data_prep.languages import language

STOPS = ".!?。！？।؟"
OPEN_ENDS = ("...", "…", ":", ",", ";")
MAX_LABEL_WORDS = 4


def with_ending(translation: str, source: str, source_lang: str, target_lang: str) -> str:
    """The translation without a stop that its source lacks, and with the ending that a label has lost."""
    if not (source and translation):
        return translation
    if source.endswith(OPEN_ENDS):
        ending = next(filter(source.endswith, OPEN_ENDS))
        return _ended(translation, ending, source, target_lang)
    if source[-1] in STOPS:
        # A longer sentence without its stop may be unfinished, which adding one would hide.
        if translation[-1].isalnum() and source.count(" ") < MAX_LABEL_WORDS:
            target = language(target_lang)
            return translation + source[-1] * bool(
                target.spaced and source[-1] in (target.sentence_ends or "")
            )
    elif (source[-1].isalnum() or source[-1] in ")]%") and language(source_lang).sentence_ends != "":
        return _ended(translation, "", source, target_lang)
    return translation


def _ended(translation: str, ending: str, source: str, lang: str) -> str:
    """The translation with `ending` in place of its own, unless that is a closing quotation mark or such."""
    bare = translation.rstrip(STOPS + "…:,; ")
    own = translation[len(bare) :]
    needs_own = "¿" in bare or "¡" in bare  # an opening sign needs its closing one
    if not bare or (ending and own.endswith(ending)) or not (own or bare[-1].isalnum()) or needs_own:
        return translation
    if own == "." and _is_abbreviation(bare.rpartition(" ")[2], source, lang):
        return translation + ending
    return bare + ending


def _is_abbreviation(word: str, source: str, lang: str) -> bool:
    """Whether a full stop belongs to this last word, as in "usw." or the ordinal "3."."""
    if word in source.split() or not word[-1:].isalnum():
        return False
    if word.isdigit():
        return bool(re.search(rf"\b{word}[^\W\d]", source))
    last = word.rpartition("-")[2]
    return len(list(sentencex.segment(language(lang).code, f"A {last}. The end"))) == 1
