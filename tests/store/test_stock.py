"""A stock model with Moses tokens and BPE, as in fairseq's examples and downloads."""

import shutil
import sys
from types import ModuleType

import pytest
import torch
from helpers import PLUGIN, TINY, control, fairseq, hypotheses, prepare_pairs, read, register_share, train
from stock_data import binarise, write_stock_text

from fairseq_control import Translator
from fairseq_control.engines.cpu.backend import CpuBackend
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.model_folder import StoredModel


@pytest.fixture(scope="module")
def folder(toy_corpus, tmp_path_factory):
    folder = write_stock_text(toy_corpus, tmp_path_factory.mktemp("stock") / "text")
    flags = """--arch transformer --encoder-normalize-before --decoder-normalize-before --optimizer adam
        --lr 4e-3 --max-tokens 768 --max-update 200 --disable-validation --no-epoch-checkpoints"""
    fairseq("train", binarise(folder), *flags.split(), *TINY, "--save-dir", folder)
    (folder / "checkpoint_last.pt").rename(folder / "stock.pt")
    flags = ["--bpe-codes", folder / "code", "--attributes", "politeness", "--workers", 1]
    control("prepare", "--binarised", folder / "bin", *flags, "--out", folder / "data")
    control(
        "retrofit", folder / "stock.pt", "--data", folder / "data", "--out", folder / "model", "--updates", 80
    )
    return folder


def interactive(folder, data, checkpoint, codes, *flags):
    flags = [
        "-s",
        "en",
        "-t",
        "de",
        "--tokenizer",
        "moses",
        "--bpe",
        "subword_nmt",
        "--bpe-codes",
        codes,
        *flags,
    ]
    batches = ["--input", folder / "raw/test.en", "--buffer-size", 40, "--batch-size", 40]
    return [
        best for (best,) in hypotheses(fairseq("interactive", data, "--path", checkpoint, *batches, *flags))
    ]


def translate(folder, model, *flags):
    return control("translate", model, folder / "raw/test.en", "--exact", *flags)


@pytest.fixture(scope="module")
def expected(folder):
    lines = interactive(folder, folder / "bin", folder / "stock.pt", folder / "code")
    assert any("Mini-Van" in line for line in lines)
    return lines


def test_exported_or_retrofitted_it_translates_as_fairseq_interactive(folder, expected, tmp_path):
    control("export", folder / "stock.pt", "--out", tmp_path / "model")
    assert translate(folder, tmp_path / "model") == translate(folder, folder / "model") == expected


def test_a_retrofitted_dial_works_and_can_be_baked(folder, tmp_path):
    for level in ("polite", "informal"):
        found = translate(folder, folder / "model", "--attr-weights", f"politeness={level}")
        assert register_share(level, read(folder / "raw/test.en"), found) > 0.9
    control("bake", folder / "model", "--attr-weights", "politeness=informal", "--out", tmp_path / "du.pt")
    assert (
        interactive(folder, tmp_path / "du.data", tmp_path / "du.pt", tmp_path / "du.data/bpecodes") == found
    )


def test_the_cpu_engine_keeps_placeholders(folder):
    translator = Translator.load(folder / "model", device="cpu", threads=1)
    assert isinstance(translator.backend, CpuBackend)
    found = translator.translate("We need {name}'s mini-van now.")
    assert "{name}" in found and "Mini-Van" in found and "Tom" not in found


def test_raw_text_is_prepared_with_its_subwords(folder, tmp_path):
    prepare_pairs(
        folder / "raw", tmp_path / "data", "--attributes", "length", "--pretrained", folder / "stock.pt"
    )
    for name in ("train.en-de.en.bin", "valid.en-de.de.bin"):
        assert (tmp_path / "data" / name).read_bytes() == (folder / "bin" / name).read_bytes()


def test_fine_tuning_gives_a_checkpoint_that_exports_alone(folder, tmp_path):
    data = shutil.copytree(folder / "data", tmp_path / "data")
    tuned = train(data, tmp_path, "--pretrained-checkpoint", folder / "stock.pt")
    expected = interactive(folder, data, tuned, folder / "code", *PLUGIN)
    shutil.rmtree(data)
    control("export", tuned, "--out", tmp_path / "model")
    assert translate(folder, tmp_path / "model") == expected


def write_download(folder, out, monkeypatch):
    """The model as an archive of 2019 has it: fastBPE's codes, and a checkpoint of fairseq 0.6."""
    out.mkdir()
    for lang in ("en", "de"):
        shutil.copy(folder / f"bin/dict.{lang}.txt", out)
    (out / "bpecodes").write_text("".join(f"{x} 9\n" for x in read(folder / "code")[1:]), "utf-8")
    state = read_checkpoint(folder / "stock.pt")
    args, weights = state["cfg"]["model"], state["model"]
    for name in ("activation_fn", "no_scale_embedding", "layernorm_embedding", "no_cross_attention"):
        delattr(args, name)
    args.data, args.source_lang, args.target_lang = ["/elsewhere"], "en", "de"
    for name in [x for x in weights if ".q_proj." in x]:
        parts = [weights.pop(name.replace("q_proj", f"{kind}_proj")) for kind in "qkv"]
        weights[name.replace("q_proj.", "in_proj_")] = torch.cat(parts)
    weights["decoder.embed_out"] = weights.pop("decoder.output_projection.weight")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "fairseq.meters", meters := ModuleType("fairseq.meters"))
        meters.AverageMeter = type("AverageMeter", (), {"__module__": "fairseq.meters"})
        (meter := meters.AverageMeter()).sum = 1.5
        state = {"args": args, "model": weights, "extra_state": {"train_meters": {"train_loss": meter}}}
        torch.save(state, out / "model.pt", _use_new_zipfile_serialization=False)
    return out / "model.pt"


def test_the_layout_of_the_wmt_downloads(folder, expected, tmp_path, monkeypatch):
    download = write_download(folder, tmp_path / "wmt19", monkeypatch)
    control("export", download, "--out", tmp_path / "plain")
    control("retrofit", download, "--data", folder / "data", "--out", tmp_path / "dials", "--updates", 1)
    for model in ("plain", "dials"):
        assert translate(folder, tmp_path / model) == expected
    assert StoredModel.open(tmp_path / "plain").vocabulary.matches(
        StoredModel.open(folder / "model").vocabulary
    )
    with pytest.raises(SystemExit, match="translates en to de, not de to en"):
        control("export", download, "-s", "de", "-t", "en", "--out", tmp_path / "out")
