"""A Hugging Face model's tokenizer in our terms. What is slow to read from its files is cached."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from data_prep.common.errors import InputError
from data_prep.common.subwords import SPECIALS, UNK, Subwords, Vocabulary
from fairseq_control.store.cache import cached
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.frame import FRAMERS, Frame, Framer
from fairseq_control.store.hub.languages import TAG
from fairseq_control.store.hub.subwords import HubSubwords, Side, read_sides

CACHE_VERSION = 2  # raise it when the files are read differently

# The spaces that transformers removes if a tokenizer sets clean_up_tokenization_spaces.
LOOSE_SPACES = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class Tokenizer:
    def __init__(self, files: Files) -> None:
        self.files, self.settings = files, files.json("tokenizer_config.json", optional=True)

    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    def numbering(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """The model's token id for each source symbol of `vocabulary`, and for each target symbol.

        A special symbol that the model lacks, such as <s> in T5, gets the id of its unknown token.
        """

        def build() -> dict[str, np.ndarray]:
            sides = list(zip(vocabulary._fields, vocabulary, (self._sides[0], self._sides[-1]), strict=True))
            if not all(side.ids.keys() >= set(own.symbols[len(SPECIALS) :]) for _, own, side in sides):
                raise ValueError(f"the subwords are not those of {self.files.name}")
            return {
                name: np.array([side.ids.get(x, side.ids["<unk>"]) for x in subwords.symbols], np.int64)
                for name, subwords, side in sides
            }

        key = [hashlib.sha256(x.model + "\n".join(x.dictionary).encode()).hexdigest() for x in vocabulary]
        ids = self._cached("numbering", key, build)
        return ids["source"].copy(), ids["target"].copy()

    def languages(self, source_lang: str | None, target_lang: str | None) -> tuple[str, str]:
        """The languages given, completed from the model's own files."""
        return self._framer.languages(source_lang, target_lang)

    def check_direction(self, source_lang: str, target_lang: str) -> None:
        self._framer.check_direction(source_lang, target_lang)

    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None = None, target_tag: str | None = None
    ) -> Frame:
        """The tokens around each sentence. A tag that is not given is chosen by its language."""
        self.check_direction(source_lang, target_lang)
        return self._framer.frame(source_lang, target_lang, source_tag, target_tag)

    def tidier(self, target: Subwords, lang: str, exact: bool) -> Callable[[str], str]:
        """A function that finishes decoded text.

        It restores the characters of `lang` that the `target` subwords lack, and removes the spaces that the
        model's own tokenizer would. `exact` text changes only at an unknown symbol.
        """
        from data_prep.languages.letters import spelling_of  # a fairseq model starts without it

        spelling = spelling_of(lang)
        loose_spaces = LOOSE_SPACES if self.settings.get("clean_up_tokenization_spaces") else ()

        def tidy(text: str) -> str:
            text = spelling.restore_unknown(text, target.characters)
            if not exact:
                text = spelling.repaired(spelling.replace_stand_ins(text, target.characters))
            for loose in loose_spaces:
                text = text.replace(loose, loose.strip())
            return text

        return tidy

    @cached_property
    def _sides(self) -> list[Side]:
        sides = read_sides(self.files, self.settings)
        if not all({"</s>", "<unk>"} <= side.ids.keys() for side in sides):
            raise InputError(f"the tokenizer of {self.files.name} lacks </s> or <unk>")
        return sides

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        def build() -> dict[str, np.ndarray]:
            models = {f"model{i}": np.frombuffer(side.model, np.uint8) for i, side in enumerate(self._sides)}
            return models | {"dictionaries": _as_array([side.dictionary for side in self._sides])}

        entry = self._cached("subwords", None, build)
        dictionaries = json.loads(entry["dictionaries"].tobytes())
        sides = [HubSubwords(entry[f"model{i}"].tobytes(), x) for i, x in enumerate(dictionaries)]
        return Vocabulary(sides[0], sides[-1])

    @cached_property
    def _summary(self) -> dict[str, Any]:
        """The few facts that are needed of all the token ids."""

        def build() -> dict[str, np.ndarray]:
            source = self._sides[0].ids
            tags = {token: i for token, i in source.items() if TAG.fullmatch(token)}
            if self.files.config["model_type"] == "marian":
                tags = {tag: i for tag, i in tags.items() if tag.startswith(">>")}
            return {"json": _as_array({"tags": tags, "eos": source["</s>"]})}

        return dict(json.loads(self._cached("tags", None, build)["json"].tobytes()))

    @cached_property
    def _framer(self) -> Framer:
        name, config, summary = self.files.name, self.files.config, self._summary
        family = FRAMERS[config["model_type"]]
        return family(name, config, self.settings, summary["tags"], summary["eos"], self._encode)

    def _encode(self, text: str) -> list[int] | None:
        (indices,) = self._vocabulary.source.encode([text])
        return None if UNK in indices else self.numbering(self._vocabulary)[0][indices].tolist()

    def _cached(
        self, kind: str, key: object, build: Callable[[], Mapping[str, np.ndarray]]
    ) -> Mapping[str, np.ndarray]:
        return cached(kind, self.files.small_files, (CACHE_VERSION, key), build)


def _as_array(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)
