"""Which backend a model gets, and what the default one promises."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import read, run

from fairseq_control import Translator
from fairseq_control.engines import choice, torch_top_k
from fairseq_control.engines.cpu.backend import CpuBackend
from fairseq_control.store.model_folder import StoredModel


def test_the_default_search_is_close_to_the_exact_one(toy_model, toy_corpus):
    sources, references = read(toy_corpus / "test.en"), read(toy_corpus / "test.de")
    fast, exact = (
        Translator.load(toy_model, exact=x).translate(sources, "oracle", references=references)
        for x in (False, True)
    )
    assert np.mean(np.equal(fast, exact)) > 0.9


@pytest.mark.parametrize("exact", [False, True])
def test_neighbours_change_neither_a_translation_nor_its_score(toy_model, toy_corpus, exact):
    sources, translator = read(toy_corpus / "test.en"), Translator.load(toy_model, exact=exact, threads=2)
    requests = [["", "politeness=polite", "length=0.9"][i % 3] for i in range(len(sources))]
    with ThreadPoolExecutor(4) as pool:
        alone = list(
            pool.map(lambda source, request: translator.nbest(source, 1, request), sources, requests)
        )
    assert translator.nbest(sources, 1, requests) == alone


def test_translating_imports_nothing_heavy(toy_model):
    Translator.load(toy_model)  # the first start on a machine compiles the kernels with numba
    script = "import sys, fairseq_control as f; f.Translator.load(sys.argv[1]).translate('We go.')\n"
    script += "print({'torch', 'fairseq', 'transformers', 'numba', 'spacy', 'scipy'} & set(sys.modules))"
    result = run(sys.executable, "-c", script, toy_model, env={"CUDA_VISIBLE_DEVICES": ""})
    assert result.stdout == "set()\n", result.stderr


@pytest.mark.parametrize("missing", ["torch", "fairseq"])
def test_a_gpu_without_its_libraries_means_the_cpu(toy_model, monkeypatch, missing):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(choice, "GPU_DRIVERS", [toy_model])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(choice, "find_spec", lambda name: name != missing)
    assert isinstance(choice.load_backend(StoredModel.open(toy_model), None, False, 1), CpuBackend)


def test_torch_finds_the_best_words_through_their_blocks():
    logits = torch.randn(5, 8000, generator=torch.Generator().manual_seed(0))
    found = torch_top_k.top_k(logits, 102, torch.tensor([[1, 7]]))
    expected = logits.log_softmax(1).topk(102)
    np.testing.assert_array_equal(found.words, expected.indices)
    np.testing.assert_array_equal(found.log_probs, expected.values)
