"""What a model can be asked for. A checkpoint and a model folder both carry this."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError

VECTOR_METHODS = ("add", "prefix")
TAG_METHODS = ("tag", "tag_mask", "tag_inv", "tag_src", "tag_src_block", "tag_src_tgt")

BUCKETS = {"length": 5, "monotonicity": 3}


@dataclass(frozen=True)
class Dials:
    method: str
    attributes: list[Attribute]
    continuous: list[str] = field(default_factory=list)  # discrete attributes that share one vector

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def style(self) -> Attribute | None:
        return next((attribute for attribute in self.attributes if attribute.is_style), None)

    @property
    def uses_tags(self) -> bool:
        return self.method in TAG_METHODS

    @property
    def has_neutral(self) -> bool:
        """Plain tags are never masked in training, so the model has seen none missing but a style's."""
        return self.method != "tag" or all(attribute.is_style for attribute in self.attributes)

    def is_discrete(self, attribute: Attribute) -> bool:
        return bool(attribute.levels) and attribute.name not in self.continuous

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Dials":
        fields = json.loads(text)
        return cls(**{**fields, "attributes": [Attribute(**entry) for entry in fields["attributes"]]})


NO_DIALS = Dials("add", [])


def attribute_names(flag: str, text: str, choices: list[str]) -> list[str]:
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
    """Upper ends of all tag buckets but the last: of equal mass in training, as far as ties allow."""
    if attribute.levels:
        return np.sort(list(attribute.levels.values()))[:-1]
    count = BUCKETS.get(attribute.name, BUCKETS["length"])
    edges = np.unique([attribute.percentiles[round(100 * k / count)] for k in range(1, count)])
    below = [value for value in attribute.percentiles if value < attribute.high]
    return np.array(below[-1:]) if below and edges[0] == attribute.high else edges  # or all would share one


def bucket_values(attribute: Attribute) -> np.ndarray:
    """A number in each bucket."""
    edges = bucket_edges(attribute)
    return np.append(edges, edges[-1] + 1)


def bucket_of(attribute: Attribute, values: np.ndarray) -> np.ndarray:
    # The slack keeps a value on an edge in its bucket, however it was rounded.
    return np.searchsorted(bucket_edges(attribute) + 1e-5, values)
