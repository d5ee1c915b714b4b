"""Inferring the style of every pair of a corpus."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
import torch

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS
from data_prep.common.text import chunked, read_lines, read_pairs
from data_prep.prepare.parallel import progress
from data_prep.prepare.styles import FIRST, NO_STYLE, SECOND, style_file
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_model import torch_model
from fairseq_control.training.styles.markers import find_markers
from fairseq_control.training.styles.probing import style_evidence
from fairseq_control.training.styles.rule import Evidence

BATCH_PAIRS = 128


def infer_styles(
    folder: Path, source: Path, target: Path, sign_guards: bool, rewrites: str | None, device: str | None
) -> Iterator[str]:
    """A label for each line. τ is taken over the whole corpus, so no label depends on the order of lines.

    Given the prefix of some `rewrites`, only their markers decide.
    """
    stored = StoredModel.open(folder)
    vocabulary, model = stored.vocabulary, torch_model(stored)
    style = model.dials.style
    if style is None:
        raise InputError(f"{folder} never learned styles: train it on data prepared with --style-train")
    markers = _markers(stored, style, rewrites) if rewrites else None
    model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    evidence: list[Evidence] = []
    has_text: list[bool] = []
    for pairs in chunked(progress(read_pairs(source, target), "scoring"), BATCH_PAIRS):
        sides = [vocabulary[side].encode([pair[side] for pair in pairs]) for side in (0, 1)]
        for path, sentences, limit in zip((source, target), sides, model.max_positions(), strict=True):
            for line, sentence in enumerate(sentences, start=len(has_text) + 1):
                if len(sentence) >= limit:
                    raise InputError(f"{path}, line {line}: more subwords than the model's {limit - 1}")
        rows = [bool(x and y) for x, y in zip(*sides, strict=True)]
        has_text += rows
        if any(rows):
            sources, targets = ([torch.tensor([*x, EOS]) for x in compress(side, rows)] for side in sides)
            evidence.append(style_evidence(model, sources, targets, markers))
    values = np.full(len(has_text), np.nan)
    if evidence:
        joined = Evidence.joined(evidence)
        values[has_text] = joined.styles_by_markers() if rewrites else joined.styles(sign_guards)
    names = {value: name for name, value in style.levels.items()}
    return (names.get(value, NO_STYLE) for value in values.tolist())


def _markers(stored: StoredModel, style: Attribute, rewrites: str) -> np.ndarray:
    subwords, lang = stored.vocabulary.target, stored.config.target_lang
    sides = {
        value: subwords.encode(list(read_lines(style_file(rewrites, name, lang))))
        for name, value in style.levels.items()
    }
    return find_markers(sides[FIRST], sides[SECOND], len(subwords.symbols))
