"""Reading a subtitle file in any of its formats."""

from importlib import import_module

from data_prep.common.errors import InputError
from fairseq_control.formats.cues import Document
from fairseq_control.formats.recognition import format_in

MODULES = {"srt": "srt", "vtt": "webvtt", "ass": "substation", "ssa": "substation"}


def read_document(text: str, format: str | None, name: str) -> Document:
    """Parse the content of a subtitle file. Error messages call it `name`.

    The header of WebVTT or ASS decides the format, since files are often misnamed. The default is SRT.
    """
    if format is not None and format not in MODULES:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(MODULES)}")
    shown = format_in(text[:1000].lstrip("\ufeff"))
    format = shown if shown in ("vtt", "ass") else format or "srt"
    try:
        module = import_module(f"{__package__}.{MODULES[format]}")
    except ModuleNotFoundError as error:
        raise InputError(f'ASS and SSA need {error.name}: pip install ".[subtitles]"') from error
    return module.read(text, name)
