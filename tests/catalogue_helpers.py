"""A translator made of the stand-in model, and ways to run it on catalogues."""

import json
from dataclasses import replace

from stand_in import StandIn, copies

from fairseq_control import Result
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import RequestParser
from fairseq_control.documents.translation import translate_document


class Capitals:
    """Translates words into their capitals, or else by `answers`. `segments` holds all that it was asked."""

    exact = False

    def __init__(self, target="de", habit=copies, attributes=(), answers=None):
        self.model, self.languages = StandIn(habit, target_lang=target), ("en", target)
        self.dials, self.answers, self.segments = Dials("additive", list(attributes)), answers or {}, []
        self.parser = RequestParser(self.dials)

    def translate_segments(self, segments, options):
        self.segments += segments
        return [replace(self._result(x), id=x.id) for x in segments]

    def _result(self, segment):
        if (answer := self.answers.get(segment.text)) is not None:
            return Result(answer) if isinstance(answer, str) else answer
        return self.model.result(segment.text, budget=segment.budget, keep=segment.keep)


def translated(text, name, translator=None, **settings):
    data = text.encode() if isinstance(text, str) else text
    return translate_document(translator or Capitals(), data, name, **settings)


def translations(texts, translator=None):
    """The translations of the strings of one catalogue, in which nothing may be reported."""
    result = translated(json.dumps(texts), "en.json", translator)
    assert not result.problems
    return json.loads(result.text)
