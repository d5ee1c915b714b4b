"""ONNX Runtime computes what fairseq's layers do, and `bake` gives a stock model that does too."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import ROOT, control, fairseq, hypotheses, read, run, train

from fairseq_control import Translator
from fairseq_control.controls.values import controls_from_values
from fairseq_control.engines import torch_top_k as torch_offers
from fairseq_control.engines.choice import load_backend
from fairseq_control.engines.cpu import transformer
from fairseq_control.engines.cpu.backend import OnnxBackend
from fairseq_control.engines.cpu.graph import Graph
from fairseq_control.engines.fairseq_layers.backend import TorchBackend
from fairseq_control.search.beam import Step
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.store.model_folder import WEIGHTS_FILE, StoredModel
from fairseq_control.store.torch_model import torch_model

POST_NORM = ["--arch", "additive_transformer", "--decoder-attention-heads", 2]
VARIANTS = [
    [],
    ["--control-layers", 1, "--vector-form", "paper", "--continuous-attrs", "politeness"],
    ["--vector-per-layer", "--activation-fn", "gelu", "--no-scale-embedding", "--layernorm-embedding"],
    [*POST_NORM, "--encoder-learned-pos", "--decoder-learned-pos"],
    ["--control-method", "prefix", "--no-token-positional-embeddings"],
    ["--control-method", "tag_inv"],
    ["--control-method", "tag_src_block"],
    ["--control-method", "tag_src_tgt"],
    [*POST_NORM, "--control-method", "tag_src_tgt"],
]


def random_model(data, folder, *flags):
    from safetensors.numpy import save_file

    control("export", train(data, folder, "--max-tokens", 64, *flags, updates=1), "--out", folder / "model")
    stored, rng = StoredModel.open(folder / "model"), np.random.default_rng(0)
    noisy = {name: x + rng.normal(0, 0.03, x.shape).astype("f") for name, x in stored.weights().items()}
    save_file(noisy, stored.folder / WEIGHTS_FILE)
    return stored


def log_probs(backend, size):
    """Along a search in which hypotheses branch, change places and end."""
    values = np.array([[0.8, 1.0, 0.1], [np.nan] * 3, [1.3, 1.5, np.nan], [np.nan, 1.0, 0.3]])
    decoder = backend.open([[5, 6, 7, 8], [9], [10, 11], [12, 13, 14]]).decoder(controls_from_values(values))
    steps = [
        *(([*words], range(4), range(4), [1] * 4) for words in ([2] * 4, *decoder.tags.T)),
        ([5, 6, 7, 8, 9, 10], [0, 0, 1, 2, 2, 2], [0, 1, 2], [2, 1, 3]),
        ([11, 12, 13, 14], [1, 5, 3, 3], [0, 2], [1, 3]),
        ([15, 16], [3, 1], [2], [2]),
    ]
    found = []
    for step in steps:
        offers = decoder.advance(Step(*map(np.array, step)), size, np.array([[1, 9], [0, 2]]))
        found.append(np.take_along_axis(offers.log_probs, offers.words.argsort(1), 1))
        np.testing.assert_array_equal(offers.asked, found[-1][[1, 0], [9, 2]])
    return np.concatenate(found)


@pytest.mark.parametrize("flags", VARIANTS, ids=str)
def test_both_backends_give_the_same_logits(toy_data, tmp_path, flags):
    stored = random_model(toy_data, tmp_path, *flags)
    size = len(stored.vocabulary.target.symbols)
    expected = log_probs(TorchBackend(torch_model(stored)), size)
    for exact, tolerance in ((True, 1e-4), (False, 0.25)):
        backend = load_backend(stored, "cpu", exact, 1)
        assert isinstance(backend, OnnxBackend)
        np.testing.assert_allclose(log_probs(backend, size), expected, atol=tolerance)


@pytest.mark.parametrize("arch", ["tag_transformer_small", "additive_lstm"])
def test_scoring_a_translation_gives_the_scores_of_its_search(toy_data, tmp_path, arch):
    checkpoint = train(toy_data, tmp_path, "--control-method", "tag_src_tgt", "--max-tokens", 64, arch=arch)
    control("export", checkpoint, "--out", tmp_path / "model")
    batch = load_backend(StoredModel.open(tmp_path / "model"), "cpu", True, None).open(
        [[5, 6, 7], [8], [9, 10]]
    )
    controls = controls_from_values(np.ones((3, 3)))
    found = batch.search(controls, SearchOptions(4), Stops.at(np.array([5, 3, 4])))
    found[1] = []
    scores = batch.score(controls, [[x["tokens"].tolist() for x in own] for own in found])
    expected = [x["positional_scores"] for own in found for x in own]
    np.testing.assert_allclose(np.concatenate(scores[0] + scores[2]), np.concatenate(expected), atol=1e-4)


def test_the_best_words_are_found_through_their_blocks():
    scores, graph = np.random.default_rng(0).normal(size=(5, 8000)).astype("f"), Graph()
    session = graph.session(transformer._top(graph, graph.input("x"), 8000, graph.input("count", "int64")))
    onnx = session.run(None, {"x": scores, "count": np.array([102])})
    for best, words in (onnx, torch_offers._top(torch.from_numpy(scores), 102)):
        np.testing.assert_array_equal(words, np.argsort(-scores)[:, :102])
        np.testing.assert_array_equal(best, -np.sort(-scores)[:, :102])


def test_other_architectures_get_torch(toy_data, tmp_path):
    stored = random_model(toy_data, tmp_path, "--activation-fn", "tanh")
    assert isinstance(load_backend(stored, "cpu", False, None), TorchBackend)


def test_the_default_search_is_close_to_the_exact_one_and_ignores_neighbours(toy_model, toy_corpus):
    sources, fast = read(toy_corpus / "test.en"), Translator.load(toy_model, threads=2)
    found = fast.translate(sources, "oracle", references=read(toy_corpus / "test.de"))
    exact = Translator.load(toy_model, exact=True)
    assert (
        np.mean(np.equal(found, exact.translate(sources, "oracle", references=read(toy_corpus / "test.de"))))
        > 0.9
    )
    together = fast.nbest(sources, 1)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda source: fast.nbest(source, 1), sources))
    assert np.mean([x[0].text == y[0].text for x, y in zip(together, alone, strict=True)]) > 0.98


def test_translating_imports_no_torch(toy_model):
    script = (
        "import sys, fairseq_control as f; f.Translator.load(sys.argv[1], device='cpu').translate('We go.')"
    )
    result = run(
        sys.executable, "-c", script + "; print({'torch', 'numba', 'spacy'} & set(sys.modules))", toy_model
    )
    assert result.stdout == "set()\n", result.stderr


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
