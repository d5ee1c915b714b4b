"""A model's dials: the attributes that it can be asked for, and the buckets that tags divide them into."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError

BUCKETS = {"length": 5, "monotonicity": 3}
RELATIVE_RANGE = (0.6, 1.4)  # the shares of the neutral translation that a relative length may be set to


@dataclass(frozen=True)
class Dials:
    """The control method and the attributes of a model. Its checkpoint and its folder both store this."""

    method: str
    attributes: list[Attribute]
    continuous: list[str] = field(default_factory=list)  # discrete attributes that share one vector
    # Whether the length vectors take a share of the neutral translation's characters, and not a ratio.
    relative_length: bool = False
    # Whether a register is applied only to the sentences that address somebody.
    narrow_politeness: bool = False
    # The level that an attribute has when none is asked for. Such a model's neutral output is trained too.
    defaults: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def style(self) -> Attribute | None:
        return next((attribute for attribute in self.attributes if attribute.is_style), None)

    @property
    def uses_tags(self) -> bool:
        """Told by the method's name, `tag` or `tag_…`, because its class would import torch."""
        return self.method.partition("_")[0] == "tag"

    @property
    def has_neutral(self) -> bool:
        """Whether an attribute may be left unset. Plain tags are never masked, but a style can be unknown."""
        return self.method != "tag" or all(attribute.is_style for attribute in self.attributes)

    def is_discrete(self, attribute: Attribute) -> bool:
        return bool(attribute.levels) and attribute.name not in self.continuous

    def stored(self) -> dict[str, Any]:
        """The fields, without the switches that are off: a release that lacks one opens such a model."""
        return {name: value for name, value in asdict(self).items() if value not in (False, {})}

    def to_json(self) -> str:
        return json.dumps(self.stored())

    @classmethod
    def from_json(cls, text: str) -> "Dials":
        fields = json.loads(text)
        return cls(**{**fields, "attributes": [Attribute(**entry) for entry in fields["attributes"]]})


NO_DIALS = Dials("add", [])


def attribute_names(flag: str, text: str, choices: list[str]) -> list[str]:
    """Parse `text`, the list of attributes that was given to `flag`."""
    names = [name for name in text.lower().replace(",", " ").split() if name != "none"]
    for name in names:
        if name not in choices:
            raise InputError(
                f"{flag}: unknown attribute {name!r}; choose from: {', '.join(choices) or 'none'}"
            )
        if names.count(name) > 1:
            raise InputError(f"{flag}: {name} is given twice")
    return names


def bucket_edges(attribute: Attribute) -> np.ndarray:
    """The upper end of each tag bucket but the last. Buckets hold equal shares of the data, ties allowing."""
    if attribute.levels:
        return np.sort(list(attribute.levels.values()))[:-1]
    count = BUCKETS.get(attribute.name, BUCKETS["length"])
    edges = np.unique([attribute.percentiles[round(100 * k / count)] for k in range(1, count)])
    # If most values equal the highest, all would share one bucket. Split just below that value instead.
    below = [value for value in attribute.percentiles if value < attribute.high]
    return np.array(below[-1:]) if below and edges[0] == attribute.high else edges


def bucket_values(attribute: Attribute) -> np.ndarray:
    """One value that lies in each bucket."""
    edges = bucket_edges(attribute)
    return np.append(edges, edges[-1] + 1)


def bucket_of(attribute: Attribute, values: np.ndarray) -> np.ndarray:
    # The tolerance keeps a value on an edge in its bucket, however it was rounded.
    return np.searchsorted(bucket_edges(attribute) + 1e-5, values)
