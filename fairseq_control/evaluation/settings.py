"""The settings of `evaluate`. The command line imports this module at its start, so it must stay light."""

from argparse import ArgumentTypeError
from collections.abc import Sequence
from dataclasses import dataclass

DEFAULT_STYLES = ("informal", "formal")


def parse_styles(text: str) -> list[str]:
    styles = text.replace(",", " ").lower().split()
    if len(styles) != 2 or styles[0] == styles[1] or "unknown" in styles:
        raise ArgumentTypeError(
            f"expected two different names, such as {','.join(DEFAULT_STYLES)}; got {text!r}"
        )
    return styles


@dataclass(frozen=True)
class EvaluateSettings:
    models: Sequence[str]  # PATH or NAME=PATH
    test: str | None = None
    dev: str | None = None
    out_of_domain: Sequence[str] = ()
    style_test: str | None = None
    styles: Sequence[str] | None = None  # by default the models' own
    sections: Sequence[str] | None = None  # by default those that apply to the models
    annotators: Sequence[str] = ()  # NAME=MODULE:FUNCTION
    max_sentences: int | None = None
    beam: int = 4
    lenpen: float = 1.0
    device: str | None = None
