"""A model whose translations are given in a table, so that tests can drive the real search."""

import math
import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from helpers import ROOT
from stand_in import Words

from data_prep.common.subwords import EOS, SPECIALS
from fairseq_control import Translator
from fairseq_control.search.backend import Backend, Batch
from fairseq_control.search.searcher import Searcher
from fairseq_control.search.steps import Decoder, TopK
from fairseq_control.store.model_folder import StoredModel

STORED = ROOT / "tests/formats/1/model"
UNLIKELY = -12.0


class WholeWords:
    """Subwords that are words or signs, each with the space before it."""

    characters, is_lower_cased = Words.characters, False

    def __init__(self):
        self.ids = {x: index for index, x in enumerate(SPECIALS)}

    def encode(self, texts):
        pieces = [re.findall(r" ?(?:\w+|\S)", f" {text}") for text in texts]
        return [[self.ids.setdefault(x, len(self.ids)) for x in own] for own in pieces]

    def decode(self, ids):
        pieces = list(self.ids)
        return "".join(pieces[x] for x in ids if x >= len(SPECIALS)).strip()


class Scripted(Backend):
    """`table` maps a source to its translations, each with its probability. `seen` lists those searched."""

    max_source, max_target, batch_size, workers = 100, 100, 64, 1

    def __init__(self, table):
        self.table, self.words, self.seen = table, WholeWords(), []

    def open(self, sources):
        self.seen += (texts := [self.words.decode(x) for x in sources])
        tables = [self.table.get(text, {text: 1}) for text in texts]
        return _Batch([{(*self.words.encode([x])[0], EOS): p for x, p in own.items()} for own in tables])


class _Batch(Batch):
    def __init__(self, tables):
        self.tables = tables

    def decoder(self, controls):
        assert len(controls) == len(self.tables)
        return _Decoder(self.tables)


class _Decoder(Decoder):
    def __init__(self, tables):
        self.tables, self.prefixes, self.tags = tables, None, np.empty((len(tables), 0))

    def advance(self, step, count, asked):
        if self.prefixes is None:
            self.prefixes = [()] * len(step.words)
        else:
            self.prefixes = [(*self.prefixes[x], y) for x, y in zip(step.parents, step.words, strict=True)]
        rows = list(map(self._next, np.repeat(step.sentences, step.sizes), self.prefixes))
        top = [[*row.most_common(count), *[(1, UNLIKELY)] * count][:count] for row in rows]
        words, log_probs = np.array(top).transpose(2, 0, 1)
        answers = np.array([rows[row].get(word, UNLIKELY) for row, word in asked])
        return TopK(log_probs, words.astype(int), answers)

    def _next(self, sentence, prefix):
        """The log-probabilities after a prefix. One that no translation has can only end."""
        weights = Counter()
        for words, weight in self.tables[sentence].items():
            if words[: len(prefix)] == prefix:
                weights[words[len(prefix)]] += weight
        return Counter({x: math.log(y / weights.total()) for x, y in weights.items()} or {EOS: UNLIKELY})


def scripted(table, target_lang="de", exact=False):
    """A translator from English with this table as its model. It copies any other source."""
    backend, stored = Scripted(table), StoredModel.open(STORED)
    stored = SimpleNamespace(
        **vars(stored)
        | {
            "vocabulary": SimpleNamespace(source=backend.words, target=backend.words),
            "config": replace(stored.config, target_lang=target_lang),
        }
    )
    return Translator(stored, Searcher(backend, stored.dials), exact, False, {})
