"""The task that fairseq registers.

`--user-dir` imports only `tasks` and `models`, so the criteria, optimisers and patches are imported here.
"""

from fairseq_control.patches import guards, hub  # noqa: F401
from fairseq_control.training.criterions import cross_entropy, style_inference, target_inference  # noqa: F401
from fairseq_control.training.optimisers import muon, plateau  # noqa: F401
