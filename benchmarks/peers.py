"""Whole-process time and memory of `translate`, beside CTranslate2 and stock fairseq on the same weights.

CTranslate2 runs in int8, and gets the fastest of several settings. It needs `pip install ctranslate2`.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from sacrebleu import corpus_bleu

from benchmarks.process import CONTROL, ROOT, measure, translations
from data_prep.common.hardware import cores
from data_prep.common.text import read_lines, read_pairs, write_lines


def convert(model: Path, work: Path) -> None:
    """To NAME.pt for stock fairseq, and NAME.ct2."""
    from ctranslate2.converters import FairseqConverter

    from fairseq_control.store.bake import bake

    data = bake(model, "", plain := work / f"{model.name}.pt", False)
    FairseqConverter(str(plain), str(data)).convert(str(plain.with_suffix(".ct2")), quantization="int8")


def convert_t5(work: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter("google-t5/t5-small").convert(str(work / "t5.ct2"), quantization="int8")


def convert_both(small: Path, work: Path) -> None:
    from benchmarks.base_shape import write_base_shape

    write_base_shape(small, work / "base")
    for model in (small, work / "base"):
        convert(model, work)


def compare(model: Path, prefix: Path, beam: int, args: argparse.Namespace, others: dict, work: Path) -> None:
    source, output = prefix.with_name(prefix.name + ".en"), work / "output"
    peer = [sys.executable, ROOT / "benchmarks/ctranslate2_peer.py", work / f"{model.name}.ct2"]
    peer += [model / "sentencepiece.model", source, beam]
    references = list(read_lines(prefix.with_name(prefix.name + ".de")))
    layouts = (
        [(size, cores()) for size in args.batches] if len(references) > 1 else [(512, 1), (512, cores())]
    )
    systems = {
        "translate": [[*CONTROL, "translate", model, source, "--beam", beam]] * len(layouts),
        "CTranslate2": [[*peer, *layout] for layout in layouts],
        **{name: [command] for name, command in others.items()},
    }
    # In turns, so that a slow spell of the machine meets all.
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in systems}
    for _, turn, (name, commands) in product(range(args.repeats), range(len(layouts)), systems.items()):
        if turn < len(commands):
            cost = measure(commands[turn], output)
            runs[name].append((*cost, corpus_bleu(translations(output, name), [references]).score))
    for name, own in runs.items():
        seconds, peak, bleu = min(own)
        case = f"{model.name:<7}{len(references):>6}{beam:>5}"
        print(f"{case}  {name:<18}{seconds:>8.2f}{peak:>9.0f}{bleu:>7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder that tatoeba.sh left, for English to German")
    parser.add_argument("test", type=Path, metavar="PREFIX", help="its test set")
    parser.add_argument("more", type=Path, nargs="*", metavar="PREFIX", help="other text")
    parser.add_argument(
        "--batches", type=int, nargs="+", default=[512, 2048], help="CTranslate2's, in tokens"
    )
    parser.add_argument("--repeats", type=int, default=2, help="the fastest run counts")
    args = parser.parse_args()
    small, test = args.run.resolve() / "model", args.test.resolve()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's
            pool.submit(convert_both, small, work).result()
        # `translate` searches a repeated line once, so it is also timed where there is none.
        pairs = dict(read_pairs(Path(f"{test}.en"), Path(f"{test}.de")))
        for lang, lines in (("en", list(pairs)), ("de", list(pairs.values()))):
            write_lines(work / f"one.{lang}", lines[-1:])
            write_lines(work / f"distinct.{lang}", lines)
        stock = ["fairseq-generate", args.run.resolve() / "data", "--path", work / "model.pt", "--beam", 4]
        # The plugin is there only so that fairseq can load a checkpoint.
        stock += [
            "--user-dir",
            ROOT / "fairseq_control",
            "--batch-size",
            128,
            "--post-process",
            "sentencepiece",
        ]
        exact = [*CONTROL, "translate", small, f"{test}.en", "--beam", 4, "--exact"]

        print(f"{'shape':<7}{'lines':>6}{'beam':>5}  {'':<18}{'seconds':>8}{'peak MB':>9}{'BLEU':>7}")
        cases = [
            (small, x) for x in (work / "one", test, work / "distinct", *map(Path.resolve, args.more))
        ] + [(work / "base", test)]
        for model, prefix in cases:
            for beam in (4, 1):
                is_main = (model, prefix, beam) == (small, test, 4)
                others = {"translate --exact": exact, "fairseq-generate": stock} if is_main else {}
                compare(model, prefix, beam, args, others, work)


if __name__ == "__main__":
    main()
