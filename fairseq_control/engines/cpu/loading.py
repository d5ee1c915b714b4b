"""From a stored model to the engine's backend, by way of the cache."""

import logging
from collections import ChainMap
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.controls.encoding import vector_counts
from fairseq_control.controls.low_rank_scales import FORM
from fairseq_control.engines.cpu.backend import CpuBackend, Tokens
from fairseq_control.engines.cpu.conversion import Conversion
from fairseq_control.engines.cpu.description import Tensors, Unsupported
from fairseq_control.engines.cpu.linear import Linear
from fairseq_control.engines.cpu.loaders import HUGGING_FACE_LOADERS, Loader
from fairseq_control.engines.cpu.loaders.fairseq import FairseqLoader, upgraded
from fairseq_control.engines.cpu.steering import Steering, Update, control_arrays
from fairseq_control.engines.cpu.transformer import Transformer
from fairseq_control.search.backend import PRETRAINED_MARGINS
from fairseq_control.store.cache import Arrays, Build, cached
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.frame import Frame
from fairseq_control.store.hub.tokenizer import Tokenizer
from fairseq_control.store.integrity import WEIGHTS_FILE
from fairseq_control.store.model_folder import HUGGING_FACE, StoredModel
from fairseq_control.store.tensors import open_tensors

METHODS = ("add", "prefix", "tag", "tag_mask", "tag_inv", "tag_src", "tag_src_block", "tag_src_tgt")
# A change to the engine's source may change what it stores.
ENGINE_FILES = sorted(Path(__file__).parent.glob("**/*.py"))

logger = logging.getLogger(__name__)


def load_cpu_backend(stored: StoredModel, is_quantised: bool, workers: int) -> CpuBackend:
    """Raises `Unsupported` for a model that needs torch."""
    load = {"transformer": _fairseq, HUGGING_FACE: _hugging_face}.get(stored.config.kind)
    if load is None or stored.dials.method not in METHODS:
        raise Unsupported(f"a model of the kind {stored.config.kind}, with the method {stored.dials.method}")
    try:
        return load(stored, is_quantised, workers)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        if stored.has_weights:
            raise InputError(f"{stored.misfit()}: {cause}") from error
        raise InputError(f"cannot load the model in {stored.folder}: {cause}") from error


def _fairseq(stored: StoredModel, is_quantised: bool, workers: int) -> CpuBackend:
    architecture, base, files = stored.config.architecture, stored.config.base, []
    if base:
        base.verify(files := [base.local_path(stored.folder)], stored.folder)
    loader = FairseqLoader(architecture)

    def convert() -> Iterator[tuple[str, np.ndarray]]:
        conversion = _conversion(loader, stored.weights(), upgraded(open_tensors(files)))
        yield from conversion.arrays(is_quantised)
        yield from control_arrays(conversion, stored.dials, architecture)

    arrays = _converted([*files, stored.folder / WEIGHTS_FILE], stored.config, is_quantised, convert)
    sizes = [side.size for side in stored.vocabulary]
    if sizes != [len(arrays["encoder.words"]), arrays["output.shape"][0]]:
        raise ValueError("it has another number of subwords")
    shifts = {name.removesuffix(".shift"): x for name, x in arrays.items() if name.endswith(".shift")}
    form, updates = architecture.get("vector_form", FORM), _updates(stored, loader, arrays)
    steering = Steering(stored.dials, form, arrays.get("control"), shifts, updates)
    return CpuBackend(
        Transformer.of(loader.description, arrays),
        Tokens(np.arange(sizes[0]), np.arange(sizes[1])),
        steering,
        workers,
    )


def _hugging_face(stored: StoredModel, is_quantised: bool, workers: int) -> CpuBackend:
    architecture, base = stored.config.architecture, stored.config.base
    if base is None:
        raise ValueError("it names no base model")
    files = Files.pinned(base, stored.folder)
    loader = HUGGING_FACE_LOADERS[files.config["model_type"]](files.config)
    # Unless it trained some of the base model's layers, every retrofit of that shares its converted weights.
    own_files = [stored.folder / WEIGHTS_FILE] if architecture.get("finetune_layers") else []

    def convert() -> Iterator[tuple[str, np.ndarray]]:
        logger.info("converting %s for the CPU engine", base.name)
        own = {name.removeprefix("base."): x for name, x in open_tensors(own_files).items()}
        return _conversion(loader, own, open_tensors(files.weight_files)).arrays(is_quantised)

    arrays = _converted([*files.weight_files, *own_files], files.config, is_quantised, convert)
    tokenizer, frame = Tokenizer(files), Frame(**architecture["frame"])
    tokens = Tokens(
        *tokenizer.numbering(stored.vocabulary),
        frame.before_source,
        frame.after_source,
        frame.decoder_prefix(files.config),
    )
    steering = Steering(stored.dials, updates=_updates(stored, loader, arrays))
    return CpuBackend(
        Transformer.of(loader.description, arrays),
        tokens,
        steering,
        workers,
        tokenizer.tidier(stored.vocabulary.target, stored.config.target_lang, exact=False),
        PRETRAINED_MARGINS,
    )


def _converted(files: Sequence[Path], config: object, is_quantised: bool, convert: Build) -> Arrays:
    """Weights in float32 are not cached, because packing them is quick and they would fill the disk."""
    return cached("model", [*files, *ENGINE_FILES], config, convert) if is_quantised else dict(convert())


def _conversion(loader: Loader, own: Tensors, base: Tensors) -> Conversion:
    tensors: Tensors = ChainMap(own, base)  # type: ignore[arg-type]
    return Conversion(loader.description, loader.sources(tensors), tensors, base)


def _updates(stored: StoredModel, loader: Loader, arrays: Arrays) -> dict[str, Update]:
    if "rank" not in stored.config.architecture:
        return {}
    tensors, vectors = stored.weights(), sum(vector_counts(stored.dials, FORM))
    return {
        ours: Update.of(
            tensors, theirs, Linear(arrays, f"{ours}."), arrays[f"{ours}.base_norm"].item(), vectors
        )
        for ours, theirs in loader.updated_layers().items()
    }
