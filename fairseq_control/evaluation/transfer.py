"""The transfer section of results.json: rewriting text of the target language, in four directions."""

from collections.abc import Mapping, Sequence

from fairseq_control.evaluation.bootstrap import Json, Scores, number
from fairseq_control.evaluation.directions import Direction
from fairseq_control.evaluation.plan import style_setting
from fairseq_control.evaluation.quality import Metric
from fairseq_control.evaluation.runner import request_for, translate
from fairseq_control.evaluation.systems import Model
from fairseq_control.search.options import SearchOptions

Rewrites = dict[str, list[str]]  # one model's, by the direction's name


def rewrite(model: Model, directions: Sequence[Direction], options: SearchOptions, title: str) -> Rewrites:
    """Empty for plain tags, whose other dials would need an oracle for a translation."""
    translator, rewrites = model.translator, {}
    if not translator.dials.has_neutral:
        return {}
    for source in dict.fromkeys(direction.source for direction in directions):
        own = [direction for direction in directions if direction.source == source]
        requests = [request_for(translator, style_setting(x.target)) or "neutral" for x in own]
        corpus = own[0].corpus
        plan = dict.fromkeys(requests, corpus.rows)
        found = translate(translator, corpus, plan, options, f"{title} on {source} text")
        for direction, request in zip(own, requests, strict=True):
            rewrites[direction.name] = [found[request][row] for row in corpus.rows]
    return rewrites


def measure(direction: Direction, systems: Mapping[str, Sequence[Rewrites]], lang: str) -> Json:
    metric = Metric("bleu", lang, len(direction.references))
    scores = {
        name: Scores(
            [metric.counts(x[direction.name], *direction.references) for x in own], metric.score, name
        )
        for name, own in systems.items()
        if all(own)
    }
    baseline = next(iter(scores), None)
    copied = metric.counts(direction.corpus.sources, *direction.references)
    return {
        "source": direction.source,
        "target": direction.target,
        "sentences": len(direction.corpus.rows),
        "references": len(direction.references),
        "signature": metric.signature,
        "baseline": baseline,
        "copy": number(metric.score(copied.sum(0))),
        "bleu": {
            x: scores[x].beside(scores[baseline]) if baseline and x in scores else None for x in systems
        },
    }
