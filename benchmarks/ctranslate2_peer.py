"""CTranslate2 as its users would run it: MODEL SUBWORDS FILE BEAM BATCH_TOKENS WORKERS [T5_PREFIX]."""

import os
import sys
from pathlib import Path

sys.modules["torch"] = sys.modules["transformers"] = None  # it imports them if they are there, which is slow

import ctranslate2  # noqa: E402
import sentencepiece  # noqa: E402

model, subwords, file, beam, batch_tokens, workers, *prefix = sys.argv[1:]
pieces = sentencepiece.SentencePieceProcessor(subwords)
threads = len(os.sched_getaffinity(0)) // int(workers)
translator = ctranslate2.Translator(
    model, compute_type="int8", inter_threads=int(workers), intra_threads=threads
)
sources = pieces.encode(Path(file).read_text("utf-8").removesuffix("\n").split("\n"), out_type=str)
if prefix:
    sources = [[*pieces.encode(prefix[0], out_type=str), *source, "</s>"] for source in sources]
results = translator.translate_batch(
    sources,
    beam_size=int(beam),
    max_batch_size=int(batch_tokens),
    batch_type="tokens",
    max_decoding_length=200,
)
print(*(pieces.decode(result.hypotheses[0]) for result in results), sep="\n")
