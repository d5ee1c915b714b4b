"""Several workers, as far as CPUs can show it."""

import multiprocessing
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
import torch
from helpers import PLUGIN, ROOT, SGD, TINY, generate, read, run, train, weights, write

from fairseq_control.patches.safe_loading import read_checkpoint

MODEL = ["--arch", "additive_transformer_small", *TINY, "--criterion", "controlled_cross_entropy"]


def test_two_workers_make_one_workers_updates(toy_data, tmp_path):
    """Both runs resume one checkpoint, which each worker has to load."""
    train(toy_data, tmp_path / "one", *SGD, "--stop-time-hours", 1e-12, updates=4)
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    script = 'source recipes/lib/stages.sh; workers=2 batch_tokens=1024; find_devices; run_training 1024 "$@"'
    flags = [*PLUGIN, *MODEL, *SGD, "--label-smoothing", 0.1, "--max-update", 4, "--num-workers", 0]
    result = run(
        *("bash", "-euc", script, "test", tmp_path / "two", toy_data, *flags),
        cwd=ROOT,
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
    assert result.returncode == 0, result.stderr
    two = tmp_path / "two" / "checkpoint_last.pt"
    assert read_checkpoint(two)["cfg"]["distributed_training"]["distributed_world_size"] == 2

    halves = ["--max-tokens", 512, "--update-freq", 2, "--reset-dataloader"]
    one = weights(train(toy_data, tmp_path / "one", *SGD, *halves, updates=4))
    assert all(one[name].any() for name in one if ".control." in name)
    torch.testing.assert_close(weights(two), one)


def configure(data, *flags):
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf

    import fairseq_control.plugin  # noqa: F401

    args = [str(arg) for arg in (data, *PLUGIN, *MODEL, *SGD, "--max-tokens", 512, "--cpu", *flags)]
    return convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), args))


def test_a_spawned_process_finds_the_plugin(toy_data, tmp_path):
    """As fairseq starts a worker for a GPU: a new interpreter, given only its `main` and the settings."""
    from fairseq_cli.train import main

    cfg = configure(toy_data, "--max-update", 1, "--save-dir", tmp_path, "--num-workers", 0)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(main, cfg).result()
    assert (tmp_path / "checkpoint_last.pt").exists()


@pytest.mark.parametrize("criterion", ["controlled_cross_entropy", "label_smoothed_cross_entropy"])
@pytest.mark.parametrize(
    "flags",
    [
        "--control-method add",
        "--control-layers 1 --vector-form paper --continuous-attrs politeness",
        "--vector-per-layer",
        "--control-method prefix",
        "--control-method tag",
        "--control-method tag_mask",
        "--control-method tag_inv",
        "--control-method tag_src_block",
        "--control-method tag_src_tgt",
        "--attrs none",
        "--finetune-layers 1 --pretrained-checkpoint",
    ],
)
def test_no_parameter_goes_unused_under_masking(toy_data, request, flags, criterion):
    """torch's DDP waits for a gradient of every parameter, and fails at the next step if one never came."""
    from fairseq import tasks

    plain = [request.getfixturevalue("plain_checkpoint")] if flags.endswith("checkpoint") else []
    cfg = configure(toy_data, *flags.split(), *plain, "--criterion", criterion)
    task = tasks.setup_task(cfg.task)
    model, loss = task.build_model(cfg.model), task.build_criterion(cfg.criterion)
    task.load_dataset("train")
    dataset = task.dataset("train")
    for hidden in (*range(len(model.dials.names)), slice(None)):
        dataset.masked[:] = False
        dataset.masked[:, hidden] = True
        model.zero_grad(set_to_none=True)
        loss(model, dataset.collater([dataset[index] for index in range(4)]))[0].backward()
        assert not [name for name, p in model.named_parameters() if p.requires_grad and p.grad is None]
        assert all(p.grad.isfinite().all() for p in model.parameters() if p.requires_grad)


@pytest.fixture(scope="module")
def plain_checkpoint(toy_data, tmp_path_factory):
    return train(toy_data, tmp_path_factory.mktemp("plain"), "--attrs", "none", updates=1)


def test_sharded_generation_equals_unsharded(toy_corpus, toy_data, toy_checkpoint, tmp_path):
    requests = ["politeness=polite", "", "politeness=informal,length=1.2", "oracle", "length=0.8"]
    file = write(tmp_path / "requests", [requests[n % 5] for n in range(len(read(toy_corpus / "test.en")))])
    flags = ["--beam", 2, "--attr-file", file]
    result = run(
        *(sys.executable, ROOT / "recipes/generate.py", toy_data, "--workers", 2, "--out", tmp_path / "out"),
        *("--path", toy_checkpoint, "--cpu", *flags),
    )
    assert result.returncode == 0, result.stderr
    assert read(tmp_path / "out") == generate(toy_data, toy_checkpoint, *flags)
    assert read(tmp_path / "out") != generate(toy_data, toy_checkpoint, "--beam", 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "requests"]
