"""A translator without a model, and subtitle files, for the tests of formats and layout."""

import re
from types import SimpleNamespace

from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.translation import translate_subtitles
from fairseq_control.translate.passage import Passage
from fairseq_control.translate.segment import Result

ROOMY = Limits(cps=1000, line_chars=200)
ASS_HEADER = (
    "[Script Info]\n; We rent a boat\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)


def shout(text):
    """The text in capitals, apart from its tags."""
    return re.sub(r"</?m\d+>|(\w)", lambda match: match[0].upper() if match[1] else match[0], text)


class StandIn:
    """Translates with a function, which gives a text or a `Result`. `seen` holds what it was asked."""

    parser = SimpleNamespace(parse=lambda *args: {})

    def __init__(self, function=shout, source_lang="en", target_lang="de", shorten=None):
        self.function, self.shorten, self.seen = function, shorten, []
        self.source_lang, self.target_lang = source_lang, target_lang

    def draft(self, segments, options):
        self.seen += [segment.text for segment in segments]
        return [Passage(segment) for segment in segments]

    def fit(self, passages, options):
        return [self._result(passage.segment) for passage in passages]

    def _result(self, segment):
        text = (self.shorten if segment.budget and self.shorten else self.function)(segment.text)
        if isinstance(text, Result):
            return text
        problem = segment.budget and segment.budget.problem(text)
        return Result(text, problems=(problem,) if problem else ())


def timed(*cues, format="srt"):
    """A file with cues given as (start, end, text), in seconds under a minute."""
    if format == "ass":
        events = (f"Dialogue: 0,0:00:{a:05.2f},0:00:{b:05.2f},Default,,0,0,0,,{x}\n" for a, b, x in cues)
        return ASS_HEADER + "".join(events)
    blocks = (f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{x}\n\n" for n, (a, b, x) in enumerate(cues, 1))
    return "WEBVTT\n\n" * (format == "vtt") + "".join(blocks)


def in_a_row(*texts, format="srt"):
    return timed(*((4 * n, 4 * n + 3.5, text) for n, text in enumerate(texts)), format=format)


def translated(text, translator=None, limits=ROOMY, **options):
    return translate_subtitles(translator or StandIn(), text, limits=limits, **options)


def segments(text, source_lang="en"):
    """What the translator is asked for a file."""
    translated(text, translator := StandIn(source_lang=source_lang))
    return translator.seen
