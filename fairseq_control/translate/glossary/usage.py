"""Which terms a masked sentence has, and which of them a translation lacks."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from data_prep.languages import Language
from fairseq_control.translate.glossary.entries import Glossary, Occurrence, Term
from fairseq_control.translate.glossary.forms import uses
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import blanked
from fairseq_control.translate.protection.terms import whole_words

CONTEXT = 40  # characters


def found_in(masked: MaskedSource, glossary: Glossary, source: Language) -> list[Occurrence]:
    """The terms of a sentence, outside its placeholders and the terms that are to be kept."""
    found = glossary.find(masked.text, source, masked.was_upper_case)
    if found and masked.substitutes:
        return glossary.find(_unprotected(masked.text, masked), source, masked.was_upper_case)
    return found


def unreadable_in(masked: MaskedSource, glossary: Glossary, source: Language, known: Set[str]) -> list[Term]:
    """The terms that were masked because they have a character that the model cannot read."""
    text = masked.restore(masked.text) if masked.substitutes or masked.loose_marks else None
    found = glossary.find(text, source) if text else []
    return [x.term for x in found if not all(letter in known for letter in x.term.source.replace("’", "'"))]


def is_other_word_class(occurrence: Occurrence, text: str, source: Language, target: Language) -> bool:
    """Whether the source word is a verb here, as in "I want to order", but the glossary's term is none."""
    if not (source.verb_context and target.verb_ending):
        return False
    before, after = text[max(0, occurrence.start - CONTEXT) : occurrence.start], text[occurrence.end :]
    is_verb = re.search(source.verb_context, f"{before}□{after[:CONTEXT]}".lower().replace("’", "'"))
    return bool(is_verb) and not any(re.search(target.verb_ending, x) for x in occurrence.term.target.split())


def missing(
    terms: Sequence[Occurrence], written: str, masked: MaskedSource, target: Language
) -> list[Occurrence]:
    """The terms that a translation has less often than its source."""
    text = _unprotected(written, masked) if terms and masked.substitutes else written
    counts = Counter(x.term.target for x in terms)
    lacking = {term for term, count in counts.items() if len(uses(term, text, target)) < count}
    return [x for x in terms if x.term.target in lacking]


def wordings(terms: Sequence[Occurrence], written: str, target: Language) -> list[str]:
    """The words of a translation that render the terms."""
    return [written[start:end] for x in terms for start, end in uses(x.term.target, written, target)]


def repeats(terms: Sequence[Occurrence], written: str, free: str, target: Language) -> bool:
    """Whether a translation has a term more often than both its source and the free translation."""
    counts = Counter(x.term.target for x in terms)
    return any(
        len(uses(term, written, target)) > max(count, len(uses(term, free, target)))
        for term, count in counts.items()
    )


def _unprotected(text: str, masked: MaskedSource) -> str:
    """The text with the words blanked out that stand for protected terms."""
    protected = whole_words((word for word, _ in masked.substitutes), text)
    return blanked(text, (match.span() for match in protected.finditer(text)), "\0")
