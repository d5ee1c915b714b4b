"""Translating with an exported model, from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from data_prep.annotate.functions import Function
from data_prep.common.attribute import ORACLE
from data_prep.common.errors import InputError
from data_prep.common.text import MAX_LINE_BYTES
from fairseq_control.controls.request import Request, RequestParser, needs_references, request_text
from fairseq_control.engines.choice import load_backend
from fairseq_control.search.options import SearchOptions
from fairseq_control.search.searcher import Searcher
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.fitting import Fitter
from fairseq_control.translate.passage import Passage, Translation
from fairseq_control.translate.protection import Protection
from fairseq_control.translate.sentences import split_sentences
from fairseq_control.translate.terms import occurring

if TYPE_CHECKING:
    from data_prep.annotate.annotator import Annotator

FIRST_MARGIN, MARGIN = 1.0, 2.0  # of the default search: see `SearchOptions`
ONE_ONLY = "a budget gives one translation, not an n-best list"


class TranslationWarning(UserWarning):
    """A translation misses its budget, or the model did not end it."""


class Translator:
    """`Translator.load(path).translate(["Come in!"], politeness="polite", length=0.9)`"""

    def __init__(
        self,
        stored: StoredModel,
        searcher: Searcher,
        exact: bool,
        allow_out_of_range: bool,
        functions: Mapping[str, Function],
    ) -> None:
        self.folder, self.vocabulary, self.dials = stored.folder.absolute(), stored.vocabulary, stored.dials
        self.source_lang, self.target_lang = stored.config.source_lang, stored.config.target_lang
        self.backend, self.exact = searcher.backend, exact
        self._functions = {name.lower(): function for name, function in functions.items()}
        self.parser = RequestParser(self.dials, allow_out_of_range)
        self._drafter = Drafter(searcher, self.vocabulary)
        self._fitter = Fitter(self._drafter, self.source_lang, self.target_lang)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        device: str | None = None,
        exact: bool = False,
        threads: int | None = None,
        allow_out_of_range: bool = False,
        annotators: Mapping[str, Function] | None = None,
    ) -> "Translator":
        """Open a folder made by `export` or `retrofit`, on a GPU if there is one.

        With `exact`, it gives fairseq's output: float32, the whole beam, and each text as one sentence.
        `annotators` measure attributes of your own, for oracle requests.
        """
        stored = StoredModel.open(Path(path))
        searcher = Searcher(load_backend(stored, device, exact, threads), stored.dials)
        return cls(stored, searcher, exact, allow_out_of_range, annotators or {})

    @property
    def attributes(self) -> dict[str, dict[str, Any]]:
        """What each dial accepts."""
        return self.parser.describe()

    @cached_property
    def annotator(self) -> "Annotator":
        from data_prep.annotate.annotator import Annotator  # slow to import, and only an oracle needs it

        return Annotator.of(self.folder, self._functions)

    def translate(
        self, texts: str | Sequence[str], attr_weights: str | Sequence[str] = "", **options: Any
    ) -> Any:
        """The best translation of each text, or of the one text given. Takes the options of `nbest`."""
        found = _texts([best for (best,) in self._run(texts, [attr_weights], 1, **options)[0]])
        return found[0] if isinstance(texts, str) else found

    def nbest(
        self, texts: str | Sequence[str], n: int, attr_weights: str | Sequence[str] = "", **options: Any
    ) -> list[Any]:
        """The `n` best translations of each text, or of the one text given, with their scores and problems.

        A request is `attr_weights`, as on the command line, or attributes by name, or both. Each of these,
        and `max_chars` and `isometric`, is one value for all texts or a list with one for each; None is
        neutral. The other options are `beam`, `lenpen`, `references` and `keep`, the terms not to translate.
        """
        (found,) = self._run(texts, [attr_weights], n, **options)
        return found[0] if isinstance(texts, str) else found

    def variants(
        self, texts: str | Sequence[str], settings: Sequence[str | Mapping[str, Any]], **options: Any
    ) -> list[Any]:
        """For each setting, what `translate` gives. An additive model encodes each sentence only once."""
        if isinstance(settings, str | Mapping):
            raise InputError("settings is a list of requests")
        requests = [request_text(x) if isinstance(x, Mapping) else x for x in settings]
        found = [_texts([best for (best,) in x]) for x in self._run(texts, requests, 1, **options)]
        return [x[0] for x in found] if isinstance(texts, str) else found

    def search(
        self,
        texts: Sequence[str],
        settings: Sequence[Sequence[Request]],
        options: SearchOptions,
        *,
        n: int = 1,
        budgets: Sequence[Budget | None] | None = None,
        references: Sequence[str] | None = None,
        keep: Sequence[str] = (),
        first_line: int = 1,
    ) -> list[list[list[Translation]]]:
        """Results by setting, text and rank. A setting holds a parsed request for each text."""
        budgets = budgets or [None] * len(texts)
        if not 1 <= n <= options.beam:
            raise InputError(f"n must be from 1 to the beam, {options.beam}")
        if n > 1 and any(budgets):
            raise InputError(ONE_ONLY)
        found = self.passages(texts, settings, options, n, references, keep, first_line)
        if any(budgets):
            return [[[x] for x in self.fit(passages, budgets, options)] for passages in found]
        return [[passage.best(n) for passage in passages] for passages in found]

    def passages(
        self,
        texts: Sequence[str],
        settings: Sequence[Sequence[Request]],
        options: SearchOptions,
        n: int = 1,
        references: Sequence[str] | None = None,
        keep: Sequence[str] = (),
        first_line: int = 1,
    ) -> list[list[Passage]]:
        """The first half of `search`: free translations, by setting and text."""
        for number, text in enumerate(texts, start=first_line):
            if len(text) > MAX_LINE_BYTES:
                raise InputError(f"text {number} is longer than {MAX_LINE_BYTES:,} characters; split it")
        settings = self._with_oracle(texts, settings, references)
        protection = Protection(self.vocabulary.source, occurring(keep, texts))
        split = partial(
            split_sentences,
            source_lang=self.source_lang,
            target_lang=self.target_lang,
            terms=protection.listed,
        )
        pieces = [[("", text)] if self.exact else split(text) for text in texts]
        rows = [row for row, own in enumerate(pieces) for _ in own]
        found = self._drafter.drafts(
            [(first_line + row, text) for row, own in enumerate(pieces) for _, text in own],
            [[requests[row] for row in rows] for requests in settings],
            self._pruned(options, n),
            protection if keep or not self.exact else None,
            n,
        )
        return [
            [Passage([separator for separator, _ in own], list(islice(drafts, len(own)))) for own in pieces]
            for drafts in map(iter, found)
        ]

    def fit(
        self, passages: Sequence[Passage], budgets: Sequence[Budget | None], options: SearchOptions
    ) -> list[Translation]:
        """The second half: each passage within its budget. One may be fitted again to another."""
        return self._fitter(passages, budgets, self._pruned(options, 1))

    def _pruned(self, options: SearchOptions, n: int) -> SearchOptions:
        if n > 1 or self.exact:
            return replace(options, nbest=n)
        return replace(options, nbest=1, first_margin=FIRST_MARGIN, margin=MARGIN)

    def _run(
        self,
        texts: str | Iterable[str],
        settings: Sequence[str | Sequence[str]],
        n: int,
        *,
        beam: int | None = None,
        lenpen: float = SearchOptions.lenpen,
        max_chars: Any = None,
        isometric: Any = None,
        references: str | Sequence[str] | None = None,
        keep: str | Iterable[str] | None = None,
        **attributes: Any,
    ) -> list[list[list[Translation]]]:
        texts = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
        if wrong := [number for number, text in enumerate(texts, start=1) if not isinstance(text, str)]:
            raise InputError(f"text {wrong[0]} is not a string: {texts[wrong[0] - 1]!r}")

        def each(name: str, value: Any) -> list[Any]:
            values = [value] * len(texts) if value is None or np.isscalar(value) else list(value)
            if len(values) != len(texts):
                raise InputError(f"{name} has {len(values)} values for {len(texts)} texts")
            return values

        parse = cache(lambda *parts: self.parser.parse(",".join(filter(None, parts))))
        named = [[request_text({name: x}) for x in each(name, values)] for name, values in attributes.items()]
        return self.search(
            texts,
            [list(map(parse, each("attr_weights", setting), *named)) for setting in settings],
            SearchOptions(max(n, SearchOptions.beam) if beam is None else beam, lenpen),
            n=n,
            budgets=list(map(Budget.of, texts, each("max_chars", max_chars), each("isometric", isometric))),
            references=None if references is None else each("references", references),
            keep=[keep] if isinstance(keep, str) else list(map(str, keep or ())),
        )

    def _with_oracle(
        self, texts: Sequence[str], settings: Sequence[Sequence[Request]], references: Sequence[str] | None
    ) -> Sequence[Sequence[Request]]:
        """The requests with the references' values. Each sentence of a text gets those of the whole."""
        names = {name for requests in settings for request in requests for name in needs_references(request)}
        if not names or references is None:
            return settings
        values = {
            name: self.annotator.values(name, list(zip(texts, references, strict=True))) for name in names
        }
        return [
            [
                {
                    name: replace(x, value=float(values[name][row])) if x.value == ORACLE else x
                    for name, x in request.items()
                }
                for row, request in enumerate(requests)
            ]
            for requests in settings
        ]


def _texts(translations: Sequence[Translation]) -> list[str]:
    for number, translation in enumerate(translations, start=1):
        if translation.problem:
            warnings.warn(f"text {number}: {translation.problem}", TranslationWarning, stacklevel=3)
    return [translation.text for translation in translations]
