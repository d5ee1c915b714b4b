"""From segments to results.

`translator` is the entry point. `drafts` splits a segment into sentences, has `protection` mask what must not
change, and runs the search. `glossary` searches again for a sentence that lacks one of its terms, and
`fitting` rephrases whatever misses its budget. Around all this, `icu` turns an ICU message into a segment for
each of its wordings.
"""
