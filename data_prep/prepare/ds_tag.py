"""DS-Tag: labelling translations by the cross-entropy difference of an n-gram model for each style."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import compress
from pathlib import Path

import numpy as np

from data_prep.common.binarised import TokenWriter
from data_prep.common.errors import InputError
from data_prep.prepare.encoding import tie_to_parent
from data_prep.prepare.styles import FIRST, SECOND, three_way

ORDER = 5


def check_installed() -> None:
    if not find_spec("varikn"):
        raise InputError("--ds-tag needs the extra ngrams: pip install 'varikn>=1.2.1'")


def ds_tags(rewrites: TokenWriter, styles: np.ndarray, splits: Sequence[TokenWriter]) -> list[np.ndarray]:
    """A style value for each sentence of each split. The first split sets the threshold."""
    with ProcessPoolExecutor(2, initializer=_start_silent_worker) as pool:
        jobs = [pool.submit(_entropies, rewrites, styles == style, splits) for style in (FIRST, SECOND)]
        differences = [second - first for first, second in zip(*(job.result() for job in jobs), strict=True)]
    threshold = np.abs(differences[0]).mean()
    return [three_way(difference > threshold, difference < -threshold) for difference in differences]


def _entropies(rewrites: TokenWriter, chosen: np.ndarray, splits: Sequence[TokenWriter]) -> list[np.ndarray]:
    """Each sentence's cross-entropy per subword, under a Kneser-Ney model of the chosen rewrites."""
    import varikn

    with tempfile.TemporaryDirectory(dir=rewrites.tokens_path.parent) as scratch:
        # varikn runs a path as a command if it has a pipe in it, so it never sees the user's.
        os.chdir(scratch)
        Path("text").write_text("".join(" ".join(x) + "\n" for x in compress(_tokens(rewrites), chosen)))
        trainer = varikn.VarigramTrainer(False, False)
        trainer.set_datacost_scale(0)  # keep every n-gram
        trainer.set_datacost_scale2(0)
        trainer.set_max_order(ORDER)
        trainer.initialize("text", 0, 0, -1, "", "<s>", False, "")
        trainer.grow(1)
        trainer.write_file("model", True)
        model = varikn.Perplexity("model", 0, "", "", "", "", 0, False)  # ARPA; unknown subwords count too
    model.set_unk_warn(False)
    model.set_init_hist(1)  # <s> is given, and starts the history afresh

    def entropy(tokens: list[str]) -> float:
        # Not `sentence_logprob`, which writes through an uninitialised pointer.
        return -sum(map(model.token_logprob, tokens)) / (len(tokens) - 1)

    return [np.fromiter(map(entropy, _tokens(split)), float) for split in splits]


def _tokens(text: TokenWriter) -> Iterator[list[str]]:
    return (["<s>", *map(str, sentence[:-1].tolist()), "</s>"] for sentence in text.sentences())


def _start_silent_worker() -> None:
    """Discard the worker's standard error, to which varikn writes pages of progress."""
    tie_to_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
