"""How much of the source's meaning the output has, by a learned model: LaBSE, or COMET.

LaBSE gives 100 times the cosine between the embeddings of source and output. It sees an omission, but hardly
a mistake of grammar. COMET needs the package unbabel-comet, and most of its models need references.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json, number
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_output, add_reference, add_source

LABSE = "sentence-transformers/LaBSE"
COMET = "Unbabel/wmt22-comet-da"
BATCH_SIZE = 32
LOWEST_LINES = 10  # how many are named, to be read first


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_source(parser)
    add_reference(parser, required=False)
    model = parser.add_mutually_exclusive_group()
    model.add_argument(
        "--labse", default=LABSE, metavar="MODEL", help=f"a name or a folder (default: {LABSE})"
    )
    model.add_argument(
        "--comet", nargs="?", const=COMET, metavar="MODEL", help=f"use COMET (default: {COMET})"
    )


def score(args: Namespace) -> Json:
    if args.reference and not args.comet:
        raise InputError("LaBSE compares the output with the source; only --comet takes a --reference")
    outputs, sources, *references = read_parallel(args.output, args.source, *filter(None, [args.reference]))
    if args.comet:
        values = comet_scores(args.comet, sources, outputs, references[0] if references else None)
    else:
        values = Labse(args.labse).similarities(sources, outputs)
    return {
        "meaning": number(values.mean()),
        "model": args.comet or args.labse,
        "lowest_lines": (np.argsort(values, kind="stable")[:LOWEST_LINES] + 1).tolist(),
    }


class Labse:
    """Compares sentences across languages. Each distinct text is embedded once."""

    def __init__(self, name: str) -> None:
        from transformers import AutoTokenizer, BertModel

        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.model = BertModel.from_pretrained(name, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load {name}: {str(error).strip().splitlines()[0]}") from error
        self._embeddings: dict[str, np.ndarray] = {}

    def similarities(self, sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
        """100 times the cosine, for each pair."""
        self._embed(sorted({*sources, *outputs} - self._embeddings.keys(), key=lambda x: (len(x), x)))
        known = self._embeddings
        return 100 * np.array([known[x] @ known[y] for x, y in zip(sources, outputs, strict=True)], float)

    def _embed(self, texts: Sequence[str]) -> None:
        import torch

        limit = self.model.config.max_position_embeddings
        for start in range(0, len(texts), BATCH_SIZE):
            batch = list(texts[start : start + BATCH_SIZE])
            inputs = self.tokenizer(
                batch, padding=True, truncation=True, max_length=limit, return_tensors="pt"
            )
            with torch.inference_mode():  # LaBSE's embedding is the output of BERT's pooler
                vectors = torch.nn.functional.normalize(self.model(**inputs).pooler_output)
            self._embeddings.update(zip(batch, vectors.numpy(), strict=True))


def comet_scores(
    name: str, sources: Sequence[str], outputs: Sequence[str], references: Sequence[str] | None
) -> np.ndarray:
    """100 times COMET's score, for each line."""
    try:
        import comet  # type: ignore[import-not-found, unused-ignore]
    except ImportError as error:
        raise InputError("--comet needs COMET, which is not installed: pip install unbabel-comet") from error
    try:
        model = comet.load_from_checkpoint(comet.download_model(name))
    except (OSError, KeyError) as error:
        raise InputError(f"cannot load {name}: {error}") from error
    if references is None and model.requires_references():
        raise InputError(f"{name} needs --reference")
    rows = [{"src": source, "mt": output} for source, output in zip(sources, outputs, strict=True)]
    if references:
        rows = [row | {"ref": reference} for row, reference in zip(rows, references, strict=True)]
    return 100 * np.array(model.predict(rows, batch_size=BATCH_SIZE, gpus=0, progress_bar=False).scores)
