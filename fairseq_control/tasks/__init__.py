"""The tasks that fairseq registers. `--user-dir` imports only `tasks` and `models`, so the rest is here."""

from fairseq_control.patches import guards  # noqa: F401
from fairseq_control.training.criterions import cross_entropy, style_inference, target_inference  # noqa: F401
from fairseq_control.training.optimisers import muon, plateau  # noqa: F401
