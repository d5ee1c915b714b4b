"""Translating with an exported model, from Python."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from data_prep import politeness
from data_prep.annotate.functions import Function, politeness_rules
from data_prep.common.errors import InputError
from data_prep.common.text import MAX_LINE_BYTES
from data_prep.languages import language
from fairseq_control.controls.request import RequestParser, Value, needs_references
from fairseq_control.engines.choice import load_backend
from fairseq_control.search.options import SearchOptions
from fairseq_control.search.reader import Reader
from fairseq_control.search.searcher import Searcher
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.failures import catch_failures
from fairseq_control.translate.fitting.fitter import Fitter
from fairseq_control.translate.fitting.shares import at_shares, share_of, without_share
from fairseq_control.translate.glossary.enforcing import with_glossaries
from fairseq_control.translate.icu.branches import by_branch
from fairseq_control.translate.keywords import (
    GlossaryLike,
    PerText,
    Variant,
    as_glossary,
    segments_from_keywords,
)
from fairseq_control.translate.oracle import NO_REFERENCE, with_oracle_values
from fairseq_control.translate.passage import Passage
from fairseq_control.translate.segment import Result, Segment, Translation

if TYPE_CHECKING:
    from data_prep.annotate.annotator import Annotator

DEFAULT_OPTIONS = SearchOptions()
SURROGATE = re.compile(r"[\ud800-\udfff]")
NO_NBEST_WITH_BUDGET = "a budget gives one translation, not an n-best list"


class TranslationWarning(UserWarning):
    """A translation has a problem: it misses its budget, or looks wrong."""


class Translator:
    """Translates text with a stored model. Several threads may share one.

    For example: `Translator.load(path).translate(["Come in!"], politeness="polite", length=0.9)`
    """

    def __init__(
        self,
        stored: StoredModel,
        searcher: Searcher,
        exact: bool,
        allow_out_of_range: bool,
        functions: Mapping[str, Function],
    ) -> None:
        """Use `load` to make one."""
        self.folder, self.vocabulary, self.dials = stored.folder.absolute(), stored.vocabulary, stored.dials
        self.source_lang, self.target_lang = stored.config.source_lang, stored.config.target_lang
        self.backend, self.exact = searcher.backend, exact
        self._functions = {name.lower(): function for name, function in functions.items()}
        self.parser = RequestParser(self.dials, allow_out_of_range)
        self._drafter = Drafter(searcher, self.vocabulary, self.source_lang, self.target_lang, exact)
        rules = politeness_rules(self._functions, politeness.rules_of(self.dials.attributes))
        self._fitter = Fitter(self._drafter, rules)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        revision: str | None = None,
        device: str | None = None,
        exact: bool = False,
        threads: int | None = None,
        allow_out_of_range: bool = False,
        annotators: Mapping[str, Function] | None = None,
    ) -> "Translator":
        """Open a model.

        Args:
            path: A folder made by `export` or `retrofit`, or a Hugging Face model's folder or name.
            source_lang: The language to translate from, for a model that does not declare its own.
            target_lang: Likewise, the language to translate into.
            revision: The branch, tag or commit of a model on the Hugging Face Hub.
            device: "cpu", "cuda" or "cuda:N". The default is a GPU if there is one.
            exact: Give fairseq's own output: float32, no pruning of the beam, and each text as one sentence.
            threads: How many cores to use. The default is all.
            allow_out_of_range: Accept requests far outside the training range.
            annotators: Functions, by name, that measure attributes of your own for oracle requests.
        """
        stored = StoredModel.open(path, source_lang=source_lang, target_lang=target_lang, revision=revision)
        reader = Reader(stored.vocabulary, stored.config.target_lang)
        searcher = Searcher(load_backend(stored, device, exact, threads), stored.dials, reader)
        return cls(stored, searcher, exact, allow_out_of_range, annotators or {})

    @property
    def languages(self) -> tuple[str, str]:
        """The source and the target language."""
        return self.source_lang, self.target_lang

    @property
    def attributes(self) -> dict[str, dict[str, Any]]:
        """What each dial accepts."""
        return self.parser.describe()

    @cached_property
    def annotator(self) -> "Annotator":
        """Measures the model's attributes on pairs of a source and a translation."""
        from data_prep.annotate.annotator import Annotator  # slow to import, and only an oracle needs it

        return Annotator.of(self.folder, self._functions)

    # fmt: off
    @overload
    def translate(  # type: ignore[overload-overlap]
        self, texts: str, attr_weights: PerText[str] = ..., *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> str: ...
    @overload
    def translate(
        self, texts: Iterable[str], attr_weights: PerText[str] = ..., *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> list[str]: ...
    # fmt: on
    def translate(
        self,
        texts: str | Iterable[str],
        attr_weights: PerText[str] = "",
        *,
        max_chars: PerText[int | None] = None,
        isometric: PerText[bool | None] = None,
        keep: str | Iterable[str] | None = None,
        references: PerText[str] | None = None,
        glossary: GlossaryLike = None,
        beam: int | None = None,
        lenpen: float = SearchOptions.lenpen,
        **attributes: PerText[Value],
    ) -> str | list[str]:
        """Translate one text into a string, or several into a list of strings.

        `attr_weights`, `max_chars`, `isometric`, `references` and each attribute take one value for all
        texts, or a list with one for each.

        Args:
            texts: Each may hold several sentences and lines.
            attr_weights: A request as on the command line, such as "length=0.9,politeness=polite".
            max_chars: Rephrase a translation that has more characters than this.
            isometric: Rephrase a translation to within 10% of the source's length.
            keep: Terms not to translate.
            references: The translations on which an oracle request is measured.
            glossary: The translations that terms must get: a mapping, a TSV or CSV file, or a `Glossary`,
                which is indexed only once for all calls.
            beam: The beam size, from 1 to 100. The default is 5.
            lenpen: The length penalty, as in fairseq.
            **attributes: A request by name, such as politeness="polite". None is neutral.

        Raises:
            InputError: An argument is wrong, or a text cannot be translated.

        Warns:
            TranslationWarning: A translation has a problem: it misses its budget, or looks wrong.
        """
        glossary = as_glossary(glossary, self.languages)
        segments = segments_from_keywords(
            self.parser, texts, [attr_weights], attributes, max_chars, isometric, keep, references, glossary
        )
        found = _texts_with_warnings(self._translate_or_raise(segments, beam, lenpen))
        return found[0] if isinstance(texts, str) else found

    # fmt: off
    @overload
    def nbest(  # type: ignore[overload-overlap]
        self, texts: str, n: int, attr_weights: PerText[str] = ..., *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> list[Translation]: ...
    @overload
    def nbest(
        self, texts: Iterable[str], n: int, attr_weights: PerText[str] = ..., *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> list[list[Translation]]: ...
    # fmt: on
    def nbest(
        self,
        texts: str | Iterable[str],
        n: int,
        attr_weights: PerText[str] = "",
        *,
        max_chars: PerText[int | None] = None,
        isometric: PerText[bool | None] = None,
        keep: str | Iterable[str] | None = None,
        references: PerText[str] | None = None,
        glossary: GlossaryLike = None,
        beam: int | None = None,
        lenpen: float = SearchOptions.lenpen,
        **attributes: PerText[Value],
    ) -> list[Translation] | list[list[Translation]]:
        """The `n` best translations of one text, or of each of several, as (text, score, problem).

        The other arguments are those of `translate`. The default beam is at least `n`.
        """
        glossary = as_glossary(glossary, self.languages)
        segments = segments_from_keywords(
            self.parser, texts, [attr_weights], attributes, max_chars, isometric, keep, references, glossary
        )
        found = [result.nbest for result in self._translate_or_raise(segments, beam, lenpen, n)]
        return found[0] if isinstance(texts, str) else found

    # fmt: off
    @overload
    def variants(  # type: ignore[overload-overlap]
        self, texts: str, requests: Sequence[Variant], *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> list[str]: ...
    @overload
    def variants(
        self, texts: Iterable[str], requests: Sequence[Variant], *,
        max_chars: PerText[int | None] = ..., isometric: PerText[bool | None] = ...,
        keep: str | Iterable[str] | None = ..., references: PerText[str] | None = ...,
        glossary: GlossaryLike = ..., beam: int | None = ..., lenpen: float = ...,
        **attributes: PerText[Value],
    ) -> list[list[str]]: ...
    # fmt: on
    def variants(
        self,
        texts: str | Iterable[str],
        requests: Sequence[Variant],
        *,
        max_chars: PerText[int | None] = None,
        isometric: PerText[bool | None] = None,
        keep: str | Iterable[str] | None = None,
        references: PerText[str] | None = None,
        glossary: GlossaryLike = None,
        beam: int | None = None,
        lenpen: float = SearchOptions.lenpen,
        **attributes: PerText[Value],
    ) -> list[str] | list[list[str]]:
        """For each of `requests`, what `translate` gives. An additive model encodes each sentence once.

        A request is a string as on the command line, or a dict of attributes. The other arguments are
        those of `translate`.
        """
        if isinstance(requests, str | Mapping):
            raise InputError("variants takes a list of requests")
        glossary = as_glossary(glossary, self.languages)
        segments = segments_from_keywords(
            self.parser, texts, requests, attributes, max_chars, isometric, keep, references, glossary
        )
        found = _texts_with_warnings(self._translate_or_raise(segments, beam, lenpen))
        if isinstance(texts, str):
            return found
        count = len(found) // max(1, len(requests))
        return [found[index * count : (index + 1) * count] for index in range(len(requests))]

    def translate_segments(
        self, segments: Iterable[Segment], options: SearchOptions = DEFAULT_OPTIONS, nbest: int = 1
    ) -> list[Result]:
        """A result for each segment, in order. One that cannot be translated gets an `error`.

        Segments with the same text share its encoding, whatever their requests.

        Args:
            segments: What to translate.
            options: The beam size and the length penalty.
            nbest: The length of each result's n-best list, at most the beam size.
        """

        def translate(segments: Iterable[Segment]) -> list[Result]:
            segments = list(segments)
            passages = self._draft(segments, options, nbest, any(x.budget for x in segments))
            return self.fit(passages, options) if nbest == 1 else [x.free_result(nbest) for x in passages]

        return translate(segments) if self.exact else by_branch(segments, translate)

    def draft(self, segments: Iterable[Segment], options: SearchOptions, nbest: int = 1) -> list[Passage]:
        """The first half of `translate_segments`: translate each segment without regard to its budget."""
        return self._draft(segments, options, nbest, may_be_fitted=True)

    def _draft(
        self, segments: Iterable[Segment], options: SearchOptions, nbest: int, may_be_fitted: bool
    ) -> list[Passage]:
        if not (isinstance(nbest, int) and 1 <= nbest <= options.beam):
            raise InputError(f"n must be from 1 to the beam, {options.beam}")
        checked = [(segment, _error(segment, nbest, self.languages)) for segment in segments]
        valid = [segment for segment, error in checked if not error]
        valid = with_oracle_values(valid, lambda name, pairs: self.annotator.values(name, pairs))
        options, shares = self._with_pruning(options, nbest), list(map(share_of, valid))
        checks_shares = any(shares) and self._fitter.checks_dial and nbest == 1 and not self.exact
        if checks_shares:
            valid = list(map(without_share, valid))
        if (may_be_fitted or checks_shares) and nbest == 1:
            # Fitting starts from the other hypotheses of this search.
            options = replace(options, nbest=options.beam)
        passages = self._drafter.passages(valid, options)
        if not self.exact:
            catch_failures(self._drafter, passages, options, may_retry=nbest == 1)
        passages = with_glossaries(self._drafter, passages, options)
        drafted = iter(at_shares(self._fitter, passages, shares, options) if checks_shares else passages)
        return [Passage(segment, error=error) if error else next(drafted) for segment, error in checked]

    def fit(self, passages: Sequence[Passage], options: SearchOptions) -> list[Result]:
        """The second half: rephrase what misses its budget. A passage may be fitted again to another."""
        return self._fitter(passages, self._with_pruning(options, 1))

    def _with_pruning(self, options: SearchOptions, nbest: int) -> SearchOptions:
        if nbest > 1 or self.exact:
            return replace(options, nbest=nbest)
        first_margin, margin = self.backend.margins
        return replace(options, nbest=1, first_margin=first_margin, margin=margin)

    def _translate_or_raise(
        self, segments: Sequence[Segment], beam: int | None, lenpen: float, nbest: int = 1
    ) -> list[Result]:
        options = SearchOptions(max(nbest, SearchOptions.beam) if beam is None else beam, lenpen)
        results = self.translate_segments(segments, options, nbest)
        for result in results:
            if result.error:
                raise InputError(f"text {result.id}: {result.error}")
        return results


def _error(segment: Segment, nbest: int, languages: tuple[str, str]) -> str | None:
    """Why a segment cannot be translated, as far as that shows before it is split into subwords."""
    if len(segment.text) > MAX_LINE_BYTES:
        return f"longer than {MAX_LINE_BYTES:,} characters; split it"
    if SURROGATE.search(segment.text):
        return "not valid Unicode: it holds half of a surrogate pair"
    if segment.budget and nbest > 1:
        return NO_NBEST_WITH_BUDGET
    if segment.reference is None and needs_references(segment.request):
        return NO_REFERENCE
    own = segment.glossary.languages if segment.glossary else None
    if own and [language(x).code for x in own] != [language(x).code for x in languages]:
        return f"the glossary is from {' to '.join(own)}, but the model is from {' to '.join(languages)}"
    return None


def _texts_with_warnings(results: Sequence[Result]) -> list[str]:
    for result in results:
        for problem in result.problems:
            warnings.warn(f"text {result.id}: {problem}", TranslationWarning, stacklevel=3)
    return [result.text for result in results]
