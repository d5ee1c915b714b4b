"""The measures on files, for any system's output. Each function is a measure of `fairseq-control score`."""

from collections.abc import Sequence
from pathlib import Path

from data_prep.annotate.annotator import Annotator
from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary
from data_prep.common.text import corpus_file
from data_prep.politeness import label
from data_prep.prepare.styles import NO_STYLE
from fairseq_control.evaluation import changes
from fairseq_control.evaluation import length as lengths
from fairseq_control.evaluation import monotonicity as order
from fairseq_control.evaluation.bootstrap import Json, Scores, number, percent, ratio, share_counts
from fairseq_control.evaluation.compliance import complies
from fairseq_control.evaluation.contractions import agreement, has_contraction
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.directions import read_directions
from fairseq_control.evaluation.lepod import measure, meteor
from fairseq_control.evaluation.lepod.linker import Linker
from fairseq_control.evaluation.matched import matched_accuracy
from fairseq_control.evaluation.politeness import accuracy, registers
from fairseq_control.evaluation.quality import Metric
from fairseq_control.evaluation.survival import Survival
from fairseq_control.translate.budget import characters


def bleu(outputs: Sequence[Path], references: Sequence[Path], lang: str) -> Json:
    return _quality(Metric("bleu", lang, len(references)), outputs, references)


def chrf(outputs: Sequence[Path], references: Sequence[Path]) -> Json:
    return _quality(Metric("chrf", "", len(references)), outputs, references)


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


def lepod(
    first: Path, second: Path, lang: str, synonyms: bool, meteor_file: Path | None, skip_commas: bool
) -> Json:
    firsts, seconds = read_parallel(first, second)
    if meteor_file and synonyms:
        raise InputError("--meteor gives all the links; leave --synonyms out")
    if meteor_file:
        alignments, signature = meteor.read_alignments(meteor_file, firsts, seconds), meteor.SIGNATURE
    else:
        linker = Linker(lang, synonyms)
        alignments, signature = list(map(linker.align, firsts, seconds)), linker.signature
    totals = measure.counts(alignments, skip_commas).sum(0)
    return {
        "led": number(measure.led(totals)),
        "pod": number(measure.pod(totals)),
        "signature": signature + "|commas:skipped" * skip_commas,
    }


def style(informal: Path, formal: Path, lang: str) -> Json:
    texts = read_parallel(informal, formal)
    return {
        "sentences": len(texts[0]),
        "identical": sum(changes.identical(*texts)),
        **{kind: sum(hits) for kind, hits in changes.changed(texts[0], texts[1], lang).items()},
        "length_difference": number(ratio(changes.length_counts(*texts).sum(0))),
    }


def contractions(output: Path, reference: Path | None) -> Json:
    outputs, *references = read_parallel(output, *filter(None, [reference]))
    if references:
        outputs = [x for x, wanted in zip(outputs, references[0], strict=True) if has_contraction(wanted)]
    rate = Scores([share_counts(list(map(has_contraction, outputs)))], percent).summary(interval=True)
    return {"rate": rate["mean"], "interval": rate["interval"], "sentences": len(outputs)}


def labels(labels: Path, text: Path, styles: Sequence[str]) -> Json:
    lines, texts = read_parallel(labels, text)
    names, choices = [line.strip().lower() for line in lines], [*styles, NO_STYLE]
    for line, name in enumerate(names, start=1):
        if name not in choices:
            raise InputError(
                f"{labels}, line {line}: {name!r} is not one of {', '.join(choices)}; --styles names others"
            )
    return agreement(names, texts, styles)


def transfer(seeds: Sequence[str], style_test: str, styles: Sequence[str], lang: str) -> Json:
    found = {}
    for direction in read_directions(style_test, styles):
        paths = [corpus_file(seed, direction.name) for seed in seeds]
        _, *outputs = read_parallel(Path(direction.corpus.prefix), *paths)
        metric = Metric("bleu", lang, len(direction.references))
        scores = Scores([metric.counts(lines, *direction.references) for lines in outputs], metric.score)
        found[direction.name] = scores.summary(interval=True) | {"signature": metric.signature}
    return found


def _quality(metric: Metric, paths: Sequence[Path], reference_paths: Sequence[Path]) -> Json:
    files = read_parallel(*reference_paths, *paths)
    references, outputs = files[: -len(paths)], files[-len(paths) :]
    scores = [Scores([metric.counts(lines, *references)], metric.score) for lines in outputs]
    systems = []
    for path, own in zip(paths, scores, strict=True):
        summary = own.summary(interval=True)
        systems.append({"file": str(path), "score": summary["mean"], "interval": summary["interval"]})
        if own is not scores[0]:
            systems[-1]["against_baseline"] = own.against(scores[0])
    return {"signature": metric.signature, "systems": systems}
