"""Machine translation with dials, as a fairseq plugin.

Kept light so that `--help` answers at once: torch and fairseq load on first use.
"""

from typing import TYPE_CHECKING, Any

from data_prep.errors import InputError

if TYPE_CHECKING:
    from fairseq_control.translator import Translator

__version__ = "0.1.0.dev0"
__all__ = ["InputError", "Translator"]


def __getattr__(name: str) -> Any:
    if name == "Translator":
        from fairseq_control.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
