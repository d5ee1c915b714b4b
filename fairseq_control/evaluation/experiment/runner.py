"""Translates a corpus under many requests, with no work done twice."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from tqdm import tqdm

from data_prep.common.attribute import NEUTRAL
from data_prep.common.errors import InputError
from data_prep.common.text import chunked
from fairseq_control.controls.dials import Dials, bucket_of, bucket_values
from fairseq_control.controls.request import DialValue
from fairseq_control.controls.values import resolve
from fairseq_control.evaluation.corpus import Corpus, Lines, Rows
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.translator import Translator

# The items of a request, with the oracle's values looked up.
Resolved = tuple[tuple[str, DialValue], ...]


def translate(
    translator: Translator, corpus: Corpus, plan: Mapping[str, Rows], options: SearchOptions, title: str
) -> dict[str, Lines]:
    """Translate the rows of each request in `plan`, under a progress bar with this title.

    Requests that resolve to the same values for a sentence share one translation.
    """
    wanted = {request: _resolve(translator, corpus, request, rows) for request, rows in plan.items()}
    texts: dict[int, dict[Resolved, str]] = defaultdict(dict)
    for by_row in wanted.values():
        for row, resolved in by_row.items():
            texts[row][resolved] = ""

    # All requests for a sentence go into one call, where they share its encoding.
    by_length = sorted(texts, key=lambda row: len(corpus.sources[row]))
    chunk = max(256, translator.backend.batch_size * translator.backend.workers)  # a step of the progress bar
    total = sum(map(len, texts.values()))
    with tqdm(desc=title, total=total, unit=" translations", mininterval=1) as progress:
        for rows in chunked(by_length, chunk):
            segments = [
                Segment(corpus.sources[row], dict(resolved), id=(row, resolved))
                for row in rows
                for resolved in texts[row]
            ]
            for result in translator.translate_segments(segments, options):
                row, resolved = result.id
                if result.error:
                    raise InputError(f"{corpus.prefix}, line {corpus.lines[row]}: {result.error}")
                texts[row][resolved] = result.text
            progress.update(len(segments))
    return {
        request: {row: texts[row][resolved] for row, resolved in by_row.items()}
        for request, by_row in wanted.items()
    }


def _resolve(translator: Translator, corpus: Corpus, request: str, rows: Rows) -> dict[int, Resolved]:
    dials = translator.dials

    def oracle(name: str) -> np.ndarray:
        return corpus.reference_values(translator.annotator, dials.attributes[dials.names.index(name)])

    parsed = translator.parser.parse(request)
    # A length that is relative to the neutral translation is left for the translator to work out.
    relative = tuple((name, parsed.pop(name)) for name in list(parsed) if parsed[name].value == NEUTRAL)
    controls = resolve(dials, [parsed] * len(corpus.rows), oracle, _no_second_pass)
    _round_to_buckets(dials, controls)
    return {row: (*relative, *_dial_values(dials, controls[row])) for row in rows}


def _dial_values(dials: Dials, controls: np.ndarray) -> Resolved:
    return tuple(
        (name, DialValue(value, strength))
        for name, (value, strength) in zip(dials.names, controls.tolist(), strict=True)
        if not math.isnan(value)
    )


def _round_to_buckets(dials: Dials, controls: np.ndarray) -> None:
    """Give all values of a bucket the same number, because a tag model cannot tell them apart."""
    for column, attribute in enumerate(dials.attributes if dials.uses_tags else []):
        if attribute.levels:
            continue
        values = controls[:, column, 0]
        known = ~np.isnan(values)
        values[known] = bucket_values(attribute)[bucket_of(attribute, values[known])]


def _no_second_pass(controls: np.ndarray) -> np.ndarray:
    raise AssertionError("relative lengths are left to the translator")
