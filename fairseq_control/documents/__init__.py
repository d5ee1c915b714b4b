"""Whole files, from their bytes: `translation.translate_document` takes subtitles and catalogues alike."""
