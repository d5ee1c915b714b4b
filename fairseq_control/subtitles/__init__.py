"""Subtitles that fit: SRT and WebVTT. `translation.translate_subtitles` does the job."""
