"""Measures of controlled translation, and the report that puts them side by side.

A measure turns each sentence into a row of counts, and the sum of the rows into a score: see `bootstrap`.
The measures import without torch.
"""
