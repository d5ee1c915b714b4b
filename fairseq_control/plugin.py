"""Importing this registers everything with fairseq.

`--user-dir` does it for fairseq's commands, but imports nothing if the package is loaded already.
So a program that uses both this package and fairseq's own API imports this module.
"""

from fairseq_control.models import lstm, transformer  # noqa: F401
from fairseq_control.patches import compat  # noqa: F401
from fairseq_control.tasks import translation  # noqa: F401
