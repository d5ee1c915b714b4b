"""Scoring and rewriting sentences under each style, without gradients, so that training can do it too."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from data_prep.common.subwords import EOS, PAD
from data_prep.prepare.styles import FIRST, SECOND
from fairseq_control.controls.values import controls_from_values
from fairseq_control.engines.fairseq_layers.backend import TorchBackend
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.training.datasets.batches import batch_for
from fairseq_control.training.loss import linear_log_probs
from fairseq_control.training.styles.rule import Evidence


def style_evidence(
    model: ControlledModel,
    sources: Sequence[Tensor],
    targets: Sequence[Tensor],
    markers: np.ndarray | None = None,
) -> Evidence:
    """Scores each target under both styles. Sentences end in EOS, and no target is empty.

    `markers` is from `find_markers`.
    """
    batch = batch_for(model, sources, targets)
    gold = batch["target"]
    variants = [style_controls(model, np.full(len(sources), style)) for style in (FIRST, SECOND)]
    log_probs = []
    with _probing(model):
        for output in model.outputs(variants, **batch["net_input"]):
            if model.takes_layouts:
                log_probs.append(linear_log_probs(output[0], output[1], gold))
            else:
                log_probs.append(model.get_normalized_probs(output, True).gather(2, gold[..., None])[..., 0])
    is_scored = (gold != PAD) & (gold != EOS)
    differences = (log_probs[1] - log_probs[0])[is_scored].float().cpu().numpy()
    lengths = np.array([len(target) - 1 for target in targets])
    return Evidence.of(differences, lengths, 0 if markers is None else markers[gold[is_scored].cpu().numpy()])


def rewritten(model: ControlledModel, sources: Sequence[Tensor], styles: np.ndarray) -> list[list[int]]:
    """Each sentence in the given style, by greedy search, without EOS."""
    backend, controls = TorchBackend(model), style_controls(model, styles).cpu().numpy()
    limit = min(backend.max_target, 2 * max(map(len, sources)))  # an endless output would stall training
    with _probing(model):
        batch = backend.open([source[:-1].tolist() for source in sources])
        found = batch.search(controls, SearchOptions(beam=1), Stops.at(np.full(len(sources), limit)))
    return [best["tokens"][:-1].tolist() for best, *_ in found]


def style_controls(model: ControlledModel, styles: np.ndarray) -> Tensor:
    """Controls that ask for `styles`. All other attributes are neutral, as in the training rewrites."""
    is_style = [attribute.is_style for attribute in model.dials.attributes]
    controls = controls_from_values(np.where(is_style, styles[:, None], np.nan))
    return torch.from_numpy(controls).to(next(model.parameters()).device)


@contextmanager
def _probing(model: ControlledModel) -> Iterator[None]:
    was_training = model.training
    try:
        with torch.no_grad():
            model.eval()
            yield
    finally:
        model.train(was_training)
        # Autocast keeps the weights that it cast here, and no gradient would flow through those.
        torch.clear_autocast_cache()
