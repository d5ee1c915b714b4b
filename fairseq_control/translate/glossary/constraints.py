"""Turning the terms of a sentence into the constraint of its search."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from data_prep.common.subwords import UNK, Vocabulary
from data_prep.languages import Language
from fairseq_control.search.backend import Backend
from fairseq_control.search.constrained import Constraint, Trie
from fairseq_control.translate.glossary.entries import Occurrence
from fairseq_control.translate.glossary.forms import capitalised, forms_of, plural_of, stem_of
from fairseq_control.translate.passage import Draft

MAX_FORMS = 400  # of a term of several words
GAP = "\0"  # between the parts of a form that other words may separate
GLUE = "9"  # few subwords join a digit to a letter, so the ones after it spell the inside of a word


def hint(text: str, terms: Iterable[Occurrence], target: Language) -> str:
    """A source sentence with the translations of these terms in their places."""
    for start, end, (_, term), is_inflected in sorted(terms, reverse=True):
        term = plural_of(term, target) if is_inflected else term
        text = text[:start] + (capitalised(term) if start == 0 and text[0].isupper() else term) + text[end:]
    return text


class Constraints:
    """Makes the constraints for one model."""

    def __init__(self, vocabulary: Vocabulary, backend: Backend, target: Language) -> None:
        self.vocabulary, self.backend, self.target = vocabulary, backend, target
        self._trie = lru_cache(1024)(self._new_trie)

    def of(self, draft: Draft) -> Constraint:
        """The constraint that makes the model write the draft's forced terms."""
        (subwords,) = self.vocabulary.source.encode([hint(draft.masked.text, draft.forced, self.target)])
        tries = tuple(self._trie(x.term.target) for x in draft.forced)
        return Constraint(tuple(subwords[: self.backend.max_source]), tries)

    def _new_trie(self, term: str) -> Trie:
        """The subwords of each form of a term: as a word, and where the language allows, inside one."""
        trie, subwords = Trie(), self.vocabulary.target
        for glue, form in self._spellings(term):
            prefix, first, *later = subwords.encode([glue, *(glue + form).split(GAP)])
            # A letter that the model lacks is written as the unknown symbol, and may be restored from that.
            is_writable = UNK not in first or self.backend.tidy(subwords.decode(first)) == glue + form
            if is_writable and first[: len(prefix)] == prefix:
                trie.add(first[len(prefix) :], *later)
        return trie

    def _spellings(self, term: str) -> Iterator[tuple[str, str]]:
        """Each form of a term, after the text that it is joined to."""
        choices = [sorted(forms_of(x, self.target), key=lambda y: (y != x, len(y), y)) for x in term.split()]
        if stem := stem_of(choices[-1][0], self.target):  # the model adds the ending
            choices[-1].append(stem)
        for words in islice(product(*choices), MAX_FORMS):
            form = " ".join(word.replace(" ", GAP) for word in words)
            yield from (("", x) for x in dict.fromkeys([form, capitalised(form)]))
            if self.target.spaced is False:
                yield GLUE, form
            elif self.target.has_compounds and term[0].isupper() and len(words) == 1:
                yield f"{GLUE}-", form
                yield GLUE, form[0].lower() + form[1:]
            elif self.target.missed_elision:
                yield f"{GLUE}'", form
