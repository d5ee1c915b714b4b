"""Where to break a text, between cues or between lines."""

import re
from collections.abc import Sequence
from itertools import accumulate

from data_prep.languages import Language

# A text may break between Japanese or Chinese characters, and at a space unless punctuation follows it.
BREAKS = re.compile(
    r"(?<=\S) (?![!?:;»])|(?<=[、。！？\u3040-\u30ff\u3400-\u9fff])(?=[「\u3040-\u30fb\u3400-\u9fff])"
)
OVERFLOW_COST = 1000.0  # for each character beyond a capacity; it outweighs every other cost
MAX_CANDIDATES = 40  # how many gaps are tried for each break, so that a long text stays quick


def split(text: str, capacities: Sequence[int], lang: Language) -> list[str]:
    """Split a text into about equally full pieces: one for each capacity, or fewer if the words run out."""
    gaps = [(0, 0), *(match.span() for match in BREAKS.finditer(text)), (len(text), len(text))]
    capacities = [max(1, capacity) for capacity in capacities[: len(gaps) - 1]]
    fill = len(text) / sum(capacities)
    inner = (_break_cost(text[:start][-20:], text[end : end + 20], lang) for start, end in gaps[1:-1])
    break_costs = [0.0, *inner, 0.0]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}  # by the gap at which the pieces so far end
    for index, (capacity, reach) in enumerate(zip(capacities, accumulate(capacities), strict=True)):
        last = len(gaps) - len(capacities) + index
        near = sorted(range(index + 1, last + 1), key=lambda gap: abs(gaps[gap][0] - fill * reach))
        grown = {}
        for gap in [last] if index == len(capacities) - 1 else {*near[:MAX_CANDIDATES], last}:
            choices = []
            for before, (cost, pieces) in best.items():
                if before < gap:
                    piece = text[gaps[before][1] : gaps[gap][0]]
                    cost += (
                        OVERFLOW_COST * max(0, len(piece) - capacity) + abs(len(piece) - fill * capacity) / 2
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


def _break_cost(before: str, after: str, lang: Language) -> float:
    """The cost of a break between two texts, in characters of imbalance. A good place is negative."""
    if re.search(r"[.!?…。！？\])]\W*\Z", before):
        return -14
    if before[-1] in ",;:–—、":
        return -10
    if re.match(r"[\u3040-\u30ff\u3400-\u9fff]", after):  # a phrase ends in hiragana, and seldom starts in it
        return 0 if re.match(r"[\u3040-\u309f][^\u3040-\u309f]", before[-1] + after) else 12
    last, first = before.rpartition(" ")[2].lower(), after.partition(" ")[0].lower()
    if first in lang.clause_openers:
        return -4
    return 8 if last in lang.no_break_after or last in lang.clause_openers else 0
