"""Subtitles that fit: SRT, WebVTT, ASS and SSA. `translation.translate_subtitles` does the job.

A cue's lines become `turns`, each of one speaker. The turns of a sentence make one of the `utterances`, which
is translated as a segment. `screen` lays the translation out in its cues, and says how much room it has.
"""
