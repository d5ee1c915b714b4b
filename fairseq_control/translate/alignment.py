"""Finding which words of a translation render the tagged words of its source.

The model scores the translation twice: given only the tagged words, and given the sentence without them. A
subword that is likelier in the first case speaks for being inside the tags. Any backend can do this.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.values import controls_from_values
from fairseq_control.search.searcher import Searcher
from fairseq_control.translate.protection.pairs import Evidence
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import visible_size

BATCH_SUBWORDS = 4000  # of the targets that are scored at once

Target = list[int]  # subword ids, with EOS


def tag_evidence(
    searcher: Searcher, vocabulary: Vocabulary, jobs: Sequence[tuple[MaskedSource, Sequence[Target]]]
) -> list[list[dict[int, Evidence]]]:
    """For each translation of each sentence, the evidence for each pair of tags, by the pair's index."""
    found: list[list[dict[int, Evidence]]] = [[{} for _ in targets] for _, targets in jobs]
    asked = [
        (row, index, text)
        for row, (masked, targets) in enumerate(jobs)
        for index, pair in enumerate(masked.pairs)
        if targets and pair.is_partial(masked.text)
        for text in _probes(masked.text, pair.start, pair.end)
    ]
    sources = [x[: searcher.backend.max_source] for x in vocabulary.source.encode([x for _, _, x in asked])]
    scores = _scores(searcher, sources, [jobs[row][1] for row, _, _ in asked])
    for row, index, _ in asked[::2]:
        for own, target, alone, without in zip(
            found[row], jobs[row][1], next(scores), next(scores), strict=True
        ):
            sizes = [visible_size(vocabulary.target.decode([token])) for token in target]
            own[index] = _spread(alone - without, sizes)
    return found


def _probes(text: str, start: int, end: int) -> tuple[str, str]:
    """The tagged words alone, and the sentence without them."""
    return text[start:end], f"{text[:start]} {text[end:]}"


def _scores(
    searcher: Searcher, sources: Sequence[list[int]], targets: Sequence[Sequence[Target]]
) -> Iterator[list[np.ndarray]]:
    """The log-probabilities of each source's targets, with every dial neutral."""
    start = size = 0
    for end, own in enumerate(targets, 1):
        size += sum(map(len, own))
        if size >= BATCH_SUBWORDS or end == len(targets):
            neutral = controls_from_values(np.full((end - start, len(searcher.dials.attributes)), np.nan))
            yield from searcher.backend.open(sources[start:end]).score(neutral, targets[start:end])
            start, size = end, 0


def _spread(weights: np.ndarray, sizes: Sequence[int]) -> Evidence:
    """Each subword's weight on its first character. A lone space adds its weight to the next subword."""
    totals = np.zeros(sum(sizes) + 1)
    np.add.at(totals, np.cumsum([0, *sizes[:-1]]), weights)
    return totals[:-1]
