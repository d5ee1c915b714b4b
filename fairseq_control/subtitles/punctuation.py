"""Where a sentence ends, by the punctuation of its language."""

import unicodedata

from data_prep.languages import Language

QUOTES = "\"'”“’»«」』 \xa0"
PAUSES = ",:、，،"  # punctuation after which a sentence goes on in any language


def ends_a_sentence(text: str, lang: Language) -> bool:
    """Whether a text ends with the end of a sentence, or of a remark in brackets.

    If the language's marks are not known, any punctuation but a comma or a colon counts.
    """
    if not (last := text.rstrip(QUOTES)[-1:]):
        return False
    if last in ".!?…])）":  # files in every language have these
        return True
    if lang.sentence_ends is None:
        return unicodedata.category(last) == "Po" and last not in PAUSES
    return last in lang.sentence_ends
