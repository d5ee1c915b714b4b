"""Catching a model's gross failures: a copy of the source, an invented sentence, a lost clause.

The checks run on every sentence, so they use only lengths, words and the scores that the search gave.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from data_prep.common.attribute import RATIOS
from data_prep.languages import Language, language
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.passage import Candidate, Draft, Passage

COPIED = "a sentence seems to be left untranslated"
TOO_SHORT = "a part of a sentence seems to be missing"
TOO_LONG = "a sentence seems to have words that are not in the source"
INVENTED = "a sentence may be invented: the model is very unsure of it"
FAILURES = frozenset([COPIED, TOO_SHORT, TOO_LONG, INVENTED])

# A copy has at least this many lower-case words of the source, and this share of them. Names do not count.
MIN_COPIED_WORDS, MIN_COPIED_SHARE = 3, 0.8
MIN_WORDS_OF_EXACT_COPY = 2  # as in "Shut up!"; one word is often the same in both languages
SHORT_WORD = 3  # letters
PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?=[.,!?]*(?!\S))")
# The usual range of a translation's length over the expected one, after the slack is added to both.
MIN_LENGTH_RATIO, MAX_LENGTH_RATIO, LENGTH_SLACK = 0.65, 1.6, 20
MAX_MEAN_DOUBT, MAX_DOUBT_OF_REPLACEMENT = 0.8, 0.65
MIN_WORDS_FOR_DOUBT = 4  # a shorter source has too many translations for doubt to mean much
MAX_RETRIED_SUBWORDS, FIRST_SUBWORDS, MIN_FIRST_DOUBT = 14, 2, 1.2  # see `_is_worth_retrying`


def catch_failures(
    drafter: Drafter, passages: Sequence[Passage], options: SearchOptions, may_retry: bool
) -> None:
    """Replace each failed translation in the passages' drafts by another, or else give it a problem."""
    languages = language(drafter.source_lang), language(drafter.target_lang)
    drafts = {id(draft): draft for passage in passages for draft in passage.drafts if draft.source}
    retried = []
    for draft in drafts.values():
        best = draft.candidates[0]
        if not best.is_cut and (problem := failure(draft, best, *languages)):
            draft.candidates[0] = best._replace(problems=(*best.problems, problem))
            if may_retry and (problem != INVENTED or _is_worth_retrying(draft)):
                retried.append(draft)
    if not retried:
        return
    for draft, found in zip(retried, _second_attempts(drafter, retried, options), strict=True):
        sure = [x for x in found if not x.is_cut and x.doubts.mean() <= MAX_DOUBT_OF_REPLACEMENT]
        sound = [x for x in sure if not failure(draft, x, *languages)]
        draft.candidates = sound[: options.nbest] or draft.candidates


def failure(draft: Draft, candidate: Candidate, source: Language, target: Language) -> str | None:
    """What seems to be wrong with a translation of the draft's sentence, if anything."""
    masked = draft.masked
    if source.code != target.code and _is_copy(draft, candidate.text):
        return COPIED
    is_long_enough = masked.text.count(" ") + 1 >= MIN_WORDS_FOR_DOUBT
    if is_long_enough and candidate.log_prob < -MAX_MEAN_DOUBT * len(candidate.log_probs):
        return INVENTED
    if source.relative_length and target.relative_length and draft.request.keys().isdisjoint(RATIOS):
        protected = sum(len(term) - len(word) for word, term in masked.substitutes)
        protected += sum(len(mark.text) for mark in masked.marks)
        expected = len(masked.text) * target.relative_length / source.relative_length
        ratio = (len(candidate.text) - protected + LENGTH_SLACK) / (expected + LENGTH_SLACK)
        return TOO_SHORT if ratio < MIN_LENGTH_RATIO else TOO_LONG if ratio > MAX_LENGTH_RATIO else None
    return None


def _is_copy(draft: Draft, text: str) -> bool:
    source, text = (x[:1].lower() + x[1:] for x in (draft.masked.text, text))
    written = set(text.split())
    if len(written.intersection(source.split())) <= len(written) / 2:  # quick, and nearly always true
        return False
    kept = {word.lower() for substitute, _ in draft.masked.substitutes for word in substitute.split()}
    ordinary = set(filter(str.islower, PLAIN_WORD.findall(source))) - kept
    copied = ordinary.intersection(PLAIN_WORD.findall(text))
    # A very short word, as in "Shut up!", is seldom part of a name or a loan phrase.
    is_phrase = text == source and any(len(word) <= SHORT_WORD for word in ordinary)
    least = MIN_WORDS_OF_EXACT_COPY if is_phrase else MIN_COPIED_WORDS
    return len(copied) >= max(least, MIN_COPIED_SHARE * len(ordinary))


def _is_worth_retrying(draft: Draft) -> bool:
    """An invention goes astray at once. Later doubt is about words that the model does not know."""
    first = draft.candidates[0].doubts[:FIRST_SUBWORDS]
    return len(draft.source) <= MAX_RETRIED_SUBWORDS and bool(first.mean() > MIN_FIRST_DOUBT)


def _second_attempts(
    drafter: Drafter, drafts: Sequence[Draft], options: SearchOptions
) -> list[list[Candidate]]:
    """Translations of slightly changed sources. A failed source's n-best list tends to share its failure."""
    texts = [_nudged(draft.masked.text) for draft in drafts]
    limit = drafter.searcher.backend.max_source
    changed = [
        replace(draft, source=source if len(source) <= limit else draft.source)
        for draft, source in zip(drafts, drafter.vocabulary.source.encode(texts), strict=True)
    ]
    options = replace(options, nbest=options.beam)
    found = drafter.redraft(changed, [draft.request for draft in drafts], options)
    return [[_with_ending_of(x.masked.text, y) for y in own] for x, own in zip(drafts, found, strict=True)]


def _nudged(text: str) -> str:
    """The sentence with a capital, or if it has one, without its full stop or exclamation mark."""
    return text[0].upper() + text[1:] if text[0].islower() else re.sub(r"[.!]\Z", "", text)


def _with_ending_of(source: str, candidate: Candidate) -> Candidate:
    lacks_stop = source.endswith((".", "!")) and candidate.text[-1:].isalnum()
    return candidate._replace(text=candidate.text + source[-1]) if lacks_stop else candidate
