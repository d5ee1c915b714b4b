"""From a pretrained model and a data folder to a model folder with dials."""

import logging
import math
from collections.abc import Sequence

import torch

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.manifest import TABLE_FILE, Manifest
from data_prep.common.subwords import Vocabulary
from data_prep.languages import language
from fairseq_control.controls.dials import Dials, attribute_names
from fairseq_control.engines.choice import checked_device
from fairseq_control.retrofit.base import Base
from fairseq_control.retrofit.bases import open_base
from fairseq_control.retrofit.contrast_pairs import contrast_pairs
from fairseq_control.retrofit.examples import Examples
from fairseq_control.retrofit.marked import read_marked
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.retrofit.training import Trainer
from fairseq_control.store.torch_weights import trained_weights, write_model_folder

CONTRAST_SHARE = 0.3  # of the updates, if there are other dials
CHANCE_SHARE = 0.9  # a loss above this share of that of uniform guessing counts as chance

logger = logging.getLogger(__name__)


def retrofit(settings: RetrofitSettings) -> None:
    if not 0 < settings.lr <= 1:
        raise InputError("--lr must be above 0 and at most 1")
    device = torch.device(checked_device(settings.device))
    marked = read_marked(settings.shortenings) if settings.shortenings else []
    with new_folder(settings.out) as folder:
        data, manifest = settings.data, Manifest.load(settings.data)
        base, vocabulary = open_base(settings.pretrained), Vocabulary.load(data)
        langs, dials = (manifest.source_lang, manifest.target_lang), _dials(manifest, settings, base)
        if not base.vocabulary(*langs, Vocabulary.files(data)).matches(vocabulary):
            raise InputError(
                f"{data} has other subwords than the model; prepare with --pretrained {settings.pretrained}"
            )
        table = data / TABLE_FILE if "monotonicity" in dials.names else None
        torch.manual_seed(settings.seed)
        config, model = base.with_dials(langs, vocabulary, dials, settings)

        limits = model.max_source, model.max_target
        train, valid = (Examples(data, manifest, split, dials, limits) for split in ("train", "valid"))  # type: ignore[arg-type]
        if not train.is_usable.any():
            raise InputError("the model cannot write any training target; are they in its language?")
        if count := len(train.unwritable):
            logger.info(f"leaving out {count:,} pairs with a character that the model cannot write")
        trained = sum(x.numel() for x in trained_weights(model).values())
        share = trained / (sum(x.numel() for x in model.parameters()) - trained)
        trainer = Trainer(model, settings, device)
        _refuse_chance(trainer.mean_loss(train, is_neutral=True), vocabulary, settings)

        logger.info(f"training {trained:,} weights, {share:.2%} as many as are frozen")
        updates = settings.updates
        if dials.relative_length:
            updates = round((1 - CONTRAST_SHARE) * updates) if train.has_value.any() else 0
        if updates:
            trainer.learn_from_corpus(train, updates)
        if dials.relative_length:
            write_model_folder(folder, config, model, vocabulary, table)  # it translates the contrasts
            contrasts = contrast_pairs(folder, train, marked, settings)
            trainer.learn_from_contrasts(contrasts, dials, max(1, settings.updates - updates))
        if valid.has_value.any():
            neutral, oracle = (trainer.mean_loss(valid, is_neutral) for is_neutral in (True, False))
            logger.info(f"valid loss: {neutral:.3f} neutral, {oracle:.3f} with the references' values")
            if oracle >= neutral:
                logger.warning("the dials do not help on valid yet: they may need more --updates")
        write_model_folder(folder, config, model, vocabulary, table)


def _refuse_chance(loss: float, vocabulary: Vocabulary, settings: RetrofitSettings) -> None:
    chance = math.log(vocabulary.target.size)
    if not loss < CHANCE_SHARE * chance:
        raise InputError(
            f"the loss of {settings.pretrained} on {settings.data} is at chance: {loss:.1f} for each token, "
            f"where guessing gives {chance:.1f}. Check its weights, its tokenizer and its languages"
        )


def _dials(manifest: Manifest, settings: RetrofitSettings, base: Base) -> Dials:
    """The dials to train. Styles are left out, since a frozen translator cannot read their rewrites."""
    available = {attribute.name: attribute for attribute in manifest.attributes if not attribute.is_style}
    wanted = settings.attrs
    names = list(available) if wanted is None else attribute_names("--attrs", wanted, list(available))
    if not names:
        raise InputError("there is no attribute to learn; a style needs fairseq-train")
    for name in names:
        available[name].check_learnable()
    built_in = [name for name in names if not available[name].is_own]
    if settings.has_contrasts and "length" not in built_in:
        raise InputError("contrasts teach the attribute length, which is not among those to learn")
    # Where a register shows in every verb, as in Japanese, each sentence has one.
    has_address = bool(language(manifest.target_lang).address_forms)
    return Dials(
        "add",
        [available[name] for name in names],
        relative_length=settings.has_contrasts,
        # A baked model has one request for all sentences, and must translate as its folder does.
        narrow_politeness="politeness" in built_in and has_address and not base.can_be_baked,
        defaults=_defaults(settings.default, [available[name] for name in names]),
    )


def _defaults(text: str | None, attributes: Sequence[Attribute]) -> dict[str, str]:
    """Parses the NAME=LEVEL of `--default`."""
    if text is None:
        return {}
    choices = {f"{x.name}={level}": {x.name: level} for x in attributes if x.is_own for level in x.levels}
    if text.lower() not in choices:
        found = ", ".join(choices) or "none; it needs an attribute of your own that has levels"
        raise InputError(f"--default: unknown level {text!r}; choose from: {found}")
    return choices[text.lower()]
