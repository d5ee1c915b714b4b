"""Controls as tag ids or as weights of vectors, in numpy, so that training and the CPU engine share it."""

from typing import NamedTuple

import numpy as np

from data_prep.common.attribute import RATIOS, Attribute
from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials, bucket_edges, bucket_of

MONOTONICITY_SHIFT = 0.1  # in the paper's form, keeps δ = 0 apart from neutral
UNIT_SHARE = 0.85  # the relative length whose vector has the weight 1


class Slots(NamedTuple):
    """How many extra positions a method fills in each sentence."""

    source: int = 0  # before the source's words
    memory: int = 0  # before the encoder's states, where only the decoder's attention sees them
    target: int = 0  # after the decoder's start symbol


def slots_of(dials: Dials) -> Slots:
    """The slots of a built-in method. Other tags start with one slot for each attribute before the source."""
    count = len(dials.attributes)
    variants = {
        "add": Slots(),
        "prefix": Slots(source=min(count, 1)),
        "tag_src_block": Slots(memory=count),
        "tag_src_tgt": Slots(source=count, target=count),
    }
    return variants.get(dials.method, Slots(source=count))


def tag_count(attribute: Attribute) -> int:
    """How many tags an attribute has: the neutral tag, then one for each bucket."""
    return len(bucket_edges(attribute)) + 2


def tag_ids(dials: Dials, controls: np.ndarray) -> np.ndarray:
    """Each sentence's tags, numbered over all attributes: [batch, attributes]."""
    columns, first = [], 0
    for attribute, values in zip(dials.attributes, controls[:, :, 0].T, strict=True):
        columns.append(first + np.where(np.isnan(values), 0, bucket_of(attribute, values) + 1))
        first += tag_count(attribute)
    return np.stack(columns, axis=1)


def vector_weights(dials: Dials, form: str, controls: np.ndarray) -> list[np.ndarray]:
    """For each attribute, the weight of each of its vectors: [batch, vectors]. All zero without a value."""
    found = []
    for column, attribute in enumerate(dials.attributes):
        value, strength = np.split(controls[:, column], 2, axis=1)
        if level := dials.defaults.get(attribute.name):
            strength = np.where(np.isnan(value), 1, strength)
            value = np.nan_to_num(value, nan=attribute.levels[level])
        if dials.is_discrete(attribute):
            weights = (value == list(attribute.levels.values())) * strength
        elif attribute.name == "length" and dials.relative_length:
            # One vector shortens and one lengthens. Both vanish at 100%, which is thus the neutral output.
            shortening = np.log(value) / np.log(UNIT_SHARE)
            weights = np.sqrt(np.maximum(np.hstack([shortening, -shortening]), 0))
        elif attribute.levels or (form == "paper" and not attribute.is_own):
            weights = value + (MONOTONICITY_SHIFT if attribute.name == "monotonicity" else 0)
        else:
            # The first vector marks that there is a request, and the second carries its value.
            weights = np.hstack([np.ones_like(value), _standardised(attribute, value)])
        found.append(np.where(np.isnan(value), 0, weights))
    return found


def vector_counts(dials: Dials, form: str) -> list[int]:
    """How many vectors each attribute has."""
    return [x.shape[1] for x in vector_weights(dials, form, np.ones((0, len(dials.attributes), 2)))]


def weight_table(dials: Dials, form: str, controls: np.ndarray) -> np.ndarray:
    """The weights of all attributes' vectors in one array: [batch, vectors]."""
    return np.hstack(vector_weights(dials, form, controls))


def check_finetune_layers(wanted: int, decoder_layers: int) -> None:
    if not 0 <= wanted <= decoder_layers:
        raise InputError(f"--finetune-layers must be from 0 to the decoder's {decoder_layers}")


def controlled_layers(decoder_layers: int, control_layers: int | None) -> range:
    """The indices of the last `control_layers` decoder layers, or of all."""
    return range(decoder_layers - (control_layers or decoder_layers), decoder_layers)


def _standardised(attribute: Attribute, value: np.ndarray) -> np.ndarray:
    """Distance from the median, in units that are standard deviations for a normal distribution."""
    marks = np.array([attribute.percentiles[p] for p in (16, 50, 84)])
    if attribute.name in RATIOS:  # half as long is as far from 1 as twice as long
        value, marks = np.log(value), np.log(marks)
    # The unit needs a lower bound, because most of the training values may be equal.
    least = (attribute.high - attribute.low) / 8 if attribute.is_own else 0.02
    return (value - marks[1]) / max((marks[2] - marks[0]) / 2, least)
