"""What `python -m benchmarks` times. A job makes its command for parallel text at PREFIX."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.film import film_of
from benchmarks.process import CONTROL, PLUGIN, ROOT, measure
from data_prep.common.hardware import cores
from data_prep.common.text import read_lines, read_pairs, write_lines

REQUEST = ["--attr-weights", "politeness=polite"]
PYTHON_API = """import sys
from fairseq_control import Translator
texts = open(sys.argv[2], encoding="utf-8").read().rstrip("\\n").split("\\n")
print(*Translator.load(sys.argv[1]).translate(texts, politeness="polite", beam=4), sep="\\n")"""
TRANSFORMERS = """import sys
from transformers import AutoModelForSeq2SeqLM as Model, AutoTokenizer as Tokenizer
tokenizer, model = (x.from_pretrained("google-t5/t5-small") for x in (Tokenizer, Model))
lines = sorted(open(sys.argv[1], encoding="utf-8"), key=len)
texts = ["translate English to German: " + line.strip() for line in lines]
for start in range(0, len(texts), 32):
    batch = tokenizer(texts[start : start + 32], padding=True, return_tensors="pt")
    print(*tokenizer.batch_decode(model.generate(**batch, num_beams=4, max_length=200)), sep="\\n")"""


class Job(NamedTuple):
    name: str
    lines: int  # short ones, in the small input
    command: Callable[[Path], list]
    lang: str = "de"


def jobs(run: Path, retrofitted: Path | None, work: Path) -> list[Job]:
    model, checkpoint, out = run / "model", run / "checkpoints/checkpoint_last.pt", ["--out", work / "out"]
    translate = [*CONTROL, "translate", model, "--beam", 4, *REQUEST]
    search = ["--beam", 4, "--batch-size", 64, "--max-len-a", 3]

    def prepare(x: Path) -> list:
        return [*CONTROL, "prepare", "-s", "en", "-t", "de", "--valid", x, "--aligner", "builtin"]

    def binarised(x: Path) -> list:
        flags = ["--train", x, "--attributes", "length", "--subword-model", model / "sentencepiece.model"]
        if not (data := x.with_name(f"{x.name} data")).exists():
            measure([*prepare(x), *flags, "--out", data], work / "output")
        return ["fairseq-generate", data, "--gen-subset", "valid", *search]

    def annotate(name: str, lang: str = "de") -> Job:
        flags = [name, "--lang", lang, "--data", model]
        return Job(
            f"annotate {name}, {lang}",
            5000,
            lambda x: [*CONTROL, "annotate", *flags, f"{x}.{lang}", "--source", f"{x}.en"],
            lang,
        )

    def peer(name: str, folder: Path, *prefix: str) -> Callable[[Path], list]:
        start = [sys.executable, ROOT / "benchmarks/ctranslate2_peer.py", work / f"{name}.ct2"]
        return lambda x: [*start, folder / "sentencepiece.model", f"{x}.en", 4, 512, cores(), *prefix]

    interactive = ["fairseq-interactive", run / "data", *PLUGIN, "--path", checkpoint, *search, *REQUEST]
    found = [
        Job("prepare", 5000, lambda x: [*prepare(x), "--train", x, *out]),
        *(annotate("politeness", lang) for lang in ("de", "fr", "ja")),
        *map(annotate, ("length", "characters", "monotonicity")),
        Job("align", 5000, lambda x: [*CONTROL, "align", f"{x}.en", f"{x}.de", "--aligner", "builtin"]),
        *[Job("  fast_align", 5000, _fast_align)] * bool(shutil.which("fast_align")),
        Job("translate", 500, lambda x: [*translate, f"{x}.en"]),
        Job("  CTranslate2", 500, peer("model", model)),
        Job("Translator", 500, lambda x: [sys.executable, "-c", PYTHON_API, model, f"{x}.en"]),
        Job("translate --exact", 100, lambda x: [*translate, f"{x}.en", "--exact"]),
        Job("translate --max-chars 42", 100, lambda x: [*translate, f"{x}.en", "--max-chars", 42]),
        Job("translate --isometric", 100, lambda x: [*translate, f"{x}.en", "--isometric"]),
        Job(
            "translate, subtitles",
            100,
            lambda x: [*translate, write_lines(Path(f"{x}.srt"), [film_of(read_lines(Path(f"{x}.en")))])],
        ),
        Job("fairseq-generate", 100, lambda x: [*binarised(x), *PLUGIN, "--path", checkpoint, *REQUEST]),
        # The plugin is there only so that fairseq can load a checkpoint.
        Job("  stock fairseq", 100, lambda x: [*binarised(x), *PLUGIN[:2], "--path", work / "model.pt"]),
        Job(
            "fairseq-interactive", 100, lambda x: [*interactive, "--buffer-size", 4000, "--input", f"{x}.en"]
        ),
        Job("evaluate", 20, lambda x: [*CONTROL, "evaluate", model, "--test", x, *out]),
    ]
    if retrofitted:
        retrofit = [*CONTROL, "retrofit", "google-t5/t5-small", "--data", retrofitted / "data", *out]
        t5 = [*CONTROL, "translate", retrofitted / "model", "--beam", 4]
        found += [
            Job("t5-small", 60, lambda x: [*t5, f"{x}.en", *REQUEST]),
            Job("t5-small, neutral", 60, lambda x: [*t5, f"{x}.en"]),
            Job(
                "  CTranslate2, t5-small",
                60,
                peer("t5", retrofitted / "model", "translate English to German:"),
            ),
            Job("  transformers, t5-small", 60, lambda x: [sys.executable, "-c", TRANSFORMERS, f"{x}.en"]),
            Job(
                "retrofit, an update a line",
                4,
                lambda x: [*retrofit, "--updates", len(list(read_lines(Path(f"{x}.en"))))],
            ),
        ]
    return found


def _fast_align(prefix: Path) -> list:
    pairs = read_pairs(Path(f"{prefix}.en"), Path(f"{prefix}.de"))
    return [
        "fast_align",
        "-d",
        "-o",
        "-v",
        "-i",
        write_lines(Path(f"{prefix}.joint"), map(" ||| ".join, pairs)),
    ]
