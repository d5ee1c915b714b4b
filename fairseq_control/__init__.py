"""Machine translation with dials, as a fairseq plugin.

Kept light so that `--help` answers at once: the rest loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from data_prep.common.errors import InputError

if TYPE_CHECKING:
    from fairseq_control.translate.translator import TranslationWarning, Translator

__version__ = "0.1.0.dev0"
__all__ = ["InputError", "TranslationWarning", "Translator"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module(f"{__name__}.translate.translator"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
