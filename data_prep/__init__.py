"""Text in, annotated corpus out. Nothing here needs torch or fairseq."""
