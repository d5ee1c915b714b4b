"""Carrying terms, numbers, markup and unknown characters through a translation unchanged.

`masking` is the entry point. `reading` resolves escapes, `survey` finds what to protect, `substitutes` and
`removal` write the sentence for the model, and `restoring` puts everything back in its translation.
"""
