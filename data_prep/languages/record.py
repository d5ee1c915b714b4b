"""The record that holds what is known about one language."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class SubtitleLimits(NamedTuple):
    cps: float = 17  # characters per second
    line_chars: int = 42
    max_lines: int = 2


class Shortenings(NamedTuple):
    """How a sentence can be made shorter. Each maps a pattern to its replacement, which is often empty.

    The patterns are case-sensitive, and see the sentence with its first letter in lower case. If one has a
    group named `only`, just that group is replaced.
    """

    wordings: Mapping[str, str] = {}  # mean the same and keep the grammar, so they apply to translations too
    fillers: Mapping[str, str] = {}  # lose at most emphasis or tone
    details: Mapping[str, str] = {}  # lose a detail, and leave a sentence that is still true


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    """The facts about a language. None means "not known"; an empty value means "the language has none"."""

    # The ISO 639-1 code, which is also the name of the language's file.
    code: str
    name: str | None = None  # in English
    # ISO 639-3 first, then others in use, such as "ger".
    three_letter_codes: tuple[str, ...] = ()
    nllb_code: str | None = None
    # The NLLB code for a lower-case script or region that needs another, as "tw" in zh-TW does.
    nllb_variants: Mapping[str, str] = field(default_factory=dict)

    # Whether words are separated by spaces.
    spaced: bool | None = None
    # The analyser that finds the words of an unspaced language. Without one, each character is a word.
    word_splitter: str | None = None
    # The characters that can end a sentence, and those of them that end a question.
    sentence_ends: str | None = None
    question_marks: str | None = None
    sentence_separator: str = " "

    # A pattern that finds negation in lower-case, NFKC-normalised text.
    negation: str | None = None
    # The value of each lower-case number word. They start at two, because "one" is often an article.
    number_words: Mapping[str, int] | None = None
    # Lower-case words that limit a claim: "only", "least", "before", "if", and the modal verbs.
    qualifiers: frozenset[str] | None = None
    # A pattern that finds in a sentence further words that a dial may not leave out, such as superlatives.
    essential_words: str | None = None
    # Lower-case personal pronouns, which show who does what.
    pronouns: frozenset[str] | None = None
    # Lower-case articles, auxiliaries and the like, which one wording has and another lacks.
    function_words: frozenset[str] = frozenset()
    shortenings: Shortenings = field(default_factory=Shortenings)
    # The characters of a typical translation into this language, over those of its English source.
    relative_length: float | None = None

    # The forms of a glossary's term. Each pattern finds the end of a word in its dictionary form, and
    # has the replacements for that end, separated by bars. They may give forms that do not exist.
    # A space in a form stands for any words of the clause, as between a German verb and its particle.
    inflections: Mapping[str, str] | None = None
    # Likewise, the related words that count as a use of a term, as the verb "bestellen" for "Bestellung".
    derivations: Mapping[str, str] = field(default_factory=dict)
    # The plural of a noun: the first of these patterns that is found is replaced. It is only a good guess.
    plurals: Mapping[str, str] = field(default_factory=dict)
    # A pattern that finds the end of any verb's dictionary form, and of some other words.
    verb_ending: str | None = None
    # A pattern that finds, in lower-case text, a place where only a verb can stand. The place is marked by □.
    verb_context: str | None = None
    # Whether nouns are joined into one word, as in "Kontonummer".
    has_compounds: bool = False
    # If articles join the next word, as in "l'événement", a pattern that finds one which fails to.
    missed_elision: str | None = None

    # For "informal" and "polite", the lower-case pronouns of address.
    address_forms: Mapping[str, frozenset[str]] | None = None
    # For "informal" and "polite", a pattern that finds sure signs of that register in text as it is written.
    register_signs: Mapping[str, str] | None = None
    # The module or the learned file that labels politeness; see data_prep.politeness.
    politeness_annotator: str | None = None

    bleu_tokenizer: str = "13a"  # sacreBLEU's name
    stemmer: str | None = None  # Snowball's name
    has_wordnet: bool = False
    has_contraction_rules: bool = False
    # The values of the monotonicity dial that evaluation tries, from the source's order to much reordering.
    monotonicity_steps: tuple[float, ...] = (0, 0.05, 0.1, 0.2, 0.3)

    # A subtitle line is best broken before a word that opens a clause, and not after one that belongs
    # with the next word, such as an article or a preposition.
    clause_openers: frozenset[str] = frozenset()
    no_break_after: frozenset[str] = frozenset()
    subtitle_limits: SubtitleLimits = field(default_factory=SubtitleLimits)

    def negations(self, line: str) -> int:
        """How many negations the language's pattern finds."""
        text = unicodedata.normalize("NFKC", line).lower()
        return len(re.findall(self.negation, text)) if self.negation else 0


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def numbers_from_two(text: str) -> dict[str, int]:
    """Give the words the values 2, 3, 4 and so on. Slashes separate the forms of one number."""
    return {form: value for value, forms in enumerate(text.split(), 2) for form in forms.split("/")}


def one_of(text: str) -> str:
    """A pattern that matches any of these words, or phrases with underscores for their spaces."""
    return f"(?:{'|'.join(text.split()).replace('_', ' ')})"


def not_after(text: str) -> str:
    """A pattern that holds unless one of these words has just ended. An underscore is a space."""
    return "".join(rf"(?<!\b{word.replace('_', ' ')})" for word in text.split())


def any_word(words: frozenset[str]) -> str:
    """A pattern that matches any of the words as a whole word."""
    return rf"\b(?:{'|'.join(sorted(words))})\b"
