"""Machine translation with dials, as a fairseq plugin.

The names below are imported on first use, so that `--help` answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from data_prep.common.errors import InputError

if TYPE_CHECKING:
    from fairseq_control.search.options import SearchOptions
    from fairseq_control.translate.budget import Budget
    from fairseq_control.translate.glossary.entries import Glossary
    from fairseq_control.translate.segment import Result, Segment, Translation
    from fairseq_control.translate.translator import TranslationWarning, Translator

__version__ = "0.1.0"
__all__ = [
    "Budget",
    "Glossary",
    "InputError",
    "Result",
    "SearchOptions",
    "Segment",
    "Translation",
    "TranslationWarning",
    "Translator",
]

_MODULES = {
    "Budget": "translate.budget",
    "Glossary": "translate.glossary.entries",
    "Result": "translate.segment",
    "SearchOptions": "search.options",
    "Segment": "translate.segment",
    "Translation": "translate.segment",
    "TranslationWarning": "translate.translator",
    "Translator": "translate.translator",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
