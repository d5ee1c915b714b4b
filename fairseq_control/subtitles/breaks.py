"""Where to break a text, between cues or between lines."""

import re
from collections.abc import Sequence
from itertools import accumulate

from data_prep.common.errors import InputError
from data_prep.languages import Language
from fairseq_control.subtitles.punctuation import PAUSES, ends_a_sentence

SPACE = re.compile(r"(?<=\S) (?![!?:;»])")  # French puts one before these marks, which start no line
HIRAGANA = re.compile(r"[\u3040-\u309f]")
OVERFLOW_COST = 1000.0  # for each character beyond a capacity; it outweighs every other cost
MAX_CANDIDATES = 40  # how many gaps are tried for each break, so that a long text stays quick


def split(text: str, capacities: Sequence[int], lang: Language, shares: Sequence[int] = ()) -> list[str]:
    """Split a text into one piece for each capacity, or fewer if the words run out.

    As far as the capacities allow, the pieces' lengths are in proportion to `shares`, or else to them.
    """
    gaps = [(0, 0), *_gaps(text, lang), (len(text), len(text))]
    capacities = [max(1, capacity) for capacity in capacities[: len(gaps) - 1]]
    shares = shares[: len(capacities)] or capacities
    ideals = [len(text) * share / sum(shares) for share in shares]
    inner = (
        _break_cost(text[max(0, start - 20) : start], text[start:end], text[end : end + 20], lang)
        for start, end in gaps[1:-1]
    )
    break_costs = [0.0, *inner, 0.0]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}  # by the gap at which the pieces so far end
    for index, (capacity, reach) in enumerate(zip(capacities, accumulate(ideals), strict=True)):
        last = len(gaps) - len(capacities) + index
        near = sorted(range(index + 1, last + 1), key=lambda gap: abs(gaps[gap][0] - reach))
        grown = {}
        for gap in [last] if index == len(capacities) - 1 else {*near[:MAX_CANDIDATES], last}:
            choices = []
            for before, (cost, pieces) in best.items():
                if before < gap:
                    piece = text[gaps[before][1] : gaps[gap][0]]
                    cost += (
                        OVERFLOW_COST * max(0, len(piece) - capacity) + abs(len(piece) - ideals[index]) / 2
                    )
                    choices.append((cost + break_costs[gap], [*pieces, piece]))
            if choices:
                grown[gap] = min(choices)
        best = grown
    return best[len(gaps) - 1][1]


def wrap(text: str, width: int, max_lines: int, lang: Language, lead: int = 0, trail: int = 0) -> list[str]:
    """Break a text into as few lines as hold it. The first is `lead` narrower, and the last `trail`."""
    lines = [text]
    for count in range(1, max_lines + 1):
        widths = [width - lead * (i == 0) - trail * (i == count - 1) for i in range(count)]
        lines = split(text, widths, lang) if count > 1 else lines
        if all(len(line) <= own for line, own in zip(lines, widths, strict=False)):
            break
    return lines


def _gaps(text: str, lang: Language) -> list[tuple[int, int]]:
    """The spans at which a text may break: spaces, and in a language without them, the ends of words."""
    gaps = [match.span() for match in SPACE.finditer(text)]
    if lang.spaced is not False:
        return gaps
    try:
        from icu4py.breakers import LineBreaker, WordBreaker
    except ModuleNotFoundError as error:
        raise InputError(f'breaking lines of {lang.name} needs icu4py: pip install ".[subtitles]"') from error
    # ICU's dictionaries know the words, and its rules for lines keep punctuation with them.
    words, lines = (
        set(accumulate(map(len, breaker(text, lang.code)))) for breaker in (WordBreaker, LineBreaker)
    )
    return sorted(gaps + [(x, x) for x in words & lines if x < len(text) and " " not in text[x - 1 : x + 1]])


def _break_cost(before: str, gap: str, after: str, lang: Language) -> float:
    """The cost of a break between two texts, in characters of imbalance. A good place is negative."""
    if ends_a_sentence(before, lang):
        return -14
    if before[-1] in PAUSES + ";–—":
        return -10
    if lang.spaced is False:
        if gap:  # a space there separates clauses
            return -10
        return 0 if HIRAGANA.match(before[-1]) and not HIRAGANA.match(after) else 12  # as a phrase ends
    last, first = before.rpartition(" ")[2].lower(), after.partition(" ")[0].lower()
    if first in lang.clause_openers:
        return -4
    return 8 if last in lang.no_break_after or last in lang.clause_openers else 0
