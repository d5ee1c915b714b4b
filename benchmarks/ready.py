"""A ready or retrofitted model beside its base: quality, registers and percentages, at beam 5.

DATA is the folder that `recipes/ready.sh` takes, with Tatoeba's test set, the valid sets and `ntrex`.
Whether the outputs are sound takes a reader: --out saves them.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from sacrebleu import corpus_bleu, corpus_chrf

from benchmarks.budgets import timed
from data_prep import politeness
from data_prep.common.text import Pair, read_lines, read_pairs, write_lines
from data_prep.politeness.english import Source
from fairseq_control import Result, Segment, Translator
from fairseq_control.evaluation.measures.matched import matched_accuracy
from fairseq_control.store.model_folder import StoredModel

LINES, NEWS_LINES, LENGTH_LINES = 300, 100, 100


def sample(pairs: Sequence[Pair], count: int) -> list[Pair]:
    return random.Random(0).sample(pairs, min(count, len(pairs)))


class Benchmark:
    def __init__(self, model: str, data: Path, out: Path | None) -> None:
        self.model, self.data, self.out = Translator.load(model, threads=1), data, out
        self.lang = self.model.target_lang
        base = StoredModel.open(model).config.base.name
        self.base = Translator.load(base, source_lang="en", target_lang=self.lang, threads=1)

    def pairs(self, prefix: str, style: str = "") -> list[Pair]:
        path = self.data / prefix.format(f"en-{self.lang}")
        return list(dict(read_pairs(Path(f"{path}.en"), Path(f"{path}{style}.{self.lang}"))).items())

    def translate(self, name: str, sources: Sequence[str], request: str = "") -> list[Result]:
        translator = self.base if request == "base" else self.model
        parsed = translator.parser.parse("" if request == "base" else request)
        results = translator.translate_segments(Segment(source, parsed) for source in sources)
        if self.out:
            rows = ([x, y.text, y.free or "", *y.problems] for x, y in zip(sources, results, strict=True))
            write_lines(self.out / f"{name}.{request or 'neutral'}.tsv", map("\t".join, rows))
        return results

    def score(self, name: str, pairs: Sequence[Pair], request: str) -> list[str]:
        sources, references = zip(*pairs, strict=True)
        texts = [result.text for result in self.translate(name, sources, request)]
        bleu, chrf = (measure(texts, [references]).score for measure in (corpus_bleu, corpus_chrf))
        print(f"{name}, {len(texts)} lines, {request or 'neutral'}: BLEU {bleu:.1f}, chrF {chrf:.1f}")
        return texts

    def quality(self) -> None:
        german = self.lang == "de"
        sets = {
            "news": sample(self.pairs("ntrex/test"), NEWS_LINES),
            "tatoeba": sample(self.pairs("tatoeba-{}/test"), LINES),
            "chat": sample(self.pairs("chat-{}/valid"), LINES) if german else [],
            "software": sample(self.pairs("software-{}/valid", ".formal" * german), LINES),
        }
        for name, pairs in sets.items():
            has_domain = name == "software" and "domain" in self.model.attributes
            if pairs:
                self.score(name, pairs, "base")
                self.score(name, pairs, "domain=software" if has_domain else "")

    def registers(self) -> None:
        def held_out(ending: str) -> list[str]:
            return list(read_lines(self.data / f"cocoa-en-{self.lang}/train.{ending}"))[3::4]

        marked = [held_out(f"{style}.annotated.{self.lang}") for style in ("formal", "informal")]
        for level, style in ("polite", "formal"), ("informal", "informal"):
            pairs = list(zip(held_out("en"), held_out(f"{style}.{self.lang}"), strict=True))
            for request in "base", f"politeness={level}":
                print("   ", matched_accuracy(self.score("cocoa", pairs, request), *marked, self.lang))

        sources, references = zip(*sample(self.pairs("tatoeba-{}/test"), LINES), strict=True)
        both = (self.translate("tatoeba", sources, f"politeness={x}") for x in ("polite", "informal"))
        rows = zip(sources, politeness.label(self.lang, references), *both, strict=True)
        same = [
            x.text == y.text
            for text, level, x, y in rows
            if level == "unknown" and not Source(text).has("you")
        ]
        print(f"the same in both registers, of {len(same)} that address nobody: {mean(same):.1%}")

    def length(self) -> None:
        for name, prefix in ("tatoeba", "tatoeba-{}/test"), ("news", "ntrex/test"):
            pairs = [pair for pair in self.pairs(prefix) if len(pair[0]) > 50]
            # The first half guided the checks.
            sources = [source for source, _ in sample(pairs, 2 * LENGTH_LINES)[LENGTH_LINES:]]
            free, base = timed(lambda: self.translate(f"{name}-long", sources))  # noqa: B023
            short, seconds = timed(lambda: self.translate(f"{name}-long", sources, "length=85%"))  # noqa: B023
            shares = [len(x.text) / len(y.text) for x, y in zip(short, free, strict=True)]
            print(
                f"{name}, {len(shares)} lines of over 50 characters, length=85%: mean {mean(shares):.2f}, "
                f"{sum(abs(x - 0.85) <= 0.04 for x in shares)} within 0.04, {shares.count(1)} unchanged, "
                f"{seconds / base:.1f} times the time"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, metavar="DATA")
    parts = ["quality", "registers", "length"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--out", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(args.model, args.data, args.out)
    for part in args.only:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
