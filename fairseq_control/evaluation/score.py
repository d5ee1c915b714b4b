"""The measures on files, for any system's output. Each function is a measure of `fairseq-control score`."""

from collections.abc import Sequence
from pathlib import Path

from data_prep.annotation import Annotator
from data_prep.politeness import label
from data_prep.subwords import Vocabulary
from fairseq_control.evaluation import length as lengths
from fairseq_control.evaluation import monotonicity as order
from fairseq_control.evaluation.bootstrap import Json, Scores, number, percent, ratio
from fairseq_control.evaluation.compliance import characters, complies
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.matched import matched_accuracy
from fairseq_control.evaluation.politeness import accuracy, registers
from fairseq_control.evaluation.quality import Metric
from fairseq_control.evaluation.survival import Survival


def bleu(outputs: Sequence[Path], reference: Path, lang: str) -> Json:
    return _quality(Metric("bleu", lang), outputs, reference)


def chrf(outputs: Sequence[Path], reference: Path) -> Json:
    return _quality(Metric("chrf", ""), outputs, reference)


def length(output: Path, reference: Path, data: Path) -> Json:
    counts = [lengths.counts(*map(Vocabulary.load(data).target.encode, read_parallel(output, reference)))]
    shift = Scores(counts, lengths.shift).summary(interval=True)
    return {
        "shift": shift["mean"],
        "interval": shift["interval"],
        "ratio": Scores(counts, lengths.total_ratio).summary()["mean"],
        "runaways": Scores(counts, lengths.runaways).summary()["mean"],
    }


def politeness(
    output: Path, lang: str, level: str, politeness_rules: str, source: Path | None, reference: Path | None
) -> Json:
    paths = [path for path in (output, source, reference) if path]
    lines = dict(zip(paths, read_parallel(*paths), strict=True))

    def labels_of(path: Path) -> list[str]:
        return label(lang, lines[path], lines[source] if source else None, rules=politeness_rules)

    labels = labels_of(output)
    if reference:
        labels = [x for x, register in zip(labels, registers(labels_of(reference)), strict=True) if register]
    found = accuracy([labels], level)
    return {
        "accuracy": found["accuracy"]["mean"],
        "interval": found["accuracy"]["interval"],
        "opposite": found["opposite"]["mean"],
        "sentences": len(labels),
    }


def monotonicity(output: Path, source: Path, reference: Path, data: Path) -> Json:
    sources, *targets = read_parallel(source, output, reference)
    annotator = Annotator.of(data)
    outputs, references = (order.measure(annotator, list(zip(sources, x, strict=True))) for x in targets)
    return {
        "delta": number(order.mean_delta(outputs)),
        "reference_delta": number(order.mean_delta(references)),
        "relative": {cut: value["mean"] for cut, value in order.relative([outputs], references).items()},
        "reference_mass": order.mass(references),
    }


def survival(output: Path, source: Path, reference: Path, source_lang: str, lang: str) -> Json:
    outputs, sources, references = read_parallel(output, source, reference)
    counts = Survival(source_lang, lang, sources, references).counts(outputs)
    return {
        kind: {"survived": number(percent(table.sum(0))), "items": int(table[:, 1].sum())}
        for kind, table in counts.items()
    }


def matched(output: Path, formal: Path, informal: Path, lang: str) -> Json:
    outputs, formals, informals = read_parallel(output, formal, informal)
    return matched_accuracy(outputs, formals, informals, lang)


def compliance(output: Path, source: Path) -> Json:
    outputs, sources = read_parallel(output, source)
    totals = [sum(map(characters, lines)) for lines in (outputs, sources)]
    return {
        "compliance": number(percent([sum(map(complies, sources, outputs)), len(sources)])),
        "ratio": number(ratio(totals)),
    }


def _quality(metric: Metric, paths: Sequence[Path], reference: Path) -> Json:
    references, *outputs = read_parallel(reference, *paths)
    scores = [Scores([metric.counts(lines, references)], metric.score) for lines in outputs]
    systems = []
    for path, own in zip(paths, scores, strict=True):
        summary = own.summary(interval=True)
        systems.append({"file": str(path), "score": summary["mean"], "interval": summary["interval"]})
        if own is not scores[0]:
            systems[-1]["against_baseline"] = own.against(scores[0])
    return {"signature": metric.signature, "systems": systems}
