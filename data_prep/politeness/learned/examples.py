"""Turning contrastive pairs and seeds into examples: words that show a register, and words that do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from data_prep.common.text import Pair
from data_prep.politeness.learned.annotator import REGISTERS
from data_prep.politeness.learned.features import endings, spelling, words_of
from data_prep.politeness.learned.seeds import Seeds

Differences = dict[str, float]  # a line's words that its counterpart lacks, and the share of their uses

# Each word is also an example without its context, so that a known word counts in new surroundings.
BARE_WORD_WEIGHT = 0.5
SEED_WORD_WEIGHT, SEED_ENDING_WEIGHT = 20, 3
# A register is ambiguous if this share of its words' uses show nothing, and this many times the other's.
AMBIGUOUS_SHARE, AMBIGUOUS_FACTOR = 0.15, 2
UNRELATED_WORDS = 8  # sides that differ in this many words each seldom say the same
MOST_PRONOUNS, SHARE_WITHOUT_PRONOUN = 5, 0.01


class Examples:
    """A word shows a register if only that side of its pair has it. A word on both sides shows none."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        """Each pair is a polite line and an informal one. A pair with an empty side is left out."""
        # For each set of features: how often it occurs, then how often it shows each register.
        self.counts: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
        self._uses: Counter[str] = Counter()
        self._signs: dict[str, dict[str, float]] = {register: defaultdict(float) for register in REGISTERS}
        complete = [pair for pair in pairs if all(map(str.strip, pair))]
        differences = list(map(_differences, complete))
        self.contrasting = sum(map(any, differences))
        self.equal = len(complete) - self.contrasting
        self.unrelated = sum(min(map(len, own)) >= UNRELATED_WORDS for own in differences)
        for side, register in enumerate(REGISTERS):
            pronouns = _pronouns([own[side] for own in differences])
            for pair, own in zip(complete, differences, strict=True):
                self._add_line(pair[side], register, own[side], pronouns)

    def add_seeds(self, seeds: Seeds) -> None:
        for level, entries in seeds.items():
            for entry in entries:
                if entry.startswith("*"):
                    self._add(endings(entry[1:]), level, 1, SEED_ENDING_WEIGHT)
                else:
                    self._add(spelling(entry), level, 1, SEED_WORD_WEIGHT)

    def ambiguous_register(self) -> str | None:
        """The register whose words often stand on both sides of a pair too, as third-person forms do."""
        polite, informal = (
            1 - sum(count**2 / self._uses[word] for word, count in signs.items()) / sum(signs.values())
            for signs in self._signs.values()
        )
        if max(polite, informal) < max(AMBIGUOUS_SHARE, AMBIGUOUS_FACTOR * min(polite, informal)):
            return None
        return "polite" if polite > informal else "informal"

    def signs(self, register: str) -> list[str]:
        """The words that show a register, the most frequent first."""
        signs = self._signs[register]
        return sorted(signs, key=lambda word: (-signs[word], word))

    def _add_line(self, line: str, register: str, differences: Differences, pronouns: set[str]) -> None:
        for word in words_of(line):
            if share := differences.get(word.text, 0):
                if pronouns and word.text not in pronouns:
                    continue
                self._signs[register][word.text] += share
            self._uses[word.text] += 1
            self._add(word.features, register, share, 1)
            self._add(spelling(word.text), register, share, BARE_WORD_WEIGHT)

    def _add(self, features: Sequence[str], level: str, share: float, weight: float) -> None:
        counts = self.counts[tuple(features)]
        counts[0] += weight
        if level in REGISTERS:
            counts[1 + REGISTERS.index(level)] += weight * share


def _differences(pair: Pair) -> list[Differences]:
    """The differences of each side. If one has a word twice and the other once, each use counts half."""
    polite, informal = (Counter(word.text for word in words_of(line)) for line in pair)
    sides = (polite, informal), (informal, polite)
    return [{word: extra / own[word] for word, extra in (own - other).items()} for own, other in sides]


def _pronouns(lines: Sequence[Differences]) -> set[str]:
    """The few words of which nearly every line has one, if there are such, as with Dutch u and uw.

    The other words that differ then only agree with these, and would show nothing alone.
    """
    left, found = list(filter(None, lines)), set[str]()
    allowed = SHARE_WITHOUT_PRONOUN * len(left)
    while len(left) > allowed and len(found) < MOST_PRONOUNS:
        counts = Counter(word for line in left for word in line)
        _, _, commonest = min((-count, len(word), word) for word, count in counts.items())
        found.add(commonest)
        left = [line for line in left if commonest not in line]
    return found if len(left) <= allowed else set()
