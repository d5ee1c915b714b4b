"""Translating a subtitle file so that its cues fit."""

from collections.abc import Sequence
from typing import NamedTuple

from data_prep.languages import language
from fairseq_control.formats.cues import read_document
from fairseq_control.search.options import SearchOptions
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.requests import NamedRequests, SubtitleRequests
from fairseq_control.subtitles.screen import Screen
from fairseq_control.subtitles.utterances import Utterance, utterances_of
from fairseq_control.translate.passage import Passage
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.translator import Translator

ATTEMPTS = 3  # a text within its budget may still not break into lines that fit


class Subtitles(NamedTuple):
    """A translated subtitle file."""

    text: str  # the file's content
    cues: int  # how many it has
    problems: list[str]  # one for each cue that does not fit, or could not be translated
    untranslated: int = 0  # how many cues could not be translated, and so keep their source text


def translate_subtitles(
    translator: Translator,
    text: str,
    attr_weights: str = "",
    *,
    format: str = "srt",
    name: str = "the subtitles",
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    fit: bool = True,
    cues: NamedRequests = (),
    speakers: NamedRequests = (),
    keep: Sequence[str] = (),
    beam: int = SearchOptions.beam,
    lenpen: float = SearchOptions.lenpen,
) -> Subtitles:
    """Translate the content of a subtitle file into the same format.

    Args:
        translator: The model.
        text: The file's content.
        attr_weights: The request for the whole file.
        format: "srt" or "vtt".
        name: What error messages call the file.
        limits: How much text a cue may hold.
        fit: Whether to rephrase the cues that exceed the limits. They are reported in either case.
        cues: Requests by a cue's number, identifier or range. They override those of `speakers`.
        speakers: Requests by a speaker's name. They override `attr_weights`.
        keep: Terms not to translate.
        beam: The beam size.
        lenpen: The length penalty.
    """
    document = read_document(text, format, name)
    space = language(translator.source_lang).sentence_separator
    screen = Screen(document, limits, space, language(translator.target_lang), name)
    turns = [turn for own in screen.turns for turn in own]
    requests = SubtitleRequests(translator.parser, attr_weights, cues, speakers, document.cues, turns)
    segments = [
        Segment(space.join(turn.text for turn in x.turns), requests.of(x.turns), keep=keep, id=x)
        for x in utterances_of(turns, document.cues)
    ]
    options = SearchOptions(beam, lenpen)
    passages = translator.draft(segments, options)

    errors: dict[int, str] = {}  # by the index of the cue
    for passage in passages:
        if passage.error:
            screen.show(_utterance(passage), passage.segment.text)
            errors |= {turn.cue: f"not translated: {passage.error}" for turn in _utterance(passage).turns}
    left = [passage for passage in passages if not passage.error]
    for _ in range(1 + ATTEMPTS * fit):
        left = _show_translations(translator, screen, left, options)

    problems = [
        f"cue {cue.name}: {problem}"
        for index, cue in enumerate(document.cues)
        if (problem := errors.get(index) or screen.problem(index))
    ]
    content = document.with_lines(list(map(screen.marked_up, screen.turns)))
    return Subtitles(content, len(document.cues), problems, len(errors))


def _show_translations(
    translator: Translator, screen: Screen, passages: Sequence[Passage], options: SearchOptions
) -> list[Passage]:
    """Lay out each passage's translation in its cues. Return those to try again, with tighter budgets."""
    shown = list(zip(passages, translator.fit(passages, options), strict=True))
    for passage, result in shown:
        screen.show(_utterance(passage), result.text)
    return [
        passage.with_budget(budget)
        for passage, result in shown
        if not (passage.segment.budget and result.problems)  # what missed one budget would miss a tighter one
        and (budget := screen.budget(_utterance(passage), result.text))
    ]


def _utterance(passage: Passage) -> Utterance:
    return passage.segment.id
