"""How often a glossary's terms are used, at what chrF, and at what cost in CPU time.

A line gets those of the glossary's terms that its reference uses, as in the WMT terminology tasks. With
--all-terms it gets the whole glossary, and so also terms in another sense. Whether the changed lines agree
with their terms takes a reader: see --show.
"""

import argparse
import random
from pathlib import Path

from sacrebleu import corpus_chrf

from benchmarks.budgets import timed
from data_prep.common.text import read_pairs
from data_prep.languages import language
from fairseq_control import Glossary, Segment, Translator
from fairseq_control.evaluation.corpus import even_sample
from fairseq_control.formats.glossary import read_glossary
from fairseq_control.translate.glossary.forms import uses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("sources", type=Path)
    parser.add_argument("references", type=Path)
    parser.add_argument("-s", "--source-lang")
    parser.add_argument("-t", "--target-lang")
    parser.add_argument("--glossary", type=Path, default=Path(__file__).with_suffix(".tsv"))
    parser.add_argument("--all-terms", action="store_true")
    parser.add_argument("--max-lines", type=int, metavar="N", help="take an even sample of those with terms")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print some of the changed lines")
    args = parser.parse_args()
    translator = Translator.load(
        args.model, source_lang=args.source_lang, target_lang=args.target_lang, threads=1
    )
    source, target = map(language, translator.languages)
    whole = read_glossary(args.glossary, translator.languages)

    lines = []
    for text, reference in dict(read_pairs(args.sources, args.references)).items():
        terms = {x.term for x in whole.find(text, source)}
        if terms := {x for x in terms if args.all_terms or uses(x.target, reference, target, derived=False)}:
            lines.append((text, reference, Glossary(terms)))
    texts, references, glossaries = zip(*even_sample(lines, args.max_lines), strict=True)

    translator.translate_segments([Segment(texts[0])])  # what is done once is not timed
    free, base = timed(lambda: translator.translate_segments(map(Segment, texts)))
    segments = [Segment(text, glossary=own) for text, own in zip(texts, glossaries, strict=True)]
    bound, seconds = timed(lambda: translator.translate_segments(segments))

    changed = [(x, y, z) for x, y, z in zip(segments, free, bound, strict=True) if y.text != z.text]
    reported = sum(any("glossary" in problem for problem in x.problems) for x in bound)
    print(
        f"{len(texts)} lines, {sum(map(len, glossaries))} terms; {len(changed)} changed, {reported} reported"
    )
    print(f"{'':<10}{'% used':>8}{'% or a related word':>21}{'chrF':>7}{'seconds':>9}")
    for name, results, time in ("free", free, base), ("glossary", bound, seconds):
        pairs = [(term, x.text) for own, x in zip(glossaries, results, strict=True) for term in own.values()]
        used, related = (
            100 * sum(bool(uses(term, text, target, derived)) for term, text in pairs) / len(pairs)
            for derived in (False, True)
        )
        chrf = corpus_chrf([x.text for x in results], [references]).score
        print(f"{name:<10}{used:>8.1f}{related:>21.1f}{chrf:>7.1f}{time:>9.1f}")
    for segment, before, after in random.Random(0).sample(changed, min(args.show, len(changed))):
        print(f"\n{segment.text}\n  {before.text}\n  {after.text}", *after.problems, sep="\n  ! ")


if __name__ == "__main__":
    main()
