"""Patches to fairseq, which is archived and so gets no fixes."""
