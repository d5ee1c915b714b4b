"""The beam search and its batching, on any backend. Subwords go in, and hypotheses come out."""
