"""Dials for a checkpoint of stock fairseq, which has a dictionary in an order of its own."""

import shutil
from itertools import chain

import numpy as np
import pytest
import sentencepiece
import torch
from helpers import TINY, control, fairseq, hypotheses, prepare_pairs, read, write
from retrofit.registers import pronoun_counts
from safetensors.numpy import load_file

from data_prep.common.manifest import Manifest
from fairseq_control import Translator
from fairseq_control.controls.dials import Dials
from fairseq_control.engines.cpu.backend import CpuBackend
from fairseq_control.engines.fairseq_layers.backend import TorchBackend
from fairseq_control.retrofit.examples import Examples
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_model import torch_model


@pytest.fixture(scope="module")
def folder(toy_corpus, toy_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    pieces = sentencepiece.SentencePieceProcessor(str(toy_data / "sentencepiece.model"))
    for name in (f"{split}.{lang}" for split in ("train", "valid", "test") for lang in ("en", "de")):
        write(folder / name, map(" ".join, pieces.encode(read(toy_corpus / name), out_type=str)))
    splits = [x for split in ("train", "valid", "test") for x in (f"--{split}pref", folder / split)]
    fairseq("preprocess", "-s", "en", "-t", "de", *splits, "--destdir", folder / "bin")
    flags = """--arch transformer --encoder-normalize-before --decoder-normalize-before --optimizer adam
        --lr 3e-3 --max-tokens 1024 --max-update 200 --disable-validation --no-epoch-checkpoints"""
    fairseq("train", folder / "bin", *flags.split(), *TINY, "--save-dir", folder)
    shutil.copy(toy_data / "sentencepiece.model", folder / "bin/spm.model")
    base = folder / "checkpoint_last.pt"
    prepare_pairs(toy_corpus, folder / "data", "--attributes", "characters,politeness", "--pretrained", base)
    control("retrofit", base, "--data", folder / "data", "--out", folder / "model", "--updates", 150)
    return folder


def test_neutral_is_stock_fairseq(folder, toy_corpus):
    flags = ["--path", folder / "checkpoint_last.pt", "--post-process", "sentencepiece"]
    expected = [best for best, *_ in hypotheses(fairseq("generate", folder / "bin", *flags))]
    assert control("translate", folder / "model", toy_corpus / "test.en", "--exact") == expected
    assert all(".update." in x or ".control." in x for x in load_file(folder / "model/model.safetensors"))


def test_both_backends_apply_the_updates(folder):
    translator = Translator.load(folder / "model", exact=True)
    sources = translator.vocabulary.source.encode(
        ["You need Tom's car now.", "You rent Anna's van soon."] * 2
    )
    controls = np.array([[[size, 1], [level, 1]] for size in (np.nan, 1.5) for level in (1, 1.5)])
    backends = translator.backend, TorchBackend(torch_model(StoredModel.open(folder / "model")))
    fast, plain = (
        x.open(sources).search(controls, SearchOptions(3), Stops.at(np.full(4, 30))) for x in backends
    )
    for left, right in zip(chain(*fast), chain(*plain), strict=True):
        np.testing.assert_allclose(left["positional_scores"], right["positional_scores"], atol=1e-3)


def test_the_dials_are_learned_and_can_be_baked(folder, toy_corpus, tmp_path):
    english = [line for line in read(toy_corpus / "test.en") if line.startswith("You")]
    translator = Translator.load(folder / "model")
    assert min(pronoun_counts(translator, english)) > 0.9 * len(english)
    short, long = translator.variants(english, ["characters=1", "characters=1.7"])
    assert len("".join(short)) < 0.85 * len("".join(long))

    control("bake", folder / "model", "--attr-weights", "politeness=informal", "--out", tmp_path / "du.pt")
    flags = ["--path", tmp_path / "du.pt", "--post-process", "sentencepiece"]
    baked = [best for best, *_ in hypotheses(fairseq("generate", folder / "bin", *flags))]
    assert baked == control(
        "translate",
        folder / "model",
        toy_corpus / "test.en",
        "--exact",
        "--attr-weights",
        "politeness=informal",
    )


@pytest.mark.parametrize("form", ["before 0.10", "hydra"])
def test_other_forms_of_checkpoint(folder, tmp_path, form):
    state = torch.load(folder / "checkpoint_last.pt", weights_only=True)
    args = state["cfg"]["model"]
    if form == "hydra":
        groups = {
            side: {x.removeprefix(f"{side}_"): y for x, y in vars(args).items() if x.startswith(f"{side}_")}
            for side in ("encoder", "decoder")
        }
        state["cfg"]["model"] = {
            x: y for x, y in vars(args).items() if not x.startswith(tuple(groups))
        } | groups
    else:
        weights = dict(state["model"])
        for name in [x for x in weights if ".q_proj." in x]:  # these releases joined the three projections
            parts = [weights.pop(name.replace("q_proj", f"{kind}_proj")) for kind in "qkv"]
            weights[name.replace("q_proj.", "in_proj_")] = torch.cat(parts)
        state = {"args": args, "model": weights}
    torch.save(state, tmp_path / "base.pt")
    control(
        "retrofit",
        tmp_path / "base.pt",
        "--data",
        folder / "data",
        "--out",
        tmp_path / "model",
        "--updates",
        1,
    )
    expected = Translator.load(folder / "model", device="cpu").nbest("We need Tom's car now.", 2)
    translator = Translator.load(tmp_path / "model", device="cpu")
    assert isinstance(translator.backend, CpuBackend)
    assert translator.nbest("We need Tom's car now.", 2) == expected

    with (tmp_path / "base.pt").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(SystemExit, match="has changed since"):
        control("translate", tmp_path / "model", write(tmp_path / "input", ["Hi."]))


def test_a_model_with_dials_is_refused(toy_checkpoint, toy_data, tmp_path):
    with pytest.raises(SystemExit, match="has dials already"):
        control("retrofit", toy_checkpoint, "--data", toy_data, "--out", tmp_path / "model")


@pytest.mark.parametrize("seed", range(3))
def test_examples_fill_the_budget_and_always_ask_for_something(toy_data, seed):
    manifest, rng = Manifest.load(toy_data), np.random.default_rng(seed)
    examples = Examples(toy_data, manifest, "train", Dials("add", manifest.attributes), (100, 100))
    tokens = int(rng.integers(2000, 50_000))
    rows = examples.sample(tokens, rng)
    values = examples.masked(rows, rng, has_neutral=False)
    batches = list(examples.batches(rows, values, 200))
    assert sum(len(x) + 1 for batch in batches for x in batch.targets) == pytest.approx(tokens, rel=0.05)
    assert not np.isnan(values).all(1).any() and np.isnan(values).any(0).all()


def test_the_other_direction_is_refused(folder, toy_corpus, tmp_path):
    flags = ["--train", toy_corpus / "valid", "--valid", toy_corpus / "valid", "--out", tmp_path / "data"]
    with pytest.raises(SystemExit, match="translates en to de, not de to en"):
        control("prepare", "-s", "de", "-t", "en", "--pretrained", folder / "checkpoint_last.pt", *flags)
