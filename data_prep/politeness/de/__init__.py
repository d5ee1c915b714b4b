"""German: du and ihr are informal, Sie is polite."""

from collections import Counter

from data_prep.politeness.de.clauses import split_clauses
from data_prep.politeness.de.imperatives import has_informal_verb
from data_prep.politeness.de.pronouns import ambiguous_pronouns, clear_pronouns
from data_prep.politeness.english import Source

LEVELS = {"unknown": 0.5, "polite": 1.0, "informal": 1.5}


def label(target: str, source: str) -> str:
    """The register of the surest kind of evidence in the line. Within a kind, the majority wins."""
    clauses, english = split_clauses(target), Source(source)
    votes = Counter(level for clause in clauses for level in clear_pronouns(clause, english))
    if not votes:
        if any(has_informal_verb(clause, english) for clause in clauses):
            return "informal"
        votes.update(level for clause in clauses for level in ambiguous_pronouns(clause, english))
    if votes["polite"] == votes["informal"]:
        return "unknown"
    return "polite" if votes["polite"] > votes["informal"] else "informal"


RULES = {"default": label}
