"""The variants of a sentence that the report asks for, and the request that each becomes for a model.

A variant is written as in --attr-weights, or is the name of a request that depends on the model: a style,
or a request that was tuned on dev.
"""

from collections import defaultdict
from collections.abc import Iterable

from data_prep.common.errors import InputError
from fairseq_control.evaluation.corpus import Rows
from fairseq_control.translate.translator import Translator

Plan = dict[str, Rows]  # the rows of a corpus to translate, by variant

# What a model writes when no dial is turned: its neutral output, or its oracle output if it has plain tags.
UNASKED = ""
L_FIN = "l-fin"  # the oracle, with a factor on its length that is tuned on dev
_STYLE_PREFIX = "style "


def style_variant(style: str) -> str:
    """The variant in a style, whatever a model calls that dial. Without the dial it is `UNASKED`."""
    return _STYLE_PREFIX + style


def length_variant(factor: float) -> str:
    """The variant that asks for a multiple of the reference's length."""
    return f"length=oracle:{factor:g}"


def request_for(translator: Translator, variant: str) -> str | None:
    """The request that gives the variant with this model, or None if the model cannot express it."""
    request = spelled_out(translator, variant)
    try:
        translator.parser.parse(request)
    except InputError:
        return None
    return request


def spelled_out(translator: Translator, variant: str) -> str:
    """The variant in the form of --attr-weights. The model may still refuse it."""
    request = variant
    if variant.startswith(_STYLE_PREFIX):
        style = translator.dials.style
        request = f"{style.name}={variant.removeprefix(_STYLE_PREFIX)}" if style else UNASKED
    if not translator.dials.has_neutral and request != "neutral" and "oracle" not in request.split(","):
        request = f"{request},oracle".lstrip(",")
    return request or "neutral"


def merge_plans(plans: Iterable[Plan]) -> Plan:
    merged: dict[str, set[int]] = defaultdict(set)
    for plan in plans:
        for variant, rows in plan.items():
            merged[variant].update(rows)
    return {variant: sorted(rows) for variant, rows in merged.items()}
