"""Whole-process time, memory and BLEU of `translate`, beside CTranslate2 in int8 on the same weights.

The text is 500 everyday and 100 news sentences, all distinct. CTranslate2 gets the fastest of several
settings, and needs `pip install ctranslate2`. Both have converted the model before they are timed.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sacrebleu import corpus_bleu

from benchmarks.process import CONTROL, ROOT, measure
from data_prep.common.hardware import cores
from data_prep.common.text import Pair, read_lines, read_pairs, write_lines

T5_PREFIX = "translate English to German:"
REQUEST = ("--attr-weights", "politeness=polite")


class Model(NamedTuple):
    name: str
    arguments: Sequence[object]  # of `translate`
    convert: Callable[[Path], None]  # for CTranslate2, to this folder
    subwords: Path
    prefix: Sequence[str] = ()
    requests: Sequence[Sequence[str]] = ((),)


def convert_fairseq(model: Path, out: Path) -> None:
    """Leaves a checkpoint for stock fairseq beside the folder."""
    from ctranslate2.converters import FairseqConverter

    from fairseq_control.store.bake import bake

    data = bake(model, "", plain := out.with_suffix(".pt"), False)
    FairseqConverter(str(plain), str(data)).convert(str(out), quantization="int8")


def convert_hugging_face(name: str, out: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(name).convert(str(out), quantization="int8")


def convert_marian_shape(small: Path, out: Path) -> None:
    from benchmarks.marian_shape import write_marian_shape

    write_marian_shape(small, out.with_suffix(""))
    convert_fairseq(out.with_suffix(""), out)


def models(small: Path, retrofitted: Path, work: Path) -> list[Model]:
    own, t5 = small / "sentencepiece.model", (retrofitted / "sentencepiece.model", [T5_PREFIX])
    base = "google-t5/t5-base"
    return [
        Model(
            "t5-small", [retrofitted], partial(convert_hugging_face, "google-t5/t5-small"), *t5, [REQUEST, ()]
        ),
        Model("tatoeba", [small], partial(convert_fairseq, small), own),
        Model("marian-shape", [work / "marian-shape"], partial(convert_marian_shape, small), own),
        Model("t5-base", [base, "-s", "en", "-t", "de"], partial(convert_hugging_face, base), *t5),
    ]


def sample(prefix: Path, count: int) -> list[Pair]:
    pairs = list(dict(read_pairs(Path(f"{prefix}.en"), Path(f"{prefix}.de"))).items())
    return [pairs[len(pairs) * i // count] for i in range(count)]


def compare(model: Model, pairs: Sequence[Pair], beam: int, args: argparse.Namespace, work: Path) -> None:
    source, output = write_lines(work / "source.en", [x for x, _ in pairs]), work / "output"
    ours = [*CONTROL, "translate", *model.arguments, source, "--beam", beam]
    peer = [
        sys.executable,
        ROOT / "benchmarks/ctranslate2_peer.py",
        work / f"{model.name}.ct2",
        model.subwords,
        source,
        beam,
    ]
    layouts = [(size, cores()) for size in args.batches] if len(pairs) > 1 else [(512, 1), (512, cores())]
    commands = [("CTranslate2", [*peer, *layout, *model.prefix]) for layout in layouts]
    for request in model.requests:
        name = f"translate{', a request' if request else ''}"
        commands += [(name, [*ours, *request])] * len(layouts)
        commands += [(f"{name}, --exact", [*ours, *request, "--exact"])] * (args.exact and len(pairs) > 1)

    runs: dict[str, list[tuple[float, float, float]]] = {}
    for name, command in commands * (args.repeats if len(pairs) > 1 else 5):
        cost = measure(command, output)
        runs.setdefault(name, []).append(
            (*cost, corpus_bleu(list(read_lines(output)), [[y for _, y in pairs]]).score)
        )
    for name, own in runs.items():
        seconds, peak, bleu = min(own)
        case, speed = (
            f"{model.name:<13}{len(pairs):>6}{beam:>5}  {name:<31}",
            min(runs["CTranslate2"])[0] / seconds,
        )
        print(f"{case}{seconds:>8.2f}{speed:>7.2f}{peak:>9.0f}{bleu:>7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("small", type=Path, help="the model that tatoeba.sh made, for English to German")
    add("retrofitted", type=Path, help="the model that retrofit.sh made")
    add("everyday", type=Path, metavar="PREFIX", help="Tatoeba's test set")
    add("news", type=Path, metavar="PREFIX", help="NTREX")
    add("--only", default="", metavar="PATTERN", help="of the models' names")
    add("--beams", type=int, nargs="+", default=[4, 1])
    add("--batches", type=int, nargs="+", default=[512, 2048], help="CTranslate2's, in tokens")
    add("--repeats", type=int, default=1, help="the fastest run counts")
    add("--exact", action="store_true", help="also run translate --exact")
    add("--work", type=Path, help="keep the converted models in this folder")
    args = parser.parse_args()
    pairs = sample(args.everyday, 500) + sample(args.news, 100)

    with tempfile.TemporaryDirectory() as name:
        work = (args.work or Path(name)).resolve()
        work.mkdir(exist_ok=True)
        print(f"{'model':<13}{'lines':>6}{'beam':>5}{'seconds':>41}{'speed':>7}{'peak MB':>9}{'BLEU':>7}")
        for model in models(args.small.resolve(), args.retrofitted.resolve(), work):
            if not re.search(args.only, model.name):
                continue
            if not (converted := work / f"{model.name}.ct2").exists():
                with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's
                    pool.submit(model.convert, converted).result()
            compare(model, pairs[250:251], 4, args, work)  # the first of these runs fills our cache
            for beam in args.beams:
                compare(model, pairs, beam, args, work)


if __name__ == "__main__":
    main()
