"""The pairs of systems, or of their modes, that --compare names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.controls.request import needs_references
from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.variants import L_FIN, UNASKED, spelled_out, style_variant


class Side(NamedTuple):
    """A system in one mode."""

    label: str  # as the user wrote it
    system: str
    variant: str


class Comparison(NamedTuple):
    first: Side
    second: Side

    @property
    def is_of_systems(self) -> bool:
        """Whether neither side names a mode. Only then do measures apply that choose their own requests."""
        return self.first.variant == self.second.variant == UNASKED

    def row(self, measure: str, first: Scores, second: Scores) -> Json:
        """One measure of both sides, and the second's difference from the first."""
        return {
            "measure": measure,
            "first": {"name": self.first.label, **first.summary()},
            "second": {"name": self.second.label, **second.summary()},
            **second.against(first),
        }


def read_comparison(
    arguments: Sequence[str], systems: Mapping[str, Sequence[Model]], has_dev: bool
) -> Comparison:
    """Read two arguments of the form SYSTEM or SYSTEM:MODE, and check that the models have those modes."""
    first, second = (_read_side(text, systems, has_dev) for text in arguments)
    if (first.system, first.variant) == (second.system, second.variant):
        raise InputError(f"--compare {first.label} {second.label}: both sides are the same")
    return Comparison(first, second)


def _read_side(text: str, systems: Mapping[str, Sequence[Model]], has_dev: bool) -> Side:
    # Both a system's name and a request may hold colons, so take the longest name that fits.
    system = max((name for name in systems if f"{text}:".startswith(f"{name}:")), key=len, default=None)
    if system is None:
        raise InputError(f"--compare {text}: write SYSTEM or SYSTEM:MODE, with one of {', '.join(systems)}")
    mode = text[len(system) + 1 :].strip().lower()
    try:
        variant, *_ = [_variant(model, mode, has_dev) for model in systems[system]]
    except InputError as error:
        raise InputError(f"--compare {text}: {error}") from error
    return Side(text, system, variant)


def _variant(model: Model, mode: str, has_dev: bool) -> str:
    """The variant that a mode stands for. Raises InputError if the model cannot express it."""
    translator, style = model.translator, model.translator.dials.style
    if mode == L_FIN:
        if not has_dev or "length" not in translator.dials.names:
            raise InputError("L-Fin needs --dev, and a model with the length dial")
        return mode
    styles = list(style.levels) if style else []
    modes = ["neutral", "oracle", L_FIN, *styles]
    if mode and mode not in modes and "=" not in mode:
        raise InputError(f"a mode is {', '.join(modes)}, or a request such as length=oracle:0.9")
    variant = style_variant(mode) if mode in styles else mode
    request = translator.parser.parse(spelled_out(translator, variant))
    if style and style.name in needs_references(request):
        raise InputError(f"a style has no oracle; ask for {' or '.join(styles)}")
    return variant
