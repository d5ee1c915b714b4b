"""File formats: one module for each.

`lines` and `json_lines` turn a line into segments, and their results into a line; `stream` runs them over a
file or a pipe. `srt`, `webvtt` and `substation` find a file's cues, which the package `subtitles` translates.
`recognition` says which format a file has, and `review` writes the list of what a person should check.
The readers of catalogues are in the package `catalogues`.
"""

LINE_FORMATS = ("text", "jsonl")
SUBTITLE_FORMATS = ("srt", "vtt", "ass", "ssa")
CATALOGUE_FORMATS = ("po", "xliff", "json")
DOCUMENT_FORMATS = (*SUBTITLE_FORMATS, *CATALOGUE_FORMATS)  # these are read whole
