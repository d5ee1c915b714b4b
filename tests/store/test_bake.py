"""`bake` gives a stock fairseq model that follows one request."""

import pytest
import torch
from helpers import ROOT, control, fairseq, hypotheses, read

from fairseq_control import Translator


def test_a_baked_model_is_stock_and_obeys(toy_data, toy_model, toy_corpus, tmp_path):
    request, plain = "politeness=polite,length=1.2", tmp_path / "polite.pt"
    control("bake", toy_model, "--attr-weights", request, "--out", plain)
    args = torch.load(plain)["args"]
    assert (args.arch, args.task) == ("transformer", "translation")
    assert (
        read(tmp_path / "polite.data/dict.de.txt")[0].split()[0]
        == read(toy_data / "dict.de.txt")[0].split()[0]
    )
    lines = fairseq(
        "generate",
        toy_data,
        "--path",
        plain,
        "--post-process",
        "sentencepiece",
        "--user-dir",
        ROOT / "fairseq_control",
    )
    translator, sources = Translator.load(toy_model, exact=True), read(toy_corpus / "test.en")
    assert (
        [best for (best,) in hypotheses(lines)]
        == translator.translate(sources, request)
        != translator.translate(sources)
    )
    with pytest.raises(SystemExit, match="already exists"):
        control("bake", toy_model, "--out", plain)


def test_what_cannot_be_baked_is_refused(toy_model, style_model, tmp_path):
    for model, request, message in (
        (toy_model, "oracle", "cannot be baked"),
        (toy_model, "length=neutral:0.9", "cannot be baked"),
        (style_model, "wording=plain", "has the method tag_src_tgt"),
    ):
        with pytest.raises(SystemExit, match=message):
            control("bake", model, "--attr-weights", request, "--out", tmp_path / "plain.pt")
    assert not list(tmp_path.iterdir())
