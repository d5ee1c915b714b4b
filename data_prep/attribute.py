"""What an attribute is: a name, and what its values were in the training data."""

from dataclasses import dataclass, field

BUILT_IN = ("length", "politeness", "monotonicity")


@dataclass(frozen=True)
class Attribute:
    """Each sentence has one number for it, or NaN if it is not annotated.

    A discrete attribute stores the number of its level: the weight on the paper's continuous scale.
    """

    name: str
    annotated: int  # training sentences that have a value
    percentiles: list[float]  # 0.1, then 1 to 99, then 99.9
    levels: dict[str, float] = field(default_factory=dict)
    level_counts: dict[str, int] = field(default_factory=dict)
    rules: str = "default"  # the annotator's rule set
    is_style: bool = False  # learned from monolingual rewrites; no annotator measures it

    @property
    def low(self) -> float:
        return self.percentiles[0]

    @property
    def median(self) -> float:
        return self.percentiles[50]

    @property
    def high(self) -> float:
        return self.percentiles[-1]
