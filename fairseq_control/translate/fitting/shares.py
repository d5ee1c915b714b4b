"""`length=85%` for a dial that was taught by contrasts: a budget around that share, with all its checks."""

import math
from dataclasses import replace

from fairseq_control.search.options import SearchOptions
from fairseq_control.search.percentages import TOLERANCE
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.fitting.fitter import Fitter
from fairseq_control.translate.passage import Passage
from fairseq_control.translate.segment import Segment

MOST_MISS = 0.1  # a share that is further than this from the request is reported


def share_of(segment: Segment) -> float | None:
    """The share of its free length that a segment asks for."""
    wanted = segment.request.get("length")
    return wanted.factor if wanted and wanted.is_percent else None


def without_share(segment: Segment) -> Segment:
    if share_of(segment) is None:
        return segment
    return replace(segment, request={name: x for name, x in segment.request.items() if name != "length"})


def at_shares(
    fitter: Fitter, passages: list[Passage], shares: list[float | None], options: SearchOptions
) -> list[Passage]:
    """The freely translated passages, each with the sound rephrasing that is nearest to its share."""
    items = {}
    for row, (passage, share) in enumerate(zip(passages, shares, strict=True)):
        if share and abs(share - 1) > TOLERANCE and (size := len(passage.free_result().text)):
            budget = Budget(math.floor((share - TOLERANCE) * size), math.ceil((share + TOLERANCE) * size))
            items[row] = share, fitter.over_budget(passage, budget)
    fitter.rephrase([item for _, item in items.values()], options)

    passages = list(passages)
    for row, (share, item) in items.items():
        chosen, free = item.nearest(), item.passage.free_result().text
        if abs(len(item.passage.result(chosen).text) / len(free) - share) > MOST_MISS:
            chosen = item.best()  # a small gain is not worth a risk
            reached = len(item.passage.result(chosen).text) / len(free)
            problem = f"has {reached:.0%} of its free length: no sound rephrasing came near {share:.0%}"
            chosen[0] = chosen[0]._replace(problems=(*chosen[0].problems, problem))
        drafts = [replace(x, candidates=[y]) for x, y in zip(item.passage.drafts, chosen, strict=True)]
        passages[row] = replace(item.passage, drafts=drafts, free=free)
    return passages
