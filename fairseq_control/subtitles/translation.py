"""Translating a subtitle file so that its cues fit."""

from collections.abc import Sequence
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.formats.subtitles import FORMATS
from fairseq_control.search.options import SearchOptions
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.requests import Named, Requests
from fairseq_control.subtitles.screen import Screen
from fairseq_control.subtitles.sentences import Speech
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.sentences import space_of
from fairseq_control.translate.translator import Translator

ATTEMPTS = 3  # text within its budget may still not break into lines that fit


class Subtitles(NamedTuple):
    text: str
    cues: int
    problems: list[str]  # one for each cue that does not fit


def translate_subtitles(
    translator: Translator,
    text: str,
    attr_weights: str = "",
    *,
    format: str = "srt",
    name: str = "the subtitles",
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    fit: bool = True,
    cues: Named = (),
    speakers: Named = (),
    keep: Sequence[str] = (),
    beam: int = SearchOptions.beam,
    lenpen: float = SearchOptions.lenpen,
) -> Subtitles:
    """`text` is a file's content. `cues` and `speakers` hold requests that go over `attr_weights`."""
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    document = FORMATS[format](text.removeprefix("\ufeff").replace("\r\n", "\n"), name)
    screen = Screen(document, limits, space_of(translator.source_lang), name)
    turns = [turn for own in screen.turns for turn in own]
    requests = Requests(translator.parser, attr_weights, cues, speakers, document.cues, turns)
    speeches: list[Speech] = []
    for turn in turns:
        if speeches and speeches[-1].takes(turn, document.cues):
            speeches[-1].join(turn)
        else:
            speeches.append(Speech([turn]))

    sources = [space_of(translator.source_lang).join(turn.text for turn in x.turns) for x in speeches]
    options = SearchOptions(beam, lenpen)
    segments = [
        Segment(text, requests.of(x.turns), keep=keep) for text, x in zip(sources, speeches, strict=True)
    ]
    passages = translator.draft(segments, options)
    for passage in passages:
        if passage.error:
            raise InputError(f"{name}: {passage.error}")
    budgets: dict[int, Budget | None] = dict.fromkeys(range(len(speeches)))
    for _ in range(1 + ATTEMPTS * fit):
        found = translator.fit([passages[row].with_budget(x) for row, x in budgets.items()], options)
        hopeful = {}
        for (row, asked), best in zip(budgets.items(), found, strict=True):
            screen.show(speeches[row], best.text)
            if not (asked and best.problems):  # what missed one budget would miss a tighter one
                hopeful[row] = best.text
        budgets = {row: new for row, text in hopeful.items() if (new := screen.budget(speeches[row], text))}
        if not budgets:
            break

    problems = [
        f"cue {cue.name}: {x}" for place, cue in enumerate(document.cues) if (x := screen.problem(place))
    ]
    return Subtitles(
        document.with_lines(list(map(screen.marked_up, screen.turns))), len(document.cues), problems
    )
