"""File formats: one module for each.

`lines` and `json_lines` turn a line into segments, and their results into a line; `stream` runs them over a
file or a pipe. `srt` and `webvtt` turn a file into cues, which the package `subtitles` translates.
"""

from pathlib import Path

LINE_FORMATS = ("text", "jsonl")
SUBTITLE_FORMATS = ("srt", "vtt")
ENDINGS = {"srt": "srt", "vtt": "vtt", "jsonl": "jsonl", "json": "jsonl", "ndjson": "jsonl"}


def format_of(file: Path) -> str | None:
    """The format that a file's ending names, if any."""
    return ENDINGS.get(file.name.lower().removesuffix(".gz").rpartition(".")[2])
