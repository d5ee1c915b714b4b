"""From a pretrained model and a data folder to a model folder with dials."""

import sys

import torch

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.manifest import TABLE_FILE, Manifest
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.dials import Dials, attribute_names
from fairseq_control.engines.choice import checked_device
from fairseq_control.retrofit.bases import open_base
from fairseq_control.retrofit.examples import Examples
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.retrofit.training import Trainer
from fairseq_control.store.torch_weights import trained_weights, write_model_folder


def retrofit(settings: RetrofitSettings) -> None:
    if not 0 < settings.lr <= 1:
        raise InputError("--lr must be above 0 and at most 1")
    with new_folder(settings.out) as folder:
        data, manifest = settings.data, Manifest.load(settings.data)
        langs, dials = (manifest.source_lang, manifest.target_lang), _dials(manifest, settings.attrs)
        base, vocabulary = open_base(settings.pretrained), Vocabulary.load(data)
        if not base.vocabulary(*langs, Vocabulary.files(data)).matches(vocabulary):
            raise InputError(
                f"{data} has other subwords than the model; prepare with --pretrained {settings.pretrained}"
            )
        torch.manual_seed(settings.seed)
        config, model = base.with_dials(langs, vocabulary, dials, settings)
        trained = sum(x.numel() for x in trained_weights(model).values())
        share = trained / (sum(x.numel() for x in model.parameters()) - trained)
        print(f"training {trained:,} weights, {share:.2%} as many as are frozen", file=sys.stderr)

        limits = model.max_source, model.max_target
        train, valid = (Examples(data, manifest, split, dials, limits) for split in ("train", "valid"))  # type: ignore[arg-type]
        if count := len(train.unwritable):
            print(
                f"leaving out {count:,} pairs with a character that the model cannot write", file=sys.stderr
            )
        trainer = Trainer(model, settings, torch.device(checked_device(settings.device)))
        trainer.train(train)
        if valid.is_usable.any():
            neutral, told = trainer.valid_losses(valid)
            print(
                f"valid loss: {neutral:.3f} neutral, {told:.3f} with the references' values", file=sys.stderr
            )
            if told >= neutral:
                print("the dials do not help on valid yet: they may need more --updates", file=sys.stderr)

        table = data / TABLE_FILE if "monotonicity" in dials.names else None
        write_model_folder(folder, config, model, vocabulary, table)


def _dials(manifest: Manifest, wanted: str | None) -> Dials:
    """A style is learned from rewrites, which a frozen translator cannot read."""
    available = {attribute.name: attribute for attribute in manifest.attributes if not attribute.is_style}
    names = list(available) if wanted is None else attribute_names("--attrs", wanted, list(available))
    if not names:
        raise InputError("there is no attribute to learn; a style needs fairseq-train")
    for name in names:
        available[name].check_learnable()
    return Dials("add", [available[name] for name in names])
