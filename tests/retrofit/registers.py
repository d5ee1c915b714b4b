"""Whether a model follows the politeness dial on the toy corpus."""

import re

# Each toy sentence about "you" has one of these. The annotator leaves some correct ones unlabelled.
PRONOUNS = {"polite": r"\bSie\b", "informal": r"\b[Dd]u\b"}


def pronoun_counts(translator, english):
    """For each level, how many translations address the listener as requested."""
    return [
        sum(bool(re.search(pronoun, line)) for line in translator.translate(english, politeness=level))
        for level, pronoun in PRONOUNS.items()
    ]
