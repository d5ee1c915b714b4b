"""The values that users give to `prepare`: from label files, a label for a whole corpus, or a function."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from data_prep import politeness
from data_prep.annotate.functions import applied, load_functions, politeness_rules
from data_prep.annotate.labels import LabelReader, read_labels
from data_prep.common.attribute import BUILT_IN, OPTIONS, checked_name
from data_prep.common.errors import InputError
from data_prep.common.text import corpus_file, find_corpus_file
from data_prep.prepare.contrastive import equal_sides
from data_prep.prepare.parallel import Corpus, progress
from data_prep.prepare.settings import PrepareSettings

logger = logging.getLogger(__name__)


class OwnValues:
    """Reads the values of the user's own attributes.

    A line's own label comes first, then its corpus's, then the function's or the built-in annotator's.
    """

    def __init__(self, settings: PrepareSettings) -> None:
        self.functions = load_functions(settings.annotators)
        rules = politeness_rules(self.functions, settings.politeness_rules)
        # A learned annotator takes the place of the built-in one, and is stored with the attribute.
        if is_learned := rules != settings.politeness_rules:
            if settings.politeness_rules != politeness.DEFAULT:
                raise InputError("--annotator politeness=FILE replaces --politeness-rules; give only one")
            del self.functions["politeness"]
        self.settings = replace(settings, politeness_rules=rules)
        if upper := [name for name in settings.label_files if name != name.lower()]:
            raise InputError(f"--label-files {upper[0]}: write the name and the files' ending in lower case")
        self.of_corpus: dict[tuple[Path, str], str] = {}
        for prefix, text in settings.corpus_labels:
            name, _, label = map(str.strip, text.partition("="))
            if not label:
                raise InputError(f"--label {prefix} {text}: write NAME=VALUE after the corpus")
            if Path(prefix) not in {Path(x) for given in settings.prefixes.values() for x in given}:
                raise InputError(f"--label: {prefix} is not among --train, --valid and --test")
            if self.of_corpus.setdefault((Path(prefix), name.lower()), label) != label:
                raise InputError(f"--label: {prefix} has two labels for {name}")

        taken = (*OPTIONS, *(name for name in BUILT_IN if name != "politeness"))
        taken += (settings.style_name.lower(),) if settings.style_train else ()
        given: dict[str, Iterable[str]] = {
            "--label-files": settings.label_files,
            "--annotator": self.functions,
        }
        names = [checked_name(flag, name, taken) for flag, own in given.items() for name in own]
        names += [checked_name("--label", name, taken) for _, name in self.of_corpus]
        # Labels correct the built-in annotator, and share its levels. A function replaces it.
        lang = settings.target_lang
        corrects = "politeness" in {*names} - {*self.functions} and politeness.has_annotator(lang)
        self.corrected = {"politeness": politeness.levels(lang, rules)} if corrects or is_learned else {}
        self.readers = {name: LabelReader(name, self.corrected.get(name, {})) for name in names}

    def source_of(self, prefix: str) -> Path:
        """The source file of a corpus. A labelled one such as `train.formal` may share `train.en`."""
        path, lang = Path(prefix), self.settings.source_lang
        shares = any(path == labelled for labelled, _ in self.of_corpus) and not find_corpus_file(
            prefix, lang
        )
        if shares and (shared := find_corpus_file(path.with_suffix(""), lang)):
            return shared
        return corpus_file(prefix, lang)

    def read(self, corpora: Mapping[str, Corpus]) -> dict[str, dict[str, np.ndarray]]:
        """A value for each line, by split and attribute."""
        for ending in self.settings.label_files:
            if not any(find_corpus_file(prefix, ending) for prefix in self.settings.train):
                raise InputError(f"--label-files {ending}: there is no {self.settings.train[0]}.{ending}")
        found: dict[str, dict[str, np.ndarray]] = {}
        for split, prefixes in self.settings.prefixes.items():
            found[split] = {name: self._read(name, prefixes, corpora[split]) for name in self.readers}
            for name, reader in self.readers.items():
                reader.settle([found["train"][name]])
        return found

    def _read(self, name: str, prefixes: Sequence[str], corpus: Corpus) -> np.ndarray:
        reader, columns = self.readers[name], self._corpus_labels(name, prefixes, corpus)
        for prefix, part, values in zip(prefixes, corpus.parts, columns, strict=True):
            lines = len(values)
            if name in self.functions and (Path(prefix), name) not in self.of_corpus:
                pairs = progress(part.pairs(), f"annotating {name}", lines)
                values[:] = reader.read(
                    applied(name, self.functions[name], pairs), f"{name} of {part.target}"
                )
            if name in self.settings.label_files and (file := find_corpus_file(prefix, name)):
                values[:] = overlaid(reader.read(read_labels(file, lines, part.target), str(file)), values)
        return np.concatenate(columns)

    def _corpus_labels(self, name: str, prefixes: Sequence[str], corpus: Corpus) -> list[np.ndarray]:
        """For each part, its `--label` on every line but those of a contrastive pair with equal targets."""
        labels = {}
        for index, prefix in enumerate(prefixes):
            if label := self.of_corpus.get((Path(prefix), name)):
                try:
                    labels[index] = self.readers[name].value(label)
                except InputError as error:
                    raise InputError(f"--label {prefix}: {error}") from error
        columns = [np.full(size, labels.get(i, math.nan), np.float32) for i, size in enumerate(corpus.sizes)]
        labels = {index: label for index, label in labels.items() if not math.isnan(label)}
        if len(set(labels.values())) > 1:
            masks, count = equal_sides([corpus.parts[index] for index in labels], list(labels.values()))
            for index, is_equal in zip(labels, masks, strict=True):
                columns[index][is_equal] = math.nan
            if count:
                pairs = f"{count:,} contrastive pairs of {corpus.name}"
                logger.info(f"{name}: {pairs} have equal targets, and get no label from --label")
        return columns


def overlaid(first: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    """The values of `first`, with those of `otherwise` where it has none."""
    return np.where(np.isnan(first), otherwise, first)
