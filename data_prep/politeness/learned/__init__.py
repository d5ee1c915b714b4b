"""Politeness annotators that are learned from contrastive lines, and stored as data."""
