"""`fairseq-hydra-train` builds the model that its configuration describes."""

import json

import pytest
from helpers import ROOT, control, generate, run, train
from omegaconf import OmegaConf

import fairseq_control.plugin  # noqa: F401
from fairseq_control import InputError
from fairseq_control.models.hydra_config import as_flags
from fairseq_control.store.model_folder import StoredModel

SMALL = {"_name": "additive_transformer_small"}


def hydra_train(data, folder, model):
    config = {
        "common": {"user_dir": str(ROOT / "fairseq_control"), "cpu": True},
        "task": {"_name": "controlled_translation", "data": str(data)},
        "model": SMALL | model,
        "criterion": {"_name": "controlled_cross_entropy", "label_smoothing": 0.1},
        "optimizer": {"_name": "muon"},
        "lr_scheduler": {"_name": "fixed"},
        "optimization": {"max_update": 1, "lr": [0.01]},
        "dataset": {"max_tokens": 256, "num_workers": 0, "disable_validation": True},
        "checkpoint": {"save_dir": str(folder)},
    }
    (folder / "mine.yaml").write_text(json.dumps(config))
    return run("fairseq-hydra-train", "--config-dir", folder, "--config-name", "mine", cwd=folder)


def test_the_checkpoint_is_like_one_of_fairseq_train(toy_data, tmp_path):
    model = {
        "encoder_layers": 1,
        "encoder": {"embed_dim": 64, "ffn_embed_dim": 128},
        "decoder": {"layers": 2},
        "control_method": "tag_inv",
        "attrs": ["politeness", "length"],
    }
    result = hydra_train(toy_data, tmp_path, model)
    assert result.returncode == 0, result.stderr
    control("export", checkpoint := tmp_path / "checkpoint_last.pt", "--out", tmp_path / "model")
    stored = StoredModel.open(tmp_path / "model")
    assert (stored.dials.method, stored.dials.names) == ("tag_inv", ["politeness", "length"])
    shape = [
        stored.config.architecture[f"{x}coder_{y}"] for y in ("layers", "embed_dim") for x in ("en", "de")
    ]
    assert shape == [1, 2, 64, 64]

    assert (
        len(generate(toy_data, checkpoint, "--attr-weights", "length=1", "--max-len-b", 2, "--beam", 1))
        == 200
    )
    flags = ["--control-method", "tag_inv", "--attrs", "politeness,length", "--max-tokens", 256]
    assert train(
        toy_data, tmp_path / "tuned", "--finetune-from-model", checkpoint, *flags, updates=1
    ).exists()


def test_a_mistake_gets_one_line(toy_data, tmp_path):
    result = hydra_train(toy_data, tmp_path, {"encoder": {"layer": 1}})
    assert result.returncode == 1
    assert "model.encoder.layer is unknown" in result.stderr
    assert "Traceback" not in result.stderr


def test_switches_numbers_and_nulls():
    model = {"encoder": {"normalize_before": False}, "vector_per_layer": True, "dropout": 0, "attrs": None}
    assert vars(as_flags(OmegaConf.create(SMALL | model))) == SMALL | {
        "arch": SMALL["_name"],
        "encoder_normalize_before": False,
        "vector_per_layer": True,
        "dropout": 0.0,
    }


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"control_method": "tags"}, "cannot be 'tags'.*tag_inv"),
        ({"encoder_layers": 1.5}, "encoder_layers cannot be 1.5"),
        ({"encoder_layers": True}, "encoder_layers cannot be True"),
        ({"vector_per_layer": "no"}, "vector_per_layer cannot be 'no'"),
        ({"encoder_layers": 1, "encoder": {"layers": 2}}, "given twice, as 1 and 2"),
        ({"_name": "tag_lstm", "decoder_layers": 2}, "no flag --decoder-layers"),
    ],
)
def test_what_would_be_ignored_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        as_flags(OmegaConf.create(SMALL | model))
