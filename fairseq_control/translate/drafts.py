"""Sentences and their translations, as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from data_prep.common.attribute import RATIOS
from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.request import Request
from fairseq_control.search.options import Bounds, SearchOptions
from fairseq_control.search.searcher import Searcher
from fairseq_control.translate.protection import Disguise, Protection, has_words


class Candidate(NamedTuple):
    text: str
    score: float
    subwords: int  # as the model wrote it, without EOS
    is_cut: bool = False  # the model would have gone on
    log_probs: np.ndarray = np.zeros(1)  # of each subword and EOS


@dataclass
class Draft:
    """One sentence under one request."""

    disguise: Disguise
    source: list[int]
    request: Request
    candidates: list[Candidate]  # best first


@dataclass(frozen=True)
class Drafter:
    searcher: Searcher
    vocabulary: Vocabulary

    def drafts(
        self,
        sentences: Sequence[tuple[int, str]],
        settings: Sequence[Sequence[Request]],
        options: SearchOptions,
        protection: Protection | None,
        count: int,
    ) -> list[list[Draft]]:
        """For each setting, a draft of each sentence, which comes after the number of its line."""
        left = [protection.disguises(x) if protection else iter([Disguise(x)]) for _, x in sentences]
        results: list[dict[int, Draft]] = [{} for _ in settings]
        rows = list(range(len(sentences)))
        while rows:
            disguises = [next(left[row]) for row in rows]
            is_copied = [bool(protection) and not has_words(x.text) for x in disguises]
            texts = ["" if copied else x.text for x, copied in zip(disguises, is_copied, strict=True)]
            sources = self._encode(texts, [sentences[row][0] for row in rows])
            found = self.searcher(
                sources, [[requests[row] for row in rows] for requests in settings], options
            )
            for requests, result, outputs in zip(settings, results, found, strict=True):
                for i, row in enumerate(rows):
                    draft = Draft(disguises[i], sources[i], requests[row], [])
                    if sources[i]:
                        draft.candidates = list(islice(self._candidates(draft, outputs[i]), count))
                    elif (text := disguises[i].undo(disguises[i].text if is_copied[i] else "")) is not None:
                        draft.candidates = [Candidate(text, 0.0, 0)]
                    if draft.candidates:
                        result.setdefault(row, draft)
            rows = [row for row in rows if any(row not in result for result in results)]
        return [[result[row] for row in range(len(sentences))] for result in results]

    def redraft(
        self,
        drafts: Sequence[Draft],
        requests: Sequence[Request],
        options: SearchOptions,
        bounds: Bounds | None,
    ) -> list[list[Candidate]]:
        """Other translations. Their `log_probs` are under the drafts' requests, but without a length."""
        free = RATIOS if self.searcher.dials.has_neutral else ()
        judge = [{name: x for name, x in draft.request.items() if name not in free} for draft in drafts]
        (found,) = self.searcher([draft.source for draft in drafts], [requests], options, bounds, judge)
        return list(map(list, map(self._candidates, drafts, found)))

    def _encode(self, texts: Sequence[str], lines: Sequence[int]) -> list[list[int]]:
        sources, limit = self.vocabulary.source.encode(texts), self.searcher.backend.max_source
        for line, source in zip(lines, sources, strict=True):
            if len(source) > limit:
                raise InputError(
                    f"line {line} has {len(source)} subwords in a sentence; the model takes {limit}"
                )
        return sources

    def _candidates(self, draft: Draft, outputs: list[dict]) -> Iterator[Candidate]:
        for output in outputs:
            tokens = output["tokens"][:-1].tolist()
            written = self.searcher.backend.tidy(self.vocabulary.target.decode(tokens))
            if (text := draft.disguise.undo(written)) is not None:
                log_probs = output.get("judged", output["positional_scores"])
                yield Candidate(text, float(output["score"]), len(tokens), output["is_cut"], log_probs)
