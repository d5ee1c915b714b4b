"""Which settings each section of the report needs, and on which sentences.

A setting is a request as in --attr-weights, or the name of one that depends on the model: a style, or one
that was chosen on dev.
"""

from collections import defaultdict
from collections.abc import Iterable

from fairseq_control.controls.dials import BUCKETS
from fairseq_control.evaluation.corpus import Corpus, even_sample
from fairseq_control.evaluation.judge import Judge, Rows

Plan = dict[str, Rows]

L_FIN = "l-fin"
MODES = ("neutral", "oracle", L_FIN)
# What a model writes unasked, which for plain tags is the oracle.
DEFAULT = ""
STYLE = "style "  # then a level: each model has its own name for the dial, or no such dial

FACTORS = {f: f"length=oracle:{f:g}" for f in (0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)}
SHORTENINGS = {f: setting for f, setting in FACTORS.items() if f <= 1}
SHIFTS = {k: f"length=oracle{k:+d}" for k in range(1 - BUCKETS["length"], BUCKETS["length"])}
EXAMPLES = 4


def politeness_setting(level: str, tuned: bool = False) -> str:
    return f"tuned {level}" if tuned else f"politeness={level}"


def style_setting(level: str) -> str:
    return STYLE + level


def deltas(lang: str) -> dict[float, str]:
    """From the source's order to much reordering, of which Japanese has more to begin with."""
    values = (0, 0.1, 0.2, 0.3, 0.45) if lang == "ja" else (0, 0.05, 0.1, 0.2, 0.3)
    return {delta: f"monotonicity={delta:g}" for delta in values}


def orders(lang: str) -> dict[str, str]:
    more, *_, less = deltas(lang).values()
    return {"neutral": "neutral", "more": more, "less": less, "oracle": "monotonicity=oracle"}


def probes(judge: Judge) -> Plan:
    """Each dial, turned both ways."""
    order = orders(judge.lang)
    return {
        **dict.fromkeys([FACTORS[0.8], FACTORS[1.2]], judge.corpus.rows),
        **dict.fromkeys(map(politeness_setting, judge.marked_levels), judge.marked),
        **dict.fromkeys([order["more"], order["less"]], judge.corpus.rows),
    }


def example_rows(judge: Judge) -> list[int]:
    """Longer sentences, with a register if there are any: the dials have something to do there."""
    return longer_sample(judge.corpus, judge.marked or judge.corpus.rows)


def longer_sample(corpus: Corpus, rows: Rows) -> list[int]:
    rows = sorted(rows, key=lambda row: len(corpus.sources[row]))
    return even_sample(rows[len(rows) // 2 :], EXAMPLES)


def plan_for(judge: Judge, sections: Iterable[str], styles: Iterable[str], attributes: Plan) -> Plan:
    everything = judge.corpus.rows
    levels = [politeness_setting(level, tuned) for level in judge.marked_levels for tuned in (False, True)]
    needs: dict[str, Plan] = {
        "quality": dict.fromkeys(MODES, everything),
        "length": dict.fromkeys(["neutral", *FACTORS.values(), *SHIFTS.values()], everything),
        "politeness": dict.fromkeys(MODES, everything) | dict.fromkeys(levels, judge.marked),
        "monotonicity": dict.fromkeys(
            [*deltas(judge.lang).values(), *orders(judge.lang).values()], everything
        ),
        "style": dict.fromkeys([DEFAULT, *map(style_setting, styles)], everything),
        "attributes": attributes,
        "survival": dict.fromkeys(["neutral", *SHORTENINGS.values()], everything),
        "interference": {DEFAULT: everything} | probes(judge),
        "examples": dict.fromkeys(["neutral", "oracle", *probes(judge)], example_rows(judge)),
    }
    merged: dict[str, set[int]] = defaultdict(set)
    for section in sections:
        for setting, rows in needs[section].items():
            merged[setting].update(rows)
    return {setting: sorted(rows) for setting, rows in merged.items()}
