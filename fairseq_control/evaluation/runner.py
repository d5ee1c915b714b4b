"""Translating a corpus under many settings, with no work done twice."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np
from tqdm import tqdm

from data_prep.common.errors import InputError
from data_prep.common.text import chunked
from fairseq_control.controls.dials import Dials, bucket_of, bucket_values
from fairseq_control.controls.request import DialValue
from fairseq_control.controls.values import resolve
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.judge import Lines, Rows
from fairseq_control.evaluation.plan import DEFAULT, STYLE
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.translator import Translator

Input = tuple[
    tuple[str, DialValue], ...
]  # what the model is given for one sentence, with the oracle looked up


def request_for(translator: Translator, setting: str) -> str | None:
    """The setting as this model takes it, or None if it cannot express it."""
    if setting.startswith(STYLE):
        style = translator.dials.style
        setting = f"{style.name}={setting.removeprefix(STYLE)}" if style else DEFAULT
    if not translator.dials.has_neutral and setting != "neutral" and "oracle" not in setting.split(","):
        setting = f"{setting},oracle".lstrip(",")
    try:
        translator.parser.parse(setting)
    except InputError:
        return None
    return setting or "neutral"


def translate(
    translator: Translator, corpus: Corpus, plan: Mapping[str, Rows], options: SearchOptions, title: str
) -> dict[str, Lines]:
    """The translations for each request of `plan`. Requests that give a sentence the same input share one."""
    wanted = _inputs(translator, corpus, plan)
    distinct: dict[int, dict[Input, str]] = defaultdict(dict)
    for inputs in wanted.values():
        for row, given in inputs.items():
            distinct[row][given] = ""

    # One search takes the same number of settings for all its sentences, though not the same settings.
    groups = defaultdict(list)
    for row in sorted(distinct, key=lambda row: len(corpus.sources[row])):
        groups[len(distinct[row])].append(row)
    chunk = max(256, translator.backend.batch_size * translator.backend.workers)  # a step of the progress bar
    total = sum(map(len, distinct.values()))
    with tqdm(desc=title, total=total, unit=" translations", mininterval=1) as progress:
        for count, group in groups.items():
            for rows in chunked(group, chunk):
                slots = list(zip(*(distinct[row] for row in rows), strict=True))
                settings = [[dict(given) for given in slot] for slot in slots]
                found = translator.search([corpus.sources[row] for row in rows], settings, options)
                for slot, translations in zip(slots, found, strict=True):
                    for row, given, (best, *_) in zip(rows, slot, translations, strict=True):
                        distinct[row][given] = best.text
                progress.update(count * len(rows))
    return {
        request: {row: distinct[row][given] for row, given in inputs.items()}
        for request, inputs in wanted.items()
    }


def _inputs(translator: Translator, corpus: Corpus, plan: Mapping[str, Rows]) -> dict[str, dict[int, Input]]:
    attributes = {attribute.name: attribute for attribute in translator.dials.attributes}
    oracle = cache(lambda name: corpus.values(translator.annotator, attributes[name]))
    wanted = {}
    for request, rows in plan.items():
        requests = [translator.parser.parse(request)] * len(corpus.rows)
        controls = resolve(translator.dials, requests, oracle, _no_second_pass)
        _round_to_buckets(translator.dials, controls)
        wanted[request] = {
            row: tuple(
                (name, DialValue(value, strength))
                for name, (value, strength) in zip(
                    translator.dials.names, controls[row].tolist(), strict=True
                )
                if not math.isnan(value)
            )
            for row in rows
        }
    return wanted


def _round_to_buckets(dials: Dials, controls: np.ndarray) -> None:
    """A tag model cannot tell the values of one bucket apart, so one stands for all."""
    for column, attribute in enumerate(dials.attributes if dials.uses_tags else []):
        if attribute.levels:
            continue
        values = controls[:, column, 0]
        known = ~np.isnan(values)
        values[known] = bucket_values(attribute)[bucket_of(attribute, values[known])]


def _no_second_pass(controls: np.ndarray) -> np.ndarray:
    raise NotImplementedError("no setting of the report is relative to the neutral translation")
