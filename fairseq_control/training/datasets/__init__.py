"""Datasets that put attribute values beside fairseq's sentence pairs."""
