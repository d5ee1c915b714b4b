"""Translating segments freely, sentence by sentence, with their terms protected."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from data_prep.common.attribute import RATIOS
from data_prep.common.subwords import Vocabulary
from data_prep.languages import language
from fairseq_control.controls.request import Request
from fairseq_control.search.options import SearchOptions
from fairseq_control.search.searcher import Searcher
from fairseq_control.translate.alignment import tag_evidence
from fairseq_control.translate.ends import with_ending
from fairseq_control.translate.glossary.constraints import Constraints
from fairseq_control.translate.passage import Candidate, Draft, Passage
from fairseq_control.translate.protection.masking import Protection
from fairseq_control.translate.protection.pairs import Evidence
from fairseq_control.translate.protection.reading import escapes_of
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.terms import occurring
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.sentences import split_sentences

Source = tuple[int, ...]  # subword ids
Requests = dict[Hashable, Request]  # distinct requests, each under its `_key`


@dataclass
class _Sentence:
    """A sentence of a text, shared by all the segments that have this text and the same terms."""

    separator: str
    maskings: Iterator[MaskedSource]  # the ways to show it to the model that have not been tried
    waiting: Requests = field(default_factory=dict)  # the requests that have no draft yet
    drafts: dict[Hashable, Draft] = field(default_factory=dict)
    error: str | None = None


class _Output(NamedTuple):
    """A candidate, with what the model wrote for it."""

    candidate: Candidate
    raw: Candidate  # before its terms and marks were restored
    tokens: list[int]


@dataclass(frozen=True)
class Drafter:
    """Turns text into subwords for the search, and its hypotheses back into text."""

    searcher: Searcher
    vocabulary: Vocabulary
    source_lang: str
    target_lang: str
    exact: bool  # as fairseq: a text is one sentence, and is protected only if there are terms to keep

    def passages(self, segments: Sequence[Segment], options: SearchOptions) -> list[Passage]:
        """Translate each segment without regard to its budget, with `options.nbest` candidates a sentence."""
        texts = self._split(segments)
        jobs = [(x, _key(x.request), texts[id(x.keep), x.text]) for x in segments]
        for segment, key, sentences in jobs:
            for sentence in sentences:
                sentence.waiting[key] = segment.request
        left = [sentence for sentences in texts.values() for sentence in sentences]
        while left:
            self._try_next_masking(left, options)
            left = [sentence for sentence in left if sentence.waiting and not sentence.error]
        return [_passage(*job) for job in jobs]

    def redraft(
        self,
        drafts: Sequence[Draft],
        requests: Sequence[Request],
        options: SearchOptions,
    ) -> list[list[Candidate]]:
        """Translate each draft's sentence again under a new request.

        The candidates' `log_probs` are computed under the draft's own request, with no length in it. The
        search is constrained to the draft's forced terms.
        """
        lengths = RATIOS if self.searcher.dials.has_neutral else ()
        scoring = [{name: x for name, x in draft.request.items() if name not in lengths} for draft in drafts]
        found: dict[int, list[dict]] = {}
        for is_forced in {bool(draft.forced) for draft in drafts}:
            rows = [row for row, draft in enumerate(drafts) if bool(draft.forced) == is_forced]
            asked, judged = ([x[row] for row in rows] for x in (requests, scoring))
            constraints = [self._constraints.of(drafts[row]) for row in rows if is_forced]
            (own,) = self.searcher(
                [drafts[row].source for row in rows], [asked], options, judged, constraints
            )
            found.update(zip(rows, own, strict=True))
        return self._candidates([(draft.masked, found[row]) for row, draft in enumerate(drafts)])

    @cached_property
    def _constraints(self) -> Constraints:
        return Constraints(self.vocabulary, self.searcher.backend, language(self.target_lang))

    def _split(self, segments: Sequence[Segment]) -> dict[tuple[int, str], list[_Sentence]]:
        """The sentences of each distinct text, by the identity of its list of terms and the text."""
        by_terms = defaultdict(list)
        for segment in segments:
            by_terms[id(segment.keep)].append(segment)  # hashing a long list for each segment would be slow
        found = {}
        for identity, group in by_terms.items():
            terms = [group[0].keep] if isinstance(group[0].keep, str) else group[0].keep
            texts = list(dict.fromkeys(segment.text for segment in group))
            protection = Protection(self.vocabulary.source, occurring(terms, texts))
            for text in texts:
                if not self.exact:
                    parts = split_sentences(text, self.source_lang, self.target_lang, protection.listed)
                    escapes = escapes_of(text)
                    sentences = [
                        _Sentence(before, protection.maskings(part, escapes)) for before, part in parts
                    ]
                elif terms:
                    sentences = [_Sentence("", protection.maskings(text, escapes_of(text)))]
                else:
                    sentences = [_Sentence("", iter([MaskedSource(text)]))]
                found[identity, text] = sentences
        return found

    def _try_next_masking(self, sentences: Sequence[_Sentence], options: SearchOptions) -> None:
        """Translate each sentence once more. A request goes on waiting if all its candidates lose a term."""
        maskings = [next(sentence.maskings) for sentence in sentences]
        sources = self.vocabulary.source.encode(["" if x.is_copied else x.text for x in maskings])
        limit = self.searcher.backend.max_source
        wanted: dict[Source, Requests] = defaultdict(dict)
        for sentence, source in zip(sentences, sources, strict=True):
            if len(source) > limit:
                sentence.error = f"a sentence has {len(source)} subwords; the model takes {limit}"
            elif source:
                wanted[tuple(source)].update(sentence.waiting)
        found = self._search(wanted, options)

        asked = [
            (sentence, masked, source, key)
            for sentence, masked, source in zip(sentences, maskings, sources, strict=True)
            for key in ([] if sentence.error else sentence.waiting)
        ]
        jobs = [(masked, found.get((tuple(source), key), [])) for _, masked, source, key in asked]
        for (sentence, masked, source, key), own in zip(
            asked, self._candidates(jobs, options.nbest), strict=True
        ):
            if not source and (text := masked.restore(masked.text if masked.is_copied else "")) is not None:
                own = [Candidate(text, 0.0, 0)]
            if own:
                sentence.drafts[key] = Draft(masked, source, sentence.waiting.pop(key), own)

    def _search(
        self, wanted: dict[Source, Requests], options: SearchOptions
    ) -> dict[tuple[Source, Hashable], list[dict]]:
        """The hypotheses for each source under each of its requests, which share the source's encoding."""
        # One search takes the same number of requests for all its sources.
        by_count = defaultdict(list)
        for source, requests in wanted.items():
            by_count[len(requests)].append(source)
        found = {}
        for sources in by_count.values():
            columns = list(zip(*(wanted[source].values() for source in sources), strict=True))
            outputs = self.searcher([list(source) for source in sources], columns, options)
            for row, source in enumerate(sources):
                for column, key in enumerate(wanted[source]):
                    found[source, key] = outputs[column][row]
        return found

    def _candidates(
        self, jobs: Sequence[tuple[MaskedSource, Iterable[dict]]], count: int | None = None
    ) -> list[list[Candidate]]:
        """The first `count` hypotheses of each sentence that keep its terms, as text with its tags placed."""
        kept = [list(islice(self._restorable(masked, hypotheses), count)) for masked, hypotheses in jobs]
        tagged = [(masked, own) for (masked, _), own in zip(jobs, kept, strict=True) if masked.pairs]
        asked = [(masked, [x.tokens for x in own]) for masked, own in tagged]
        for (masked, own), found in zip(
            tagged, tag_evidence(self.searcher, self.vocabulary, asked), strict=True
        ):
            for index, (output, evidence) in enumerate(zip(own, found, strict=True)):
                if candidate := _restored(output.raw, masked, evidence):
                    own[index] = output._replace(candidate=candidate)
        return [[output.candidate for output in own] for own in kept]

    def _restorable(self, masked: MaskedSource, hypotheses: Iterable[dict]) -> Iterator[_Output]:
        """The hypotheses as text, without those that have lost a protected term."""
        for hypothesis in hypotheses:
            tokens = hypothesis["tokens"].tolist()
            written = self.searcher.backend.tidy(self.vocabulary.target.decode(tokens[:-1]))
            if self.vocabulary.target.is_lower_cased:
                written = masked.recased(written)
            if not self.exact:
                written = with_ending(written, masked.text, self.source_lang, self.target_lang)
            log_probs = hypothesis.get("judged", hypothesis["positional_scores"])
            problems = (hypothesis["problem"],) if "problem" in hypothesis else ()
            score, is_cut = float(hypothesis["score"]), hypothesis["is_cut"]
            raw = Candidate(written, score, len(tokens) - 1, is_cut, log_probs, problems, written)
            if candidate := _restored(raw, masked, {}):
                yield _Output(candidate, raw, tokens)


def _restored(raw: Candidate, masked: MaskedSource, evidence: Mapping[int, Evidence]) -> Candidate | None:
    restored = masked.restored(raw.text, evidence)
    return (
        raw._replace(text=restored.text, problems=(*raw.problems, *restored.problems)) if restored else None
    )


def _key(request: Request) -> Hashable:
    return frozenset(request.items())  # unlike a tuple, a frozenset remembers its hash


def _passage(segment: Segment, key: Hashable, sentences: Sequence[_Sentence]) -> Passage:
    for sentence in sentences:
        if key not in sentence.drafts:
            return Passage(segment, error=sentence.error)
    return Passage(segment, [x.separator for x in sentences], [x.drafts[key] for x in sentences])
