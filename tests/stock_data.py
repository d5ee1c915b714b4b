"""Data as fairseq's examples make it, with the real sacremoses, subword-nmt and fairseq-preprocess."""

import contextlib
import io

import pytest
from helpers import fairseq, read, write

SPLITS = {"train": 2000, "valid": 60, "test": 40}
LANGS = ("en", "de")


def learn_codes(lines, merges):
    """The content of subword-nmt's file of codes."""
    learn_bpe = pytest.importorskip("subword_nmt.learn_bpe").learn_bpe
    with contextlib.redirect_stderr(io.StringIO()):
        learn_bpe(io.StringIO("\n".join(lines)), codes := io.StringIO(), merges, min_frequency=1)
    return codes.getvalue()


def subword_nmt(codes, **options):
    return pytest.importorskip("subword_nmt.apply_bpe").BPE(io.StringIO(codes), **options)


def write_stock_text(toy_corpus, folder, *, lines=None, merges=150, lower_case=False, hyphens=True):
    """The toy corpus with some hyphens: in `folder`/raw, and split in `folder`, beside its `code`."""
    from sacremoses import MosesTokenizer

    (folder / "raw").mkdir(parents=True)
    tokenised = {}
    for lang in LANGS:
        moses = MosesTokenizer(lang)
        for split, size in SPLITS.items():
            raw = read(toy_corpus / f"{split}.{lang}")[: min(size, lines or size)]
            raw = [x.replace("van", "mini-van").replace("Lieferwagen", "Mini-Van") for x in raw]
            write(folder / f"raw/{split}.{lang}", raw)
            tokens = [moses.tokenize(x, aggressive_dash_splits=hyphens, return_str=True) for x in raw]
            tokenised[f"{split}.{lang}"] = [x.lower() for x in tokens] if lower_case else tokens
    if merges:
        codes = learn_codes(tokenised["train.en"] + tokenised["train.de"], merges)
        (folder / "code").write_text(codes, "utf-8")
    for name, text in tokenised.items():
        write(folder / name, map(subword_nmt(codes).process_line, text) if merges else text)
    return folder


def binarise(folder, *flags):
    splits = [x for split in SPLITS for x in (f"--{split}pref", folder / split)]
    fairseq("preprocess", "-s", "en", "-t", "de", *splits, "--destdir", folder / "bin", *flags)
    return folder / "bin"
