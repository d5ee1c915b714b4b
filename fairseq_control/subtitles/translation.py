"""Translating a subtitle file so that its cues fit."""

from collections.abc import Sequence
from typing import NamedTuple

from data_prep.languages import language
from fairseq_control.formats.documents import read_document
from fairseq_control.formats.review import ReviewEntry, reason_for
from fairseq_control.search.options import SearchOptions
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.markup import without_stand_ins
from fairseq_control.subtitles.requests import NamedRequests, SubtitleRequests
from fairseq_control.subtitles.screen import MAX_CUE_CHARACTERS, Screen
from fairseq_control.subtitles.turns import TurnReader
from fairseq_control.subtitles.utterances import Joiner, Utterance
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.passage import Passage
from fairseq_control.translate.segment import Result, Segment
from fairseq_control.translate.translator import Translator

ATTEMPTS = 3  # a text within its budget may still not break into lines that fit
NOT_TRANSLATED = "not translated: "


class Subtitles(NamedTuple):
    """A translated subtitle file."""

    text: str  # the file's content
    cues: int  # how many it has
    problems: list[str]  # one for each cue that does not fit, is doubtful, or could not be translated
    untranslated: int  # how many cues could not be translated, and so keep their source text
    fitting: int  # how many are within the limits
    rephrased: int  # how many differ from their free translation
    review: list[ReviewEntry]  # one for each cue that was rephrased or has a problem


def translate_subtitles(
    translator: Translator,
    text: str,
    attr_weights: str = "",
    *,
    format: str | None = None,
    name: str = "the subtitles",
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    fit: bool = True,
    cues: NamedRequests = (),
    speakers: NamedRequests = (),
    keep: Sequence[str] = (),
    glossary: Glossary | None = None,
    beam: int = SearchOptions.beam,
    lenpen: float = SearchOptions.lenpen,
) -> Subtitles:
    """Translate the content of a subtitle file into the same format.

    Args:
        translator: The model.
        text: The file's content.
        attr_weights: The request for the whole file.
        format: "srt", "vtt", "ass" or "ssa". By default it is recognised from the text.
        name: What error messages call the file.
        limits: How much text a cue may hold. By default, what is usual in the target language.
        fit: Whether to rephrase the cues that exceed the limits. They are reported in either case.
        cues: Requests by a cue's number, identifier or range. They override those of `speakers`.
        speakers: Requests by a speaker's name. They override `attr_weights`.
        keep: Terms not to translate.
        glossary: The translations that terms must get.
        beam: The beam size.
        lenpen: The length penalty.
    """
    document = read_document(text, format, name)
    source, target = language(translator.source_lang), language(translator.target_lang)
    screen = Screen(TurnReader(document, source), limits.for_language(target), target)
    turns = [turn for own in screen.turns for turn in own]
    requests = SubtitleRequests(translator.parser, attr_weights, cues, speakers, document.cues, turns)
    segments = [
        Segment(x.source(), requests.of(x.turns), keep=keep, id=x, glossary=glossary)
        for x in Joiner(document.cues, source, screen.rolling).utterances(turns)
    ]
    options = SearchOptions(beam, lenpen)
    doubts: dict[Utterance, list[str]] = {}
    passages = translator.draft(segments, options)
    left = _show_translations(translator, screen, passages, options, doubts)
    free = _free_cues(screen, passages)
    for _ in range(ATTEMPTS * fit):
        left = _show_translations(translator, screen, left, options, doubts)
    content = document.translated(list(map(screen.written, range(len(free)))), translator.target_lang)
    return _report(content, screen, free, doubts)


def _show_translations(
    translator: Translator,
    screen: Screen,
    passages: Sequence[Passage],
    options: SearchOptions,
    doubts: dict[Utterance, list[str]],
) -> list[Passage]:
    """Lay out each passage's translation, and note its problems in `doubts`.

    Return the passages to try again, each with a budget below the length that it now has.
    """
    shown = []
    for passage, result in zip(passages, translator.fit(passages, options), strict=True):
        utterance, budget = passage.segment.id, passage.segment.budget
        text, has_all_markup = _show(screen, utterance, result.text)
        if result.error or not text:
            doubts[utterance] = [NOT_TRANSLATED + (result.error or "the model wrote nothing")]
            continue
        missed = budget.problem(result.text) if budget else None  # the cue's own report says this better
        doubts[utterance] = [problem for problem in result.problems if problem != missed]
        if not has_all_markup:
            doubts[utterance].append("some of its markup found no place in the translation")
        if not missed:  # what missed one budget would miss a tighter one
            shown.append((passage, result, text))
    return [
        passage.with_budget(_budget(room, result, text))
        for passage, result, text in shown
        if (room := screen.room(passage.segment.id)) is not None
    ]


def _show(screen: Screen, utterance: Utterance, translation: str) -> tuple[str, bool]:
    """Lay out a translation, unless it is empty. Return its text, and whether all markup found a place."""
    text, pairs = without_stand_ins(translation, utterance.pairs())
    if text:
        screen.show(utterance, text, pairs)
    return text, len(pairs) >= len(utterance.pairs())


def _free_cues(screen: Screen, passages: Sequence[Passage]) -> list[list[str]]:
    """Each cue's lines as they would be without a percentage. The screen is left as it was."""
    for passage in passages:
        if passage.free:
            _show(screen, passage.segment.id, passage.free)
    free = [screen.shown(index) for index in range(len(screen.document.cues))]
    for passage in passages:
        if passage.free:
            _show(screen, passage.segment.id, passage.free_result().text)
    return free


def _budget(room: int, result: Result, text: str) -> Budget:
    """The budget for a shorter text that has this room. A budget counts the tags too."""
    return Budget(0, max(1, min(room, len(text) - 1)) + len(result.text) - len(text))


def _report(
    content: str, screen: Screen, free: Sequence[list[str]], doubts: dict[Utterance, list[str]]
) -> Subtitles:
    """The result for a finished screen. `free` holds each cue's lines before any was rephrased."""
    cues = screen.document.cues
    found = [[cue.problem] if cue.problem else [] for cue in cues]
    for utterance, own in doubts.items():
        for turn in utterance.turns:
            found[turn.cue] += own
    for index in screen.too_long:
        if any(map(str.isalpha, "".join(screen.source(index)))):  # and not just a drawing
            found[index].append(f"{NOT_TRANSLATED}more than {MAX_CUE_CHARACTERS:,} characters")

    problems, review = [], []
    untranslated = fitting = rephrased = 0
    for index, cue in enumerate(cues):
        excess, after = screen.problem(index), screen.shown(index)
        own = list(dict.fromkeys([*found[index], *([excess] if excess else [])]))
        is_rephrased = after != free[index]
        if own:
            problems.append(f"cue {cue.name} at {cue.times[0]}: {'; '.join(own)}")
        if reason := reason_for(is_rephrased, own):
            source, before = "\n".join(screen.source(index)), "\n".join(free[index] if is_rephrased else [])
            review.append(
                ReviewEntry(cue.name, " --> ".join(cue.times), source, before, "\n".join(after), reason)
            )
        untranslated += any(problem.startswith(NOT_TRANSLATED) for problem in own)
        fitting += not excess
        rephrased += is_rephrased
    return Subtitles(content, len(cues), problems, untranslated, fitting, rephrased, review)
