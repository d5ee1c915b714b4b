"""File formats: one module for each.

`lines` and `json_lines` turn a line into segments, and their results into a line; `stream` runs them over a
file or a pipe. `srt`, `webvtt` and `substation` find a file's cues, which the package `subtitles` translates.
`recognition` says which format a file has, and `review` writes the list of what a person should check.
"""

LINE_FORMATS = ("text", "jsonl")
SUBTITLE_FORMATS = ("srt", "vtt", "ass", "ssa")
