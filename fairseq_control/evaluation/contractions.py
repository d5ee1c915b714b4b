"""English contractions, by rule: a narrow stand-in for informality."""

import re
from collections import Counter
from collections.abc import Sequence

from fairseq_control.evaluation.bootstrap import Json, number, percent

LANG = "en"

_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_NEVER_OWNERS = "it|he|she|that|there|here|what|who|where|when|why|how|let"
# After a noun, 's is a verb only if what follows cannot be owned: "Tom's a doctor", "Tom's not here".
_NEVER_OWNED = (
    "a|an|the|my|your|his|her|its|our|their|not|no|been|got|gone|going|gonna|here|there|too|so|still"
    "|always|never|already|just|probably|really|in|on|at|about|asleep"
)
_CONTRACTION = re.compile(
    rf"n't\b|(?<=\w)'(?:m|re|ve|ll|d)\b|\b(?:{_NEVER_OWNERS})'s\b|(?<=\w)'s(?= (?:{_NEVER_OWNED})(?![\w-]))"
)
_CLITIC_S = re.compile(r"(?<=\w)'s\b|(?<=\ws)'(?= \w)")

_PRONOUN = "i|you|he|she|it|we|they|that|there|who|what"
_PARTICIPLE = (
    r"\w{2,}[^\We]ed|\w*(?:ought|aught|aken|iven|tten|oken|osen|own)|been|seen|eaten|got|had|done|gone|made"
    "|come|become|heard|lost|met|told|said|found|left|read|paid|kept|spent|sent|put|run|won|felt"
    "|never|already|always|just|ever"
)
_FULL_FORM = re.compile(
    r"\bcannot\b"
    r"|\b(?:do|does|did|is|are|was|were|has|have|had|can|will|would|could|should|must|need) not\b"
    # A verb that ends its clause cannot be contracted: "Yes, I am."
    rf"|\b(?:i am|(?:you|we|they) are|(?:{_PRONOUN}) (?:will|would)|let us"
    r"|(?:it|he|she|that|there|here|what|who|where|how) is) \w"
    # Nor, as a rule, can the "have" of owning.
    rf"|\b(?:{_PRONOUN}|should|would|could|must|might) (?:have|has|had) (?:{_PARTICIPLE})\b"
)


def plain(text: str) -> str:
    """In lower case, with straight apostrophes and single spaces."""
    return " ".join(text.translate(_APOSTROPHES).lower().split())


def count_contractions(text: str) -> int:
    return len(_CONTRACTION.findall(plain(text)))


def has_contraction(text: str) -> bool:
    """A possessive 's is none."""
    return count_contractions(text) > 0


def count_possessives(text: str) -> int:
    return len(_CLITIC_S.findall(_CONTRACTION.sub(" ", plain(text))))


def rule_label(text: str, styles: Sequence[str]) -> str | None:
    """The first style for a contraction; the second where there is none, though there could be one."""
    informal, formal = styles
    if has_contraction(text):
        return informal
    return formal if _FULL_FORM.search(plain(text)) else None


def agreement(labels: Sequence[str], texts: Sequence[str], styles: Sequence[str]) -> Json:
    """How well labels agree with the rule."""
    rules = [rule_label(text, styles) for text in texts]
    given, by_rule, both = Counter(labels), Counter(rules), Counter(zip(labels, rules, strict=True))
    return {
        "sentences": len(labels),
        "labelled": number(percent([sum(given[style] for style in styles), len(labels)])),
        "styles": {
            style: {
                "labelled": given[style],
                "by_rule": by_rule[style],
                "precision": number(percent([both[style, style], given[style] - both[style, None]])),
                "precision_of_all": number(percent([both[style, style], given[style]])),
                "coverage": number(percent([both[style, style], by_rule[style]])),
            }
            for style in styles
        },
    }
