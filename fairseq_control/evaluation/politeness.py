"""Whether outputs are in the register that was asked for."""

from collections.abc import Sequence

import numpy as np

from fairseq_control.evaluation.bootstrap import Json, Scores, percent, share_counts

# Japanese has two polite levels. Other levels, such as unknown, are in no register.
REGISTER_OF = {"polite": "polite", "formal": "polite", "informal": "informal"}
OPPOSITE = {"polite": "informal", "informal": "polite"}


def registers(levels: Sequence[str]) -> np.ndarray:
    return np.array([REGISTER_OF.get(level, "") for level in levels], str)


def accuracy(labels: Sequence[Sequence[str]], level: str, system: str = "", interval: bool = True) -> Json:
    """Percent of each model's labels in the register of `level`, and in the opposite one."""

    def share(register: str) -> Scores:
        return Scores([share_counts(registers(levels) == register) for levels in labels], percent, system)

    wanted = REGISTER_OF[level]
    return {
        "sentences": len(labels[0]),
        "accuracy": share(wanted).summary(interval),
        "opposite": share(OPPOSITE[wanted]).summary(),
    }
