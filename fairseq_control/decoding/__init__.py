"""From requests to translations."""

from fairseq_control import compat  # noqa: F401
