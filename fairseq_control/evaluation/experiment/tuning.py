"""Chooses requests on the dev set: tries some values of a dial, and keeps the best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Lines, Rows
from fairseq_control.evaluation.experiment.variants import Plan, merge_plans


@dataclass(frozen=True)
class Sweep:
    """The values to try for one variant, and how to choose among them."""

    requests: Mapping[float, str]  # by value. The untuned one comes first, so that it wins a tie.
    rows: Rows  # of the dev set
    measure: Callable[[Lines], Json]  # gives the figures of one trial
    choose: Callable[[Sequence[Json]], Json]  # gives the best trial


def tune(sweeps: Mapping[str, Sweep], translate: Callable[[Plan], Mapping[str, Lines]]) -> Json:
    """For each variant in `sweeps`: the chosen value, its request, and all the trials."""
    if not sweeps:
        return {}
    outputs = translate(merge_plans(dict.fromkeys(x.requests.values(), x.rows) for x in sweeps.values()))
    tuned = {}
    for variant, sweep in sweeps.items():
        trials = [
            {"value": value, "request": request, **sweep.measure(outputs[request])}
            for value, request in sweep.requests.items()
        ]
        best = sweep.choose(trials)
        tuned[variant] = {"value": best["value"], "request": best["request"], "trials": trials}
    return tuned
