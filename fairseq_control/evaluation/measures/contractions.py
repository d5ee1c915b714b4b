"""The share of English outputs that have a contraction, a narrow stand-in for informality.

With --reference, only the lines whose reference has a contraction count.
"""

import re
from argparse import ArgumentParser, Namespace

from fairseq_control.evaluation.bootstrap import Json, Scores, percent, share_counts
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_output, add_reference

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
    # "Have" is usually contracted only as an auxiliary, so a participle or an adverb must follow.
    rf"|\b(?:{_PRONOUN}|should|would|could|must|might) (?:have|has|had) (?:{_PARTICIPLE})\b"
)


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_reference(parser, required=False)


def score(args: Namespace) -> Json:
    outputs, *references = read_parallel(args.output, *filter(None, [args.reference]))
    if references:
        outputs = [x for x, wanted in zip(outputs, references[0], strict=True) if has_contraction(wanted)]
    rate = Scores([share_counts(list(map(has_contraction, outputs)))], percent).summary(interval=True)
    return {"rate": rate["mean"], "interval": rate["interval"], "sentences": len(outputs)}


def normalise(text: str) -> str:
    """The text in lower case, with straight apostrophes and single spaces."""
    return " ".join(text.translate(_APOSTROPHES).lower().split())


def count_contractions(text: str) -> int:
    """The number of contractions. A possessive 's is not one."""
    return len(_CONTRACTION.findall(normalise(text)))


def has_contraction(text: str) -> bool:
    return count_contractions(text) > 0


def has_full_form(text: str) -> bool:
    """Whether the text has words that could be contracted, such as "do not"."""
    return bool(_FULL_FORM.search(normalise(text)))


def count_possessives(text: str) -> int:
    return len(_CLITIC_S.findall(_CONTRACTION.sub(" ", normalise(text))))
