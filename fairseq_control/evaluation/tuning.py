"""The two searches on dev: L-Fin's length factor, and the strength of each politeness level."""

from collections.abc import Sequence

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import even_sample
from fairseq_control.evaluation.judge import Judge, Rows
from fairseq_control.evaluation.plan import L_FIN, politeness_setting
from fairseq_control.evaluation.politeness import REGISTER_OF, accuracy
from fairseq_control.evaluation.runner import request_for, translate
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.translator import Translator

# In each list the untuned value comes first, and the earlier of two equals wins.
L_FIN_FACTORS = (1.0, 0.95, 1.05, 0.9, 1.1)
STRENGTHS = (1.0, 1.25, 1.5, 2.0, 2.5)
WEIGHT_OFFSETS = (0.0, 0.1, -0.1, 0.2, -0.2, 0.4)  # from a level's own weight on a continuous scale
L_FIN_SENTENCES, STRENGTH_SENTENCES = 1000, 300
BLEU_ALLOWANCE = 1.0


def tune(
    translator: Translator, judge: Judge, sections: Sequence[str], options: SearchOptions, title: str
) -> Json:
    """For each setting that the model can tune: the request and value chosen, and all that were tried."""
    searches: dict[str, tuple[dict[float, str], Rows, str | None]] = {}
    if "length" in translator.dials.names and {"quality", "politeness"} & set(sections):
        factors = {factor: f"length=oracle:{factor:g},oracle" for factor in L_FIN_FACTORS}
        searches[L_FIN] = factors, even_sample(judge.corpus.rows, L_FIN_SENTENCES), None
    for name in judge.marked_levels if "politeness" in sections else []:
        sample = even_sample(judge.marked, STRENGTH_SENTENCES)
        if _in_register(judge, sample, name) and (strengths := _strengths(translator, name)):
            searches[politeness_setting(name, tuned=True)] = strengths, sample, name
    if not searches:
        return {}

    plan = {request: rows for requests, rows, _ in searches.values() for request in requests.values()}
    outputs = translate(translator, judge.corpus, plan, options, title)
    tuned = {}
    for setting, (requests, rows, level) in searches.items():
        scored = _in_register(judge, rows, level) if level else rows
        trials = []
        for value, request in requests.items():
            trial: Json = {"value": value, "request": request}
            trial["bleu"] = judge.quality("bleu", [outputs[request]], scored).summary()["mean"]
            if level:
                labels = judge.labels(outputs[request], rows)
                trial["accuracy"] = accuracy([labels], level, interval=False)["accuracy"]["mean"]
            trials.append(trial)
        best = best_strength(trials) if level else max(trials, key=lambda trial: trial["bleu"])
        tuned[setting] = {"value": best["value"], "request": best["request"], "trials": trials}
    return tuned


def best_strength(trials: Sequence[Json]) -> Json:
    """The most accurate of those that cost little BLEU: enough strength puts a pronoun in any sentence."""
    affordable = [trial for trial in trials if trial["bleu"] >= trials[0]["bleu"] - BLEU_ALLOWANCE]
    return max(affordable, key=lambda trial: (trial["accuracy"], trial["bleu"]))


def _in_register(judge: Judge, rows: Rows, level: str) -> Rows:
    """BLEU says something about a level only where the reference is in its register."""
    return sorted(set(rows).intersection(judge.rows_in(REGISTER_OF[level])))


def _strengths(translator: Translator, level: str) -> dict[float, str]:
    dials = translator.dials
    if dials.uses_tags or not request_for(translator, politeness_setting(level)):
        return {}
    if "politeness" not in dials.continuous:
        return {strength: f"politeness={level}:{strength:g}" for strength in STRENGTHS}
    own = dials.attributes[dials.names.index("politeness")].levels[level]
    return {round(own + offset, 3): f"politeness={own + offset:g}" for offset in WEIGHT_OFFSETS}
