"""Where to break a text, between cues or between lines."""

import re
from collections.abc import Sequence
from itertools import accumulate

# At spaces, but not before French's detached marks; and between Japanese or Chinese characters.
BREAKS = re.compile(
    r"(?<=\S) (?![!?:;»])|(?<=[、。！？\u3040-\u30ff\u3400-\u9fff])(?=[「\u3040-\u30fb\u3400-\u9fff])"
)
# Words that open a clause, and words that belong to the next one.
OPENERS = set(
    """and but or because that which who when if so while und aber oder weil dass wenn als ob denn sondern
    et mais ou parce que qui quand si""".split()  # noqa: SIM905
)
LEANERS = set(
    """the a an of to in on at for with from my your his her our their der die das den dem des ein eine einen
    einem einer mein meine meinen dein deine sein seine zu zum zur im am von vom für mit bei nach le la les un
    une de du au à en mon ton son ne""".split()  # noqa: SIM905
)
OVERFLOW = 1000.0  # for each character: more than any taste in breaks


def split(text: str, capacities: Sequence[int]) -> list[str]:
    """A piece for each capacity, or fewer if the words run out. They are about equally full."""
    gaps = [(0, 0), *(match.span() for match in BREAKS.finditer(text)), (len(text), len(text))]
    capacities = [max(1, capacity) for capacity in capacities[: len(gaps) - 1]]
    fill = len(text) / sum(capacities)
    taste = [0.0, *(_awkwardness(text[:start][-20:], text[end : end + 20]) for start, end in gaps[1:-1]), 0.0]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}  # by the gap that the pieces so far end at
    for index, (capacity, reach) in enumerate(zip(capacities, accumulate(capacities), strict=True)):
        last = len(gaps) - len(capacities) + index
        # Far from its share of the text no break can win, so a long text costs no more than its length.
        near = sorted(range(index + 1, last + 1), key=lambda gap: abs(gaps[gap][0] - fill * reach))[:40]
        grown = {}
        for gap in [last] if index == len(capacities) - 1 else {*near, last}:
            choices = []
            for before, (cost, pieces) in best.items():
                if before < gap:
                    piece = text[gaps[before][1] : gaps[gap][0]]
                    cost += OVERFLOW * max(0, len(piece) - capacity) + abs(len(piece) - fill * capacity) / 2
                    choices.append((cost + taste[gap], [*pieces, piece]))
            if choices:
                grown[gap] = min(choices)
        best = grown
    return best[len(gaps) - 1][1]


def wrap(text: str, width: int, most_lines: int, lead: int = 0, trail: int = 0) -> list[str]:
    """In as few lines as hold it. `lead` and `trail` characters are taken on the first and the last."""
    lines = [text]
    for count in range(1, most_lines + 1):
        widths = [width - lead * (i == 0) - trail * (i == count - 1) for i in range(count)]
        lines = split(text, widths) if count > 1 else lines
        if all(len(line) <= own for line, own in zip(lines, widths, strict=False)):
            break
    return lines


def _awkwardness(before: str, after: str) -> float:
    """In characters of imbalance that it is worth to avoid a break here."""
    if re.search(r"[.!?…。！？\])]\W*\Z", before):
        return -14
    if before[-1] in ",;:–—、":
        return -10
    if re.match(r"[\u3040-\u30ff\u3400-\u9fff]", after):  # a phrase ends in hiragana, and seldom starts so
        return 0 if re.match(r"[\u3040-\u309f][^\u3040-\u309f]", before[-1] + after) else 12
    last, first = before.rpartition(" ")[2].lower(), after.partition(" ")[0].lower()
    return -4 if first in OPENERS else 8 if last in LEANERS or last in OPENERS else 0
